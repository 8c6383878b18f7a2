"""TEI editions: the text as its editor reads it, and the date, author and title of its source."""
# ruff: noqa: SIM905

import re
from collections.abc import Iterator

from topiccheck.corpus.columns import Record
from topiccheck.corpus.read.markup import JOIN, LINE, PARAGRAPH, Element, tag, text_of
from topiccheck.corpus.read.text_cells import Turns

_BLOCKS = set(
    "p ab div div1 div2 div3 div4 head lg item cell u sp opener closer salute signed dateline byline trailer "
    "epigraph postscript argument front body back text".split()
)
_UNREAD = set(
    "note del fw figDesc desc speaker stage castList titlePage surplus metamark index teiHeader rdg am rt "
    "listPerson listPlace listOrg".split()
)
_PREFERRED = ("corr", "reg", "expan", "ex", "lem")
_LONGEST_RANGE = 10  # years, beyond which a range says too little to be a date
_NOT_THE_SOURCE = set("author person editor title note respStmt provenance acquisition adminInfo binding".split())
_DATED = {"sourceDesc", "creation", "correspAction", "settingDesc"}


def is_tei(root: Element) -> bool:
    return tag(root) in ("TEI", "TEI.2", "teiCorpus", "teiCorpus.2")


def tei_records(root: Element) -> Iterator[Record]:
    """One for each text of a corpus, or for the file's only one."""
    for edition in root.iter("{*}TEI", "{*}TEI.2"):
        header = next(edition.iterchildren("{*}teiHeader"), edition.makeelement("teiHeader"))
        if texts := [*edition.iterchildren("{*}text"), *edition.iterchildren("{*}sourceDoc")]:
            fields = {name: _field(header, name) for name in ("author", "title")}
            yield {"text": _text(texts[0]), "date": _date(header, texts[0])} | fields


def _spacing(element: Element) -> str | None:
    name, parent = tag(element), element.getparent()
    if tag(parent) in ("choice", "app", "rdgGrp"):
        best = max(parent, key=_preference)
        element.tail = parent.text = None
        return "" if element is best else None
    if name in _UNREAD or (name.startswith("div") and element.get("type", "").lower() in ("titlepage", "contents")):
        return None
    if name in ("choice", "app", "subst"):
        element.text = None
    if tag(parent) == "subst":
        element.tail = None
    if name in ("lb", "pb", "cb"):
        return JOIN if element.get("break") == "no" else " " if name != "lb" else LINE
    return PARAGRAPH if name in _BLOCKS else " " if name in ("w", "s", "l", "line", "addrLine", "label") else ""


def _preference(reading: Element) -> tuple[bool, bool]:
    """The editor's own reading is best, wherever in a group it stands. A remark on the readings is none of them."""
    chosen = tag(reading) in _PREFERRED or (tag(reading) == "rdgGrp" and reading.find(".//{*}lem") is not None)
    return chosen, tag(reading) not in ("note", "wit", "witDetail")


def _plain(element: Element) -> str:
    """An edition's line breaks are the page's, so two of them do not end a paragraph."""
    for line_end in element.iter("{*}lb"):
        before = line_end.getprevious()
        if before is not None and tag(before) == "lb" and not (before.tail or "").strip():
            line_end.tag = "milestone"
    return text_of(element, _spacing)


def _text(body: Element) -> str | Turns:
    """What stands between speeches has no speaker."""
    speeches = [one for one in body.iter("{*}u", "{*}sp") if next(one.iterancestors("{*}u", "{*}sp"), None) is None]
    if not speeches:
        return _plain(body)
    turns = []
    for speech in speeches:
        named = " ".join("".join(next(speech.iterchildren("{*}speaker"), body.makeelement("none")).itertext()).split())
        turns.append((speech.get("who", "").replace("#", "") or named.strip(" .:"), _plain(speech)))
        speech.clear(keep_tail=True)
        speech.text = "\ue000"
    for head in body.iter("{*}head"):  # such as "Scene 2"
        if "\ue000" not in "".join(head.itertext()):
            head.clear(keep_tail=True)
    spoken, pairs = iter(turns), []
    parts = re.split("(\ue000)", _plain(body))
    for part in parts if parts.count("\ue000") == len(turns) else ["\ue000"] * len(turns):
        pairs.append(next(spoken) if part == "\ue000" else ("", part))
    return Turns.of(pairs)


def _field(header: Element, name: str) -> str:
    found = (one for part in ("sourceDesc", "titleStmt") for one in header.iterfind(f".//{{*}}{part}//{{*}}{name}"))
    texts = (" ".join(" ".join(one.itertext()).split()) for one in found if one.get("level") not in ("s", "j"))
    return next(filter(None, texts), "")


def _date(header: Element, body: Element) -> str:
    """The earliest that the header gives for the source or its writing, else the one on the title page or letter."""
    dates = [
        one
        for one in header.iter("{*}date", "{*}origDate")
        if (above := set(map(tag, one.iterancestors()))) & _DATED and not above & _NOT_THE_SOURCE
    ]
    for elements in (dates, body.iter("{*}docDate"), body.iterfind(".//{*}dateline//{*}date")):
        written = map(_written, elements)
        if found := [(int(year[0]), -len(one), one) for one in written if (year := re.search(r"\d{4}", one))]:
            return min(found)[2]
    return ""


def _written(date: Element) -> str:
    """A short range counts from its start. A long one, or one that is open at an end, gives no date."""
    values = {name.removesuffix("-iso"): value for name, value in date.attrib.items()}
    if exact := values.get("when") or values.get("value"):
        return exact
    first, last = values.get("from") or values.get("notBefore"), values.get("to") or values.get("notAfter")
    if not (first or last):
        return " ".join("".join(date.itertext()).split())
    years = [int(year) for year in re.findall(r"\d{4}", f"{first} {last or values.get('from')}")]
    return first if first and len(years) == 2 and years[1] - years[0] <= _LONGEST_RANGE else ""
