"""Times of day, which are kept only where they are asked for, or where days would be too few for a trend."""

import datetime
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np
from babel import Locale
from babel.dates import get_period_id

from topiccheck.corpus.dates import spellings
from topiccheck.corpus.dates.spellings import DAY, Date

_FEW_DAYS = 3
_ZONED = re.compile(r"\d:(\d\d)(?::\d\d(?:\.\d+)?)? ?(?:([+-])(\d\d):?(\d\d)|Z\b|UTC|GMT(?![+-]))")


def within_few_days(dates: Sequence[Date | None], rows: np.ndarray) -> bool:
    """Whether nine rows in ten are too close together for a trend by day."""
    ordinals = {date: datetime.date(*date[:3]).toordinal() for date in set(dates) if date and date[3] == DAY}
    days = np.repeat([ordinals.get(date, 0) if date else 0 for date in dates], rows)
    return bool(days.any() and np.ptp(np.quantile(days[days > 0], [0.05, 0.95], method="nearest")) < _FEW_DAYS)


def read_hours(
    written: Sequence[str], dates: Sequence[Date | None], rows: np.ndarray, form: str | None, asked: bool
) -> list[int]:
    """Each value's hour, or -1. Unless asked for, hours are kept only if nearly all rows have one, and they vary."""
    daily = np.array([bool(date and date[3] == DAY) for date in dates])
    hours = np.where(daily, [spellings.hour_of(value, form) for value in written], -1)
    bare, timed = rows[daily & (hours < 0)].sum(), rows[hours >= 0].sum()
    if bare < timed / 10:  # spreadsheets and data frames write midnight as a bare day
        hours[daily & (hours < 0)] = 0
    usable = bare < timed / 10 and len(set(hours[daily])) > 3
    return hours.tolist() if asked or usable else [-1] * len(hours)


def hour_of_day(hour: int, period: str) -> int:
    """21 for 9 and words such as "p.m." or "abends". With no such words, the hour stays as it is."""
    hours = _period_hours().get(re.sub(r"\W", "", period).lower(), set()) if period and hour <= 12 else set()
    return next((one for one in (hour % 12, hour % 12 + 12) if one in hours), hour)


@cache
def _period_hours() -> dict[str, set[int]]:
    """The hours that each name for a part of the day covers."""
    hours = defaultdict(set)
    for locale in map(Locale.parse, f"{spellings.LANGUAGES} zh zh_Hant ja ko ar".split()):
        for hour in range(24):
            for period in (get_period_id(datetime.time(hour, 30), locale=locale), "am" if hour < 12 else "pm"):
                for width in ("abbreviated", "wide"):
                    if name := locale.day_periods["format"][width].get(period):
                        hours[re.sub(r"\W", "", name).lower()].add(hour)
    return hours


def zone_of(value: str) -> int | None:
    """The minutes by which a timestamp says that it is ahead of UTC."""
    if not (match := _ZONED.search(value)):
        return None
    return int(f"{match[2]}1") * (60 * int(match[3]) + int(match[4])) if match[2] else 0


def in_universal_time(
    written: Sequence[str], dates: list[Date | None], hours: list[int], zones: list[int | None]
) -> tuple[list[Date | None], list[int]]:
    """The dates and hours in UTC, so that they are in the order of events. One without a zone stays as it is."""
    dates, hours = list(dates), list(hours)
    for at, (value, date, hour, zone) in enumerate(zip(written, dates, hours, zones, strict=True)):
        if date and hour >= 0 and zone and (match := _ZONED.search(value)):
            moment = datetime.datetime(*date[:3], hour) + datetime.timedelta(minutes=int(match[1]) - zone)
            dates[at], hours[at] = (moment.year, moment.month, moment.day, DAY), moment.hour
    return dates, hours
