"""Real exports, where they are at hand."""

import pytest

from topiccheck.corpus.dates.column import read_dates

from support.inputs import build
from support.resources import shared_path


@pytest.mark.parametrize(
    ("name", "text", "time", "n_rows", "n_undated", "first", "absent"),
    [
        ("nexis.txt", "text", "date", 10, 0, "2010-01-11", "byline"),
        ("nexis-uni.docx", "text", "date", 10, 0, "2019-07-01", "byline"),
        ("proquest.txt", "text", "date", 100, 0, "2014", "proquest"),
        ("novel.xml", "text", "date", 1, 0, "1887", "eltec"),
        ("ebsco.ris", "AB", "PY", 41, 0, "2021/06", "listserv"),
        ("psycinfo.ris", "AB", "PY", 64, 0, None, "reserved"),
        ("lens.ris", "AB", "PY", 343, 2, None, "jats"),
        ("ovid.ris", "AB", "PY", 6, 0, "2019", "psycinfo"),
        ("pubmed.txt", "AB", "DP", 335, 0, None, "setac"),
        ("eric.nbib", "AB", "DP", 1, 0, "2000", "eric"),
    ],
)
def test_a_real_export(name, text, time, n_rows, n_undated, first, absent):
    corpus = build(shared_path(f"samples/{name}"), text=text, split="none", min_count=3 if name == "pubmed.txt" else 1)
    assert len(corpus.table) == n_rows
    assert (read_dates(corpus.table[time], time, None).codes < 0).sum() == n_undated
    assert first in (None, corpus.table[time][0])
    assert absent not in corpus.vocabulary
