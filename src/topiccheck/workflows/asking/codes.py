"""--codes: sheets, or another result's coding, added to a study's."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from topiccheck.corpus.columns import as_text, counted, find_column, listing
from topiccheck.corpus.read.tables import is_path
from topiccheck.corpus.types import Corpus
from topiccheck.errors import InputError
from topiccheck.judgements.coding import Coding
from topiccheck.judgements.same_passages import Passages, carry_over
from topiccheck.judgements.sheets import Sheet, add_sheet, read_sheet
from topiccheck.judgements.spellings import known_subjects
from topiccheck.notes import Note, announce
from topiccheck.options import Options
from topiccheck.store.coding import CODING_FILE, DRAW_SUFFIX, read_coding
from topiccheck.store.folder import STORE, result_folder


def add_codes(coding: Coding, given: Any, corpus: Corpus, options: Options) -> Coding:
    """`given` is a sheet, a data frame, a result's folder, a list of those, or a dict from coder to sheet or frame.

    None or "none" clears the codes, and keeps the draws. `options` has the names and themes as plain lists.
    """
    passages, taken = Passages(corpus), set[str]()
    notes: list[Note] = []
    for coder, source in _sources(given):
        if source is None or (isinstance(source, str) and source.strip().lower() == "none"):
            coding = Coding().with_draws(coding)
            continue
        if stored := _stored_file(source):
            coding, sheets = _from_result(coding, stored, corpus, notes)
        else:
            sheets = read_sheet(source, coder, passages, coding, list(known_subjects(coding, options)), options, notes)
        for sheet in sheets:
            coding = add_sheet(_with_its_draw(coding, sheet, corpus), sheet, taken, notes)
            if sheet.codes:
                notes.append(
                    Note("choice", f"Read the codes of {counted(len(sheet.codes), 'passage')} from {sheet.place}.")
                )
    announce(notes)
    return replace(coding, marks=coding.marks | passages.marks(sorted(coding.coded)))


def stored_coding(folder: Path | None, corpus: Corpus) -> Coding:
    """What a new fit takes over from the result that it replaces."""
    coding, notes = (Coding(), []) if folder is None else carry_over(read_coding(folder / CODING_FILE), corpus)
    announce(notes)
    return coding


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


def _stored_file(source: Any) -> Path | None:
    if not is_path(source):
        return None
    path = Path(source).expanduser()
    if path.suffix.lower() in (".html", ".htm"):
        raise InputError(f'{path} is the page to code in. Press its button "Download the sheet", and give that file.')
    if os.path.isdir(path):
        if not (stored := result_folder(path) / CODING_FILE).exists():
            raise InputError(f"{path} is a folder that holds no result with codes. Give each sheet with --codes.")
        return stored
    is_ours = path.name.endswith(DRAW_SUFFIX) or (path.parent.name == STORE and path.match("coding*.json"))
    return path if is_ours and path.exists() else None


def _from_result(coding: Coding, path: Path, corpus: Corpus, notes: list[Note]) -> tuple[Coding, list[Sheet]]:
    """With the other result's draws, and its coders' work as sheets."""
    other, said = carry_over(read_coding(path), corpus, str(path))
    if said and not other.marks:
        raise InputError(said[0].text)
    notes += said
    coders = dict.fromkeys([*other.codes, *other.odd_words]) or [""]
    sheets = [
        Sheet(str(path), None, coder, other.codes.get(coder, {}), other.definitions, other.odd_words.get(coder, {}))
        for coder in coders
    ]
    return replace(coding.with_draws(other), files=other.files | coding.files), sheets


def _with_its_draw(coding: Coding, sheet: Sheet, corpus: Corpus) -> Coding:
    """A sheet that another fit drew finds its chances in the file that was written beside it."""
    unknown = sheet.codes.keys() - coding.drawn
    for path in sorted(sheet.path.parent.glob(f"*{DRAW_SUFFIX}")) if unknown and sheet.path else ():
        other = carry_over(read_coding(path), corpus)[0]
        if other.draws and unknown <= other.drawn and not unknown.isdisjoint(other.draws[-1].ids):
            announce(
                [Note("choice", f"Took the chances with which {sheet.place} was drawn from {listing([path.name])}.")]
            )
            return coding.with_draws(other)
    if unknown and sheet.path and not coding.draws:
        text = (
            f"This result did not draw the passages of {sheet.place}. If another fit of the same texts did, add "
            f"--codes with that result's folder, or with the {DRAW_SUFFIX} file that was written beside the sheet."
        )
        announce([Note("choice", text)])
    return coding
