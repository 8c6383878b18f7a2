"""Factiva's articles, in a web page, a Word file or plain text, with or without a code before each field. Also XML."""

import re
from collections.abc import Iterator

from topiccheck.corpus.columns import Record
from topiccheck.corpus.read.formats.nexis import news_date
from topiccheck.corpus.read.formats.xml_files import xml_text
from topiccheck.corpus.read.markup import Element, html_text, tag, with_class

# An article ends with its accession number, after the word for "document" in the language of the interface.
_END = re.compile(r"^(?:\*?AN\*?\s+)? *(?:Do[ck]umento?|[^\W\d]+(?= \w{25})) (?=\w*\d{8})[A-Za-z0-9]{12,25} *$", re.M)
_CODE = re.compile(
    r"^\*?(SE|CLM|HD|BY|CR|WC|PD|ET|SN|SC|NGC|GC|ED|PG|VOL|LA|CY|CX|LP|TD|CT|RF|ART|CO|IN|NS|RE|IPC|IPD|PUB)"
    r"\*? *(?:\t|$)",
    re.M,
)
_COLUMNS = {"SN": "source", "HD": "headline", "BY": "byline", "SE": "section", "LA": "language", "NS": "subject"}
_LENGTH = re.compile(r"\d[\d,. ]* [^\W\d]+")  # 295 words
_COPYRIGHT = re.compile(r"(?i)©|\(c\)|copyright|rights reserved")


def is_factiva(start: str) -> bool:
    return bool(_END.search(start)) and any(one["date"] for one in map(_article, _END.split(start)[:3]))


def factiva_records(text: str) -> Iterator[Record]:
    """After the last article stands the summary of the search, unless the file was cut short."""
    *articles, rest = map(_article, _END.split(text))
    yield from [*articles, rest] if rest["date"] else articles


def factiva_articles(root: Element) -> list[Element]:
    """A web page marks its articles alike in every language, with classes such as "article enArticle"."""
    return [one for one in with_class(root, "article") if re.fullmatch(r"article [a-z]{2,4}Article", one.get("class"))]


def factiva_page_records(root: Element) -> Iterator[Record]:
    return (_article(_END.split(html_text(article))[0]) for article in factiva_articles(root))


def factiva_xml_records(root: Element) -> Iterator[Record]:
    for article in root.iter("{*}article"):
        fields = {tag(child): xml_text(child) for child in article}
        text = "\n\n".join(fields.get(part, "") for part in ("leadParagraph", "tailParagraphs")).strip()
        record = {"text": text, "date": fields.get("publicationDate", "")[:10], "source": fields.get("sourceName", "")}
        yield record | {"headline": fields.get("headline", "")}


def _article(article: str) -> Record:
    _, *parts = _CODE.split(article)
    fields: dict[str, str] = {}
    for code, value in zip(parts[::2], parts[1::2], strict=True):
        fields[code] = f"{fields.get(code, '')}{value}"
    if "PD" not in fields:
        return _article_without_codes(article)
    text = "\n\n".join(fields.get(code, "").strip() for code in ("LP", "TD")).strip()
    columns = {name: " ".join(fields.get(code, "").split()) for code, name in _COLUMNS.items()}
    return {"text": text, "date": news_date(fields["PD"].strip()) or fields["PD"].strip()} | columns


def _article_without_codes(article: str) -> Record:
    """The headline, the length, the date, perhaps a time, the source, some more lines and the copyright come first."""
    found = list(re.finditer(r"\S.*", article))
    lines = [line[0].strip() for line in found]
    dated = next((at for at in range(1, len(lines)) if _LENGTH.fullmatch(lines[at - 1]) and news_date(lines[at])), 0)
    if not dated or dated + 2 >= len(lines):
        return {"text": article.strip(), "date": ""}
    source = dated + 1 + bool(re.match(r"\d\d?:\d\d", lines[dated + 1]))
    last = next((at for at in range(source, len(lines))[:10] if _COPYRIGHT.search(lines[at])), source)
    record = {"text": article[found[last].end() :].strip(), "date": news_date(lines[dated]), "source": lines[source]}
    return record | {"headline": max(lines[: dated - 1][-3:], key=len, default="")}
