"""A coder's sheet or a table of subjects, read as it was written. workflows/asking/codes.py adds it to the log."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from topiccheck.corpus.columns import counted, listing, plain
from topiccheck.corpus.label_lists import split_labels
from topiccheck.corpus.read.tables import is_path, source_name
from topiccheck.errors import InputError
from topiccheck.judgements.codebook import Listed
from topiccheck.judgements.coding import Coding
from topiccheck.judgements.same_passages import Passages, checksum
from topiccheck.judgements.sheet_columns import EMPTY_IS_NONE, EMPTY_IS_UNREAD, SUBJECT, WORDS, read_columns
from topiccheck.judgements.spellings import NONE, read_subjects, subject_key
from topiccheck.notes import Note
from topiccheck.options import Options


@dataclass(frozen=True)
class Sheet:
    """One coder's work in one table."""

    place: str  # how a message names it
    path: Path | None
    coder: str  # or "" where none is named
    codes: dict[str, list[str]]
    odd_words: dict[str, str]
    listed: list[Listed]
    asked: dict[str, list[str]]  # [id]: the subjects that it was asked about, where the sheet records them
    rows: list[str] = field(default_factory=list)  # the passages from the top, whether coded or empty
    used: Collection[str] = ()  # the subjects that the whole table's rows name, or that have columns
    crossed: dict[str, list[str]] = field(default_factory=dict)  # [id]: the subjects whose columns say no
    only_columns: bool = False  # whether all its codes are ticks in columns
    empty_is: str = ""  # EMPTY_IS_NONE or EMPTY_IS_UNREAD, if the sheet says so
    marked: Collection[str] = ()  # the passages in whose rows it says so

    @property
    def file(self) -> str:
        """A checksum of its path without the suffix, so that a CSV file and the workbook saved from it are one file."""
        return checksum(str(self.path and self.path.with_suffix("")))


def read_sheet(
    source: Any,
    coder: str,
    passages: Passages,
    coding: Coding,
    known: Sequence[str],
    options: Options,
    notes: list[Note],
) -> list[Sheet]:
    """Return a sheet for each coder in the table. The `known` subjects are never taken for typing mistakes."""
    place = source_name(source, f"The table of {coder}" if coder else "The table of codes")
    path = Path(source).expanduser().resolve() if is_path(source) else None
    rows, ticks = read_columns(source, place, passages, known, options, notes)
    kind, said = rows["kind"].map(plain), rows["subjects"].map(subject_key)
    marked, only_columns = said.isin((EMPTY_IS_NONE, EMPTY_IS_UNREAD)), bool(rows.pop("only_columns").all())
    if len(meanings := set(said[marked])) > 1:
        raise InputError(f'{place} says both "{EMPTY_IS_NONE}" and "{EMPTY_IS_UNREAD}". Keep one of them.')
    filled = rows[(rows["subjects"] != "") & ~marked]
    if filled.empty:
        raise InputError(f'{place} has no codes yet. Under "subjects", write each passage\'s subjects, or none.')
    listed = [_listed(row, known) for row in filled[kind[filled.index] == SUBJECT].itertuples()]
    offered, known = known, [*(row.name for row in listed), *coding.retired, *known]
    words, of_passages = filled[kind[filled.index] == WORDS], rows[~kind.isin((SUBJECT, WORDS))]
    coded = _identified(
        of_passages[of_passages.index.isin(filled.index)], place, passages, coding.drawn, options, notes
    )
    empty, left = of_passages.drop(index=filled.index, errors="ignore"), coding.drawn - set(coded["id"])
    empty = empty.assign(id=[passages.find(row.id, row.text, left) for row in empty.itertuples()])
    every = pd.concat([coded, empty.dropna(subset="id")]).sort_index()
    asked = _asked(every, known, place)
    known += [name for names in asked.values() for name in names]
    subjects = read_subjects(list(zip(coded["id"], coded["subjects"], strict=True)), known, place)
    coded = coded.assign(subjects=pd.Series(subjects, coded.index, object))
    used = sorted({name for names in subjects for name in names}.union(ticks.columns))
    if offered and (new := set(used).difference(known)):
        notes.append(
            Note.choice("new-subjects", f"{place} adds subjects that name no topic: {listing(sorted(new), 40)}.")
        )
    coders, sheets = _coders(filled["coder"], coder, place), []
    for name in coders.unique():
        own, picks = (part[coders[part.index] == name] for part in (coded, words))
        theirs = every if coders.nunique() == 1 else every[every["coder"].map(plain) == plain(name)]
        sheets.append(
            Sheet(
                place,
                path,
                name,
                _codes(own, place),
                {row.text: row.subjects for row in picks.itertuples()},
                listed,
                {row.id: asked[row.asked] for row in theirs.itertuples() if row.asked},
                list(dict.fromkeys(theirs["id"])),
                used,
                {passage: list(ticks.columns[ticks.loc[row] == NONE]) for row, passage in own["id"].items()},
                only_columns,
                "".join(meanings),
                set(theirs["id"][marked[theirs.index]]),
            )
        )
    return sheets


