"""The --time and --by columns of a corpus as the variables that the checks ask about."""

from dataclasses import replace

import numpy as np
import pandas as pd

from topiccheck import limits
from topiccheck.corpus.columns import counted, listing, plain
from topiccheck.corpus.dates import periods
from topiccheck.corpus.dates.column import Dates, is_blank
from topiccheck.corpus.types import Corpus, Unit, Variable
from topiccheck.errors import InputError
from topiccheck.notes import Note
from topiccheck.options import Options
from topiccheck.questions.evidence import Evidence
from topiccheck.questions.units import column_values, group_codes, rough_units, time_dates


def read_variables(corpus: Corpus, options: Options) -> tuple[list[Variable], list[Note]]:
    return make_variables(Evidence(corpus, time_dates(corpus.table, corpus.source, options), options))


def make_variables(evidence: Evidence) -> tuple[list[Variable], list[Note]]:
    """--time first, then each --by. Each is named as in the options."""
    corpus, options = evidence.corpus, evidence.options
    if options.time and plain(options.time) in map(plain, options.by):
        raise InputError(f'"{options.time}" is named by both --time and --by. Add --time none, or leave out --by.')
    variables, notes = [], list[Note]()
    if evidence.dates is not None:
        variables.append(_time_variable(evidence, evidence.dates, notes))
    for name in {plain(name): name for name in options.by}.values():
        codes, labels = read_groups(corpus, name, options, "--by")
        if (codes < 0).any():
            notes.append(_left_out("missing-groups", corpus, codes < 0, f'no value in "{name}"'))
        if len(labels) == 1:
            text = f'"{name}" has one value, {listing(labels)}, so it has no groups to compare.'
            notes.append(Note.omitted("one-group", text))
        unit = evidence.unit_for(name, codes)
        variables.append(Variable(name, labels, codes, codes, split_units(unit.codes, codes), evidence=unit))
    return variables, notes


def read_groups(corpus: Corpus, column: str, options: Options, flag: str = "--label") -> tuple[np.ndarray, list[str]]:
    """int32 [document] codes, -1 where the value is missing, and the label of each code."""
    codes, labels = group_codes(column_values(corpus.table, corpus.source, column, flag, options).iloc[corpus.rows])
    if not labels:
        raise InputError(f'The column "{column}" is empty. Name another with {flag}.')
    if 1 < len(labels) == (codes >= 0).sum():
        raise InputError(
            f'The column "{column}" has a different value in every row ({listing(labels, 3)}), so it makes no groups. '
            f"Give {flag} a column whose values are shared, such as a party or an author."
        )
    if len(labels) > limits.MAX_PERIODS:
        raise InputError(
            f'The column "{column}" has {len(labels):,} groups, and the limit is {limits.MAX_PERIODS:,}. '
            f"Merge the rare ones, or give {flag} another column."
        )
    return codes, labels


def split_units(unit: np.ndarray, moment: np.ndarray) -> np.ndarray:
    """A unit that spans several moments counts once in each. Documents without a moment get units too."""
    return np.unique(unit * (int(moment.max()) + 2) + moment + 1, return_inverse=True)[1].astype(np.int32)


def _left_out(code: str, corpus: Corpus, which: np.ndarray, reason: str) -> Note:
    ids = corpus.table["id"].iloc[corpus.rows[which]]
    text = f"Found {counted(len(ids), 'document')} with {reason}: {listing(ids)}."
    return Note.left_out(code, f"{text} They are modelled, but left out of that column's checks.", which.mean())


def _time_variable(evidence: Evidence, dates: Dates, notes: list[Note]) -> Variable:
    corpus, options = evidence.corpus, evidence.options
    name = str(options.time)
    date = dates.codes[corpus.rows]
    notes += dates.notes
    if (date < 0).all():
        raise InputError(f'No document with text has a date in "{name}". Name another column with --time.')
    if (date < 0).any():
        written = column_values(corpus.table, corpus.source, name, "--time", options).iloc[corpus.rows[date < 0]]
        odd = [value for value in written.unique() if not is_blank(value)]
        examples = f" (such as {listing(odd[:3])})" if odd else ""
        notes.append(
            _left_out("missing-dates", corpus, date < 0, f'a missing or impossible date in "{name}"{examples}')
        )
    far = outlying_dates(corpus, dates)
    units = _per_date(rough_units(corpus.table, corpus.source, dates, options)[0][corpus.rows], date, dates)
    usual = periods.choose_length(dates, units, far)
    finest = periods.choose_fine_length(dates, units, far, usual)
    length, fine_length = options.period or usual, options.period or finest
    # The unit is chosen in the periods that the dates themselves suggest, so that --period changes no verdict.
    numbers, period = _ranks(periods.period_numbers(dates, finest)[date], (date >= 0) & ~far[date])
    unit = evidence.unit_for(name, period, numbers)
    time = _cut(name, dates, _precise_enough(corpus, dates, date, length, name, notes), length, unit, far)
    if options.period is None:
        span = length if isinstance(length, str) else f"{length} years" if dates.calendar else counted(length, "step")
        text = f'Cut "{name}" by {span} into {counted(len(time.labels), "period")} (--period {length}).'
        text += " The curves have shorter periods." * (fine_length != length)
        notes.append(Note.choice("period", text, f"{counted(len(time.labels), 'period')} by {span} (--period)"))
    if len(time.labels) == 1:
        text = f'All dates in "{name}" lie in one period, {time.labels[0]}, so there is no trend to draw.'
        notes.append(Note.omitted("one-period", text))
    if ((time.codes >= 0) & far[date]).any():
        notes.append(_outlying_note(corpus, np.where(time.codes >= 0, date, -1), far, dates.labels(), name))
    if fine_length == length:
        return replace(time, fine=time)
    fine = _cut(name, dates, np.where(periods.fits(dates, fine_length)[date], date, -1), fine_length, unit, far)
    if n_vague := int(((time.codes >= 0) & (fine.codes < 0)).sum()):
        text = f"Curves are by {fine_length}, without {counted(n_vague, 'document')} dated less precisely."
        notes.append(Note.choice("curves-omit-vague-dates", f"{text} --period {length} includes them."))
    return replace(time, fine=fine)


