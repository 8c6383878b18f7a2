"""A coder's sheet, read and added to a coding."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path
from typing import Any

import pandas as pd

from topiccheck.corpus.columns import GUARD, counted, find_column, listing, plain
from topiccheck.corpus.read.tables import is_path, read_table, source_name
from topiccheck.errors import InputError
from topiccheck.judgements.coding import Coding
from topiccheck.judgements.highlights import coded_passages
from topiccheck.judgements.same_passages import Passages, checksum
from topiccheck.judgements.spellings import NONE, read_subjects, subject_key
from topiccheck.notes import Note
from topiccheck.options import Options

# The coder's page adds rows of these two kinds below the passages. scripts/coder/sheet.js writes them.
SUBJECT, WORDS = "subject", "words"
_AGAIN_AS = 'run topiccheck undo, write "{}" in the sheet\'s column "coder", and give it again.'
ONE_PERSON = 30  # two people differ on more than one of this many passages

_COLUMNS = ("id", "text", "subjects", "coder", "kind")
_NUMBERED, _UNNAMED = re.compile(r"subjects?[\W_]*\d+"), re.compile(r"column_\d+")
_TICKS, _CROSSES = ("x", "1", "1.0", "yes", "y", "true", "✓", "✔"), ("0", "0.0", "no", "n", "false")
_ROW_START = re.compile(r'[\r\n]"?([^,;\t"\r\n]+)"?[,;\t]')
_COPY = re.compile(r"\s*\(\d+\)$")  # what a browser adds to the name of a second download


@dataclass(frozen=True)
class Sheet:
    """One coder's work in one table."""

    place: str  # how a message names it
    path: Path | None
    coder: str  # or "" where none is named
    codes: dict[str, list[str]]
    definitions: dict[str, str]
    odd_words: dict[str, str]

    @property
    def file(self) -> str:
        """The same for a sheet and for the workbook that it was saved as."""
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
    """A sheet for each coder in the table. `known` are subjects that need no question."""
    place = source_name(source, f"The table of {coder}" if coder else "The table of codes")
    path = Path(source).expanduser().resolve() if is_path(source) else None
    rows = _rows(source, place, passages, known, options, notes)
    kind, spelling = rows["kind"].map(plain), {subject_key(name): name for name in known}
    defined = rows[(kind == SUBJECT) & (rows["subjects"] != "")]
    names = [" ".join(name.split()) for name in defined["subjects"]]
    definitions = {
        spelling.get(subject_key(name), name): text for name, text in zip(names, defined["text"], strict=True)
    }
    filled = rows[rows["subjects"] != ""]
    if filled.empty:
        raise InputError(f'{place} has no codes yet. Under "subjects", write each passage\'s subjects, or none.')
    answers, coded = filled[kind[filled.index] == WORDS], filled[~kind[filled.index].isin((SUBJECT, WORDS))]
    coded = _identified(coded, place, passages, coding.drawn, options, notes)
    cells = list(zip(coded["id"], coded["subjects"], strict=True))
    coded = coded.assign(subjects=pd.Series(read_subjects(cells, [*known, *definitions], place), coded.index, object))
    if known and (new := {name for names in coded["subjects"] for name in names}.difference(known, definitions)):
        notes.append(
            Note.choice("new-subjects", f"{place} adds subjects that name no topic: {listing(sorted(new), 40)}.")
        )
    coders = _coders(filled["coder"], coder, place)
    return [
        Sheet(
            place,
            path,
            name,
            _codes(coded[coders[coded.index] == name], place),
            definitions,
            {row.text: row.subjects for row in answers[coders[answers.index] == name].itertuples()},
        )
        for name in coders.unique()
    ]


def add_sheet(coding: Coding, sheet: Sheet, taken: set[str], notes: list[Note]) -> Coding:
    """The sheet's codes join its coder's, and an empty cell removes none. `taken` gathers the coders of one call."""
    definitions = coding.definitions | {
        name: text or coding.definitions.get(name, "") for name, text in sheet.definitions.items()
    }
    if redefined := [name for name, text in coding.definitions.items() if text and definitions[name] != text]:
        notes.append(
            Note.warning("definition-changed", f"{sheet.place} changes the definition of {listing(redefined)}.")
        )
    used = sorted({subject for subjects in sheet.codes.values() for subject in subjects} - definitions.keys())
    if used and (before := len(coding.coded - sheet.codes.keys())) and coding.coded.isdisjoint(sheet.codes):
        text = f"{sheet.place} brings new subjects ({listing(used)}). The {counted(before, 'passage')} coded earlier"
        notes.append(
            Note.warning(
                "subjects-added-later", f"{text} count as not about them. If some are, correct that sheet too."
            )
        )
    coding = replace(coding, definitions=definitions | dict.fromkeys(used, ""))
    if not (sheet.codes or sheet.odd_words):
        return coding
    coder = _coder_of(sheet, coding, taken, notes)
    taken.add(coder)
    if changed := _contradicted(coding.codes.get(coder, {}), sheet.codes):
        text = f'{sheet.place} changes the codes that "{coder}" gave to {counted(len(changed), "passage")}'
        notes.append(Note.warning("codes-changed", f"{text}: {listing(changed)}."))
    for other, theirs in coding.codes.items():
        both = len(theirs.keys() & sheet.codes.keys())
        differing = len(_contradicted(theirs, sheet.codes))
        if other != coder and both >= ONE_PERSON * max(differing, 1):
            text = (
                f'"{coder}" and "{other}" count as two coders, and agree on {both - differing:,} of {both:,} passages. '
                f"If they are one person, that means nothing: {_AGAIN_AS.format(other)}"
            )
            notes.append(Note.warning("coders-alike", text))
    return replace(
        coding,
        codes=_joined(coding.codes, coder, sheet.codes),
        odd_words=_joined(coding.odd_words, coder, sheet.odd_words),
        files=coding.files if sheet.coder else coding.files | {coder: sheet.file},
    )


