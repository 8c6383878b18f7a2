"""Finding the ids and the codes in a coder's table, whichever columns they were written in."""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from topiccheck.corpus.columns import GUARD, find_column, listing, plain
from topiccheck.corpus.read.tables import read_table
from topiccheck.errors import InputError
from topiccheck.judgements.highlights import coded_passages
from topiccheck.judgements.same_passages import Passages
from topiccheck.judgements.spellings import NONE, subject_key
from topiccheck.notes import Note
from topiccheck.options import Options

# The coder's page adds rows of these two kinds below the passages. scripts/coder/sheet.js writes them.
SUBJECT, WORDS = "subject", "words"
EMPTY_IS_NONE, EMPTY_IS_UNREAD = "empty means none", "empty means unread"  # a coder writes one of these in any one row

_COLUMNS = ("id", "text", "subjects", "asked", "coder", "kind", "broader", "former")
_OTHER_HEADINGS = {"subjects": ("subject",), "broader": ("broader subject", "parent"), "former": ("former names",)}
_NUMBERED, _UNNAMED = re.compile(r"subjects?[\W_]*\d+"), re.compile(r"column_\d+")
_TICKS, _CROSSES = ("x", "1", "1.0", "yes", "y", "true", "✓", "✔"), ("0", "0.0", "no", "n", "false")
_ROW_START = re.compile(r'[\r\n]"?([^,;\t"\r\n]+)"?[,;\t]')


def read_columns(
    source: Any, place: str, passages: Passages, known: Sequence[str], options: Options, notes: list[Note]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the table under our own columns, and its columns of ticks. A table of subjects has no ids."""
    said: list[Note] = []
    # The corpus's encoding and columns are not the sheet's, and the sheet's texts run over lines.
    table = coded_passages(read_table(source, Options(verbatim=True), "subjects", said), passages, place, notes)
    table = table.reset_index(drop=True)
    columns = {
        name: next(
            filter(None, (find_column(table.columns, one) for one in (name, *_OTHER_HEADINGS.get(name, ())))), None
        )
        for name in (*_COLUMNS, "definition")
    }
    columns["id"] = columns["id"] or find_column(table.columns, options.id or "id")
    describes = columns["definition"] or (not columns["text"] and (columns["broader"] or columns["former"]))
    defines = describes and not columns["id"]
    if defines:
        columns["text"] = columns["definition"]
    cells = {name: table[columns[name]].str.replace(GUARD, "", regex=True) for name in _COLUMNS if columns[name]}
    rows = pd.DataFrame(cells, table.index).reindex(columns=_COLUMNS, fill_value="")
    others = table[[]] if defines else table.drop(columns=[*filter(None, columns.values())])
    written = rows["subjects"].mask(rows["subjects"].map(subject_key).isin((EMPTY_IS_NONE, EMPTY_IS_UNREAD)), "")
    further, ticked = _further_subjects(others, written, known, place, notes)
    if not (columns["subjects"] or further) or not (defines or columns["id"] or columns["text"]):
        raise InputError(f"{place} has the columns {listing(table.columns, 10)}. It needs id and subjects.")
    rows["only_columns"] = (
        bool(ticked)
        and not any((further[name] != "").any() for name in further.keys() - ticked)
        and written.map(plain).isin(("", NONE)).all()
    )
    if further:
        rows["subjects"] = [_one_cell(cells) for cells in zip(rows["subjects"], *further.values(), strict=True)]
    if any(start in passages.ids for text in rows["text"] for start in _ROW_START.findall(text)):
        read_table(source, Options(), "subjects", said)  # a line begins with an id, so look for a stray quotation mark
    notes += [note for note in dict.fromkeys(said) if note.kind == "warning" or note.code == "quote-spans-lines"]
    spelling = {subject_key(name): name for name in known}
    ticks = {spelling.get(subject_key(name), name): further[name] for name in ticked if subject_key(name) != NONE}
    return rows.assign(kind=SUBJECT) if defines else rows, pd.DataFrame(ticks, table.index)


def _further_subjects(
    others: pd.DataFrame, subjects: pd.Series, known: Sequence[str], place: str, notes: list[Note]
) -> tuple[dict[str, pd.Series], list[str]]:
    """Return the codes in other columns, such as the next cells, and which of those columns tick one subject each."""
    keys = {subject_key(name) for name in (*known, NONE, *";".join(subjects).split(";"))} - {""}
    ticked = [name for name in others if others[name].map(plain).isin(_TICKS + _CROSSES + ("",)).all()]
    if not keys.intersection(map(subject_key, ticked)):  # they may be remarks, unless there are no other codes
        ticked = [] if (subjects != "").any() else [name for name in ticked if (others[name] != "").any()]
    found = {}
    for name, cells in others.items():
        named = [subject_key(cell.split(";")[0]) in keys for cell in cells if cell]
        mostly_subjects = any(named) and sum(named) >= len(named) / 2
        if name in ticked:
            found[name] = cells.map(plain).map(dict.fromkeys(_TICKS, name) | dict.fromkeys(_CROSSES, NONE) | {"": ""})
        elif _NUMBERED.fullmatch(plain(name)) or (mostly_subjects and _UNNAMED.fullmatch(name)):
            found[name] = cells
        elif mostly_subjects:
            raise InputError(
                f'{place} has subjects under "{listing([name])}". If they are this coder\'s, name that column '
                '"subjects", or "subjects 2" if that name is taken. Otherwise remove it: a second coder needs a sheet '
                "of their own."
            )
    if found:
        notes.append(
            Note.choice(
                "further-subject-columns", f"Read subjects from these columns of {place} too: {listing(found, 40)}."
            )
        )
    return found, [name for name in ticked if (others[name] != "").any() or subject_key(name) in keys]


def _one_cell(cells: Sequence[str]) -> str:
    return ";".join(cell for cell in cells if cell and plain(cell) != NONE) or (NONE if any(cells) else "")
