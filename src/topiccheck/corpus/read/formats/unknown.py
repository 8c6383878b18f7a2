"""Files that have a structure which we do not know. As plain text, their keys and codes would become topics."""

import re
from collections import Counter

from topiccheck.corpus.columns import counted, listing
from topiccheck.corpus.read.files import NotText, UnknownStructure, suffix
from topiccheck.corpus.read.markup import Element, tag

_NO_DOCUMENT = re.compile(r"%!PS|(<\?xml[^>]*>\s*)?(<!DOCTYPE svg|<svg\b)")
_SIGNATURES = {
    "RTF": r"\{\\rtf",
    "JSON": r'(\[\s*)?\{\s*"[^"\n]*"\s*:',
    "a calendar or an address book": r"BEGIN:V[A-Z]+\n",
    "LaTeX": r"(%.*\n\s*)*+\\documentclass",
    "CoNLL-U": r"(#.*\n)*+1(\t[^\t\n]+){9}\n",
    "a CHAT transcript": r"@(UTF8|Begin)\n",
    "a web archive": r"WARC/\d",
    "a TextGrid": r'File type = "ooTextFile',
}
_SUFFIXES = {
    ".mbox": "a damaged mailbox",
    ".yaml": "YAML",
    ".yml": "YAML",
    ".toml": "TOML",
    ".sql": "SQL",
    ".vert": "vertical",
    ".vrt": "vertical",
}
_ROW = re.compile(r"(?=[^\s:]*\d)(?=\S*[^\W\d])[^\s:]+\t|[^\t:]+\t[^\t]+\t+\S")  # an id and a text, or three cells
_KEY = re.compile(r"^[ \t#-]*([@\\*%]?[A-Za-z_][\w-]*)(?= ?[:=;{])", re.MULTILINE)


def is_tabbed(start: str) -> bool:
    """Whether the lines are rows of a table, and not just indented or numbered."""
    lines = [line for line in start[:100_000].split("\n")[:50] if line.strip()]
    return len(lines) > 1 and sum(bool(_ROW.match(line)) for line in lines) > 0.9 * len(lines)


def refuse_pictures(start: str, name: str) -> None:
    if _NO_DOCUMENT.match(start) or suffix(name) in (".css", ".js"):
        raise NotText(f"{name} is a picture or a program, and not a text.")


def refuse_structure(start: str, name: str, verbatim: bool) -> None:
    found = (kind for kind, signature in _SIGNATURES.items() if re.match(rf"\s*{signature}", start[:10_000]))
    kind = next(found, _SUFFIXES.get(suffix(name)))
    if kind and not verbatim:
        keys = Counter(_KEY.findall(start[:100_000]) if kind != "RTF" else ())
        parts = f", with parts such as {listing([key for key, _ in keys.most_common(8)], 8)}" if keys else ""
        raise UnknownStructure(
            f"{name} is not plain text, but {kind}{parts}. Save the texts as plain text or docx, or name a CSV or "
            "JSON file that has a row for each. --verbatim reads every word of it, codes included."
        )


def xml_question(root: Element, name: str, asked: str) -> UnknownStructure:
    """Return the error that asks where the texts are. It lists the elements and attributes with the most words."""
    words, times = Counter[str](), Counter[str]()
    for element in root.iter():
        own = " ".join(filter(None, (element.text, *(child.tail for child in element))))
        for part, text in [(tag(element), own), *element.attrib.items()]:
            words[part.rpartition("}")[2]] += sum(word.strip(".,;:!?").isalpha() for word in text.split())
            times[part.rpartition("}")[2]] += 1
    parts = [f"{part} ({counted(n, 'word')} in {times[part]:,})" for part, n in words.most_common(8) if n]
    question = f'{name} is XML of a kind that is not known, and has no element "{asked}".'
    if not parts:
        return UnknownStructure(f"{question} It holds no words.")
    likely = words.most_common(1)[0][0]
    advice = f"Try --text {likely} for a document from each, or --text {tag(root)} for one from all."
    return UnknownStructure(f"{question} Its words are in: {listing(parts, 8)}. {advice}", likely)
