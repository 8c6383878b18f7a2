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
from topiccheck.checks.subjects.draw import draw_passages, passage_ids, precision_advice
from topiccheck.corpus.columns import counted, listing
from topiccheck.errors import InputError
from topiccheck.judgements.coding import Coding
from topiccheck.judgements.same_passages import Passages, carry_over
from topiccheck.judgements.spellings import known_subjects
from topiccheck.notes import Note, announce
from topiccheck.options import Options
from topiccheck.report.page.coder import render_coder
from topiccheck.store.coding import CODING_FILE, DRAW_SUFFIX, read_coding, write_coding
from topiccheck.store.disk import explain_disk, replacing
from topiccheck.store.folder import FORMAT_FILE, claim
from topiccheck.store.spreadsheet import UNENCODABLE, write_csv
from topiccheck.workflows.output import RESULT_FILES

LONGEST_CELL = 32_000  # characters. Excel breaks a longer text over several rows.
LONG_PASSAGE = 400  # words
_ADVICE = "For passages that are fit to read, audit with --split sentences."


def sample(
    study: Study, folder: Path | None, out: str | os.PathLike[str] | None, count: Any, topic: Any, seed: Any
) -> tuple[pd.DataFrame, Coding]:
    """The sheet, and the study's coding with the new draw. `folder` is where the study is stored, if anywhere."""
    if not isinstance(count, int | np.integer):
        raise InputError(f"--count must be a whole number, but is {count!r}.")
    if study.corpus.texts is None and not any(study.corpus.excerpts or ()):
        raise InputError("This result has no texts to read. Audit the texts, or check the model again with --corpus.")
    topics = _aimed_at(study, topic)
    seed = None if seed is None else Options(seed=seed).seed
    paths = None if out is None else _free_paths(Path(out).expanduser())
    with _stored(study, folder) as stored:
        earlier = study.coding if stored is None else study.coding.with_draws(stored)
        draw = draw_passages(study, int(count), topics, seed, earlier.draws)
        coding = earlier.with_draws(Coding((draw,), marks=Passages(study.corpus).marks(draw.ids)))
        texts = study.corpus.passages(passage_ids(study.corpus).get_indexer(draw.ids))
        sheet = pd.DataFrame({"id": draw.ids, "text": [_fitted(text) for text in texts], "subjects": ""})
        if paths is not None:
            _write(sheet, render_coder(study, draw.ids, paths[0].stem), coding, *paths)
        if stored is not None and folder is not None:
            write_coding(stored.with_draws(coding), folder / CODING_FILE)
    announce(_notes(study, coding, texts, int(count)))
    return sheet, coding


def _aimed_at(study: Study, given: Any) -> list[int]:
    """The topics of these numbers or names, and those of these themes."""
    wanted = [] if given is None else given if isinstance(given, list | tuple | np.ndarray) else [given]
    every = topics_and_themes(study.findings)
    return [topic for name in wanted for topic in find_measure(every, name)["members"]]


def _free_paths(sheet: Path) -> tuple[Path, Path, Path]:
    """Of the sheet, the page and the record of the draw."""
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
def _stored(study: Study, folder: Path | None) -> Iterator[Coding | None]:
    """The folder's coding, held so that no other command changes it. None unless the folder has these texts."""
    if folder is None or not (folder / FORMAT_FILE).exists():
        yield None
        return
    with claim(folder):
        coding = read_coding(folder / CODING_FILE)
        yield None if carry_over(coding, study.corpus)[1] else coding


def _fitted(text: str) -> str:
    return text if len(text) <= LONGEST_CELL else text[:LONGEST_CELL] + "…"


def _write(sheet: pd.DataFrame, page: str, coding: Coding, sheet_path: Path, page_path: Path, draw_path: Path) -> None:
    """All three files, or none, so that the same command can be tried again."""
    try:
        write_coding(Coding().with_draws(coding), draw_path)
        with explain_disk(page_path), replacing(page_path) as file:
            file.write(page.encode(errors=UNENCODABLE))
        write_csv(sheet, sheet_path)
    except InputError:
        draw_path.unlink(missing_ok=True)
        page_path.unlink(missing_ok=True)
        raise


def _notes(study: Study, coding: Coding, texts: list[str], count: int) -> list[Note]:
    draw, drawn, notes = coding.draws[-1], len(coding.drawn), []
    if len(texts) < count:
        notes.append(Note("choice", f"Only {counted(len(texts), 'passage')} could be drawn."))
    if drawn > len(texts):
        notes.append(
            Note("choice", f"This sheet extends the sample, and has none of its {drawn - len(texts):,} passages.")
        )
    if not draw.topics:
        notes.append(Note("choice", precision_advice(drawn, len(draw.population))))
    if subjects := known_subjects(coding, study.options):
        notes.append(Note("choice", f"The subjects so far: {listing(subjects, 40)}. A coder can add more."))
    else:
        text = (
            "No topic has a name yet, so the coder starts without subjects. A topic is tested against the subject that "
            "has its name: give those with --names, before or after the coding."
        )
        notes.append(Note("choice", text))
    usual = np.median([len(text.split()) for text in texts])
    if study.corpus.texts is None and any(text.endswith("…") for text in texts):
        text = "This result kept only the start of each text (--no-texts), so the coder cannot read whole passages."
        notes.append(Note("warning", text))
    elif isinstance(study.options.split, int):
        notes.append(Note("warning", f"--split {study.options.split} cut these passages in mid-sentence. {_ADVICE}"))
    elif usual > LONG_PASSAGE:
        text = f"Half of these passages have over {usual:,.0f} words, which are slow to code and hold many subjects."
        notes.append(Note("warning", f"{text} {_ADVICE}"))
    return notes
