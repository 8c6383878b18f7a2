"""The values of a formula's factors in a corpus: groups, numbers, and functions of numbers."""

import operator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import interpolate

from topiccheck.corpus.columns import listing, plain
from topiccheck.corpus.dates.column import Dates, is_blank
from topiccheck.corpus.dates.periods import find_outlying
from topiccheck.corpus.dates.spellings import YEAR
from topiccheck.corpus.types import Corpus
from topiccheck.errors import InputError
from topiccheck.options import Options
from topiccheck.questions.formula import GROUPINGS, Factor
from topiccheck.questions.units import column_values, group_codes

SPLINE_COLUMNS = 10  # of s(), as in stm
_SIGNS = {"^": "pow", "**": "pow", "+": "add", "-": "sub", "*": "mul", "/": "truediv"}
_SIGNS |= {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}


@dataclass(frozen=True)
class Covariate:
    """A column as groups or as numbers."""

    codes: np.ndarray  # int [document]: its group, or its place among the distinct numbers. -1 if it has no value.
    labels: list[str]  # [group]. Numbers have none.
    numbers: np.ndarray  # float64 [code]. Groups have none.


def read_covariate(corpus: Corpus, factor: Factor, dates: Dates | None, options: Options) -> Covariate:
    """Numbers if the column is --time or holds numbers, unless C() or --by makes it a grouping."""
    cells = column_values(corpus.table, corpus.source, factor.column, "--effects").iloc[corpus.rows]
    by = not factor.function and plain(factor.column) in map(plain, options.by)
    if not (by or factor.function in GROUPINGS or "text" in factor.arguments):
        if dates is not None and plain(factor.column) == plain(str(options.time)):
            return _dated(corpus, dates)
        if (numbers := _numbers(cells, factor)) is not None:
            codes, distinct = pd.factorize(numbers, sort=True)
            return Covariate(codes, [], distinct)
    codes, labels = group_codes(cells)
    if "text" in factor.arguments:
        chosen = np.arange(len(labels)) == find_group(labels, factor.arguments["text"], factor.column)
        return Covariate(codes, [], 1.0 * (chosen == (factor.arguments["operator"] == "==")))
    return Covariate(codes, labels, np.empty(0))


def find_group(labels: list[str], wanted: str, column: str) -> int:
    codes = group_codes(pd.Series([*labels, wanted]))[0]
    if codes[-1] not in codes[:-1]:
        raise InputError(
            f'--effects names the group "{listing([wanted])}", which "{column}" does not have. '
            f"It has: {listing(labels, 20)}."
        )
    return int(np.argmax(codes == codes[-1]))


def _dated(corpus: Corpus, dates: Dates) -> Covariate:
    """Years, whole or decimal. A date far from all the others counts as missing: one slip would decide a slope."""
    date = dates.codes[corpus.rows]
    texts = pd.DataFrame({"text": corpus.source[corpus.rows], "date": date})[date >= 0].drop_duplicates()
    far = find_outlying(dates, np.bincount(texts["date"], minlength=len(dates.year)))
    return Covariate(np.where(far[date], -1, date), [], dates.middles - 0.5 * (dates.precision >= YEAR).all())


def _numbers(cells: pd.Series, factor: Factor) -> np.ndarray | None:
    """float64 [document] with NaN for a blank, or None for a column of groups."""
    codes, distinct = pd.factorize(cells)
    written = pd.Series(distinct, dtype="str").str.replace("−", "-")
    blank = written.map(is_blank).to_numpy(bool)
    with_comma = written[written.str.contains(",", regex=False)]
    if not with_comma.str.fullmatch(r"-?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?").all():
        written = written.str.replace(",", ".")  # 3,5 shows that commas are decimal, where 3,500 might be either
    numbers = pd.to_numeric(written, errors="coerce").to_numpy(float)
    numbers = np.where(np.isfinite(numbers), numbers, np.nan)
    odd = np.isnan(numbers) & ~blank
    if not odd.any():
        return numbers[codes]
    if not factor.function and written[~blank].str.fullmatch(r"-?[0-9][0-9,.]*").mean() <= 0.5:
        return None
    raise InputError(
        f'--effects takes "{factor.column}" as numbers, but it holds {listing(distinct[odd])}. Write them as plain '
        f"numbers or leave them empty. For groups, write C({factor.column}), and for dates, name it with --time."
    )


def transform(factor: Factor, values: np.ndarray) -> dict[str, np.ndarray]:
    """The factor's columns [document] from its numbers [document], by the ending of their names."""
    from formulaic import transforms  # slow to import, and most audits have no formula

    function, arguments = factor.function, factor.arguments
    sizes = {name: int(arguments[name]) for name in ("df", "degree") if name in arguments}
    if function in ("s", "bs", "ns", "poly"):
        n_distinct, degree = len(np.unique(values)), sizes.get("degree", 1 if function == "poly" else 3)
        width = sizes.get("df", min(SPLINE_COLUMNS, n_distinct - 1) if function == "s" else degree)
        degree = degree if function == "bs" else min(degree, width)
        if not degree <= width < n_distinct:
            raise InputError(
                f'In --effects, {factor.name} does not fit "{factor.column}", with its {n_distinct:,} distinct values. '
                "Its df must be below that number, and at least its degree."
            )
        if function == "poly":
            columns = np.asarray(transforms.poly(values, degree=width))
        else:
            columns = _spline(values, width, degree, natural=function == "ns")
        return {f"[{number}]": column for number, column in enumerate(columns.T, 1)}
    with np.errstate(all="ignore"):
        if "number" in arguments:
            result = 1.0 * getattr(operator, _SIGNS[arguments["operator"]])(values, float(arguments["number"]))
        elif function in ("center", "scale"):
            result = (values - values.mean()) / (values.std(ddof=1) if function == "scale" else 1)
        else:
            result = {"log": np.log, "log1p": np.log1p, "sqrt": np.sqrt}.get(function, np.asarray)(values)
    if (undefined := ~(np.abs(result) < 1e100)).any():
        shown = listing(f"{value:g}" for value in np.unique(values[undefined]))
        remedy = "Try log1p(), which takes 0." if function == "log" else "Correct them, or use another function."
        raise InputError(f'In --effects, {factor.name} has no value where "{factor.column}" is {shown}. {remedy}')
    return {"": result}


def _spline(values: np.ndarray, width: int, degree: int, natural: bool) -> np.ndarray:
    """[document, column]: the basis of R's bs or ns, with knots at quantiles. Knots that coincide count once."""
    low, high, degree = values.min(), values.max(), 3 if natural else degree
    inner = np.unique(np.quantile(values, np.linspace(0, 1, width + 1 if natural else width - degree + 2)))[1:-1]
    knots = np.concatenate([[low] * (degree + 1), inner, [high] * (degree + 1)])
    spline = interpolate.BSpline(knots, np.eye(len(knots) - degree - 1)[:, 1:], degree)
    if natural:
        return spline(values) @ np.linalg.qr(spline([low, high], 2).T, "complete")[0][:, 2:]
    return spline(values)