def _rows(
    source: Any, place: str, passages: Passages, known: Sequence[str], options: Options, notes: list[Note]
) -> pd.DataFrame:
    """The table under our own columns. One with `subject` and `definition` defines subjects, and codes nothing."""
    said: list[Note] = []
    # The corpus's encoding and columns are not the sheet's, and the sheet's texts run over lines.
    table = coded_passages(read_table(source, Options(verbatim=True), "subjects", said), passages, place, notes)
    columns = {name: find_column(table.columns, name) for name in (*_COLUMNS, "subject", "definition")}
    columns["subjects"] = columns["subjects"] or columns["subject"]
    columns["id"] = columns["id"] or find_column(table.columns, options.id or "id")
    defines = columns["definition"] and not columns["id"]
    if defines:
        columns["text"] = columns["definition"]
    cells = {name: table[columns[name]].str.replace(GUARD, "", regex=True) for name in _COLUMNS if columns[name]}
    rows = pd.DataFrame(cells).reindex(columns=_COLUMNS, fill_value="")
    further = _further_subjects(
        table.drop(columns=[*filter(None, columns.values())]), rows["subjects"], known, place, notes
    )
    if not (columns["subjects"] or further) or not (columns["id"] or columns["text"]):
        raise InputError(f"{place} has the columns {listing(table.columns, 10)}. It needs id and subjects.")
    if further:
        rows["subjects"] = [_one_cell(cells) for cells in zip(rows["subjects"], *further, strict=True)]
    if any(start in passages.ids for text in rows["text"] for start in _ROW_START.findall(text)):
        read_table(source, Options(), "subjects", said)  # a line begins with an id, so look for a stray quotation mark
    notes += [note for note in dict.fromkeys(said) if note.kind == "warning" or note.code == "quote-spans-lines"]
    return rows.assign(kind=SUBJECT) if defines else rows


def _further_subjects(
    others: pd.DataFrame, subjects: pd.Series, known: Sequence[str], place: str, notes: list[Note]
) -> list[pd.Series]:
    """Codes that stand outside the column subjects: in the next cells, or as ticks in a column for each subject."""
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
                f'{place} also has subjects under "{listing([name])}". If they are more of this coder\'s, name that '
                'column "subjects 2". Otherwise remove it: a second coder needs a sheet of their own.'
            )
    if found:
        notes.append(
            Note.choice(
                "further-subject-columns", f"Read subjects from these columns of {place} too: {listing(found, 40)}."
            )
        )
    return list(found.values())


def _one_cell(cells: Sequence[str]) -> str:
    return ";".join(cell for cell in cells if cell and plain(cell) != NONE) or (NONE if any(cells) else "")


def _identified(
    rows: pd.DataFrame, place: str, passages: Passages, drawn: Collection[str], options: Options, notes: list[Note]
) -> pd.DataFrame:
    """The rows that are passages of this corpus, under its ids."""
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
    """[row]: its coder. One name anywhere in the column speaks for the whole sheet."""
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


def _coder_of(sheet: Sheet, coding: Coding, taken: set[str], notes: list[Note]) -> str:
    """A sheet that names no coder goes by its file's name. Only that same file may change what it said before."""
    if sheet.coder:
        return next((name for name in coding.codes if plain(name) == plain(sheet.coder)), sheet.coder)
    names: Iterator[str] = (f"coder {number}" for number in count(1))
    if sheet.path is not None:
        if own := [name for name, file in coding.files.items() if file == sheet.file]:
            return own[0]
        stem = _COPY.sub("", sheet.path.stem)
        names = chain([stem, f"{sheet.path.parent.name}/{stem}"], (f"{stem} {number}" for number in count(2)))
    passed = []
    for name in names:
        if name not in taken and not _contradicted(coding.codes.get(name, {}), sheet.codes):
            break
        passed.append(name)
    if earlier := [one for one in passed if one not in taken]:
        text = (
            f'{sheet.place} names no coder and differs from the codes of "{earlier[0]}", so it counts as another '
            f'coder, "{name}". If it corrects them, {_AGAIN_AS.format(earlier[0])}'
        )
        notes.append(Note.warning("another-coder", text))
    return name


def _contradicted(old: dict[str, list[str]], new: dict[str, list[str]]) -> list[str]:
    return [passage for passage, subjects in new.items() if set(old.get(passage, subjects)) != set(subjects)]


def _joined(work: dict[str, dict[str, Any]], coder: str, more: dict[str, Any]) -> dict[str, dict[str, Any]]:
    return work | {coder: work.get(coder, {}) | more} if more else work
