"""Both drift checks on one topic, and the words that mismatch. These run on the workers."""

from dataclasses import dataclass, field

import numpy as np

from topiccheck.checks.drift.calibrated import MIN_UNITS, Permuted, permute_units
from topiccheck.checks.drift.counts import PassageTokens, WordCounts
from topiccheck.checks.drift.eras import Era, UnitIndex, cut_eras, describe_eras
from topiccheck.checks.drift.published import draw_seeds, published_columns, replicate_margins, word_information

WORST_BY_EXCESS = 20
WORST_BY_MI = 10
REPLICATING, PERMUTING, CORPUS_REPLICATING, CORPUS_PERMUTING = range(4)


def stream(seed: int, purpose: int, topic: int) -> np.random.Generator:
    """Random numbers that depend on nothing else, so that --period cannot move the calibrated check."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(*b"drift", purpose, topic)))


@dataclass(frozen=True)
class TopicDrift:
    columns: dict[str, float]  # its row of the drift table, as far as it is known
    references: dict[str, np.ndarray] = field(default_factory=dict)  # [replication], by the names of the arrays
    words: list[tuple[int, float, float, int]] = field(default_factory=list)  # id, mi, excess, peak period or -1
    eras: list[Era] = field(default_factory=list)
    settled: bool = True  # see Permuted


def check_topic(
    topic: int, passages: PassageTokens, units: UnitIndex, seed: int, replications: int, published: bool, limit: int
) -> TopicDrift:
    """Without `published`, it leaves out Mimno and Blei's check, on which no level rests."""
    by_unit = passages.count_by(units.of_document)
    columns = {"tokens": by_unit.sizes.sum(), "units": len(by_unit.codes)}
    if not columns["tokens"]:
        return TopicDrift(columns)

    by_period = by_unit.merge(units.period[by_unit.codes])
    references: dict[str, np.ndarray] = {}
    if published:
        seeds = draw_seeds(stream(seed, REPLICATING, topic), replications)
        replicated = replicate_margins(by_period.totals, by_period.sizes, seeds)
        columns |= published_columns(by_period, replicated)
        references |= {"mi_rep": replicated[0], "q_rep": replicated[1]}

    eras = cut_eras(by_unit, units)
    permuted = None
    if columns["units"] >= MIN_UNITS:
        permuted = permute_units(by_unit, eras, stream(seed, PERMUTING, topic), replications, limit)
    if permuted:
        references["era_mi_perm"] = permuted.reference
        columns |= {
            "excess": permuted.excess,
            "p_value": permuted.p_value,
            "era_mi": permuted.observed,
            "era_mi_perm_mean": permuted.reference.mean(),
            "era_mi_perm_sd": permuted.sd,
        }
    words = _mismatching_words(by_period, permuted, units.outlying)
    return TopicDrift(columns, references, words, describe_eras(by_unit, eras, units), not permuted or permuted.settled)


def _mismatching_words(
    by_period: WordCounts, permuted: Permuted | None, outlying: np.ndarray
) -> list[tuple[int, float, float, int]]:
    """The worst words by either check, in order of excess, or of MI where there is no excess."""
    mi = word_information(by_period)
    rows = np.argsort(-mi, kind="stable")[: WORST_BY_MI if min(by_period.counts.shape) > 1 else 0]
    excess = np.full(len(mi), np.nan)
    if permuted:
        excess = permuted.word_excess
        order = np.argsort(-excess, kind="stable")
        rows = order[(np.arange(len(order)) < WORST_BY_EXCESS) | np.isin(order, rows)]
    return list(zip(by_period.words[rows], mi[rows], excess[rows], _peaks(by_period, rows, outlying), strict=True))


def _peaks(by_period: WordCounts, rows: np.ndarray, outlying: np.ndarray) -> np.ndarray:
    """[row]: the period where the word's rate is furthest above its usual rate, or -1 if there is none.

    Each period is padded with an average period's tokens at the usual rate, so that a tiny one cannot win by luck.
    """
    sizes = by_period.sizes
    surplus = by_period.counts[rows].toarray() - np.outer(by_period.totals[rows], sizes) / sizes.sum()
    rise = np.where(outlying[by_period.codes], 0, surplus / (sizes + sizes.mean()))
    return np.where(rise.max(axis=1) > 0, by_period.codes[rise.argmax(axis=1)], -1)
