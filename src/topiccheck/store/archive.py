"""A study in a result folder's store, and back."""

import dataclasses
import json
import os
from pathlib import Path

from topiccheck.checks.study import Study
from topiccheck.errors import InputError
from topiccheck.options import Options
from topiccheck.store.folder import (
    FORMAT_FILE,
    STORE,
    STUDY_FILE,
    TEXTS_FILE,
    current_path,
    finish_quietly,
    result_folder,
)
from topiccheck.store.packing import DAMAGE, pack, unpack
from topiccheck.store.tables import topic_names

FORMAT_VERSION = 2


def mark_store(folder: Path) -> None:
    """Say that folder/store is ours, and in which format."""
    (folder / FORMAT_FILE).write_text(json.dumps({"format_version": FORMAT_VERSION}), "ascii")


def save_study(study: Study, folder: Path) -> None:
    pack(dataclasses.replace(study, options=_portable_options(study)), folder / STUDY_FILE)
    if study.corpus.texts is not None:
        with open(folder / TEXTS_FILE, "wb") as file:
            study.corpus.texts.write(file)


def load_study(folder: str | os.PathLike[str]) -> Study:
    folder = result_folder(folder)
    finish_quietly(folder)
    try:
        _require_known_version(folder)
        study = unpack(current_path(folder, STUDY_FILE))
        if not isinstance(study, Study):
            raise TypeError("it holds no study")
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
    if study.corpus.texts is None:
        return study
    texts = dataclasses.replace(study.corpus.texts, source=current_path(folder, TEXTS_FILE).resolve())
    return dataclasses.replace(study, corpus=dataclasses.replace(study.corpus, texts=texts))


def _require_known_version(folder: Path) -> None:
    version = json.loads(current_path(folder, FORMAT_FILE).read_bytes())["format_version"]
    if version > FORMAT_VERSION:
        raise InputError(
            f"The store in {folder} has format version {version}, from a newer topiccheck. "
            f"This one reads up to version {FORMAT_VERSION}. Upgrade topiccheck to open it."
        )
    if version < 1:
        raise ValueError(f"there is no format version {version}")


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
