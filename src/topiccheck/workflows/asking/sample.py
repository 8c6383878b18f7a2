"""Drawing passages to code, and writing the sheet and the coder's page."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.checks.measures import find_measure, topics_and_themes
from topiccheck.checks.study import Study
from topiccheck.checks.subjects.draw import draw_passages, passage_ids
from topiccheck.checks.subjects.planning import expected_precision
from topiccheck.corpus.columns import counted, listing
from topiccheck.errors import InputError
from topiccheck.judgements.codebook import Codebook
from topiccheck.judgements.coding import Coding, coding_of, offering
from topiccheck.judgements.log import Entry, Log
from topiccheck.notes import Note, announce
from topiccheck.options import Options, is_split
from topiccheck.report.page.coder import render_coder
from topiccheck.store.archive import load_log
from topiccheck.store.coding import DRAW_SUFFIX, write_coding
from topiccheck.store.disk import explain_disk, replacing
from topiccheck.store.folder import FORMAT_FILE, claim, has_result
from topiccheck.store.log import append_log
from topiccheck.store.spreadsheet import UNENCODABLE, write_csv
from topiccheck.workflows.output import RESULT_FILES

LONGEST_CELL = 32_000  # characters. Excel breaks a longer text over several rows.
LONG_PASSAGE = 400  # words
_ADVICE = "For passages that are fit to read, audit with --split sentences."


def sample(
    study: Study, folder: Path | None, out: str | os.PathLike[str] | None, count: Any, topic: Any, seed: Any
) -> tuple[pd.DataFrame, Study]:
    """Return the sheet, and the study with the new draw. `folder` is where the study is stored, if anywhere."""
    if not isinstance(count, int | np.integer):
        raise InputError(f"--count must be a whole number, but is {count!r}.")
    if study.corpus.texts is None and not any(study.corpus.excerpts or ()):
        raise InputError("This result has no texts to read. Audit the texts, or check the model again with --corpus.")
    if study.corpus.texts is None and is_split(study.options.split) and not all(study.corpus.excerpts or ()):
        raise InputError(
            "This result kept only the start of each text (--no-texts), so its later passages cannot be read. "
            "Audit again without that option, and add it once the coding is done."
        )
    topics = _aimed_at(study, topic)
    seed = None if seed is None else Options(seed=seed).seed
    paths = None if out is None else _free_paths(Path(out).expanduser())
    study, asked_again = _asking_about(study, topics)
    with _stored(folder) as stored:
        earlier = coding_of(stored.extended(study.log.entries), study.fit.passages)
        draw = draw_passages(study, int(count), topics, seed, earlier.draws)
        coding = earlier.with_draws(Coding((draw,), marks=study.fit.passages.marks(draw.ids)))
        # The entry also has any earlier draw that either the folder or the result in memory lacks.
        names = {one.name for one in coding_of(stored, study.fit.passages).draws}
        in_both = Coding(tuple(one for one in study.coding.draws if one.name in names))
        subjects = study.judgements.subjects
        entry = Entry((*coding.draws_since(in_both), *offering(study.log, subjects, draw)))
        texts = study.corpus.passages(passage_ids(study.corpus).get_indexer(draw.ids))
        sheet = pd.DataFrame({"id": draw.ids, "text": [_fitted(text) for text in texts], "subjects": ""})
        sheet["asked"] = "; ".join(subjects)
        with _written(sheet, study, coding, paths):
            if folder is not None and has_result(folder):
                append_log(folder, stored.extended([*asked_again, entry]))
    study = study.with_entries(entry)
    announce(_notes(study, texts, int(count)))
    return sheet, study


def _aimed_at(study: Study, given: Any) -> list[int]:
    """Return the topics that have these numbers or names, and those in the themes that have these names."""
    wanted = [] if given is None else given if isinstance(given, list | tuple | np.ndarray) else [given]
    every = topics_and_themes(study.findings)
    return [topic for name in wanted for topic in find_measure(every, name)["members"]]


def _asking_about(study: Study, topics: list[int]) -> tuple[Study, list[Entry]]:
    """A draw that aims at a topic or theme is to test its name. So that becomes a subject again, if it was removed."""
    themes = [theme for theme, members in study.topics.themes.items() if set(members) <= set(topics)]
    (book := Codebook(study.log)).ask_again([*(study.topics.names[topic] for topic in topics), *themes])
    entries = [Entry(tuple(book.changes))] if book.changes else []
    return study.with_entries(*entries) if entries else study, entries


def _free_paths(sheet: Path) -> tuple[Path, Path, Path]:
    """Return the paths of the sheet, the page and the record of the draw. Refuse if any of them exists."""
    if sheet.suffix.lower() != ".csv":
        raise InputError(f"--out must name a CSV file, such as sheet.csv, but is {sheet}. Excel opens it.")
    paths = sheet, sheet.with_suffix(".html"), sheet.with_suffix(DRAW_SUFFIX)
    for path in paths:
        if path.name.lower() in RESULT_FILES and (path.parent / FORMAT_FILE).exists():
            raise InputError(f"The name {path.name} belongs to the result in that folder. Choose another --out.")
        if os.path.lexists(path):
            raise InputError(f"{path} exists, and may hold someone's codes. Choose another --out.")
    with explain_disk(sheet):
        sheet.parent.mkdir(parents=True, exist_ok=True)
    return paths


@contextmanager
def _stored(folder: Path | None) -> Iterator[Log]:
    """Yield the folder's log while the folder is locked, so that two commands never draw the same passages."""
    if folder is None or not has_result(folder):
        yield Log()
        return
    with claim(folder):
        yield load_log(folder)


