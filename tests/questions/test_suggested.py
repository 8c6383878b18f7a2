"""The dates and groups that a table suggests."""

import numpy as np
import pandas as pd
import pytest

from topiccheck.build import build_corpus
from topiccheck.options import Options

from support.notes import codes

N = 600
DAYS = pd.date_range("1990-01-13", periods=N, freq="5D")
SORTED_GROUPS = np.repeat(["Red", "Blue", "Green"], N // 3)


def chosen(columns, **options):
    table = pd.DataFrame({"text": "The navy needs ships.", **columns}, index=range(N))
    corpus, options = build_corpus(table, Options(**{"time": "auto", "by": "auto", "drop_copies": False} | options))
    return options.time, options.by, corpus


@pytest.mark.parametrize(
    "cells",
    [
        DAYS.strftime("%Y-%m-%d"),
        DAYS.strftime("%d/%m/%Y"),
        DAYS.strftime("%d %B %Y"),
        DAYS.strftime("%B %d, %Y"),
        DAYS.strftime("%Y-%m-%dT%H:%M:%SZ"),
        DAYS.strftime("%a %b %d %H:%M:%S +0000 %Y"),
        DAYS.strftime("%Y-%m"),
        DAYS.year,
    ],
)
def test_dates_are_known_by_their_values_under_any_name(cells):
    assert chosen({"c1": np.arange(N), "c2": cells, "c3": 1000 + 7 * np.arange(N)})[:2] == ("c2", ())


def test_the_finest_column_that_is_named_as_a_date_is_taken_and_never_a_birth():
    columns = {"DateOfBirth": DAYS, "other": DAYS, "Year": DAYS.year, "StartDate": DAYS, "last_modified": DAYS}
    assert chosen(columns)[0] == "StartDate"
    assert (
        chosen({"birth_year": DAYS.year, "length": np.arange(N) + 1500.5, "file": "a-" + DAYS.astype(str)})[0] is None
    )


def test_a_column_of_dates_that_cannot_be_read_is_named_and_refuses_nothing():
    time, _, corpus = chosen({"date": ["13/01/2020", "01/14/2020"] * (N // 2)})
    assert time is None
    assert "dates-unread" in codes(corpus)


def test_groups_are_found_in_a_sorted_table_and_one_named_as_a_group_comes_first():
    columns = {"score": np.arange(N) % 5, "rare": ["a"] * (N - 2) + ["b"] * 2, "colour": SORTED_GROUPS}
    assert chosen(columns)[1] == ("colour",)
    assert chosen(columns | {"Party": ["x", "y"] * (N // 2)})[1] == ("Party",)


def test_private_columns_are_never_chosen_unasked():
    assert chosen({"religion": SORTED_GROUPS, "Income band": SORTED_GROUPS, "name": SORTED_GROUPS})[1] == ()


def test_none_names_no_column_unless_a_column_has_that_name():
    assert chosen({"year": DAYS.year, "party": SORTED_GROUPS}, time="none", by="none")[:2] == (None, ())
    assert chosen({"party": SORTED_GROUPS, "auto": SORTED_GROUPS})[1] == ("auto",)
