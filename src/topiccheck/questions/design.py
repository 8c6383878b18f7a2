"""A formula and a corpus as a design matrix, or a message that says why there can be none."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.corpus.columns import RENAMED, counted, listing, plain
from topiccheck.corpus.numbers import read_numbers
from topiccheck.corpus.types import Corpus, Unit, Variable
from topiccheck.errors import InputError
from topiccheck.notes import Note
from topiccheck.questions.covariates import Covariate, read_covariate, transform
from topiccheck.questions.evidence import IN_FORMULA, Evidence
from topiccheck.questions.formula import Factor, Term, parse_formula
from topiccheck.questions.groups import MIN_GROUP_UNITS, comparable, small_groups, small_groups_note
from topiccheck.questions.units import group_key

MAX_COEFFICIENTS = 300
MAX_GROUPS = 50  # of a --by column, when no formula asks for more
MAX_CELLS = 30_000_000  # coefficients times the distinct pairs of a unit and a row of the matrix
SPLINE_COLUMNS, FEWER_SPLINE_COLUMNS = 10, 4  # s() has ten, as in stm, or four if the texts are too few for ten
COLLINEAR = 1e-10  # the part of a column's length that the earlier ones leave unexplained
_PIECE = r"(f\d+)(?:\[(T\.)?(\d+)\])?"  # of a coefficient's name in made-up words, such as f0[T.2]:f1


class _TooFineError(InputError):
    """The texts cannot tell the coefficients apart."""


@dataclass(frozen=True, eq=False)
class DesignColumn:
    """A column of the formula. Over all of them, the product of parts[codes] is the design's matrix."""

    name: str
    codes: np.ndarray  # int [row]: its value
    labels: list[str]  # [value]: the groups, with the reference first. A number has none.
    numbers: np.ndarray  # float64 [value], rising. Groups have none.
    parts: np.ndarray  # float64 [value, coefficient], with those that never occur. 1 where the column has no part.

    def named(self, values: Iterable[int]) -> list[str]:
        return [self.labels[value] if self.labels else f"{self.numbers[value]:.12g}" for value in values]


@dataclass(frozen=True)
class Design:
    """Documents with the same values share a row of the matrix."""

    matrix: np.ndarray  # float64 [row, coefficient], of full rank
    row: np.ndarray  # int64 [document], or -1 for one that is left out
    unit: Unit
    terms: pd.DataFrame  # [coefficient]: term, column, reference
    sources: list[tuple[str, ...]]  # [coefficient]: the factors of the formula's term that it belongs to
    columns: list[DesignColumn]
    occurs: np.ndarray  # bool, over the coefficients of DesignColumn.parts: those that the matrix has
    tested: tuple[str, ...]  # the columns whose figures rest on this unit. The others only adjust them.
    own: np.ndarray  # bool [coefficient]: it belongs to those columns


def formula_designs(
    formula: str, evidence: Evidence, variables: Sequence[Variable], weights: np.ndarray, notes: list[Note]
) -> list[Design]:
    """Return the formula's design once for each unit that its columns have. They differ only in what they test."""
    corpus, dates, options = evidence.corpus, evidence.dates, evidence.options
    columns = [str(name).removesuffix(RENAMED) for name in corpus.table if name not in ("tokens", "dropped")]
    terms = parse_formula(formula, list(dict.fromkeys(columns)))
    covariates = {factor: read_covariate(corpus, factor, dates, options, notes) for term in terms for factor in term}
    kept = _complete(corpus, covariates, weights > 0, notes)
    for factor, covariate in covariates.items():
        if len(covariate.labels) > MAX_COEFFICIENTS:
            raise InputError(
                f'In --effects, "{factor.column}" has {len(covariate.labels):,} groups ({listing(covariate.labels, 3)})'
                f", and the limit is {MAX_COEFFICIENTS}. Merge them, or name the column with --unit or --time instead."
            )
    units = _units(terms, covariates, evidence, variables)
    kept = _without_small_groups(covariates, kept, units, notes)
    unit = min(units.values(), key=lambda one: one.count)
    covariates = {factor: replace(one, codes=np.where(kept, one.codes, -1)) for factor, one in covariates.items()}
    try:
        design = _design(terms, covariates, unit, SPLINE_COLUMNS, notes)
    except _TooFineError:
        if not (splines := [one for one in covariates if one.function == "s" and not one.arguments]):
            raise
        design = _design(terms, covariates, unit, FEWER_SPLINE_COLUMNS, notes)
        text = f"The texts are too few for a spline with df={SPLINE_COLUMNS}, so {splines[0].name} has"
        notes.append(Note.choice("simpler-spline", f"{text} df={FEWER_SPLINE_COLUMNS}."))
    for factor, covariate in covariates.items():
        notes += _uncentred(factor, covariate, terms)
    designs, by_name = [], {factor.name: one for factor, one in units.items()}
    for own in {one.name: one for one in units.values()}.values():
        named = {plain(factor.column) for factor, one in units.items() if one.name == own.name}
        tested = tuple(column.name for column in design.columns if plain(column.name) in named)
        belongs = [(by_name[source[0]] if source else unit).name == own.name for source in design.sources]
        designs.append(replace(design, unit=own, tested=tested, own=np.array(belongs)))
    return designs


