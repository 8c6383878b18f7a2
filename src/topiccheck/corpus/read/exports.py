"""What survey tools and bibliographic databases add to their exports, which nobody wrote as a document."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from topiccheck.corpus.columns import Record, counted, find_column, listing, plain
from topiccheck.corpus.read.text_cells import Document
from topiccheck.notes import Note

_ABSTRACT = re.compile(r"(.*[. _])?abstracts?([ _](note|text))?|ab|n2")
_NO_ABSTRACT = re.compile(
    r"\W*(no abstract( (is )?(available|provided|found))?|abstract (is )?(not |un)available)\W*", re.IGNORECASE
)
_NOTICE = r"(?:(?:Crown )?Copyright:? ?)?(?:©|\([cC]\)(?=,? ?(?:19|20)\d\d))|(?:Crown )?Copyright:? (?=(?:19|20)\d\d\b)"
_CLOSING_NOTICE = re.compile(
    rf"(?:(?<=[.?!)\"”])\s*(?:{_NOTICE}|\(Psyc\w+ Database Record|Published by (?=[A-Z])|All [Rr]ights [Rr]eserved)"
    r"|©,? ?(?:19|20)\d\d\b).*",
    re.DOTALL,
)
_OPENING_NOTICE = re.compile(
    rf"\s*(?:{_NOTICE})(?:.{{0,200}}?[Rr]ights [Rr]eserved\.?"
    r"|.{0,150}?(?:Ltd|Inc|B\.V|LLC|GmbH|Authors?|Author\(s\))(?:\.|(?=[A-Z]| [A-Z][a-z]* [a-z]))"
    r"|.{0,150}?[^\W\d]{2}\.)"
)
_WRITTEN_OBJECT = re.compile(r"""b['"].*['"]|\[?\{['"][^'"]{1,50}['"]: ?.*\}\]?""", re.DOTALL)
_TAIL = 400  # characters, within which a closing notice begins


def without_survey_headers(records: Iterable[Record], name: str, notes: list[Note]) -> Iterator[Record]:
    """Qualtrics and SurveyMonkey put the questions, and codes for them, in rows under the header."""
    rest = iter(records)
    first = list(islice(rest, 3))
    skipped = max((number + 1 for number in range(min(2, len(first))) if _is_survey_header(first[number:])), default=0)
    if skipped:
        text = f"Skipped {counted(skipped, 'row')} under the header of {name}, where a survey describes its questions."
        notes.append(Note("choice", text))
    yield from first[skipped:]
    yield from rest


def _is_survey_header(records: list[Record]) -> bool:
    cells = [cell for cell in records[0].values() if isinstance(cell, str)]
    if any(cell in ("Open-Ended Response", "ResponseID") or cell.startswith('{"ImportId"') for cell in cells):
        return True
    if (records[0].get("StartDate"), records[0].get("EndDate")) == ("Start Date", "End Date"):
        return True
    column = find_column(records[0], "ResponseId")  # its description may be in any language
    own, *later = (str(record.get(column or "", "")) for record in records)
    return bool(re.fullmatch(r"(?!R_|nan)\D+", own)) and any(cell.startswith("R_") for cell in later)


def without_notices(
    documents: Iterable[Document], name: str, column: str, remove: bool, notes: list[Note]
) -> Iterator[Document]:
    """Abstracts lose their copyright lines and placeholders if `remove`. In other texts those are only pointed out."""
    remove = remove and bool(_ABSTRACT.fullmatch(plain(column)))
    found: dict[str, str] = {}  # an example of each kind
    n_found = n_objects = n_texts = 0
    for text, record in documents:
        n_texts += 1
        if isinstance(text, str):
            n_objects += text[:1] in "b[{" and bool(_WRITTEN_OBJECT.fullmatch(text))
            if remove or n_texts <= 1000:
                bare, notices = _split_notices(text)
                found, n_found = notices | found, n_found + bool(notices)
                text = bare if remove else text
        yield text, record
    examples = listing(f'"{notice.strip()[:55]}"' for notice in found.values())
    if remove and found:
        message = f"Removed a copyright line or a placeholder from {counted(n_found, 'abstract')} in {name}"
        notes.append(Note("choice", f"{message}, such as {examples}."))
    elif n_found > min(n_texts, 1000) / 10:
        message = f"Many texts in {name} hold a copyright line or a placeholder, such as {examples}."
        notes.append(Note("warning", f'{message} Their words may make a topic. A column named "abstract" loses them.'))
    if n_objects > n_texts / 2:
        message = f"The texts in {name} look like written-out objects, such as b'...' or {{'text': ...}}."
        notes.append(Note("warning", f"{message} Their keys and escapes count as words. Export the text itself."))


def _split_notices(text: str) -> tuple[str, dict[str, str]]:
    """The text without them, and what was taken away."""
    if len(text) < 60 and _NO_ABSTRACT.fullmatch(text):
        return "", {"placeholder": text}
    notices = {}
    if opening := _OPENING_NOTICE.match(text):
        notices["copyright"], text = opening[0], text[opening.end() :].lstrip()
    if closing := _CLOSING_NOTICE.search(text, max(1, len(text) - _TAIL)):
        notices["copyright"], text = closing[0], text[: closing.start()]
    return text, notices
