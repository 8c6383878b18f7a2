"""One written date at a time. Each reader raises ValueError for what it cannot read."""

import datetime
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial

from babel import Locale
from dateutil import parser

HOUR, DAY, MONTH, QUARTER, YEAR, DECADE = range(6)  # precisions

Date = tuple[int, int, int, int]  # year, month, day, precision
Reader = Callable[[str], Date]

NUMBER = re.compile(r"(-?[0-9]{1,19})(?:\.0*)?|([12]),([0-9]{3})(?:\.0+)?|([0-9]{4,14})[.,][0-9]+")
YEAR_LAST = re.compile(r"(?:(\d\d?)[-/. ] ?)?(\d\d?)[-/. ] ?(\d{4})")
PER_SECOND = {"unix": 1, "unix-ms": 10**3, "unix-us": 10**6, "unix-ns": 10**9}

_YEAR_FIRST = re.compile(r"(\d{3,4})[-/.年] ?(\d\d?)(?:[-/.月] ?(\d\d?))?[.日月]?")
_QUARTER = re.compile(r"(?P<year>\d{4})[- ]?q(?P<quarter>[1-4])|q(?P<first>[1-4])[- /]?(?P<last>\d{4})")
_CLOCK = re.compile(
    r"(?<=\d)(?:t|,? +(?:at )?)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?[a-z]{0,4} ?(?:[+-][\d:]+)?$"
    r"|(?<=^\d{8})[t _-]\d\d(?:\d\d){1,2}(?:\.\d+)?(?:z|[+-][\d:]+)?$"  # 20150305T143000Z
    r"| \d\d:\d\d:\d\d(?: [+-]\d{4}| [a-z]{3,4})?(?= \d{4}$)",  # Wed Oct 10 20:19:24 +0000 2018
    re.IGNORECASE,
)
_HOUR = re.compile(r"(?<![\d:+-])(\d\d?):\d\d[\d:.,]* ?(?:([ap])\.?m\b)?|^\d{8}[t _-]?(\d\d)")
# No two of these give one name to different months, as Croatian and Polish do.
LANGUAGES = "en de de_AT fr es it pt nl ca gl sv da nb is fi et lv lt pl cs sk sl hu ro bg ru uk el tr id"


@cache
def _parser() -> parser.parser:
    """It knows the months in full, abbreviated, without accents, and cut short where that leaves no doubt."""
    locales = [Locale.parse(language) for language in LANGUAGES.split()]
    # Babel lacks these, most of which are the contractions of older English.
    months = {"jany": 1, "janry": 1, "feby": 2, "febry": 2, "mch": 3, "mrz": 3, "apl": 4, "augt": 8, "augst": 8}
    months |= {"sepr": 9, "septr": 9, "octr": 10, "octbr": 10, "novr": 11, "novbr": 11, "decr": 12, "decbr": 12}
    for locale in locales:
        for widths in locale.months.values():
            for number, name in (*widths["wide"].items(), *widths["abbreviated"].items()):
                months[_unaccented(re.findall(r"\w+", name)[-1])] = number
    starts = {(name[:end], number) for name, number in months.items() for end in range(3, len(name))}
    meanings = Counter(start for start, _ in starts)
    months = {start: number for start, number in starts if meanings[start] == 1} | months
    days = {
        word for one in locales for day in one.days["format"]["wide"].values() for word in _unaccented(day).split("-")
    }

    names = [tuple(name for name in months if months[name] == number) for number in range(1, 13)]
    skipped = [*parser.parserinfo.JUMP, "de", "del", "den", "er", "le", "the", "г", "r", *days]
    return parser.parser(type("Calendar", (parser.parserinfo,), {"MONTHS": names, "JUMP": skipped})())


def _unaccented(text: str) -> str:
    return "".join(one for one in unicodedata.normalize("NFD", text.lower()) if not unicodedata.combining(one))


def without_clock(value: str) -> str:
    """The date as it was written, whatever the time of day and its offset."""
    return value if value.isdigit() else _CLOCK.sub("", value)


def hour_of(value: str, form: str | None) -> int:
    """The hour of a date, or -1 if it has none. `form` is a key of NUMBER_FORMATS or a pattern, if either is known."""
    if form in PER_SECOND and NUMBER.fullmatch(value):
        return whole(value) // (3600 * PER_SECOND[form]) % 24
    if form == "excel" and (match := re.fullmatch(r"\d+[.,](\d+)", value)):
        return min(int(24 * float(f"0.{match[1]}") + 1e-3), 23)  # a rounded fraction may fall just short of the hour
    if form and re.search("%[HI]", form):
        with suppress(ValueError):
            return datetime.datetime.strptime(value, form).hour
    if not (match := _HOUR.search(value[:100].lower())) or (hour := int(match[1] or match[3])) > 23:
        return -1
    return hour % 12 + 12 * (match[2] == "p") if match[2] else hour


