"""The text of a Word file."""

import zipfile
from typing import IO

from topiccheck.corpus.read.decoding import NotText, peek
from topiccheck.errors import import_extra

_BREAKS = {"p": "\n\n", "br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}
# A text box is saved twice, and text that was moved under tracked changes stands in both places.
_PARTS = f"(.//w:t|.//w:{'|.//w:'.join(_BREAKS)})[not(ancestor::*[local-name()='Fallback' or local-name()='moveFrom'])]"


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
    docx = import_extra("docx", "documents", f"Reading the Word file {name}")
    try:
        parts = docx.Document(stream).element.body.xpath(_PARTS)
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, AttributeError) as error:
        raise NotText(f"{name} is not a Word file that can be read. Save it again as docx or text.") from error
    return "".join(_BREAKS.get(part.tag.rpartition("}")[2]) or part.text or "" for part in parts).strip()
