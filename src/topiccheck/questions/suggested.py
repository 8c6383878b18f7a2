"""The columns of dates and of groups that a table suggests, by their names and by their values.

The command and the start page both take these for a user who has named no column.
"""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from topiccheck.corpus.columns import find_column, listing, plain
from topiccheck.corpus.dates.column import read_dates
from topiccheck.corpus.dates.spellings import DAY
from topiccheck.corpus.read.references import find_field
from topiccheck.errors import InputError
from topiccheck.notes import Note
from topiccheck.options import AUTO, Options
from topiccheck.questions.evidence import OUR_COLUMNS
from topiccheck.questions.units import column_values, group_codes

FILLED = 0.8  # the part of the texts that must have a value
MOST_GROUPS, LEAST_TEXTS = 12, 3  # in a column, and in each of two groups
LONGEST_VALUE = 40  # characters, on average
YEARS = 1400, 2100  # between which plain numbers are taken for years, whatever their column is called


def _any_word(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W\d_])({words.replace(' ', '|')})(?![^\W\d_])")


_DATE = _any_word("date year time timestamp published created posted datum jahr année fecha año anno ano")
_WRITTEN_DATE = (
    r"\d{1,4}[-/.]\d\d?[-/.]\d\d?"  # 1994-03-12, 12.3.94
    r"|\d{4}-\d\d$"  # 1994-03
    r"|(\S+ ){0,2}\D{3,}( \S+){0,3} \d{4}\b"  # 12 March 1994, Sat Mar 12 10:00:00 +0000 1994
)
_OTHER_DATE = _any_word(
    "birth\\w* born dob death died geburts\\w* naissance nacimiento "
    "modified updated edited accessed retrieved scraped downloaded joined user account"
)
_GROUP = _any_word(
    "party partei parti partido fraktion group condition treatment arm newspaper paper outlet source publication "
    "country region gender sex label category folder organi[sz]ation company"
)
# What is asked about is shown beside each passage, so these are used only when the user names them.
_PRIVATE = _any_word(
    "name e?mail phone address postcode zip ip religion ethnic\\w* race health diagnos\\w* disab\\w* income salary "
    "sexual\\w* orientation consent identifiable"
)


def with_suggested(table: pd.DataFrame, source: np.ndarray, options: Options, notes: list[Note]) -> Options:
    """Return the options with "auto" replaced by a column, or by none, in --time and --by. "none" names no column."""

    def says(value: str | None, word: str) -> bool:
        return value is not None and plain(value) == word and not find_column(table.columns, word)

    time, by = options.time, [name for name in options.by if not says(name, "none")]
    if says(time, AUTO):
        time = next(iter(date_columns(table, source, options, notes)), None)
        if time is not None:
            text = f'Took the dates from "{time}". --time names another column, or none.'
            notes.append(Note.choice("dates-suggested", text, f'dates from "{time}" (--time)'))
    elif says(time, "none"):
        time = None
    if any(says(name, AUTO) for name in by):
        by = [name for name in by if not says(name, AUTO)]
        found = [name for name in group_columns(table, source, options) if name != time and name not in by]
        if found:  # only one, since each further column changes what the first one's differences mean
            others = f", such as {listing(found[1:], 3)}" if found[1:] else ""
            text = f'Compared the groups in "{found[0]}". --by names other columns{others}, or none.'
            notes.append(Note.choice("groups-suggested", text, f'groups from "{found[0]}" (--by)'))
            by.append(found[0])
    return replace(options, time=time, by=tuple(by))


def date_columns(table: pd.DataFrame, source: np.ndarray, options: Options, notes: list[Note]) -> list[str]:
    """Return the columns that could date the texts. Those named as dates come first, and of those the finest."""
    found, unreadable = {}, []
    for name, cells in _short_columns(table, source, options).items():
        if _OTHER_DATE.search(_in_words(name)) or cells.str.contains(r"\d").mean() < FILLED:
            continue
        named = bool(_DATE.search(_in_words(name)) or find_field([name], "year"))
        if not named and not _looks_like_dates(cells[cells != ""]):
            continue
        try:
            dates = read_dates(cells, name, options.date_format)
        except InputError as error:
            unreadable += [Note.omitted("dates-unread", f'"{name}" was not taken for the dates. {error}')] * named
            continue
        if dates.calendar and len(dates.year) > 1 and (dates.codes >= 0).mean() >= FILLED:
            found[name] = not named, max(np.median(dates.precision[dates.codes]), DAY)
    notes += [] if found else unreadable[:1]
    return sorted(found, key=found.__getitem__)


def _looks_like_dates(cells: pd.Series) -> bool:
    """Whether a column whose name says nothing plainly holds dates. Ids such as "speech-1994-12" must not pass."""
    if cells.str.fullmatch(r"[0-9]{4}").all():
        return bool(cells.astype(int).between(*YEARS).all())
    return bool(cells.str.match(_WRITTEN_DATE).mean() >= FILLED)


def group_columns(table: pd.DataFrame, source: np.ndarray, options: Options) -> list[str]:
    """Return the columns that put the texts into a few groups. Those named as groups come first."""
    found = []
    for name, cells in _short_columns(table, source, options).items():
        if _PRIVATE.search(_in_words(name)) or cells.nunique() > 10 * MOST_GROUPS:
            continue
        codes, labels = group_codes(cells)
        sizes = np.sort(np.bincount(codes[codes >= 0]))
        named = _GROUP.search(_in_words(name))
        if not 1 < len(labels) <= MOST_GROUPS or sizes[-2] < max(LEAST_TEXTS, len(cells) / (50 if named else 12)):
            continue
        if named or not any(re.match(r"[-\d]", label) for label in labels):
            found.append(name)
    return sorted(found, key=lambda name: not _GROUP.search(_in_words(name)))


def _short_columns(table: pd.DataFrame, source: np.ndarray, options: Options) -> dict[str, pd.Series]:
    """Return the user's columns that most texts have a short value in, with one cell for each whole text."""
    texts = table.iloc[np.unique(source, return_index=True)[1]].reset_index(drop=True)
    names = [name for name in map(str, texts) if name not in OUR_COLUMNS]
    names = [name for name in names if texts[name].astype("str").str.len().mean() <= LONGEST_VALUE]
    columns = {name: column_values(texts, np.arange(len(texts)), name, "--unit", options) for name in names}
    return {name: cells for name, cells in columns.items() if (cells != "").mean() >= FILLED}


def _in_words(name: str) -> str:
    """Return "StartDate" as "start date"."""
    return plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
