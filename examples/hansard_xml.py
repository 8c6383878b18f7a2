"""Turn volumes of the UK Parliament's Hansard archive into JSON Lines, a Commons speech on each line.

    python examples/hansard_xml.py S1V0006P0.xml S2V0010P0.xml.gz --out hansard.jsonl

A paragraph that names a member starts a speech. Later paragraphs without one are the reporter's record of motions and
divisions, unless they hold a <membercontribution>, which continues the speech.
"""

import argparse
import gzip
import json
import re
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

NOT_SPOKEN = {"member", "col", "image"}  # the speaker's name, column numbers and page scans
INSIDE_WORDS = {"i", "b", "u", "sup", "sub"}


def spoken(element):
    pieces = [element.text or ""]
    for child in element:
        gap = "" if child.tag in INSIDE_WORDS else " "
        pieces += [gap, "" if child.tag in NOT_SPOKEN else spoken(child), gap, child.tail or ""]
    return "".join(pieces)


def plain(element):
    return "" if element is None else " ".join(spoken(element).split())


def speeches_under(element, debate=""):
    """The speeches of a sitting or a section. A section without a title takes that of the one around it."""
    if element.tag == "section":
        debate = plain(element.find("title")) or debate
    speeches = []
    for child in element:
        if child.tag != "p":
            speeches += speeches_under(child, debate)
        elif (member := child.find("member")) is not None:
            speeches.append({"speaker": plain(member), "debate": debate, "text": plain(child)})
        elif speeches and child.find("membercontribution") is not None:
            speeches[-1]["text"] += " " + plain(child)
    return speeches


def read_volume(path):
    volume = re.sub(r"(P\d+)?\.xml(\.gz)?$", "", path.name, flags=re.IGNORECASE)
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
        root = ElementTree.parse(file).getroot()
    return [
        {"volume": volume, "date": "" if (date := sitting.find("date")) is None else date.get("format", ""), **speech}
        for sitting in root.iter("housecommons")
        for speech in speeches_under(sitting)
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("volumes", nargs="+", type=Path)
    parser.add_argument("--out", required=True, type=Path, help="a new file")
    arguments = parser.parse_args()
    if arguments.out.exists():
        parser.error(f"{arguments.out} exists already. Name a new file.")

    lines, numbers = [], Counter()  # a volume may come in several parts
    for path in arguments.volumes:
        try:
            speeches = read_volume(path)
        except (OSError, EOFError, ElementTree.ParseError) as error:
            parser.error(f"{path} cannot be read as XML: {error}")
        print(f"{path.name}: {len(speeches):,} Commons speeches", file=sys.stderr)
        for speech in speeches:
            numbers[speech["volume"]] += 1
            lines.append(json.dumps({"id": f"{speech['volume']}-{numbers[speech['volume']]:04}", **speech}) + "\n")
    with arguments.out.open("w", encoding="utf-8") as file:
        file.writelines(lines)


if __name__ == "__main__":
    main()
