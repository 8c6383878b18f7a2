import datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topiccheck.corpus.dates.column import read_dates
from topiccheck.errors import InputError

from support.inputs import said
from support.notes import note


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
        ("20150305143000|20161231235959|201701020304", "2015-03-05|2016-12-31|2017-01-02"),
        ("2015030514|2016123123|2017010203|2018010200", "2015-03-05|2016-12-31|2017-01-02|2018-01-02"),
        ("20150305T143000Z|20161231_2359|20170102 030405", "2015-03-05|2016-12-31|2017-01-02"),
        ("1577923200123456|1578009600000001", "2020-01-02|2020-01-03"),
        ("1577923200000000000|1578009601000000000", "2020-01-02|2020-01-03"),
        ("-5196355200000|86400000|-5196268800000", "1805-05-03|1970-01-02|1805-05-04"),
        ("0|0|0|1577923200|-1", "|||2020-01-02|"),
        ("0|1805|1806|-99|9999|9999", "|1805|1806|||"),
        ("0|43831|43832|0000-00-00", "|2020-01-01|2020-01-02|"),
        ("0|1805-05-03|1805-05-04", "|1805-05-03|1805-05-04"),
        ("0|1|2|3", "0|1|2|3"),
        ("1970-01-01|1970-01-01|2019-05-03|2020-05-04|2021-01-01", "||2019-05-03|2020-05-04|2021-01-01"),
        (
            "1970-01-01|1970-01-01|1970-05-03|1971-05-04|1972-01-02",
            "1970-01-01|1970-01-01|1970-05-03|1971-05-04|1972-01-02",
        ),
        ("c. 1851|ca.1851|circa 1851|[1851?]|?1851|1851 (?)|~1851|c1851|um 1851|[ca. 1851]", "|".join(["1851"] * 10)),
        ("Spring 1851|1851 or 1852|between 1851 and 1853|1851–53|1850 [i.e. 1851]", "|".join(["1851"] * 5)),
        ("185-|[185-?]|185?|185u|late 1850s|c. 1850s", "|".join(["1850s"] * 6)),
        ("3-5 May 1851|May 3-5, 1851|[3 May 1851?]|May-June 1851", "1851-05-03|1851-05-03|1851-05-03|1851-05"),
        ("1851-??-??|1851-05-XX|early May 1851|1851 (approx.)|AD 1851|[1851].", "1851|1851-05|1851-05|1851|1851|1851"),
        ("201503051430|201603051430", "2015-03-05|2016-03-05"),
        ("12 Feb 1710/11|March 3, 1699/1700", "1711-02-12|1700-03-03"),
        ("before 1851|18--|1800-1899|[n.d.]|1851|1852|1853|1854", "||||1851|1852|1853|1854"),
        ("2009-10|2010-12|2012-13|2017-19|2019", "2009|2010|2012|2017|2019"),
        ("1997-01|2001-05|2005-10", "1997|2001|2005"),
        ("1800-1849|1850-1899", "1800|1850"),
        ("FY2010|FY 2011/12|2012/13", "2010|2011|2012"),
        ("2001-03|2002-03|2003-05", "2001-03|2002-03|2003-05"),
        ("1995-02|1995-03|1995-04|1995-13", "1995-02|1995-03|1995-04|"),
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
        ("97|98|99|00|01", None, "two-digit years.*--date-format %y"),
        ("68|80|92|4|16", None, "two-digit years"),
        ("97|98|1999|2000", None, "mix two-digit years"),
        ("970305|981224|990101", None, "no plausible dates"),
        ("150301|150401|160501", None, "%Y%m or %y%m%d"),
        ("1503|1504|1511|1512|1601|1602|1603|1604", None, "%y%m"),
        ("20151|20152|20153|20154|20161|20162|20163|20164", None, "quarters"),
        ("70001|70002|70003", None, "no plausible dates"),
        ("1|500|12000|23000|34000", None, "no plausible dates"),
        ("8123456789|8123456790", None, "no plausible dates"),
        ("1212345678901234560|1212345678901299561", None, "no plausible dates"),
        ("1601010112|1602020212", None, "may be Unix times"),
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
    assert "1969 to 2068" in note(read_dates(pd.Series(["03/05/05"]), "date", "%d/%m/%y"), "two-digit-years")
    assert read("45|97|00|1|'02", "%y") == "1945|1997|2000|2001|2002"
    assert read("5031805|14031805", "%d%m%Y") == "1805-03-05|1805-03-14"


@pytest.mark.parametrize(
    ("values", "span"),
    [
        ("43831|43900", "Excel's day numbers, which gave 2020-01-01 to 2020-03-10"),
        ("1577923200|1578009600", "Unix times, which gave 2020-01-02 to 2020-01-03"),
        ("20150305143000|20160305143000", "2015-03-05 to 2016-03-05"),
        ("03/05/1805|14/03/1805", "day first, as in 14/03/1805, which gave 1805-03-14 to 1805-05-03"),
        ("1850|c. 1851", "(c. 1851 as 1851), which gave 1850 to 1851"),
        ("2010-12|2012-13", "2010-12 as 2010"),
        ("85|86|99", "ordered numbers, not as years, which gave 85 to 99"),
    ],
)
def test_a_guess_prints_its_range(values, span):
    assert span in said(read_dates(pd.Series(values.split("|")), "date", None).notes, "choice")


def test_hours_in_several_zones_are_in_the_order_of_events():
    written = ["2020-03-01T23:30:00-05:00", "2020-03-02T03:00:00Z", "2020-03-02 05:10+05:30", "2020-03-02T09:00+0100"]
    dates = read_dates(pd.Series(written), "date", None, "hour")
    assert [dates.labels()[code] for code in dates.codes] == [
        pd.Timestamp(value).tz_convert("UTC").strftime("%Y-%m-%d %H:00") for value in written
    ]


def test_two_digit_years_that_would_land_a_century_apart_are_refused():
    with pytest.raises(InputError, match="wrong century"):
        read("|".join(f"{year:02}" for year in range(70)), "%y")


def test_months_in_older_english_contractions():
    assert read("4 Jany 1812|6 Octr. 1814|2 Mch 1815") == "1812-01-04|1814-10-06|1815-03-02"