def _fitted(text: str) -> str:
    return text if len(text) <= LONGEST_CELL else text[:LONGEST_CELL] + "…"


@contextmanager
def _written(
    sheet: pd.DataFrame, study: Study, coding: Coding, paths: tuple[Path, Path, Path] | None
) -> Iterator[None]:
    """Write the three files. If that or the caller fails, none stays, so that the same command can be tried again."""
    try:
        if paths is not None:
            write_coding(Coding().with_draws(coding), paths[2])
            with explain_disk(paths[1]), replacing(paths[1]) as file:
                file.write(render_coder(study, coding.draws[-1].ids, paths[0].stem).encode(errors=UNENCODABLE))
            write_csv(sheet, paths[0])
        yield
    except InputError:
        for path in paths or ():
            path.unlink(missing_ok=True)
        raise


def _notes(study: Study, texts: list[str], count: int) -> Iterator[Note]:
    drawn = len(study.coding.drawn)
    if len(texts) < count:
        yield Note.choice("few-left-to-draw", f"Only {counted(len(texts), 'passage')} could be drawn.")
    if drawn > len(texts):
        text = f"This sheet extends the sample, and has none of its {drawn - len(texts):,} passages."
        yield Note.choice("sample-extended", text)
    yield Note.choice("sample-precision", expected_precision(study))
    if subjects := study.judgements.subjects:
        yield Note.choice("subjects-so-far", f"The subjects so far: {listing(subjects, 40)}. A coder can add more.")
    else:
        text = (
            "No topic has a name yet, so the coder starts without subjects. A topic is tested against the subject that "
            "has its name: give those with --names, before or after the coding."
        )
        yield Note.choice("no-subjects-yet", text)
    usual = np.median([len(text.split()) for text in texts])
    if study.corpus.texts is None and any(text.endswith("…") for text in texts):
        text = "This result kept only the start of each text (--no-texts), so the coder cannot read whole passages."
        yield Note.warning("passages-cut-short", text)
    elif isinstance(study.options.split, int):
        text = f"--split {study.options.split} cut these passages in mid-sentence."
        yield Note.warning("passages-cut-mid-sentence", f"{text} {_ADVICE}")
    elif usual > LONG_PASSAGE:
        text = f"Half of these passages have over {usual:,.0f} words, which are slow to code and hold many subjects."
        yield Note.warning("passages-long", f"{text} {_ADVICE}")