def _cut(name: str, dates: Dates, date: np.ndarray, length: periods.Length, unit: Unit, far: np.ndarray) -> Variable:
    """Cut the dates into periods of this length. date[document] is -1 where it is missing or too vague for that."""
    dated = date >= 0
    moments, moment = _ranks(date, dated)
    of_date = periods.period_numbers(dates, length)
    numbers, period = _ranks(of_date[date], dated)
    if len(numbers) > limits.MAX_PERIODS:
        raise InputError(
            f'--period {length} cuts "{name}" into {len(numbers):,} periods, and the limit is {limits.MAX_PERIODS:,}. '
            "Choose a longer period."
        )
    described, labels = periods.describe(numbers, length, dates.calendar), dates.labels()
    home = np.searchsorted(numbers, of_date[moments])  # [moment]: its period, within which its position is kept
    return Variable(
        name,
        described.labels,
        period,
        moment,
        split_units(unit.codes, moment),
        moment_labels=[labels[number] for number in moments],
        positions=described.positions,
        evidence=unit,
        outlying=np.bincount(period[dated & ~far[date]], minlength=len(numbers)) == 0,
        period_length=length,
        ends=described.ends,
        moment_positions=np.clip(dates.middles[moments], described.positions[home], described.ends[home]),
    )


def outlying_dates(corpus: Corpus, dates: Dates) -> np.ndarray:
    """bool [date]: whether it lies far from those of the other texts."""
    return periods.find_outlying(dates, _per_date(corpus.source[corpus.rows], dates.codes[corpus.rows], dates))


def _per_date(owner: np.ndarray, date: np.ndarray, dates: Dates) -> np.ndarray:
    """int64 [date]: how many distinct owners, such as units, have it."""
    pairs = pd.DataFrame({"owner": owner, "date": date})[date >= 0].drop_duplicates()
    return np.bincount(pairs["date"], minlength=len(dates.year))


def _ranks(values: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct known values, and int32 [value]: each one's place among them, or -1."""
    distinct = np.unique(values[known])
    return distinct, np.where(known, np.searchsorted(distinct, values), -1).astype(np.int32)


def _precise_enough(
    corpus: Corpus, dates: Dates, date: np.ndarray, length: periods.Length, name: str, notes: list[Note]
) -> np.ndarray:
    """Take away the dates that are too vague for the period: 1805 is in no one month."""
    vague = (date >= 0) & ~periods.fits(dates, length)[date]
    if not vague.any():
        return date
    coarsest = periods.PRECISION_NAMES[dates.precision[date[vague]].max()]
    if vague.sum() > (date >= 0).sum() / 2:
        held = f"only the {coarsest}" if dates.calendar else "plain numbers"
        raise InputError(f'--period {length} is finer than "{name}", which gives {held}. Choose a longer period.')
    notes.append(
        _left_out(
            "vague-dates", corpus, vague, f'a date in "{name}" too vague for the period (--period {coarsest} fits)'
        )
    )
    return np.where(vague, -1, date)


def _outlying_note(corpus: Corpus, date: np.ndarray, far: np.ndarray, labels: list[str], name: str) -> Note:
    which = (date >= 0) & far[date]
    usual = date[(date >= 0) & ~which]
    ids = corpus.table["id"].iloc[corpus.rows[which]]
    span = f" ({labels[usual.min()]} to {labels[usual.max()]})" if len(usual) else ""
    return Note.warning(
        "outlying-dates",
        f"Found {counted(len(ids), 'document')} dated {listing(labels[number] for number in np.unique(date[which]))}, "
        f'far from all others in "{name}"{span}: {listing(ids, 15)}. '
        "Charts leave them off the axis. If the dates are slips, correct them.",
    )