def _units(
    terms: list[Term], covariates: dict[Factor, Covariate], evidence: Evidence, variables: Sequence[Variable]
) -> dict[Factor, Unit]:
    """Return each factor's unit. Those of one column, and those that interact, share the coarsest of theirs."""
    units, by_column = {}, {plain(variable.name): variable for variable in variables}
    for factor, covariate in covariates.items():
        asked = by_column.get(plain(factor.column))
        if asked and asked.evidence and asked.is_time:
            eras = "sign" in factor.arguments  # before and after are two groups, like any others
            units[factor] = evidence.unit_for(factor.column + IN_FORMULA, covariate.codes) if eras else asked.evidence
        elif asked and asked.evidence and covariate.labels and np.array_equal(covariate.codes, asked.codes):
            units[factor] = asked.evidence
        else:
            numbers = None if covariate.labels or "sign" in factor.arguments else covariate.numbers
            units[factor] = evidence.unit_for(factor.column, covariate.codes, numbers)
    of_one_column = [[other for other in units if plain(other.column) == plain(one.column)] for one in units]
    for together in [*filter(None, terms), *of_one_column] * len(units):  # often enough for any chain of interactions
        coarsest = min((units[factor] for factor in together), key=lambda one: (one.count, one.name))
        units |= dict.fromkeys(together, coarsest)
    return units


def group_design(by: Variable, weights: np.ndarray, notes: list[Note]) -> Design | None:
    """Return the design that compares each large enough group with the first, as a formula of that column would."""
    codes = comparable(replace(by, codes=np.where(weights > 0, by.codes, -1))).codes
    tokens = np.bincount(codes + 1, weights, len(by.labels) + 1)[1:]
    if (n_groups := np.count_nonzero(tokens)) < 2:
        text = f'"{by.name}" has no effects, since it lacks two groups large enough to compare.'
        if by.evidence and by.evidence.name != "text":
            text += f" The evidence is {by.evidence.in_words}. If their texts are independent, give --unit id."
        notes.append(Note.omitted("too-few-groups", text))
        return None
    if n_groups > MAX_GROUPS:
        codes = np.where(np.isin(codes, np.argsort(-tokens, kind="stable")[:MAX_GROUPS]), codes, -1)
        text = f'The effects compare only the {MAX_GROUPS} largest of the {n_groups:,} groups of "{by.name}".'
        message = f"{text} To compare others, merge groups or write a formula with --effects."
        notes.append(Note.omitted("too-many-groups", message))
    present = np.unique(codes[codes >= 0])
    matrix = np.eye(len(present))
    matrix[:, 0] = 1
    first, *others = (by.labels[group] for group in present)
    rows = [("Intercept", "", ""), *((f"{by.name}[T.{label}]", by.name, first) for label in others)]
    row, sources = np.where(codes >= 0, np.searchsorted(present, codes), -1), [(), *[(by.name,)] * len(others)]
    column = DesignColumn(by.name, np.arange(len(present)), [first, *others], np.empty(0), matrix)
    assert by.evidence is not None
    every = np.ones(len(present), bool)
    return Design(matrix, row, by.evidence, _terms(rows), sources, [column], every, (by.name,), every)


