"""The exports of Taguette and QualCoder, which have a row for each code of each highlighted stretch of a document."""

import os
from collections import defaultdict

import pandas as pd

from topiccheck.corpus.columns import counted, find_column, listing, plain
from topiccheck.errors import InputError
from topiccheck.judgements.same_passages import Passages, letters
from topiccheck.judgements.spellings import NONE
from topiccheck.notes import Note

_COLUMNS = (("document", "tag", "content"), *((one, "Codename", "Coded") for one in ("Filename", "File", "File/case")))
_OVERLAP = 30  # letters that a highlight must share with a passage in which it begins or ends


def coded_passages(table: pd.DataFrame, passages: Passages, place: str, notes: list[Note]) -> pd.DataFrame:
    """Turn an export of highlights into a row for each passage. Any other table comes back as it is."""
    found = ([find_column(table.columns, name) for name in names] for names in _COLUMNS)
    if not (columns := next(filter(all, found), None)):
        return table
    highlights = table[columns].set_axis(["document", "code", "words"], axis=1)
    highlights["coder"] = table.get(find_column(table.columns, "coder"), "")
    highlights = highlights[highlights["code"] != ""]
    parts, texts, lost = _parts_by_name(passages), passages.texts(), []
    # The program kept the codes' spelling, so each is listed as a subject, and none is taken for a slip.
    rows = [("", row.code, row.coder, "subject") for row in highlights.drop_duplicates("code").itertuples()]
    for (coder, document), own in highlights.groupby(["coder", "document"], sort=False):
        ids = parts.get(document) or parts.get(_stem(document)) or [document]
        held = [letters(texts.get(passage, "")) for passage in ids]
        subjects: dict[str, list[str]] = {passage: [] for passage in ids}
        for code, words in zip(own["code"], own["words"], strict=True):
            touched = ids if len(ids) == 1 else _touched(letters(words), ids, held)
            lost += [] if touched else [words]
            for passage in touched:
                subjects[passage].append(code)
        rows += [(passage, ";".join(codes) or NONE, coder, "") for passage, codes in subjects.items()]
    if lost:  # their passages would count as being about nothing
        raise InputError(
            f"{place} has {counted(len(lost), 'highlight')} that no passage of their documents holds: "
            f"{listing(lost, 3)}. Remove those rows, or give the table to a result that has the whole texts."
        )
    text = (
        f"Gave each passage the codes of the highlights in it. In the documents of {place}, a passage without any is "
        "about no subject. A document that has none counts as not yet read."
    )
    notes.append(Note.choice("highlights", text))
    return pd.DataFrame(rows, columns=["id", "subjects", "coder", "kind"], dtype="str")


def _stem(name: str) -> str:
    return plain(os.path.splitext(os.path.basename(name))[0])


def _parts_by_name(passages: Passages) -> dict[str, list[str]]:
    """Return the passages of each document, under its id and also under its bare file name if that is unique."""
    parts, stems = defaultdict(list), defaultdict(list)
    for passage, document in passages.documents().items():
        parts[document].append(passage)
    for document in parts:
        stems[_stem(document)].append(document)
    return {stem: parts[documents[0]] for stem, documents in stems.items() if len(documents) == 1} | parts


def _touched(words: str, ids: list[str], texts: list[str]) -> list[str]:
    """Return the first passage that holds the whole highlight, or else every passage that holds a part of it."""
    if whole := [passage for passage, text in zip(ids, texts, strict=True) if words in text]:
        return whole[:1]
    ends = words[:_OVERLAP], words[-_OVERLAP:]
    return [
        passage
        for passage, text in zip(ids, texts, strict=True)
        if any(end in text for end in ends) or (len(text) >= _OVERLAP and text in words)
    ]
