"""The text of a Word file, in its usual or its strict format."""

import re
import zipfile
from typing import IO

from lxml import etree

from topiccheck.corpus.read.decoding import NotText, peek

_BREAKS = {"p": "\n\n", "br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}
# A text box is saved twice, and text that was moved under tracked changes stands in both places.
_REPEATS = ("{*}Fallback", "{*}moveFrom")


def is_word(stream: IO[bytes]) -> bool:
    if peek(stream, 4) != b"PK\3\4":
        return False
    try:
        with zipfile.ZipFile(stream) as archive:
            return any(name.startswith("word/document") for name in archive.namelist())
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        return False
    finally:
        stream.seek(0)


def read_word(stream: IO[bytes], name: str) -> str:
    """Its paragraphs, those in tables too, with tracked changes accepted. Headers and footnotes are left out."""
    try:
        with zipfile.ZipFile(stream) as archive:
            part = next(one for one in archive.namelist() if re.fullmatch(r"word/document\d*\.xml", one))
            root = etree.fromstring(archive.read(part), etree.XMLParser(resolve_entities=False, no_network=True))
    except (zipfile.BadZipFile, StopIteration, RuntimeError, ValueError, SyntaxError) as error:
        raise NotText(f"{name} is not a Word file that can be read. Save it again as docx or text.") from error
    etree.strip_elements(root, *_REPEATS)
    parts = root.iter(*(f"{{{etree.QName(root).namespace}}}{tag}" for tag in ("t", *_BREAKS)))
    return "".join(_BREAKS.get(part.tag.rpartition("}")[2]) or part.text or "" for part in parts).strip()
