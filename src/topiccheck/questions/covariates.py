"""The values of a formula's factors in a corpus: groups, numbers, and functions of numbers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from topiccheck.corpus.columns import listing, plain
from topiccheck.corpus.dates.column import Dates, is_blank
from topiccheck.corpus.dates.spellings import YEAR
from topiccheck.corpus.numbers import column_numbers, mostly_numbers, read_numbers
from topiccheck.corpus.types import Corpus
from topiccheck.errors import InputError
from topiccheck.notes import Note
from topiccheck.options import Options
from topiccheck.questions.conditions import Condition, meets
from topiccheck.questions.formula import GROUPINGS, Factor
from topiccheck.questions.units import column_values, group_codes
from topiccheck.questions.variables import outlying_dates

_OPERATORS = {"^": np.power, "**": np.power, "+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}


@dataclass(frozen=True)
class Covariate:
    """A column as groups or as numbers."""

    codes: np.ndarray  # int [document]: its group, or its place among the distinct numbers. -1 if it has no value.
    labels: list[str]  # [group]. Numbers have none.
    numbers: np.ndarray  # float64 [code]. Groups have none.


def read_covariate(
    corpus: Corpus, factor: Factor, dates: Dates | None, options: Options, notes: list[Note]
) -> Covariate:
    """Numbers if the column is --time or holds numbers, unless C() or --by makes it a grouping."""
    name, flag = factor.column, "--by" if factor.function in GROUPINGS else "--effects"
    cells = column_values(corpus.table, corpus.source, name, flag, options, notes).iloc[corpus.rows]
    if sign := factor.arguments.get("sign"):
        condition = Condition(f"--effects {factor.name}", name, sign.replace("==", "="), factor.arguments["value"])
        holds = meets(cells, condition, options, notes)
        blank = cells.map(is_blank) if mostly_numbers(read_numbers(cells)[0]) else cells == ""
        return Covariate(np.where(np.isnan(holds) | blank, -1, holds).astype(int), [], np.array([0.0, 1.0]))
    if factor.function not in GROUPINGS and (factor.function or plain(name) not in map(plain, options.by)):
        if dates is not None and plain(name) == plain(str(options.time)):
            return _dated(corpus, dates)
        numbers = column_numbers(cells, name, options.decimal)
        if not (odd := np.isinf(numbers)).any():
            codes, distinct = pd.factorize(numbers, sort=True)
            return Covariate(codes, [], distinct)
        if factor.function or mostly_numbers(numbers[~cells.duplicated()]) or cells.str.fullmatch(r"[\d,.]*").all():
            raise InputError(
                f'--effects takes "{name}" as numbers, but it holds {listing(cells[odd].unique())}. Write them as '
                f"plain numbers or leave them empty. For groups, write C({name}), and for dates, name it with --time."
            )
    return Covariate(*group_codes(cells), np.empty(0))


def _dated(corpus: Corpus, dates: Dates) -> Covariate:
    """Return the dates as years. A date far from all others counts as missing, or one slip would decide a slope."""
    date = dates.codes[corpus.rows]
    far = outlying_dates(corpus, dates)
    return Covariate(np.where(far[date], -1, date), [], dates.middles - 0.5 * (dates.precision >= YEAR).all())


def transform(factor: Factor, values: np.ndarray, df: int) -> dict[str, np.ndarray]:
    """Return the columns that the factor makes of these values, by the ending of each one's name. df is for s()."""
    from formulaic import transforms  # slow to import, and most audits have no formula

    function, arguments = factor.function, factor.arguments
    sizes = {name: int(arguments[name]) for name in ("df", "degree") if name in arguments}
    if function in ("s", "bs", "ns", "poly"):
        _, first = np.unique(values, return_index=True)
        n_distinct, degree = len(first), sizes.get("degree", 1 if function in ("poly", "ns") else 3)
        width = sizes.get("df", min(df, n_distinct - 1) if function == "s" else degree)
        degree = degree if function == "bs" else min(degree, width)
        if not degree <= width < n_distinct:
            raise InputError(
                f'In --effects, {factor.name} does not fit "{factor.column}", with its {n_distinct:,} distinct values. '
                "Its df must be below that number, and at least its degree."
            )
        if function == "poly":
            columns = np.asarray(transforms.poly(values, degree=width))
            return {f"[{number}]": column for number, column in enumerate(columns.T, 1)}
        columns = _spline(factor, values, width, degree)
        return {f"[{number + 1}]": columns[:, number] for number in _independent(columns[first])}
    with np.errstate(all="ignore"):
        if "operator" in arguments:
            result = _OPERATORS[arguments["operator"]](values, float(arguments["value"]))
        elif function in ("center", "scale"):
            result = (values - values.mean()) / (values.std(ddof=1) if function == "scale" else 1)
        else:
            result = {"log": np.log, "log1p": np.log1p, "sqrt": np.sqrt}.get(function, np.asarray)(values)
    if (undefined := ~(np.abs(result) < 1e100)).any():
        shown = listing(f"{value:g}" for value in np.unique(values[undefined]))
        remedy = "Try log1p(), which takes 0." if function == "log" else "Correct them, or use another function."
        raise InputError(f'In --effects, {factor.name} has no value where "{factor.column}" is {shown}. {remedy}')
    return {"": result}


def _spline(factor: Factor, values: np.ndarray, width: int, degree: int) -> np.ndarray:
    """[document, column]: the basis of R's bs or ns, with knots at quantiles."""
    natural = factor.function == "ns"
    low, high, degree = values.min(), values.max(), 3 if natural else degree
    inner = np.quantile(values, np.linspace(0, 1, width + 1 if natural else width - degree + 2)[1:-1])
    for end in (low, high):  # ties can put knots on an end, and R moves those an eighth of the way to the next knot
        on_end = inner == end
        if not on_end.all():
            inner[on_end] += min(inner[~on_end] - end, key=abs) / 8
        elif on_end.any() and factor.function != "s":
            raise InputError(
                f'In --effects, {factor.name} has no place for its knots, since "{factor.column}" is mostly {end:g}. '
                f"Write s({factor.column}), or a condition such as I({factor.column} == {end:g})."
            )
        else:
            inner = inner[:0]
    knots = np.concatenate([[low] * (degree + 1), inner, [high] * (degree + 1)])
    spline = scipy.interpolate.BSpline(knots, np.eye(len(knots) - degree - 1)[:, 1:], degree)
    if natural:
        return spline(values) @ np.linalg.qr(spline([low, high], 2).T, "complete")[0][:, 2:]
    return spline(values)


def _independent(columns: np.ndarray) -> list[int]:
    """Return the columns that do not follow from a constant and the earlier ones. R reports the others as NA."""
    triangle, kept = np.linalg.qr(np.column_stack([np.ones(len(columns)), columns])).R, [0]
    for column in range(1, triangle.shape[1]):
        if np.linalg.matrix_rank(triangle[:, [*kept, column]], tol=1e-9 * abs(triangle[0, 0])) > len(kept):
            kept.append(column)
    return [column - 1 for column in kept[1:]]
