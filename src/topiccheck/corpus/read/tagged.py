"""References with a tag before each field: RIS, and the plain text of Web of Science, PubMed, ERIC and EndNote."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from topiccheck.corpus.read.files import peek, plain_spaces


@dataclass(frozen=True)
class Dialect:
    opening: re.Pattern[str]  # how a file's first record begins
    field: re.Pattern[str]  # a tag, and the start of its value
    first_tag: str
    synonyms: dict[str, str]


_MEDLINE = re.compile(r"(?=.{4} ?-)([A-Z]{2,4}) *-(.*)")
_DIALECTS = (
    Dialect(
        re.compile(r"^TY  ?- ?\w+ *\n\s*[A-Z][A-Z0-9]  ?-", re.MULTILINE),
        re.compile(r"([A-Z][A-Z0-9])(?:  [-–]| -(?= |$))(.*)"),  # Word turns the hyphen into a dash
        "TY",
        {"N2": "AB", "T1": "TI", "A1": "AU", "Y1": "PY"},
    ),
    Dialect(re.compile(r"\A\s*(FN .*\nVR .*\s+)?PT [A-Z] *\n"), re.compile(r"([A-Z][A-Z0-9])(?: |$)(.*)"), "PT", {}),
    Dialect(re.compile(r"\A\s*PMID- ?\d+ *\n"), _MEDLINE, "PMID", {}),
    Dialect(re.compile(r"\A\s*OWN - \w+ *\n"), _MEDLINE, "OWN", {}),  # ERIC
    Dialect(re.compile(r"\A\s*%0 .*\s+%[A-Z] "), re.compile(r"(%\S) (.*)"), "%0", {"%X": "AB", "%D": "PY"}),
)
_DATES = {"PY", "Y1", "DA"}
_CONTENT = {"AB", "N2", "TI", "T1"}
_NAME_LISTS = {"AU", "AF", "CR"}  # Web of Science gives each item a line


def dialect_of(text: IO[str]) -> Dialect | None:
    start = plain_spaces(peek(text, 2000))
    return next((dialect for dialect in _DIALECTS if dialect.opening.search(start)), None)


def tagged_records(text: IO[str], dialect: Dialect) -> Iterator[dict[str, str]]:
    """A column for each tag. A record that lacks its closing ER is kept, and so is every repeat of a tag."""
    fields: dict[str, list[str]] = {}
    tag, two_spaces = None, False
    for line in text:
        line = plain_spaces(line).lstrip("\ufeff").rstrip()  # files that were joined keep their marks
        match = dialect.field.fullmatch(line)
        if match and match[1] == "TY":
            two_spaces = line.startswith("TY  ")
        elif two_spaces and line[2:4] == " -" and line != "ER -":  # an abstract goes on with "UK - a large market"
            match = None
        if match and match[1] == dialect.first_tag and match[1] not in fields:
            fields = fields if _CONTENT & fields.keys() else {}  # Ovid writes lines after ER
        elif match and match[1] in (dialect.first_tag, "ER") and fields:
            yield _record(fields, dialect)
            fields, tag = {}, None
        if match and match[1] not in ("ER", "FN", "VR", "EF"):
            tag = match[1]
            fields.setdefault(tag, []).append(match[2].strip())
        elif tag and line and not match:
            fields[tag][-1] += ("; " if tag in _NAME_LISTS else " ") + line.strip()
    if {dialect.first_tag, *_CONTENT} & fields.keys():
        yield _record(fields, dialect)


def _record(fields: dict[str, list[str]], dialect: Dialect) -> dict[str, str]:
    record = {tag: _value(tag, values) for tag, values in fields.items()}
    for tag, usual in dialect.synonyms.items():
        if tag in record and record.get(usual, "") in ("", record[tag]):
            record[usual] = record.pop(tag)
    if dialect.field is _MEDLINE:
        year, doi = re.match(r"\d{4}", record.get("DP", "")), re.search(r"10\.\d+/[^\s;]+", record.get("AID", ""))
        record = record | {"PY": record.get("PY", year[0] if year else ""), "DO": doi[0] if doi else ""}
    return record


def _value(tag: str, values: list[str]) -> str:
    if tag not in _DATES:
        return (" " if tag in ("AB", "N2") else "; ").join(values)
    date = re.match(r"\d{4}(?=/\d*/|/\d*$)(/\d\d?(?![^/]))*", values[0])  # RIS writes 1805/05//Spring
    return "/".join(date[0].split("/")[:3]) if date else values[0].rstrip("/")
