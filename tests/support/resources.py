"""What some tests need from outside the project. They skip without it, except in CI, where they fail.

The corpora and sample files are not part of the project. So where their whole folder is absent, CI skips too.
"""

import importlib
import os
import shutil
from pathlib import Path

import pytest

SHARED = Path(__file__).parents[3] / "shared"
CORPORA = Path(os.environ.get("TOPICCHECK_CORPORA", SHARED / "corpora"))


def _missing(reason, required=True):
    (pytest.fail if required and os.environ.get("TOPICCHECK_REQUIRE_ALL") else pytest.skip)(reason)


def corpus_path(name):
    if not (CORPORA / name).exists():
        _missing(f"needs the corpus {name}: set TOPICCHECK_CORPORA to its folder", CORPORA.exists())
    return CORPORA / name


def shared_path(name):
    if not (SHARED / name).exists():
        _missing(f"needs shared/{name} beside the project", SHARED.exists())
    return SHARED / name


def program(name):
    return shutil.which(name) or _missing(f"needs {name} on the PATH")


def package(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        return _missing(f'needs {name}: pip install ".[peers,embeddings,llama]"')
