"""A study in a result folder's store, and back."""

import json
import os
import zipfile
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from topiccheck.checks.study import Study
from topiccheck.errors import InputError
from topiccheck.judgements.log import Log
from topiccheck.options import OF_ONE_MACHINE, recorded
from topiccheck.store import migrations
from topiccheck.store.folder import (
    FORMAT_FILE,
    MODEL_FILE,
    STORE,
    STUDY_FILE,
    TEXTS_FILE,
    Draft,
    finish_quietly,
    has_comparison,
    has_result,
    read_current,
    result_folder,
)
from topiccheck.store.log import LOG_FILE, SMALLEST_PAGE, damaged_log, read_log
from topiccheck.store.packing import DAMAGE, pack, unpack

FORMAT_VERSION = migrations.NEWEST


class DamagedFit(InputError):
    """The fit or the findings cannot be read. Unlike the judgements, a new audit can make them again."""


def mark_store(folder: Path) -> None:
    """Say that folder/store is ours, and in which format."""
    (folder / FORMAT_FILE).write_text(json.dumps({"format_version": FORMAT_VERSION}), "ascii")


def save_study(study: Study, draft: Draft) -> None:
    """Write the fit, and the question with its findings. The log is not replaced, so it is no part of a draft."""
    fit = replace(study.fit, settings=_portable(study.fit.settings))
    if draft.lacks(MODEL_FILE, fit):
        pack({"fit": fit, "pair": draft.sources[MODEL_FILE]}, draft.path / MODEL_FILE)
    rest = {"asked": _portable(study.asked), "findings": study.findings, "answers": study.answers}
    # Both files hold the same `pair`, so that the files of two results are never read as one.
    pack(rest | {"seen": sorted(study.seen), "pair": draft.sources[MODEL_FILE]}, draft.path / STUDY_FILE)
    if study.corpus.texts is not None and draft.lacks(TEXTS_FILE, study.corpus.texts):
        with open(draft.path / TEXTS_FILE, "wb") as file:
            study.corpus.texts.write(file)


def load_study(folder: str | os.PathLike[str], needs_texts: bool = True) -> Study:
    """Return the study as it is stored. Its log may have entries that its findings have not yet seen."""
    folder = result_folder(folder)
    finish_quietly(folder)
    try:
        study = _read_beside_a_writer(folder)
    except InputError:
        raise
    except (FileNotFoundError, NotADirectoryError) as error:
        raise DamagedFit(_why_absent(folder, error.filename)) from error
    except PermissionError as error:
        raise InputError(f"Cannot read {error.filename}. Ask its owner for permission.") from error
    except DAMAGE as error:
        raise DamagedFit(
            f"The store in {folder} is damaged ({error}). Copy {folder / STORE} again from its source or a backup, "
            "or repeat the command that made it."
        ) from error
    if study.corpus.texts is None:
        return study
    texts = replace(study.corpus.texts, open_zip=partial(read_current, folder.resolve(), TEXTS_FILE, zipfile.ZipFile))
    if needs_texts:
        texts.take([])  # which says so if they are missing
    return replace(study, fit=replace(study.fit, corpus=replace(study.corpus, texts=texts)))


def stored_work(folder: Path | None) -> tuple[Log, Study | None]:
    """Return what a new result in this folder takes over: the log, and the study if one can be read."""
    if folder is None:
        return Log(), None
    try:
        study = load_study(folder, needs_texts=False)
    except DamagedFit:
        return read_log(folder), None
    return study.log, study


def load_log(folder: Path, known: Log | None = None) -> Log:
    """Return a result's log. Only a store of an old format has to be read whole for that."""
    if _known_version(folder) < FORMAT_VERSION:
        return load_study(folder, needs_texts=False).log
    return _whole_log(folder, frozenset(), known)


def _read_beside_a_writer(folder: Path) -> Study:
    """A new result may arrive between the reading of two files, so a store is called damaged only at the third try."""
    for _ in range(2):
        with suppress(*DAMAGE):
            return _read_study(folder)
    return _read_study(folder)


def _read_study(folder: Path) -> Study:
    if (version := _known_version(folder)) < FORMAT_VERSION:
        study = migrations.read_old_study(folder, version)
        return study.with_entries(*read_log(folder).entries)
    rest, model = (read_current(folder, name, unpack) for name in (STUDY_FILE, MODEL_FILE))
    if rest.pop("pair") != model["pair"]:
        raise ValueError("its files are of two results")
    seen = frozenset(rest.pop("seen"))
    return Study(model["fit"], log=_whole_log(folder, seen), seen=seen, **rest)


def _whole_log(folder: Path, seen: frozenset[str], known: Log | None = None) -> Log:
    log, path = read_log(folder, known), folder / LOG_FILE
    if has_result(folder) and not (path.exists() and (size := path.stat().st_size) and size % SMALLEST_PAGE == 0):
        raise damaged_log(folder, "it is missing or cut short")
    if not seen <= log.ids:
        raise damaged_log(folder, "it is older than the tables")
    return log


def _known_version(folder: Path) -> int:
    version = json.loads(read_current(folder, FORMAT_FILE, Path.read_bytes))["format_version"]
    if version > FORMAT_VERSION:
        raise InputError(
            f"The store in {folder} has format version {version}, from a newer topiccheck. "
            f"This one reads up to version {FORMAT_VERSION}. Upgrade topiccheck to open it."
        )
    if version < 1:
        raise ValueError(f"there is no format version {version}")
    return int(version)


def _why_absent(folder: Path, missing: str) -> str:
    if not os.path.isdir(folder / STORE):
        return f"{folder} holds no topiccheck result. Give the folder that was the --out of an audit or a check."
    if has_comparison(folder):
        return f"{folder} holds a comparison, which keeps no model. Run topiccheck audit with the setting you chose."
    return (
        f"{missing} is missing: the store is damaged, or its command has not finished. "
        "Run that command again. An interrupted fit goes on from where it stopped."
    )


def _portable(options: dict[str, Any]) -> dict[str, Any]:
    """Leave out what belongs to one machine. A function or a data frame leaves only the name of its type."""
    return recorded({name: value for name, value in options.items() if name not in OF_ONE_MACHINE})
