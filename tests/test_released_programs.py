"""Whatever a program met in a release, it still meets. The lists were written by the releases themselves."""

import gzip
import json
from pathlib import Path

import pytest

from support.surface import surface


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    return set(surface(tmp_path_factory.mktemp("program")))


@pytest.mark.parametrize("release", ["bf6a5b3", "50dd6db"])
def test_every_name_flag_file_and_column_is_still_there(release, today):
    released = json.loads(gzip.decompress((Path(__file__).parent / f"fixtures/surface-{release}.json.gz").read_bytes()))
    assert [name for name in released if name not in today] == []
