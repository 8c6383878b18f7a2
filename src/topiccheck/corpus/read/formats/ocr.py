"""Scanned pages, as ALTO and PAGE XML record their recognised text."""

import re

import regex

from topiccheck.corpus.read.markup import Element, tag

_FURNITURE = ("page-number", "header", "catch-word", "signature-mark")  # PAGE's names for what a printer adds


def alto_text(root: Element) -> str:
    """A paragraph for each block. A word that is broken over two lines is given whole with its first part."""
    blocks, whole_given = list[str](), True  # the page may begin with a second part
    for block in root.iter("{*}TextBlock"):
        text = ""
        for part in block.iter("{*}TextLine", "{*}String", "{*}HYP"):
            kind, whole = part.get("SUBS_TYPE"), part.get("SUBS_CONTENT")
            if tag(part) == "TextLine":
                text += "\n"
            elif tag(part) == "HYP":
                text = text if whole_given else f"{text.rstrip('- ')}-"
            else:
                if not (kind == "HypPart2" and whole_given and (whole or text.strip() or blocks)):
                    text += f"{whole if kind == 'HypPart1' and whole else part.get('CONTENT', '')} "
                whole_given = kind == "HypPart1" and bool(whole)
        blocks.append(text)
    return _joined(blocks)


def page_text(root: Element) -> str:
    """A paragraph for each region, in reading order."""
    listed = [one for one in root.iterfind(".//{*}ReadingOrder//*") if one.get("regionRef")]
    listed.sort(key=lambda one: [_index(group) for group in reversed([one, *one.iterancestors()])])
    order = {one.get("regionRef"): place for place, one in enumerate(listed)}

    def place(region: Element) -> int:
        """A table's cells are read where the table is."""
        names = (one.get("id") for one in (region, *region.iterancestors()))
        return next((order[name] for name in names if name in order), len(order))

    regions = sorted(root.iter("{*}TextRegion", "{*}TableCell"), key=place)
    return _joined([_transcribed(region) for region in regions if region.get("type") not in _FURNITURE])


def _transcribed(element: Element) -> str:
    """A region, its lines and their words may each hold the same text, and each may hold several readings of it."""
    readings = sorted(element.iterchildren("{*}TextEquiv"), key=_index)
    own = readings[0].findtext("{*}Unicode", "").strip() if readings else ""
    if tag(element) == "TextLine":
        return own or " ".join(map(_transcribed, element.iterchildren("{*}Word")))
    if any(map(_transcribed, element.iterchildren("{*}TextRegion"))):  # those are read on their own
        own = ""
    return "\n".join(map(_transcribed, element.iterchildren("{*}TextLine"))).strip() or own


def _index(element: Element) -> int:
    return int(index) if re.fullmatch("[0-9]{1,9}", index := element.get("index", "")) else 0


def _joined(blocks: list[str]) -> str:
    """Transcribers mark a broken word with ¬. A hyphen may belong to the word, which the whole corpus will show."""
    paragraphs = (re.sub(r"\s*\n\s*", "\n", block.strip()) for block in blocks)
    text = regex.sub(r"(?<=\w) ?[¬\xad]\n+(?=\p{Ll})", "", "\n\n".join(filter(None, paragraphs)))
    return re.sub(r"(?<=\w) ?[¬⸗\xad-]\n", "-\n", text)
