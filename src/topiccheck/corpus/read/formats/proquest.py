"""ProQuest's text downloads: records between lines of underscores, with a label before each field."""

import re
from collections.abc import Iterator, Sequence

from topiccheck.corpus.columns import Record, find_column
from topiccheck.corpus.read.formats.nexis import news_date

_RULE = re.compile(r"^_{20,}+[^\S\n]*$", re.M)
_NUMBER = re.compile(r"\s*+Document \d+ of \d+[^\S\n]*\n")
_NO_RECORD = re.compile(r"\s*+(?:\Z|Report Information|Table of contents|Bibliography\n|Contact us at|Search Strategy)")
_FIELD = re.compile(r"([A-Z][A-Za-z /()-]{1,40}):\s+(.*)", re.S)
# A paragraph of an article may begin like a field, so only these end one.
_AFTER_TEXT = re.compile(
    r"Links|Full text|Subject|Title|People|Location|Company / organization|Business indexing term|Classification|"
    r"Identifier / keyword|Publication (?:title|date|year|info|subject)|ProQuest document ID|Document (?:URL|type)|"
    r"Database|Copyright|Advisor|Author|Country of publication|ISSN|Source type|Language of publication|Last updated",
    re.I,
)


def is_proquest(start: str) -> bool:
    marks = r"(?m)^(?:ProQuest document ID: |Report Information from ProQuest|Document \d+ of \d+[^\S\n]*$)"
    return bool(_RULE.search(start) and re.search(marks, start) and "proquest" in start.lower())


def proquest_records(text: str, columns: Sequence[str]) -> Iterator[Record]:
    """A record's text is its full text, or else its abstract."""
    parts = [part for part in _RULE.split(text) if not _NO_RECORD.match(part)]
    numbered, records = any(map(_NUMBER.match, parts)), list[list[str]]()
    for part in parts:
        if not numbered or _NUMBER.match(part):
            records.append([_NUMBER.sub("", part, 1) if numbered else part])
        elif records:  # a line of underscores within an article
            records[-1].append(part)
    return (_record("\n\n".join(parts), columns) for parts in records)


def _record(text: str, columns: Sequence[str]) -> Record:
    headline, *blocks = re.split(r"\n\s*\n", text.strip())
    found: dict[str, list[str]] = {}
    name = ""
    for block in blocks:
        in_text, field = name in ("abstract", "full text"), _FIELD.fullmatch(block)
        if field and (not in_text or _AFTER_TEXT.fullmatch(field[1])):
            name = field[1].lower()
            found[name] = [field[2]]
        elif in_text:
            found[name].append(block)
    fields = {name: re.sub(r"\s*\n\s*", "\n\n", "\n".join(values)).strip() for name, values in found.items()}
    for name in ("abstract", "full text"):
        if re.fullmatch(r"(?i)(none|not) available\.?", fields.get(name, "")):
            del fields[name]
    fields.pop("links", None)
    if "full text" not in fields and "abstract" in fields and not find_column(columns, "abstract"):
        fields["full text"] = fields.pop("abstract")
    dated = fields.get("publication date", "")
    record = {
        find_column(columns, "full text") or "text": fields.pop("full text", ""),
        "date": news_date(dated) or fields.get("publication year") or dated,
        "source": fields.get("publication title", fields.get("source", "")).partition(";")[0].strip(),
        "headline": " ".join(fields.get("title", headline).split()),
    }
    return record | {name: value for name, value in fields.items() if name not in record}
