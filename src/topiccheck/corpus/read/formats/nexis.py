"""News from Nexis, as the older text downloads and Nexis Uni's Word files have it."""

import re
from collections.abc import Iterator

from topiccheck.corpus.columns import Record
from topiccheck.corpus.dates.spellings import DAY, MONTH, written_date

_NUMBER = re.compile(
    r"^[^\S\n]*+(?:(?:FOCUS - )?\d+ (?:of|van) \d+ DOCUMENT(?:S|EN)?|Do[ck]ument \d+ (?:von|de) \d+)[^\S\n]*$", re.M
)
_END = re.compile(r"^[^\S\n]*+(?:End of Document|Ende des Dokuments|Fin du document)[^\S\n]*$", re.M)
_BODY = re.compile(r"^[^\S\n]*+(?:(?:Body|(?:TEXT|TEXTE|TEXTE-ARTICLE|TEKST):)[^\S\n]*$|BODY:)", re.M)
_IN_ENGLISH = {  # a paper's fields may be labelled in German, French or Dutch
    label: english
    for english, labels in {
        "headline": "überschrift titre kop",
        "byline": "autor auteur",
        "section": "rubrik rubrique sectie rubriek",
        "length": "länge longueur lengte",
        "dateline": "origine-depeche",
        "highlight": "en-tete",
        "graphic": "grafik graphique illustratie",
        "language": "sprache langue taal",
        "load-date": "date-chargement",
        "journal-code": "zeitungs-code",
    }.items()
    for label in labels.split()
}
_CLOSING = "load-date|publication-type|document-type|journal-code|pub-type|date-chargement|zeitungs-code|sprache|langue"
_LABELS = (
    f"{_CLOSING}|byline|section|length|dateline|highlight|headline|language|graphic|subject|geographic|organization|"
    "person|company|industry|ticker|city|state|country|url|correction|correction-date|type|series|source|notes|"
    f"distribution|{'|'.join(_IN_ENGLISH)}"
)
_FIELD = re.compile(rf"[^\S\n]*({_LABELS}):\s*(.*)", re.I | re.S)
_TRAILER = re.compile(
    rf"^[^\S\n]*+(?:(?i:{_CLOSING}):|(?:LANGUAGE|TAAL|UPDATE): .{{,25}}$(?<![.?!])|(?:Classification|Graphic)[^\S\n]*$)"
    r"|^ {5,}Copyright \d{4}",
    re.M,
)
_COPYRIGHT = re.compile(r"\s*(?:Copyright\b|©|All Rights Reserved|Alle Rechte)", re.I)
_DATE = re.compile(
    r"\s*(?:[^\W\d]+,? )?(\d\d?(?:\.|er)? (?:de )?[^\W\d]+\.?,? (?:de )?\d{4})\b"
    r"|\s*(?:[^\W\d]+,? )??([^\W\d]+\.?,? (?:\d\d?, ?)?\d{4})\b"
    r"|\s*(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]"
)
_BREAK = re.compile(r"\n\s*\n")


def is_nexis(start: str) -> bool:
    numbered = _NUMBER.search(start) and re.search(r"(?m)^(?:LENGTH|LOAD-DATE|LANGUAGE|LÄNGE|LONGUEUR|LENGTE): ", start)
    return bool(numbered or (_END.search(start) and _BODY.search(start)))


def nexis_records(text: str) -> Iterator[Record]:
    """An article each, without the cover page."""
    if _NUMBER.search(text):
        yield from map(_numbered_article, _NUMBER.split(text)[1:])
        return
    *articles, rest = _END.split(text)
    yield from map(_uni_article, [*articles, rest] if _BODY.search(rest) else articles)


def news_date(line: str) -> str:
    """2010-01-11 for a line that begins "January 11, 2010 Monday", and nothing for a line that is no date."""
    if not (match := _DATE.match(" ".join(line[:100].split()))):
        return ""
    try:
        year, month, day, precision = written_date("-".join(filter(None, match.groups())).lower(), True)
    except (ValueError, OverflowError):
        return ""
    return {DAY: f"{year}-{month:02}-{day:02}", MONTH: f"{year}-{month:02}"}.get(precision, "")


def _numbered_article(article: str) -> Record:
    """The source and the date are centred. The headline and a run of fields stand between them and the body."""
    head, *marked = _BODY.split(re.sub(rf"(?<=\S)\n(?=(?:{_LABELS.upper()}): )", "\n\n", article), 1)
    blocks = [block for block in _BREAK.split(head.strip("\n")) if block.strip()]
    while blocks and _COPYRIGHT.match(blocks[0]):
        del blocks[0]
    lines = [(at, line) for at, block in enumerate(blocks[:3]) for line in block.split("\n")[:5]]
    centred = (1, blocks[1].strip().partition("\n")[0]) if blocks[1:] and blocks[1].startswith("   ") else (0, "")
    dated, when = next(((at, line) for at, line in lines[1:] if news_date(line)), centred)
    record = {"date": news_date(when) or _line(when), "source": _line(lines[0][1]) if lines else ""}
    blocks = blocks[dated + 1 :]
    if record["date"] and blocks and blocks[0].startswith("   ") and news_date(blocks[0]) == record["date"]:
        del blocks[0]  # the date again, in another language
    first = next((at for at, block in enumerate(blocks[:5]) if _is_field(block)), None)
    if first is None or _TRAILER.match(blocks[first]):
        first = int(len(blocks) > 1 and len(blocks[0]) < 200 and not _is_field(blocks[1]))
    last = len(blocks) if marked else first
    while last < len(blocks) and _is_field(blocks[last]):
        last += 1
    record["headline"] = _line(" ".join(blocks[:first]))
    return _article(record, blocks[first:last], marked[0] if marked else "\n\n".join(blocks[last:]))


def _uni_article(article: str) -> Record:
    """The headline, the source and the date are a line each. Before the first article's stands the cover page."""
    head, *body = _BODY.split(article, 1)
    lines = [line for line in head.split("\n") if line.strip()]
    end = next((at for at, line in enumerate(lines) if re.match(r"Copyright \d|Length:|Section:", line)), len(lines))
    dated = next((at for at in reversed(range(end)) if news_date(lines[at])), None)
    dated = max(end - 1, 0) if dated is None else dated
    headline, source, when = map(_line, ["", "", "", *lines[: dated + 1]][-3:])
    record = {"date": news_date(when) or when, "source": source, "headline": headline}
    return _article(record, lines[dated + 1 :], "".join(body))


def _article(record: Record, fields: list[str], body: str) -> Record:
    end = trailer.start() if (trailer := _TRAILER.search(body)) else len(body)
    paragraphs = _BREAK.split(body[:end].strip())
    while paragraphs and _is_field(paragraphs[-1]):
        fields.append(paragraphs.pop())
    for field in filter(
        None, map(_FIELD.fullmatch, [*fields, *re.split(rf"(?i)\n\s*\n|\n(?=(?:{_LABELS}):)", body[end:])])
    ):
        name = _IN_ENGLISH.get(field[1].lower(), field[1].lower())
        record[name] = record.get(name) or _line(field[2])
    return {"text": "\n\n".join(paragraphs)} | record


def _is_field(block: str) -> bool:
    return bool((field := _FIELD.match(block)) and field[1].isupper())


def _line(block: str) -> str:
    return " ".join(block.split())
