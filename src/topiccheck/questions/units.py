"""Groups of rows, and units: the rows that hang together, and so are permuted or set aside together."""

import numpy as np
import pandas as pd

from topiccheck.corpus.columns import counted, find_column, natural_key, plain, question_column, questions
from topiccheck.corpus.dates.column import Dates, read_dates
from topiccheck.corpus.dates.spellings import DAY
from topiccheck.errors import InputError
from topiccheck.notes import Note
from topiccheck.options import Options
from topiccheck.questions.missing import without_missing_codes
from topiccheck.questions.reprints import for_reprints

_SHARED_DATE = 2  # documents a day, on average, from which the day is the unit


def column_values(
    table: pd.DataFrame, source: np.ndarray, name: str, flag: str, options: Options, notes: list[Note] | None = None
) -> pd.Series:
    """A column that a question names, with empty cells for its missing values, such as -99.

    The parts of a split text answer with the id of the whole.
    """
    column = question_column(table, name, flag)
    values = table[column].astype("str").fillna("")
    if column == "id":
        return values.str.replace(r"#\d+$", "", regex=True) if source[-1] + 1 < len(source) else values
    notes = [] if notes is None else notes
    if not options.verbatim:
        is_measured = flag in ("--effects", "--weights", "--where") and not find_column(questions(options), name)
        values = without_missing_codes(values, source, column, options.not_missing, is_measured, notes)
    return for_reprints(values, table, name, options, notes) if flag in ("--time", "--by", "--effects") else values


def group_key(value: str) -> str:
    """Return what the spellings of one group have in common. A speaker's name often ends with a stop or a comma."""
    key = plain(value)
    return key[:-1] if key.endswith((".", ",", ":")) else key


def group_codes(values: pd.Series) -> tuple[np.ndarray, list[str]]:
    """int32 [value] codes, -1 for an empty one, and the groups in natural order under their commonest spelling."""
    spellings: dict[str, str] = {}
    for value in values.value_counts().index:
        spellings.setdefault(group_key(value), " ".join(value.split()))
    spellings.pop("", None)
    order = sorted(spellings, key=natural_key)
    number = {key: code for code, key in enumerate(order)}
    codes, distinct = pd.factorize(values)
    groups = np.array([number.get(group_key(value), -1) for value in distinct], np.int32)
    return groups[codes], [spellings[key] for key in order]


def time_dates(table: pd.DataFrame, source: np.ndarray, options: Options) -> Dates | None:
    if options.time is None:
        return None
    column = column_values(table, source, options.time, "--time", options)
    return read_dates(column, options.time, options.date_format, options.period)


def named_unit(table: pd.DataFrame, source: np.ndarray, options: Options) -> np.ndarray:
    """int64 [row]: its group in the column of --unit. A text without a value stands alone."""
    codes, labels = group_codes(column_values(table, source, str(options.unit), "--unit", options))
    if not labels:
        raise InputError(f'The column "{options.unit}" is empty. Name another with --unit.')
    return np.where(codes < 0, len(labels) + source, codes)


def rough_units(
    table: pd.DataFrame, source: np.ndarray, dates: Dates | None, options: Options
) -> tuple[np.ndarray, str]:
    """int64 [row] and its description: the units for --holdout and for choosing a period, where no test is at stake.

    They are those of --unit, else the day where texts share days, else the whole text.
    """
    if options.unit is not None:
        return named_unit(table, source, options), f'the column "{options.unit}"'
    if dates is not None:
        daily = (dates.codes >= 0) & (dates.precision[dates.codes] == DAY)
        n_documents, n_days = len(np.unique(source[daily])), len(np.unique(dates.codes[daily]))
        if daily.mean() > 0.5 and n_documents >= _SHARED_DATE * n_days:
            return np.where(daily, dates.codes, len(dates.year) + source), "the day"
    return source, "the whole text"


def hold_out(
    table: pd.DataFrame, source: np.ndarray, has_words: np.ndarray, options: Options, notes: list[Note]
) -> np.ndarray:
    """bool [row]: the rows of the units that --holdout sets aside, drawn by the seed."""
    if not options.holdout or not has_words.any():
        return np.zeros(len(table), bool)
    units, description = rough_units(table, source, time_dates(table, source, options), options)
    candidates = np.unique(units[has_words])
    if len(candidates) < 2:
        raise InputError(
            f"--holdout sets whole units aside, but there is only one: the unit is {description}. "
            "Add documents, name a finer --unit, or leave --holdout out."
        )
    n_held = int(np.clip(round(options.holdout * len(candidates)), 1, len(candidates) - 1))
    random = np.random.default_rng([options.seed, int.from_bytes(b"hold")])
    held = np.isin(units, random.choice(candidates, n_held, replace=False))
    text = (
        f"Set aside {n_held:,} of {len(candidates):,} units ({counted(int((held & has_words).sum()), 'document')}) "
        f"for --holdout. The unit is {description}."
    )
    notes.append(Note.choice("holdout", text))
    return held
