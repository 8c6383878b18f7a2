import gzip
import json

import numpy as np
import pandas as pd
import pytest

from topiccheck import limits
from topiccheck.build import corpus_from_tokens
from topiccheck.errors import InputError
from topiccheck.options import Options
from topiccheck.questions.variables import read_variables

from support.inputs import build
from support.notes import codes, note
from support.resources import corpus_path


def ask(columns, **options):
    meta = pd.DataFrame(columns)
    return read_variables(corpus_from_tokens(None, [], None, len(meta), Options(meta=meta)), Options(**options))


def warnings(notes):
    return [one for one in notes if one.kind == "warning"]


def days(start, number, step="D"):
    return list(pd.date_range(start, periods=number, freq=step).strftime("%Y-%m-%d"))


@pytest.mark.parametrize(
    ("period", "labels", "position"),
    [
        ("day", ["1999-12-31", "2000-01-02", "2000-01-03", "2000-07-02"], 2000.5),
        ("week", ["1999-W52", "2000-W01", "2000-W26"], 2000 + 177 / 366),
        ("month", ["1999-12", "2000-01", "2000-07"], 2000.5),
        ("quarter", ["1999-Q4", "2000-Q1", "2000-Q3"], 2000.5),
        ("year", ["1999", "2000"], 2000),
        ("decade", ["1990s", "2000s"], 2000),
        (25, ["1975–1999", "2000–2024"], 2000),
    ],
)
def test_periods(period, labels, position):
    (time,), _ = ask({"Date": ["2000-07-02", "1999-12-31", "2000-01-03", "2000-01-02"]}, time="date", period=period)
    assert (time.labels, time.period_length) == (labels, period)
    assert time.positions[-1] == pytest.approx(position)
    assert time.codes[:2].tolist() == [len(labels) - 1, 0]
    assert time.moment.tolist() == [3, 0, 2, 1]


@pytest.mark.parametrize(
    ("dates", "period", "n_periods"),
    [
        (days("2001-01-01", 365) * 5, "month", 12),
        (days("2001-01-02", 260, "7D"), "quarter", 20),
        ([f"{1800 + n // 12}-{n % 12 + 1:02}" for n in range(24)] * 10, "month", 24),
        ([day for year in range(1800, 1810) for day in days(f"{year}-02-01", 50)], "year", 10),
        (list(range(1800, 1820)) * 50, "year", 20),
        (list(range(1800, 2000)), "decade", 20),
        (list(range(1800, 1808)), 2, 4),
        (list(range(1, 306)) * 10, 1, 305),
        (list(range(100)), 10, 10),
    ],
)
def test_the_automatic_period_is_the_finest_with_enough_units(dates, period, n_periods):
    (time,), notes = ask({"date": dates}, time="date")
    assert (time.period_length, len(time.labels)) == (period, n_periods)
    assert f"--period {period}" in note(notes, "period")


@pytest.mark.parametrize(
    ("dates", "period", "fine"),
    [
        (list(range(1945, 2027)), None, "year"),
        ([f"{year}-01-{10 + year % 15}" for year in range(1990, 2010)], None, "year"),
        ([1983, 1987, 1992, 1997, 2001, 2005] * 2, None, "year"),
        (days("2001-01-01", 200), None, "day"),
        (days("2001-01-01", 1000), None, "week"),
        (list(range(1400, 2000)), None, 2),
        (days("2001-01-01", 1000), "year", "year"),
    ],
)
def test_fine_periods_are_as_fine_as_the_dates_and_a_chart_allow(dates, period, fine):
    (time,), _ = ask({"date": dates}, time="date", period=period)
    assert time.fine.period_length == fine
    for one in (time, time.fine):
        where = one.moment_positions[one.moment]
        assert (one.positions[one.codes] <= where).all()
        assert (where <= one.ends[one.codes]).all()


def test_a_date_stands_at_its_middle():
    (time,), _ = ask({"date": ["1810s", "1821", "1822Q2", "1823-12", "1825-01-02"]}, time="date", period="decade")
    assert time.moment_positions == pytest.approx([1815, 1821.5, 1822.375, 1823 + 23 / 24, 1825 + 1.5 / 365], abs=1e-9)
    assert time.ends.tolist() == [1820, 1830]


@pytest.mark.parametrize(
    "write",
    [
        lambda at: at,
        lambda at: f"{at:%Y-%m-%dT%H:%M:%S}-05:00",
        lambda at: f"{at:%m/%d/%Y %I:%M %p}",
        lambda at: f"{at:%a %b %d %H:%M:%S +0000 %Y}",
        lambda at: int(at.timestamp()),
        lambda at: f"{at.timestamp() / 86400 + 25569:.6f}",
    ],
)
def test_a_day_or_two_is_cut_into_hours(write):
    times = pd.date_range("2023-05-16 11:00", periods=15 * 12, freq="5min")
    (time,), _ = ask({"date": list(map(write, times))}, time="date")
    assert [time.labels[code] for code in time.codes] == list(times.strftime("%Y-%m-%d %H:00"))


