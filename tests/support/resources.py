"""What some tests need from outside the project. They skip without it, except in CI, where they fail."""

import importlib
import os
import shutil
from pathlib import Path

import pytest

CORPORA = Path(os.environ.get("TOPICCHECK_CORPORA", Path(__file__).parents[3] / "shared" / "corpora"))


def _missing(reason):
    (pytest.fail if os.environ.get("TOPICCHECK_REQUIRE_ALL") else pytest.skip)(reason)


def corpus_path(name):
    if not (CORPORA / name).exists():
        _missing(f"needs the corpus {name}: set TOPICCHECK_CORPORA to its folder")
    return CORPORA / name


def program(name):
    return shutil.which(name) or _missing(f"needs {name} on the PATH")


def package(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        return _missing(f'needs {name}: pip install ".[peers]"')
