"""Web pages, and XML other than TEI: one text, or a record for each element that --text names."""

from collections import Counter
from collections.abc import Iterator, Sequence

from topiccheck.corpus.columns import Record, find_column
from topiccheck.corpus.read.markup import PARAGRAPH, Element, html_spacing, html_text, tag, text_of

_DATES = ("article:published_time", "citation_publication_date", "dc.date", "dcterms.date", "date")
_LONGEST_CELL = 1000


def page_record(root: Element) -> Record:
    metas = {(one.get("name") or one.get("property") or "").lower(): one.get("content") for one in root.iter("meta")}
    date = next(filter(None, map(metas.get, _DATES)), "")
    return {"text": html_text(root), "title": " ".join(root.findtext("head/title", "").split()), "date": date}


def xml_text(element: Element) -> str:
    mixed: dict[Element, bool] = {}

    def spacing(child: Element) -> str | None:
        """An element is part of a sentence if text stands beside it."""
        parent, space = child.getparent(), html_spacing(child)
        if parent not in mixed:
            mixed[parent] = any((text or "").strip() for text in (parent.text, *(one.tail for one in parent)))
        if space is None and (tag(child) in ("script", "style") or "copyright" in tag(child).lower()):
            return None
        return PARAGRAPH if space is None or not mixed[parent] else space

    return text_of(element, spacing)


def xml_records(root: Element, columns: Sequence[str]) -> Iterator[Record]:
    """A record is the largest element that holds just one text. There are none if no element has such a name."""
    found = {column: _named(root, column) for column in columns}
    records, settled = max(found.values(), key=len), []
    while records and all(one is not root for one in records):
        sharing = Counter(one.getparent() for one in records)
        only = {one for one in records if sharing[one.getparent()] == 1 and len(one.getparent().findall(one.tag)) == 1}
        if len(only) < 0.9 * len(records):  # a few may share an element, and then stand for themselves
            break
        settled += [one for one in records if one not in only]
        records = [one.getparent() for one in records if one in only]
    # Siblings with the same tag may lack a text. They become empty documents.
    chosen, kinds = {*records, *settled}, {(one.getparent(), one.tag) for one in records}
    holders = {ancestor for one in chosen for ancestor in one.iterancestors()}
    like = {one for one in root.iter() if (one.getparent(), one.tag) in kinds and one not in holders}
    texts = {element: column for column, elements in found.items() for element in elements}
    yield from (_record(element, texts) for element in root.iter() if element in chosen or element in like)


def _named(root: Element, column: str) -> list[Element]:
    """An attribute of this name counts as an element, if there is no such element."""
    if not any(find_column([name.rpartition("}")[2]], column) for name in {one.tag for one in root.iter()}):
        for element in list(root.iter()):
            if key := find_column(element.attrib, column):
                element.append(element.makeelement(key))
                element[-1].text = element.attrib.pop(key)
    names = {name for name in {one.tag for one in root.iter()} if find_column([name.rpartition("}")[2]], column)}
    return [one for one in root.iter(*names) if next(one.iterancestors(*names), None) is None] if names else []


def _record(root: Element, texts: dict[Element, str]) -> Record:
    """Its attributes and its ancestors', and its other elements, the deeper of them under names like PubDate.Year."""
    cells: dict[str, list[str]] = {}
    for ancestor in root.iterancestors():
        for key, value in ancestor.attrib.items():
            if not key.startswith("{"):  # such as the place of a schema
                cells.setdefault(f"{tag(ancestor)}.{key}", [value])
    waiting = [root]
    while waiting:
        element = waiting.pop()
        if element is root or element in texts:
            cells |= {key.rpartition("}")[2]: [value] for key, value in element.attrib.items()}
        if element in texts:
            cells.setdefault(texts[element], []).append(xml_text(element))
        elif len(element) and (element is root or not (element.text or "").strip()):
            waiting += reversed(element)
        elif element is not root and 0 < len(value := xml_text(element)) <= _LONGEST_CELL:
            above = "" if element.getparent() is root else f"{tag(element.getparent())}."
            cells.setdefault(above + tag(element), []).append(value)
    wanted = {texts[element] for element in root.iter() if element in texts}
    return {key: ("\n\n" if key in wanted else "; ").join(values) for key, values in cells.items()}