def whole(value: str) -> int:
    """1805 for 1805, 1805.0, 1,805 and 1805.25."""
    if value.isdecimal():
        return int(value)
    if match := NUMBER.fullmatch(value):
        return int("".join(filter(None, match.groups())))
    raise ValueError(value)


def plain_number(value: str) -> Date:
    if abs(number := whole(value)) >= 10**9:
        raise ValueError(value)
    return number, 1, 1, YEAR


def _excel(value: str) -> Date:
    return _day(datetime.date(1899, 12, 30) + datetime.timedelta(whole(value)))


def _unix(value: str, per_second: int) -> Date:
    return _day(datetime.date(1970, 1, 1) + datetime.timedelta(seconds=whole(value) // per_second))


NUMBER_FORMATS: dict[str, Reader] = {
    "number": plain_number,
    "excel": _excel,
    **{kind: partial(_unix, per_second=per_second) for kind, per_second in PER_SECOND.items()},
}


def run_of_digits(value: str) -> Date:
    """1805, 180503, 18050503, or that with a time of day after it."""
    digits = str(whole(value))
    timed = re.fullmatch(r"\d{8}([01]\d|2[0-3])([0-5]\d([0-5]\d(\d{3})?)?)?", digits)
    if not (timed or len(digits) in (3, 4, 6, 8)):
        raise ValueError(value)
    return _from_parts(digits[:4], digits[4:6], digits[6:8])


def by_format(value: str, date_format: str) -> Date:
    fields = set(re.findall("%(.)", date_format))
    precision = DAY if fields & set("djuwcx") else MONTH if fields & set("mbB") else YEAR
    value = value if fields & set("HIcX") else without_clock(value)
    if date_format.replace("%m", "").replace("%d", "") in ("%y", "%Y") and date_format[:2] != "%Y":
        # A column that was once held as numbers has lost its leading zeros.
        value = value.lstrip("'’").zfill(len(date_format) + 2 * ("Y" in fields))
    try:
        return _day(datetime.datetime.strptime(value, date_format), precision)
    except ValueError:  # a spreadsheet's typed dates may stand among written ones
        return _day(datetime.datetime.strptime(without_clock(value), "%Y-%m-%d"))
    except re.error as error:
        raise ValueError(value) from error


def written_date(value: str, day_first: bool) -> Date:
    """Any usual spelling, in lower case, whose year is written in full."""
    if NUMBER.fullmatch(value) and not re.fullmatch(r"\d{4}\.(0[1-9]|1[0-2])", value):
        return run_of_digits(value)
    if match := _YEAR_FIRST.fullmatch(value):
        return _from_parts(*match.groups())
    if match := YEAR_LAST.fullmatch(value):
        a, b, year = match.groups()
        return _from_parts(year, b, a) if day_first or a is None else _from_parts(year, a, b)
    if match := _QUARTER.fullmatch(value):
        return int(match["year"] or match["last"]), 3 * int(match["quarter"] or match["first"]) - 2, 1, QUARTER
    if match := re.fullmatch(r"(\d{3}0)['’]?(?:s|er)", value):
        return int(match[1]), 1, 1, DECADE
    return _named_month(value)


def _day(date: datetime.date, precision: int = DAY) -> Date:
    return date.year, date.month, date.day, precision


def _from_parts(year: str, month: str | None, day: str | None) -> Date:
    """Catalogues write 00 for a month or day that is not known."""
    m, d = int(month or 0), int(day or 0)
    if d and not m:
        raise ValueError(year)
    return _day(datetime.date(int(year), m or 1, d or 1), DAY if d else MONTH if m else YEAR)


def _named_month(value: str) -> Date:
    """dateutil fills gaps from a default, so two defaults show which parts were written."""
    if not (re.search(r"(?<!\d)\d{4}(?!\d)|\d{8}t", value) and re.search(r"[^\W\d]{3}|\d{8}t", value)):
        raise ValueError(value)
    value = re.sub(r"(?<=\d)\. ", " ", _unaccented(value))
    with warnings.catch_warnings(action="ignore"):
        a, b = (_parser().parse(value, default=datetime.datetime(2000 + 4 * n, n, n), ignoretz=True) for n in (1, 3))
    if a.year != b.year or f"{a.year:04}" not in value:
        raise ValueError(value)
    if a.month != b.month:
        return a.year, 1, 1, YEAR
    return _day(a) if a.day == b.day else (a.year, a.month, 1, MONTH)