def _listed(row: Any, known: Sequence[str]) -> Listed:
    name, broader = (" ".join(cell.split()) for cell in (row.subjects, row.broader))
    name = next((one for one in known if subject_key(one) == subject_key(name)), name)
    return Listed(name, row.text, broader, split_labels([row.former], known)[0], row.id)


def _asked(rows: pd.DataFrame, known: Sequence[str], place: str) -> dict[str, list[str]]:
    """Return the subjects in each different cell of the column asked.

    Excel's plain CSV has a question mark for each letter of another script. Such a name counts as not asked.
    """
    first = rows[rows["asked"] != ""].drop_duplicates("asked")
    whole = [[name for name in cell.split("; ") if "?" not in name or name in known] for cell in first["asked"]]
    cells = [(passage, "; ".join(names) or NONE) for passage, names in zip(first["id"], whole, strict=True)]
    ours = [name for names in whole for name in names if len(names) > 1 and ";" not in name]
    return dict(
        zip(first["asked"], read_subjects(cells, [*ours, *known], f'The column "asked" of {place}'), strict=True)
    )


def _identified(
    rows: pd.DataFrame, place: str, passages: Passages, drawn: Collection[str], options: Options, notes: list[Note]
) -> pd.DataFrame:
    """Return the rows that are passages of this corpus, under the corpus's ids."""
    found, likely = [], set(drawn)
    for written, text in zip(rows["id"], rows["text"], strict=True):
        found.append(passages.find(written, text, likely))
        likely.discard(found[-1] or "")  # so that copies of one text, whose ids were lost, go to different passages
    pairs = list(zip(rows["id"], found, strict=True))
    absent = [written or "(no id)" for written, passage in pairs if passage is None]
    other = [written for written in absent if written in passages.ids]
    if absent and (len(absent) == len(rows) or (not options.where and len(absent) > len(rows) / 2)):
        fault = "have other texts here" if other else "are not in this result"
        raise InputError(
            f"{place} seems to be from another corpus, or from one that was split otherwise: {len(absent):,} of its "
            f"{counted(len(rows), 'coded passage')} {fault} ({listing(other or absent)}). "
            "Give it to the result that it was drawn from."
        )
    if absent:
        text = f"Left out {counted(len(absent), 'coded row')} of {place} whose id and text match no passage here"
        notes.append(Note.warning("codes-unmatched", f"{text}: {listing(absent)}."))
    if moved := [f"{written or '(no id)'} is {one}" for written, one in pairs if one not in (None, written)]:
        text = f"{place} has {counted(len(moved), 'id')} that a spreadsheet or a new numbering changed"
        notes.append(Note.choice("ids-recovered", f"{text}. Found their passages: {listing(moved, 3)}."))
    return rows.assign(id=found).dropna(subset="id")


def _coders(column: pd.Series, given: str, place: str) -> pd.Series:
    """Return each row's coder. If the column has only one name, that holds for the whole sheet."""
    names = {plain(name): " ".join(name.split()) for name in column[::-1] if name}
    if len(names) < 2:
        return pd.Series(given or next(iter(names.values()), ""), column.index)
    if (column == "").any():
        raise InputError(f"{place} names the coders {listing(names.values())}, and none in some coded rows. Name them.")
    return column.map(plain).map(names)


def _codes(rows: pd.DataFrame, place: str) -> dict[str, list[str]]:
    codes: dict[str, list[str]] = {}
    for passage, subjects in zip(rows["id"], rows["subjects"], strict=True):
        if codes.setdefault(passage, subjects) != subjects:
            raise InputError(
                f"{place} codes passage {listing([passage])} twice, and differently. List all its subjects in one "
                "cell, with ; between them. If the rows are two coders', name them in a column coder."
            )
    return codes
