"""Times of day, which are kept only where they are asked for, or where days would be too few for a trend."""

import datetime
from collections.abc import Sequence

import numpy as np

from topiccheck.corpus.dates import spellings
from topiccheck.corpus.dates.spellings import DAY, Date

_FEW_DAYS = 3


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