def _uncentred(factor: Factor, covariate: Covariate, terms: list[Term]) -> list[Note]:
    """Say where a coefficient is the effect at a value that no document has."""
    if covariate.labels:
        return []
    used = np.unique(covariate.codes[covariate.codes >= 0])
    crossed = any(factor in term and len(term) > 1 for term in terms)
    if factor.function or not crossed or covariate.numbers[used[0]] <= 0 <= covariate.numbers[used[-1]]:
        return []
    text = f'In effects.csv, what interacts with "{factor.column}" has its effect where that is 0, outside its range.'
    message = f"{text} Read contrasts.csv instead, or write center({factor.name}) in --effects."
    return [Note.choice("uncentred-interaction", message)]


def _terms(rows: Sequence[tuple[str, str, str]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=["term", "column", "reference"])


def _complete(corpus: Corpus, covariates: dict[Factor, Covariate], kept: np.ndarray, notes: list[Note]) -> np.ndarray:
    """bool [document]: it is kept, and has a value in every column."""
    for factor, covariate in covariates.items():
        if (missing := covariate.codes < 0).any():
            ids = corpus.table["id"].iloc[corpus.rows[missing]]
            found = f'{counted(len(ids), "document")} with no usable value in "{factor.column}"'
            text = f"The effects leave out {found}: {listing(ids)}."
            notes.append(Note.left_out("effects-leave-out", text, missing.mean(), "differences"))
            kept = kept & ~missing
    if not kept.any():
        names = " and ".join(dict.fromkeys(f'"{factor.column}"' for factor in covariates))
        raise InputError(f"No document has a value in {names}, which --effects needs. Name other columns.")
    return kept


def _without_small_groups(
    covariates: dict[Factor, Covariate], kept: np.ndarray, units: dict[Factor, Unit], notes: list[Note]
) -> np.ndarray:
    """Return `kept` without the documents of groups that are too small to compare.

    A column with fewer than two large groups, such as the unit itself, keeps them all, to adjust the other terms.
    """
    for factor, covariate in covariates.items():
        if labels := covariate.labels:
            codes = np.where(kept, covariate.codes, -1)
            small = small_groups(codes, units[factor].codes, len(labels))
            if len(np.unique(codes[kept])) - small.sum() >= 2 and small.any():
                if "reference" in factor.arguments:
                    _require_reference(factor, labels, np.flatnonzero(~small))
                notes += small_groups_note(factor.column, labels, small, units[factor])
                return _without_small_groups(covariates, kept & ~small[codes], units, notes)
            if small.any() and len(covariates) == 1 and len(labels) > 1:
                raise InputError(
                    f'--effects cannot compare the groups of "{factor.column}": that takes two groups with '
                    f"{MIN_GROUP_UNITS} or more of its {units[factor].in_words}, and "
                    f"{listing(np.array(labels)[small])} have fewer. "
                    "Merge groups, or name a smaller --unit if its texts are independent."
                )
    return kept


def _require_reference(factor: Factor, labels: list[str], usable: np.ndarray) -> int:
    wanted, keys = factor.arguments["reference"], list(map(group_key, labels))
    place = int(factor.arguments.get("place", 0))
    if 0 < place <= len(labels):  # R sorts numbers by size, and words by letter
        numbers = read_numbers(labels)[0]
        wanted = labels[np.argsort(numbers if np.isfinite(numbers).all() else np.array(keys))[place - 1]]
    if group_key(wanted) not in keys:
        raise InputError(
            f'--effects names the group "{listing([wanted])}", which "{factor.column}" does not have. '
            f"It has: {listing(labels, 20)}."
        )
    group = keys.index(group_key(wanted))
    if group not in usable:
        raise InputError(
            f'In --effects, "{labels[group]}" cannot be the reference of "{factor.column}": it has fewer than '
            f"{MIN_GROUP_UNITS} units with a value in every column. Choose a larger group."
        )
    return group


def _design(terms: list[Term], covariates: dict[Factor, Covariate], unit: Unit, df: int, notes: list[Note]) -> Design:
    """formulaic codes the terms. It sees only names and levels made up here, never the user's text."""
    import formulaic  # slow to import, and most audits have no formula

    codes = pd.DataFrame(dict(enumerate(covariate.codes for covariate in covariates.values())))
    kept = codes[0].to_numpy() >= 0
    row = np.full(len(kept), -1)
    row[kept] = codes[kept].groupby(list(codes)).ngroup()
    first = np.unique(row[kept], return_index=True)[1]
    alias = {factor: f"f{number}" for number, factor in enumerate(covariates)}
    groups, numbers, levels, widths = {}, dict[str, Any](), {}, {}
    values: dict[Factor, np.ndarray] = {}  # [row]: the codes
    for factor, covariate in covariates.items():
        own = covariate.codes[kept]
        order, values[factor] = np.unique(own).tolist(), own[first]
        if len(order) < 2:
            raise InputError(f'In --effects, "{factor.column}" has one value, so it explains nothing. Take it out.')
        if covariate.labels:
            if "reference" in factor.arguments:
                order.sort(key=_require_reference(factor, covariate.labels, np.array(order)).__ne__)
            groups[alias[factor]] = pd.Categorical(own[first], order)
            levels[factor], widths[factor] = covariate.labels[order[0]], len(order) - 1
        elif "sign" in factor.arguments:  # as in R, a condition makes two groups
            groups[alias[factor]], widths[factor] = pd.Categorical(own[first], order), 1
        else:
            parts = {ending: column[first] for ending, column in transform(factor, covariate.numbers[own], df).items()}
            numbers[alias[factor]] = parts.get("", {ending[1:-1]: column for ending, column in parts.items()})
            widths[factor] = len(parts)
    pairs = len(np.unique(unit.codes[kept] * len(first) + row[kept]))
    for term in terms:  # a grouping keeps its first level where the term without it is absent
        full = [alias[factor] in groups and set(term) - {factor} not in map(set, terms) for factor in term]
        _require_room(math.prod(widths[factor] + more for factor, more in zip(term, full, strict=True)), pairs)
    _require_room(sum(math.prod(widths[factor] for factor in term) for term in terms), pairs)
    text = " + ".join(["0", *(":".join(alias[factor] for factor in term) or "1" for term in terms)])
    coded = formulaic.model_matrix(text, pd.DataFrame(groups, index=range(len(first))), context=numbers)
    factor_of = {name: factor for factor, name in alias.items()}
    pieces = [
        [(factor_of[name], bool(contrast), level) for name, contrast, level in re.findall(_PIECE, coefficient)]
        for coefficient in coded.columns
    ]

    def part(factor: Factor, level: str) -> np.ndarray:
        """Return [row]: this level's indicator, or this column of a number's transformation."""
        if alias[factor] in groups:
            return values[factor] == int(level)
        return numbers[alias[factor]][level] if level else numbers[alias[factor]]

    columns = []
    for key in dict.fromkeys(plain(factor.column) for factor in covariates):
        factors = {factor: one for factor, one in covariates.items() if plain(factor.column) == key}
        column, rows = _column(factors, values, levels, len(pieces))
        for coefficient, own_pieces in enumerate(pieces):
            for factor, _, level in own_pieces:
                column.parts[:, coefficient] *= part(factor, level)[rows] if factor in factors else 1
        columns.append(column)
    sources = [
        tuple(factor_of[one.expr].name for one in term.factors if one.expr in factor_of)
        for term, coefficients in coded.model_spec.term_indices.items()
        for _ in coefficients
    ]
    described, every = _terms([_describe(one, covariates, levels) for one in pieces]), np.ones(len(pieces), bool)
    return _of_full_rank(Design(coded.to_numpy(float), row, unit, described, sources, columns, every, (), every), notes)


def _column(
    factors: dict[Factor, Covariate], values: dict[Factor, np.ndarray], references: dict[Factor, str], width: int
) -> tuple[DesignColumn, np.ndarray]:
    """Return one column with its `parts` still all 1, and a row that has each of its values.

    A column that appears only in conditions, such as I(year >= 2001), gets a group for each outcome of those.
    """
    plain_ones = sorted((one for one in factors if "sign" not in one.arguments), key=lambda one: one in references)
    if not plain_ones:
        met = np.column_stack([values[factor] for factor in factors])
        _, rows, codes = np.unique(met, axis=0, return_index=True, return_inverse=True)
        words = [(f"not {factor.name[2:-1]}", factor.name[2:-1]) for factor in factors]
        labels = [" and ".join(pair[holds] for pair, holds in zip(words, met[row], strict=True)) for row in rows]
        name = next(iter(factors)).column
        return DesignColumn(name, codes.ravel(), labels, np.empty(0), np.ones((len(rows), width))), rows
    factor = plain_ones[0]
    covariate, own = factors[factor], values[factor]
    if covariate.labels:
        order = np.where(own == covariate.labels.index(references[factor]), -1, own)
    else:
        order = covariate.numbers[own]
    distinct, rows, codes = np.unique(order, return_index=True, return_inverse=True)
    labels = [covariate.labels[code] for code in own[rows]] if covariate.labels else []
    numbers = np.empty(0) if labels else distinct
    return DesignColumn(factor.column, codes, labels, numbers, np.ones((len(rows), width))), rows


def _require_room(n_coefficients: int, n_pairs: int) -> None:
    if n_coefficients > (most := min(MAX_COEFFICIENTS, MAX_CELLS // n_pairs)):
        raise InputError(
            f"--effects asks for {n_coefficients:,} coefficients or more, and the limit for this corpus is {most:,}. "
            "Merge groups, or leave out interactions."
        )


def _describe(
    pieces: list[tuple[Factor, bool, str]], covariates: dict[Factor, Covariate], references: dict[Factor, str]
) -> tuple[str, str, str]:
    """A coefficient's term, columns and reference groups. A piece has a factor, whether it contrasts, and a level."""
    names, columns, against = [], [], []
    for factor, contrast, level in pieces:
        if "sign" in factor.arguments:  # its name alone stands for true against false
            contrast, level = False, "" if contrast else str(level == "1")
        level = covariates[factor].labels[int(level)] if covariates[factor].labels else level
        names.append(factor.name + (f"[{'T.' if contrast else ''}{level}]" if level else ""))
        columns.append(factor.column)
        against += [references[factor]] if contrast else []
    return ":".join(names) or "Intercept", ":".join(dict.fromkeys(columns)), ":".join(against)


def _of_full_rank(design: Design, notes: list[Note]) -> Design:
    """Drop the combinations that never occur. To drop any other column would change what the rest mean."""
    lengths, names = np.linalg.norm(design.matrix, axis=0), design.terms["term"]
    occurs = (lengths > 0) | ~design.terms["column"].str.contains(":").to_numpy()
    matrix, terms = design.matrix[:, occurs], design.terms[occurs].reset_index(drop=True)
    n_units = len(np.unique(design.unit.codes[design.row >= 0]))
    n_pairs = len(np.unique((design.unit.codes * len(matrix) + design.row)[design.row >= 0]))
    if n_units < MIN_GROUP_UNITS or n_pairs <= len(terms):
        raise _TooFineError(
            f"--effects asks for {counted(len(terms), 'coefficient')}, which {design.unit.in_words} cannot give "
            "with intervals. Use fewer terms, a lower df for a spline, or a smaller --unit if those are independent."
        )
    triangle = np.linalg.qr(matrix / np.maximum(lengths[occurs], 1e-300)).R
    new = np.append(np.abs(np.diag(triangle)) > COLLINEAR, False)
    if (first := int(new.argmin())) < len(terms):
        parts = np.abs(np.linalg.solve(triangle[:first, :first], triangle[:first, first])) > 1e-6
        others = [f'"{column}"' for column in terms["column"][:first][parts].unique() if column]
        cause = f"follows entirely from the other terms of {' and '.join(others)}" if others else "is always the same"
        raise _TooFineError(
            f"In --effects, {terms['term'][first]} {cause}, so their effects cannot be told apart. Take one out, or "
            "lower a spline's df. If one column's groups lie within another's, name the finer one with --unit instead."
        )
    if not occurs.all():
        absent = listing(names[~occurs], 10)
        text = f"No document has these combinations, so they have no effects: {absent}."
        notes.append(Note.omitted("absent-combinations", text))
    return replace(design, matrix=matrix, terms=terms, sources=list(compress(design.sources, occurs)), occurs=occurs)
