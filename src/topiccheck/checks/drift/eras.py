"""Eras: four stretches of time that hold about equal shares of some tokens, and the words that lead in each."""

from dataclasses import dataclass

import numpy as np

from topiccheck.checks.drift.counts import WordCounts
from topiccheck.corpus.types import Variable

ERAS = 4
GROUPS_SHOWN = 6
WORDS_SHOWN = 10


@dataclass(frozen=True)
class UnitIndex:
    """What the drift checks need of a variable, without its labels."""

    of_document: np.ndarray  # int32 [document]: its unit, or -1 if it has no value
    moment: np.ndarray  # int32 [unit]
    period: np.ndarray  # int32 [unit]
    outlying: np.ndarray  # bool [period]
    is_time: bool

    @classmethod
    def of(cls, variable: Variable) -> "UnitIndex":
        known = variable.codes >= 0
        _, first, unit = np.unique(variable.unit[known], return_index=True, return_inverse=True)
        of_document = np.full(len(known), -1, np.int32)
        of_document[known] = unit
        outlying = np.zeros(len(variable.labels), bool) if variable.outlying is None else variable.outlying
        return cls(of_document, variable.moment[known][first], variable.codes[known][first], outlying, variable.is_time)


@dataclass(frozen=True)
class Era:
    first: int  # moments
    last: int
    tokens: int
    words: np.ndarray  # word ids, the most frequent first


def cut_eras(by_unit: WordCounts, units: UnitIndex) -> np.ndarray:
    """[column]: its era, or for a grouping its group. A date goes whole to the quarter that holds its middle token."""
    moments = units.moment[by_unit.codes]
    if not units.is_time:
        return moments
    tokens = np.bincount(moments, by_unit.sizes)
    return (ERAS * (tokens.cumsum() - tokens / 2) / tokens.sum()).astype(np.int32)[moments]


def describe_eras(by_unit: WordCounts, eras: np.ndarray, units: UnitIndex) -> list[Era]:
    """The eras in order, or the largest groups from the largest down. Outlying dates do not stretch an era's span."""
    by_era = by_unit.merge(eras)
    columns = np.arange(len(by_era.codes)) if units.is_time else np.argsort(-by_era.sizes, kind="stable")[:GROUPS_SHOWN]
    moments, ordinary = units.moment[by_unit.codes], ~units.outlying[units.period[by_unit.codes]]
    described = []
    for column, counts in zip(columns, by_era.counts[:, columns].toarray().T, strict=True):
        inside = eras == by_era.codes[column]
        span = moments[inside & ordinary] if (inside & ordinary).any() else moments[inside]
        top = np.argsort(-counts, kind="stable")[:WORDS_SHOWN]
        described.append(Era(span.min(), span.max(), by_era.sizes[column], by_era.words[top[counts[top] > 0]]))
    return described
