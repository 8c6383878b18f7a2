"""--codes: sheets, or another result's codes, as changes to a study's log."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any

from topiccheck.corpus.columns import as_text, counted, find_column, listing
from topiccheck.corpus.read.tables import is_path
from topiccheck.errors import InputError
from topiccheck.judgements.codebook import Answers, Listed
from topiccheck.judgements.coding import CODED, FILE, WORD, Work, coding_of, given_codes, unused_codes
from topiccheck.judgements.log import Change, Entry, Log
from topiccheck.judgements.same_passages import Passages
from topiccheck.judgements.sheet_answers import answers_on, require_a_tick, with_empty_rows
from topiccheck.judgements.sheets import Sheet, read_sheet
from topiccheck.judgements.state import Judgements
from topiccheck.notes import Note, announce
from topiccheck.options import Options
from topiccheck.store.archive import load_log
from topiccheck.store.coding import DRAW_SUFFIX, read_coding
from topiccheck.store.folder import STORE, has_result, result_folder

_AGAIN_AS = 'run topiccheck undo, write "{}" in the sheet\'s column "coder", and give it again.'
_COPY = re.compile(r"\s*\(\d+\)$")  # what a browser adds to the name of a second download


def add_codes(log: Log, names: Sequence[str], given: Any, passages: Passages, options: Options) -> list[Change]:
    """Return the changes that add the codes in `given`. `names` are those of the topics and themes.

    `given` is a sheet, a data frame, a result's folder, a list of those, or a dict from coder to sheet or frame.
    """
    adding = _Adding(log, passages)
    for coder, source in _sources(given):
        if (other := _log_in(source)) is not None:
            sheets = adding.sheets_in(other, str(source))
        else:
            known = list(Judgements(list(names), coding=adding.coding).subjects)
            sheets = read_sheet(source, coder, passages, adding.coding, known, options, adding.notes)
        for sheet in sheets:
            adding.add(sheet)
    announce(list(dict.fromkeys(adding.notes)))
    return adding.changes


def log_of_file(path: Path) -> Log:
    return Log((Entry(tuple(read_coding(path).as_changes())),))


def _sources(given: Any) -> Iterator[tuple[str, Any]]:
    """Yield each source of codes after its coder's name, which is "" if none was given."""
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


