import datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topiccheck.corpus.dates import read_dates
from topiccheck.errors import InputError

from support.inputs import said


def read(values, date_format=None):
    dates = read_dates(pd.Series(values.split("|")), "date", date_format)
    return "|".join(dates.labels()[code] if code >= 0 else "" for code in dates.codes)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("1805|1805.0|1,806| 1807 ", "1805|1805|1806|1807"),
        ("1805-03|3/1805|March 1805|1805.03|180503|1805-03-00", "|".join(["1805-03"] * 6)),
        (
            "3 May 1805|May 3rd, 1805|03-MAY-1805|1805/5/3|18050503|3. Mai 1805|3 de mayo de 1805",
            "|".join(["1805-05-03"] * 7),
        ),
        ("03/05/1805|14/03/1805", "1805-05-03|1805-03-14"),
        ("03/05/1805|3/14/1805 2:30 PM", "1805-03-05|1805-03-14"),
        ("2020-12-31T23:30:00-05:00|2021-01-02 00:10:00.5Z", "2020-12-31|2021-01-02"),
        ("Wed Oct 10 20:19:24 +0000 2018|Tue, 3 May 2005 10:00:00 GMT", "2018-10-10|2005-05-03"),
        ("1605-11-05|25 December 1066|800", "1605-11-05|1066-12-25|800"),
        ("43831|43832.75|1805-05-03|1950", "2020-01-01|2020-01-02|1805-05-03|1950"),
        ("1577923200|1578009600", "2020-01-02|2020-01-03"),
        ("1577923200000|1578009600000", "2020-01-02|2020-01-03"),
        ("1805Q2|Q4 1806|1810s", "1805-Q2|1806-Q4|1810s"),
        ("1805-06|1812-13|1899/1900", "1805|1812|1899"),
        ("1805.5|1805.10|1806.25", "1805|1805|1806"),
        ("1805-01-01|1806-01-01|1807-01-01|1807", "1805|1806|1807|1807"),
        ("1|2|305|2500", "1|2|305|2500"),
        ("1805-02-28|1805-02-30||NA|soon|1806|1807", "1805-02-28|||||1806|1807"),
    ],
)
def test_spellings(values, expected):
    assert read(values) == expected


@given(
    st.lists(st.dates(datetime.date(1000, 1, 1)), max_size=5),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y %H:%M", "%A, %d %B %Y", "%b %d, %Y", "%Y%m%d"]),
)
def test_any_column_of_days_comes_back(days, form):
    days = [*days, datetime.date(1805, 3, 14)]
    assert read("|".join(day.strftime(form) for day in days)) == "|".join(map(str, days))


@pytest.mark.parametrize(
    ("values", "date_format", "message"),
    [
        ("03/05/1805|04/06/1805", None, 'day or the month comes first in 03/05/1805. Add --date-format "%d/%m/%Y"'),
        ("14/03/1805|03/15/1805", None, "mixes dates"),
        ("03/05/05|14/03/05", None, "two digits"),
        ("3-May-05|4-May-05", None, "two digits"),
        ("Whig|Tory|S1V0006", None, "cannot be read, such as Whig.*--by"),
        ("|NA", None, "holds no dates"),
        ("3 May 1805", "%d/%m/%Y", "do not fit"),
        ("03/05/1805", "dd/mm/yyyy", "must name the year"),
    ],
)
def test_what_the_column_cannot_settle_is_refused(values, date_format, message):
    with pytest.raises(InputError, match=message):
        read(values, date_format)


def test_a_format_settles_it():
    assert read("03/05/1805|04/06/1805 10:30|1805-07-09", "%m/%d/%Y") == "1805-03-05|1805-04-06|1805-07-09"
    assert read("43831", "number") == "43831"
    assert "1969 to 2068" in said(read_dates(pd.Series(["03/05/05"]), "date", "%d/%m/%y").notes)
