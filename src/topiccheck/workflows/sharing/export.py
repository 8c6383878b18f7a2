"""Handing a result's reported model to another tool."""

import os
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from topiccheck.checks.study import Study
from topiccheck.errors import InputError
from topiccheck.interop.tools import mallet_export, pyldavis
from topiccheck.models.family import family
from topiccheck.models.run import Run
from topiccheck.notes import Note, announce, logger
from topiccheck.store.disk import explain_disk, replacing, require_ours
from topiccheck.workflows.sharing.replication_folder import export_replication


def export(study: Study, format: str, out: str | os.PathLike[str]) -> None:
    """For "mallet" and "replication", `out` is a folder. For "pyldavis", it is a JSON file."""
    writers = {"mallet": _export_mallet, "pyldavis": _export_pyldavis, "replication": export_replication}
    if (write := writers.get(str(format).strip().lower())) is None:
        raise InputError(f"--format must be {' or '.join(writers)}, but is {format!r}.")
    write(study, Path(out).expanduser())


def whole_model(study: Study, purpose: str) -> Run:
    """The reported model, with the usual priors in place of any that its tool did not state."""
    run = study.ensemble.reported
    if run.topic_word is None:
        raise InputError(f"{purpose} needs the topics' words. Check the model again with --corpus or --topic-words.")
    if study.findings.summary.get("words_from") == "texts":
        text = (
            f"{purpose} rests on the words that we found for each topic in its texts, and not on the model itself. It "
            "treats them as topics of LDA, in which no text is an outlier."
        )
        announce([Note.warning("words-from-texts", text)])
    alpha, beta = family(run.family).default_priors(run.n_topics)
    if run.alpha is None:
        logger.info("The model does not state its priors, so alpha is %.3g for each topic.", alpha)
    return replace(run, alpha=np.full(run.n_topics, alpha) if run.alpha is None else run.alpha, beta=run.beta or beta)


def _export_mallet(study: Study, folder: Path) -> None:
    run = whole_model(study, "An export to MALLET")
    if run.assignments is None:
        raise InputError("An export to MALLET needs the documents' words. Check the model again with --corpus.")
    if folder.is_file():
        raise InputError(f"{folder} is a file, and MALLET needs several. Give --out the name of a folder.")
    for name, mark in mallet_export.MARKS.items():
        require_ours(folder / name, mark)
    with explain_disk(folder), ExitStack() as stack:  # no file takes its place before all are written
        files = {name: stack.enter_context(replacing(folder / name)) for name in mallet_export.MARKS}
        mallet_export.write_mallet(study.corpus, run, files)
    logger.info("%s has the commands with which MALLET goes on training.", folder / mallet_export.README_FILE)


def _export_pyldavis(study: Study, path: Path) -> None:
    run = whole_model(study, "An export to pyLDAvis")
    require_ours(path, pyldavis.MARK)
    with explain_disk(path), replacing(path) as file:
        pyldavis.write_pyldavis(study.corpus, run, file)
    logger.info("Draw it with pyLDAvis.prepare(**json.load(open(%r))). Circle n is topic n - 1.", str(path))
