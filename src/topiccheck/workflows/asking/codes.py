"""--codes: sheets, or another result's codes, as changes to a study's log."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from topiccheck.corpus.columns import as_text, counted, find_column, listing
from topiccheck.corpus.read.tables import is_path
from topiccheck.errors import InputError
from topiccheck.judgements.coding import Coding, coding_of, unused_codes
from topiccheck.judgements.log import Change, Entry, Log
from topiccheck.judgements.same_passages import Passages
from topiccheck.judgements.sheets import Sheet, add_sheet, read_sheet
from topiccheck.judgements.state import Judgements
from topiccheck.notes import Note, announce
from topiccheck.options import Options
from topiccheck.store.archive import load_log
from topiccheck.store.coding import DRAW_SUFFIX, read_coding
from topiccheck.store.folder import STORE, has_result, result_folder


def add_codes(judged: Judgements, given: Any, passages: Passages, options: Options) -> list[Change]:
    """`given` is a sheet, a data frame, a result's folder, a list of those, or a dict from coder to sheet or frame."""
    coding, taken, notes = judged.coding, set[str](), list[Note]()
    for coder, source in _sources(given):
        if (log := _log_in(source)) is not None:
            coding, sheets = _from_log(coding, log, str(source), passages, notes)
        else:
            known = list(replace(judged, coding=coding).subjects)
            sheets = read_sheet(source, coder, passages, coding, known, options, notes)
        for sheet in sheets:
            coding = add_sheet(_with_its_draw(coding, sheet, passages, notes), sheet, taken, notes)
            if sheet.codes:
                text = f"Read the codes of {counted(len(sheet.codes), 'passage')} from {sheet.place}."
                notes.append(Note.choice("codes-read", text))
    announce(notes)
    return replace(coding, marks=coding.marks | passages.marks(coding.coded)).changes_since(judged.coding)


def log_of_file(path: Path) -> Log:
    return Log((Entry(tuple(read_coding(path).changes_since(Coding()))),))


def _sources(given: Any) -> Iterator[tuple[str, Any]]:
    """Each with its coder's name, or ""."""
    if isinstance(given, Mapping) and not find_column(map(as_text, given), "subjects"):
        for coder, sheets in given.items():
            yield from ((as_text(coder), source) for _, source in _sources(sheets))
    elif isinstance(given, list | tuple) and not all(isinstance(row, Mapping) and "id" in row for row in given):
        for source in given:
            yield from _sources(source)
    elif not (isinstance(given, list | tuple) and len(given) == 0):
        yield "", given


def _log_in(source: Any) -> Log | None:
    """Return the work in a result's folder or in a JSON file that we wrote. Any other source is a sheet."""
    if not is_path(source):
        return None
    path = Path(source).expanduser()
    if path.suffix.lower() in (".html", ".htm"):
        raise InputError(f'{path} is the page to code in. Press its button "Download the sheet", and give that file.')
    if os.path.isdir(path):
        if not has_result(result_folder(path)):
            raise InputError(f"{path} is a folder that holds no result. Give each sheet with --codes.")
        return load_log(result_folder(path))
    is_ours = path.name.endswith(DRAW_SUFFIX) or (path.parent.name == STORE and path.match("coding*.json"))
    return log_of_file(path) if is_ours and path.exists() else None


def _from_log(
    coding: Coding, log: Log, place: str, passages: Passages, notes: list[Note]
) -> tuple[Coding, list[Sheet]]:
    """Return the coding with the other log's draws, and that log's coders' work as sheets."""
    other = coding_of(log, passages)
    if not (other.draws or other.codes or other.odd_words):
        raise InputError(f"{place} has no draws or codes of these texts. They may have been cut or numbered otherwise.")
    notes += unused_codes(log, other)
    sheets = [
        Sheet(place, None, coder, other.codes.get(coder, {}), other.definitions, other.odd_words.get(coder, {}))
        for coder in dict.fromkeys([*other.codes, *other.odd_words]) or [""]
    ]
    return replace(coding.with_draws(other), files=other.files | coding.files), sheets


def _with_its_draw(coding: Coding, sheet: Sheet, passages: Passages, notes: list[Note]) -> Coding:
    """A sheet that another fit drew finds its chances in the file that was written beside it."""
    unknown = sheet.codes.keys() - coding.drawn
    for path in sorted(sheet.path.parent.glob(f"*{DRAW_SUFFIX}")) if unknown and sheet.path else ():
        other = coding_of(log_of_file(path), passages)
        if other.draws and unknown <= other.drawn and not unknown.isdisjoint(other.draws[-1].ids):
            text = f"Took the chances with which {sheet.place} was drawn from {listing([path.name])}."
            notes.append(Note.choice("draw-found", text))
            return coding.with_draws(other)
    if unknown and sheet.path and not coding.draws:
        text = (
            f"This result did not draw the passages of {sheet.place}. If another fit of the same texts did, add "
            f"--codes with that result's folder, or with the {DRAW_SUFFIX} file that was written beside the sheet."
        )
        notes.append(Note.choice("draw-unknown", text))
    return coding