def test_more_days_have_hours_only_on_request():
    columns = {"date": pd.date_range("2023-05-16 00:30", periods=24 * 5, freq="h")}
    assert len(ask(columns, time="date")[0][0].moment_labels) == 5
    assert len(ask(columns, time="date", period="hour")[0][0].labels) == 120
    with pytest.raises(InputError, match="gives only the day"):
        ask({"date": days("2023-05-16", 5)}, time="date", period="hour")


def test_a_named_unit_counts_once_in_each_period_and_a_text_without_one_stands_alone():
    columns = {"date": days("1805-05-03", 2) * 3, "sitting": list("xxxx  ")}
    assert ask(columns, time="date", unit="sitting")[0][0].unit.tolist() == [0, 1, 0, 1, 2, 3]
    assert ask(columns, time="date", unit="id")[0][0].unit.tolist() == list(range(6))
    assert ask({"year": [1805, 1806] * 3}, time="year")[0][0].unit.tolist() == list(range(6))


@pytest.mark.parametrize("unit", [None, "id"])
def test_the_parts_of_a_text_are_one_unit(unit):
    corpus = build(
        {"date": days("1805-05-03", 2), "text": ["ships\n\n\n\nof\n\ncorn", "rum\n\ngold"]}, split="paragraph"
    )
    assert read_variables(corpus, Options(time="date", unit=unit))[0][0].unit.tolist() == [0, 0, 1, 1]


def test_missing_and_impossible_dates_are_left_out_and_counted():
    (time,), notes = ask({"date": ["1805-02-30", "1805-03-14", None, "1806-03-14"]}, time="date", period="year")
    assert time.codes.tolist() == time.moment.tolist() == [-1, 0, -1, 1]
    assert all(part in note(notes, "missing-dates") for part in ("2 documents", '"date"', "1805-02-30", "1, 3"))


def test_a_period_is_never_finer_than_the_dates():
    few, many = ({"date": days("1805-01-01", 365) + ["1805"] * number} for number in (2, 100))
    (time,), notes = ask(few, time="date")
    assert (time.period_length, time.codes[-2:].tolist()) == ("month", [-1, -1])
    assert "2 documents" in note(notes, "vague-dates")
    assert ask(many, time="date")[0][0].codes.tolist() == [0] * 465
    with pytest.raises(InputError, match="gives only the year"):
        ask({"date": [1805, 1806]}, time="date", period="month")


def test_only_a_few_distant_dates_are_outlying():
    (time,), notes = ask({"year": [1085, *range(1800, 1840), 2950]}, time="year", period="decade")
    assert time.outlying.tolist() == [True, False, False, False, False, True]
    assert "1085, 2950" in note(notes, "outlying-dates")
    assert not ask({"year": [1800, 1801, 1950, 1951] * 10}, time="year")[0][0].outlying.any()


def test_hansard_names_the_speeches_dated_1925():
    with gzip.open(corpus_path("hansard-commons.jsonl.gz")) as lines:
        frame = pd.DataFrame({key: row[key] for key in ("id", "date", "volume")} for row in map(json.loads, lines))
    (time, volume), notes = ask(frame, time="date", by="volume")
    slips = frame["id"][frame["date"].str.startswith("1925")]
    assert len(slips) == 13
    assert ", ".join(slips) in note(notes, "outlying-dates")
    assert np.array(time.labels)[time.outlying].tolist() == ["1925"]
    assert volume.evidence.count == frame["date"].nunique()


def test_groups_ignore_case_and_padding_and_sort_naturally():
    (group,), notes = ask({"volume": ["Vol 10", " vol  10", "Vol 10", "VOL 10.", "Vol 9", ""]}, by=" Volume")
    assert (group.labels, group.codes.tolist()) == (["Vol 9", "Vol 10"], [1, 1, 1, 1, 0, -1])
    assert "1 document " in note(notes, "missing-groups")


def test_one_period_or_group_is_allowed_and_named():
    _, notes = ask({"year": [1805], "party": ["Whig"]}, time="year", by="party")
    assert {"one-period", "one-group"} <= set(codes(notes))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "speaker"}, "a different value in every row"),
        ({"by": "blank"}, "is empty"),
        ({"time": "yeer"}, "Try --time year"),
        ({"time": "year", "by": "Year"}, "both --time and --by"),
        ({"time": "year", "period": 1}, "3 periods, and the limit is 2"),
        ({"by": "year"}, "3 groups, and the limit is 2"),
    ],
)
def test_a_question_that_cannot_be_asked(options, message, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PERIODS", 2)
    with pytest.raises(InputError, match=message):
        ask({"year": [1805, 1806, 1807, 1807], "speaker": list("abcd"), "blank": ""}, **options)
