"""Project Gutenberg's books, without the header and the licence around them."""

import re
from collections.abc import Iterator

from topiccheck.corpus.columns import Record

_START = re.compile(
    r"^ *\*{3} ?START OF (?:THE|THIS) (?:COPYRIGHTED )?PROJECT GUTENBERG[^*]{0,300}\*{3}|^\*END\W*THE SMALL PRINT.*",
    re.I | re.M,
)
_END = re.compile(r"^ *(?:\*{3} ?)?End of (?:the |this )?(?:copyrighted )?Project Gutenberg", re.I | re.M)
_CREDIT = re.compile(r"\A\s*(?:Produced|(?:This )?E-?(?:text|book) (?:was )?(?:prepared|produced)) by (?:.+\n){1,6}\n")


def is_gutenberg(start: str) -> bool:
    return bool(_START.search(start, 0, 30_000))


def gutenberg_records(text: str) -> Iterator[Record]:
    """The header's date is the day of the release, which says nothing of the book, so there is no column for it."""
    header, *books = _START.split(text)
    for book in books:
        body, *after = _END.split(book, maxsplit=1)
        fields = re.findall(r"^(Title|Author|Language): (.+(?:\n +\S.*)*)", header, re.M)
        number = re.search(r"(?i)\[E-?(?:book|text) ?# ?(\d+)\]", header)  # by which the project names its files
        record = {"text": _CREDIT.sub("", body).strip(), "number": number[1] if number else ""}
        yield record | {key.lower(): " ".join(value.split()) for key, value in fields}
        header = "".join(after)
