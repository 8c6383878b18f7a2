"""The text of a Word file, in its usual or its strict format."""

import re
import zipfile
import zlib
from typing import IO, Any

from lxml import etree

from topiccheck.corpus.read.files import Damaged, peek
from topiccheck.errors import InputError

_BREAKS = {"p": "\n\n", "br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}
# A text box is saved twice, text that was moved under tracked changes stands in both places, and rt is a ruby reading.
_UNREAD = ("{*}Fallback", "{*}moveFrom", "{*}del", "{*}rt", "{*}pPr")
_OFF = ("0", "false", "off")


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
    """Its paragraphs, those in tables too, with tracked changes accepted. Headers, footnotes and hidden text go."""
    try:
        with zipfile.ZipFile(stream) as archive:
            part = next(one for one in archive.namelist() if re.fullmatch(r"word/document\d*\.xml", one))
            parser = etree.XMLParser(resolve_entities=False, no_network=True)
            root = etree.fromstring(archive.read(part), parser)
            styles = archive.read("word/styles.xml") if "word/styles.xml" in archive.namelist() else b""
            hidden = _hidden_styles(etree.fromstring(styles, parser)) if b"vanish" in styles else set()
    except (zipfile.BadZipFile, StopIteration, RuntimeError, zlib.error, EOFError, ValueError, SyntaxError) as error:
        raise Damaged(f"{name} is not a Word file that can be read. Save it again as docx or text.") from error
    if root.find(".//{*}altChunk") is not None:
        raise InputError(f"{name} has text in an embedded file. Open it in Word and save it again, which merges that.")
    for run in root.findall(".//{*}r"):
        style = {_value(run.find("{*}rPr/{*}rStyle")), _value(run.getparent().find("{*}pPr/{*}pStyle"))}
        if _vanishes(run, otherwise=bool(style & hidden)):
            run.clear()
    etree.strip_elements(root, *_UNREAD)
    for box in root.iter("{*}txbxContent"):  # the paragraph that holds it goes on after it
        box.append(box.makeelement(box.tag.replace("txbxContent", "p")))
    parts = root.iter(*(f"{{{etree.QName(root).namespace}}}{tag}" for tag in ("t", *_BREAKS)))
    return "".join(_BREAKS.get(part.tag.rpartition("}")[2]) or part.text or "" for part in parts).strip()


def _value(element: Any, attribute: str = "val") -> str | None:
    return None if element is None else element.get(f"{{{etree.QName(element).namespace}}}{attribute}")


def _vanishes(element: Any, otherwise: bool = False) -> bool:
    """Whether a run or a style is marked as hidden."""
    mark = element.find("{*}rPr/{*}vanish")
    return otherwise if mark is None else _value(mark) not in _OFF


def _hidden_styles(styles: Any) -> set[str | None]:
    return {_value(style, "styleId") for style in styles.iter("{*}style") if _vanishes(style)} - {None}
