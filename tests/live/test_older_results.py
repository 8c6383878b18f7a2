"""A result of an earlier release in the live page."""

import io
import shutil
import zipfile
from pathlib import Path

import pandas as pd

import topiccheck as tc

from support.live import opened

FORMAT_3 = Path(__file__).parents[1] / "fixtures/format-3"


def test_its_downloads_have_the_figures_that_the_page_shows_and_its_folder_stays_as_it_was(tmp_path):
    folder, stored = shutil.copytree(FORMAT_3, tmp_path / "old"), tc.load(FORMAT_3)
    stored.subjects.to_csv(folder / "subjects.csv", index=False)
    before, today = (folder / "subjects.csv").read_bytes(), stored.ask().subjects["corrected"]
    assert (today != stored.subjects["corrected"]).all()
    with opened(folder) as server:
        assert b"worked out again" in server.send("")[1]
        single = server.send("file/subjects.csv")[1]
        zipped = zipfile.ZipFile(io.BytesIO(server.send("zip/results", {})[1]))
    assert zipped.read("subjects.csv") == single
    pd.testing.assert_series_equal(pd.read_csv(io.BytesIO(single))["corrected"], today, atol=1e-4)
    assert (folder / "subjects.csv").read_bytes() == before
    pd.testing.assert_frame_equal(tc.load(folder).subjects, stored.subjects)
    assert not list(folder.glob(".*"))
