"""Whatever a program met in a release it still meets, but for the names that the changelog says are gone.

The lists were written by the releases themselves.
"""

import gzip
import json
import re
from pathlib import Path

import pytest

from support.surface import surface

TESTS = Path(__file__).parent


def words(text):
    """So that `audit --stable-threshold` also names the argument in audit(stable_threshold=)."""
    return " " + " ".join(re.findall(r"[a-z0-9]\w*", text.lower().replace("-", "_"))) + " "


def announced():
    """The names in the first column of the changelog's tables."""
    cells = re.findall(r"^\| (.*?) \|", (TESTS.parent / "CHANGELOG.md").read_text("utf-8"), re.MULTILINE)
    return [words(name) for cell in cells for name in re.findall("`(.*?)`", cell)]


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    return set(surface(tmp_path_factory.mktemp("program")))


@pytest.mark.parametrize("release", ["bf6a5b3", "50dd6db", "cf73035"])
def test_exactly_the_announced_names_flags_files_and_columns_are_gone(release, today):
    released = json.loads(gzip.decompress((TESTS / f"fixtures/surface-{release}.json.gz").read_bytes()))
    gone = announced()
    expected = [name for name in released if any(one in words(name) for one in gone)]
    assert [name for name in released if name not in today] == expected
