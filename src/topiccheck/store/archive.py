"""A study in a result folder's store, and back."""

import dataclasses
import json
import os
from pathlib import Path

from topiccheck.checks.catalogue import completed
from topiccheck.checks.study import Study
from topiccheck.errors import InputError
from topiccheck.fingerprint import fingerprint
from topiccheck.options import Options
from topiccheck.store.coding import CODING_FILE, read_coding
from topiccheck.store.folder import (
    FORMAT_FILE,
    MODEL_FILE,
    STORE,
    STUDY_FILE,
    TEXTS_FILE,
    Draft,
    current_path,
    finish_quietly,
    result_folder,
)
from topiccheck.store.migrations import upgrade
from topiccheck.store.packing import DAMAGE, pack, unpack
from topiccheck.store.tables import topic_names

FORMAT_VERSION = 3


def mark_store(folder: Path) -> None:
    """Say that folder/store is ours, and in which format."""
    (folder / FORMAT_FILE).write_text(json.dumps({"format_version": FORMAT_VERSION}), "ascii")


def save_study(study: Study, draft: Draft) -> None:
    """The two files of a study name their model alike, so that those of two results are never read as one."""
    model: dict[str, object] = {
        "corpus": study.corpus,
        "ensemble": study.ensemble,
        "holdout_shares": study.holdout_shares,
    }
    model |= {"embeddings": study.embeddings} if study.embeddings else {}
    name = fingerprint(model)
    if draft.lacks(MODEL_FILE, name):
        pack(model | {"name": name}, draft.path / MODEL_FILE)
    rest = {"findings": study.findings, "input_notes": study.input_notes, "answers": study.answers}
    pack(rest | {"options": _portable_options(study), "name": name}, draft.path / STUDY_FILE)
    if study.corpus.texts is not None and draft.lacks(TEXTS_FILE, study.corpus.texts):
        with open(draft.path / TEXTS_FILE, "wb") as file:
            study.corpus.texts.write(file)


def _read_study(folder: Path) -> Study:
    version, study = _known_version(folder), unpack(current_path(folder, STUDY_FILE))
    if isinstance(study, dict):
        model = unpack(current_path(folder, MODEL_FILE))
        if study.pop("name") != model.pop("name"):
            raise ValueError("its files are of two results")
        study = Study(**study, **model)
    if not isinstance(study, Study):
        raise TypeError("it holds no study")
    return upgrade(dataclasses.replace(study, findings=completed(study.findings)), version)


def load_study(folder: str | os.PathLike[str]) -> Study:
    folder = result_folder(folder)
    finish_quietly(folder)
    try:
        study = _read_study(folder)
    except InputError:
        raise
    except (FileNotFoundError, NotADirectoryError) as error:
        raise InputError(_why_absent(folder, error.filename)) from error
    except PermissionError as error:
        raise InputError(f"Cannot read {error.filename}. Ask its owner for permission.") from error
    except DAMAGE as error:
        raise InputError(
            f"The store in {folder} is damaged ({error}). Copy {folder / STORE} again from its source or a backup, "
            "or repeat the command that made it."
        ) from error
    study = dataclasses.replace(study, coding=read_coding(folder / CODING_FILE))
    if study.corpus.texts is None:
        return study
    texts = dataclasses.replace(study.corpus.texts, source=current_path(folder, TEXTS_FILE).resolve())
    return dataclasses.replace(study, corpus=dataclasses.replace(study.corpus, texts=texts))


def _known_version(folder: Path) -> int:
    version = json.loads(current_path(folder, FORMAT_FILE).read_bytes())["format_version"]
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
    if os.path.exists(folder / "compare.csv"):
        return f"{folder} holds a comparison, which keeps no model. Run topiccheck audit with the setting you chose."
    return (
        f"{missing} is missing: the store is damaged, or its command has not finished. "
        "Run that command again. An interrupted fit goes on from where it stopped."
    )


def _portable_options(study: Study) -> Options:
    """The options without what belongs to one process or machine. A function or frame leaves only its type's name."""
    values = study.options.record()
    values.update(executor=None, scheduler=None, jobs=None)
    if study.options.names is not None:
        values["names"] = topic_names(study.findings) or None
    if isinstance(study.options.phrases, tuple):
        values["phrases"] = study.options.phrases
    return Options(**values)