class _Adding:
    """The sheets of one call. Each is read against the log as those before it have left it."""

    def __init__(self, log: Log, passages: Passages) -> None:
        self.changes, self.notes, self._coders = list[Change](), list[Note](), set[str]()
        self._log, self._passages, self.coding = log, passages, coding_of(log, passages)

    def sheets_in(self, log: Log, place: str) -> list[Sheet]:
        """Take over another log's draws, and return its coders' work as sheets."""
        other = coding_of(log, self._passages)
        if not (other.draws or other.codes or other.odd_words):
            raise InputError(
                f"{place} has no draws or codes of these texts. They may have been cut or numbered otherwise."
            )
        self.notes += unused_codes(log, other)
        work = Work(self._log)
        for coder in other.files.keys() - self.coding.files.keys():
            work.set(FILE, coder, (), other.files[coder])
        self._keep([*other.draws_since(self.coding), *work.take_changes()])
        listed = [
            Listed(name, text, other.parents.get(name, ""), merged=name in other.merged)
            for name, text in other.definitions.items()
        ]
        sheets = []
        for coder in dict.fromkeys([*other.codes, *other.odd_words]) or [""]:
            codes, picks = other.codes.get(coder, {}), other.odd_words.get(coder, {})
            sheets.append(
                Sheet(place, None, coder, codes, picks, listed, {one: other.asked(coder, one) for one in codes})
            )
        return sheets

    def add(self, sheet: Sheet) -> None:
        """Add the sheet's answers to its coder's. Answers about subjects that it does not ask stay as they are."""
        self._find_draw(sheet)
        work, given = Work(self._log), given_codes(self._log, self._passages)
        listed = work.book.take(sheet.listed, sheet.place, self.notes)
        if sheet.codes or sheet.odd_words:
            found = answers_on(sheet, self._log, self.coding, work.book, listed, [])
            compared = {coder: _compare(own, found, work) for coder, own in given.items()}
            coder = self._coder_of(sheet, work, {coder for coder, differing in compared.items() if differing})
            self._coders.add(coder)
            if changed := compared.get(coder):
                text = f'{sheet.place} changes the codes that "{coder}" gave to {counted(len(changed), "passage")}'
                self.notes.append(Note.warning("codes-changed", f"{text}: {listing(changed)}."))
            require_a_tick(sheet, given.get(coder, {}))
            sheet = with_empty_rows(sheet, self.coding.queue, given.get(coder, {}), self.notes)
            self._write(sheet, coder, work, listed, given.get(coder, {}))
        self._keep(work.take_changes())

    def _write(self, sheet: Sheet, coder: str, work: Work, listed: dict[str, str], before: dict[str, Any]) -> None:
        marks = self._passages.marks(sheet.codes)
        for passage, (answers, typed) in answers_on(
            sheet, self._log, self.coding, work.book, listed, self.notes
        ).items():
            old = before.get(passage, {})
            answers = _struck_out(old, answers, work) | answers
            if not old or not answers.items() <= old.items():
                work.code(coder, passage, marks.get(passage, ""), answers, typed)
        for shown, picked in sheet.odd_words.items() - self.coding.odd_words.get(coder, {}).items():
            work.set(WORD, coder, (shown,), picked)
        if not sheet.coder and self.coding.files.get(coder) != sheet.file:
            work.set(FILE, coder, (), sheet.file)
        if sheet.codes:
            text = f"Read the codes of {counted(len(sheet.codes), 'passage')} from {sheet.place}."
            self.notes.append(Note.choice("codes-read", text))

    def _keep(self, changes: list[Change]) -> None:
        if changes:
            self.changes += changes
            self._log = self._log.extended([Entry(tuple(changes))])
            self.coding = coding_of(self._log, self._passages)

    def _find_draw(self, sheet: Sheet) -> None:
        """If another fit drew this sheet, take the chances of its passages from the file that was written beside it."""
        unknown = sheet.codes.keys() - self.coding.drawn
        for path in sorted(sheet.path.parent.glob(f"*{DRAW_SUFFIX}")) if unknown and sheet.path else ():
            other = coding_of(log_of_file(path), self._passages)
            if other.draws and unknown <= other.drawn and not unknown.isdisjoint(other.draws[-1].ids):
                text = f"Took the chances with which {sheet.place} was drawn from {listing([path.name])}."
                self.notes.append(Note.choice("draw-found", text))
                self._keep(other.draws_since(self.coding))
                return
        if unknown and sheet.path and not self.coding.draws:
            text = (
                f"This result did not draw the passages of {sheet.place}. If another fit of the same texts did, add "
                f"--codes with that result's folder, or with the {DRAW_SUFFIX} file that was written beside the sheet."
            )
            self.notes.append(Note.choice("draw-unknown", text))

    def _coder_of(self, sheet: Sheet, work: Work, contradicted: set[str]) -> str:
        """Return the sheet's coder, or else a name from its file. Only that file may change such a coder's codes."""

        def today(name: str) -> str:
            return work.coders.name(one) if (one := work.coders.find(name)) else name

        if sheet.coder:
            return today(sheet.coder)
        names: Iterator[str] = (f"coder {number}" for number in count(1))
        if sheet.path is not None:
            if own := [name for name, file in self.coding.files.items() if file == sheet.file]:
                return own[0]
            stem = _COPY.sub("", sheet.path.stem)
            names = chain([stem, f"{sheet.path.parent.name}/{stem}"], (f"{stem} {number}" for number in count(2)))
        passed = []
        for name in map(today, names):
            if name not in self._coders | contradicted:
                break
            passed.append(name)
        if earlier := [one for one in passed if one not in self._coders]:
            text = (
                f'{sheet.place} names no coder and differs from the codes of "{earlier[0]}", so it counts as another '
                f'coder, "{name}". If it corrects them, {_AGAIN_AS.format(earlier[0])}'
            )
            self.notes.append(Note.choice("another-coder", text))
        return name


def _struck_out(old: dict[str, Any], answers: Answers, work: Work) -> Answers:
    """Return a no for each subject that an earlier sheet gave the passage unasked, and that this one has dropped."""
    answered = set(map(work.book.current, answers))
    return {one: False for one in old.get(CODED, ()) if one in work.book and work.book.current(one) not in answered}


def _compare(given: dict[str, Any], found: dict[str, tuple[Answers, Any]], work: Work) -> list[str]:
    """Return the passages on which a sheet differs from what a coder has given."""
    both = [passage for passage in found if passage in given]
    theirs = work.book.answers(given[passage] for passage in both)
    ours = work.book.answers(_struck_out(given[one], found[one][0], work) | found[one][0] for one in both)
    pairs = zip(both, theirs, ours, strict=True)
    return [one for one, old, new in pairs if any(old.get(key, yes) != yes for key, yes in new.items())]
