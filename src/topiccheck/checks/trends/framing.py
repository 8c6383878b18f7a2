"""Framing: within a topic, the words that one group or era uses more than another."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse, special

from topiccheck.checks.declare import TOKENS, VARIABLE, Case, Table, declare
from topiccheck.checks.drift.counts import PassageTokens, split_by_topic
from topiccheck.checks.findings import Findings
from topiccheck.checks.trends.chance import QUANTILE, false_discovery_rates
from topiccheck.checks.trends.curves import READS
from topiccheck.checks.trends.scatter import measure_scatter, unit_precision
from topiccheck.checks.trends.units import UnitCounts, gather_units
from topiccheck.corpus.types import Variable
from topiccheck.models.distributions import Distributions
from topiccheck.questions.groups import MIN_GROUP_UNITS

WORDS_TESTED = 100  # a topic's most frequent
WORDS_LISTED = 10  # for each side of a comparison, and more if they are beyond chance
MOST_GROUPS = 6
FREEDOM = 2  # degrees for each effective unit that uses a word, up to the units less the groups
FRAMING = Table(
    "framing",
    "variable topic group reference word rate reference_rate ratio low high p_value fdr count reference_count unit",
    "Within each topic, the words that one group or era uses more than another.",
    "with rows",
)


@declare("trends", "Comparing wordings", needs=[VARIABLE, TOKENS], tables=[FRAMING], reads=READS, subset=True)
def check(case: Case) -> Findings:
    question, parts, threshold = case.question, [], case.options.fdr_threshold
    survey = question.weights / np.maximum(case.corpus.weights, 1)
    for topic, passages in enumerate(split_by_topic(*case.state)[: case.wanted]):
        (words, rates), documents = _word_rates(passages), passages.documents
        tokens = passages.tokens.lengths * (survey[documents] > 0)
        for variable in case.variables:
            unit = variable.whole[documents]
            codes, labels = (
                _eras(variable, documents, tokens) if variable.is_time else (variable.codes[documents], variable.labels)
            )
            units = gather_units(rates, tokens, codes, unit, len(labels))
            if (kept := _comparable(units)).sum() < 2:
                continue
            weighted = units
            if case.options.weights is not None or case.options.per == "text":
                weighted = gather_units(rates, tokens * survey[documents], codes, unit, len(labels))
            rows, names = compare_wordings(units.within(kept), weighted.within(kept)), np.array(labels, object)[kept]
            named = {"group": names[rows["group"]], "reference": names[rows["reference"]]}
            named["unit"] = variable.unit_name
            parts.append(rows.assign(variable=variable.name, topic=topic, word=words[rows["word"]], **named))
    if not parts:
        return Findings()
    table = pd.concat(parts, ignore_index=True)
    table = table[table["ratio"] > 1].sort_values(["variable", "topic", "group", "reference", "p_value"], kind="stable")
    place = table.groupby(["variable", "topic", "group", "reference"]).cumcount()
    table = table[(place < WORDS_LISTED) | (table["fdr"] <= threshold)].reset_index(drop=True)
    table["word"] = [case.corpus.vocabulary[word] for word in table["word"]]
    table = table[FRAMING.columns.split()].astype(dict.fromkeys(("group", "reference", "word"), "str"))
    return Findings(framing=table, summary={"framing": {"method": _method(threshold)}})


def _word_rates(passages: PassageTokens) -> tuple[np.ndarray, Distributions]:
    """The topic's most frequent words, and [passage, word]: each one's part of the topic's tokens there."""
    tokens = passages.tokens
    totals = np.bincount(tokens.words, minlength=tokens.n_words)
    words = np.argsort(-totals, kind="stable")[: min(WORDS_TESTED, np.count_nonzero(totals))]
    entries = (np.repeat(1 / tokens.lengths, tokens.lengths), tokens.words, tokens.starts)
    each_token = sparse.csr_array(entries, shape=(tokens.n_documents, tokens.n_words))
    return words, Distributions.from_matrix(each_token[:, words])


def _eras(time: Variable, documents: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """[passage]: 0 in the first half of the topic's tokens and 1 in the second, and the span of each half."""
    assert time.outlying is not None
    assert time.moment_labels is not None
    period, moment = time.codes[documents], time.moment[documents]
    dated = (period >= 0) & ~time.outlying[period] & (weights > 0)
    tokens = np.bincount(moment[dated], weights[dated], len(time.moment_labels))
    era = np.where(dated, (tokens.cumsum() - tokens / 2 > tokens.sum() / 2)[moment], -1)
    spans = [np.unique(moment[era == half]) for half in (0, 1)]
    return era, ["..".join(dict.fromkeys(time.moment_labels[at] for at in (*own[:1], *own[-1:]))) for own in spans]


def _comparable(units: UnitCounts) -> np.ndarray:
    """Return bool [group]: the groups with the most tokens of the topic, among those that have enough units."""
    tokens = units.sum(units.sizes)[:, 0] * (units.per_period >= MIN_GROUP_UNITS)
    return np.isin(np.arange(len(tokens)), np.argsort(-tokens, kind="stable")[:MOST_GROUPS]) & (tokens > 0)


def compare_wordings(units: UnitCounts, weighted: UnitCounts | None = None) -> pd.DataFrame:
    """A row for each word and pair of groups, of which `group` has the higher rate. Groups and words are numbers.

    The units' counts are of words, and their periods are groups. `weighted` is the same with survey weights.
    A rate is the mean of the units' rates by their precision, so that a few who say most do not decide it.
    Counts are then divided by their design effects, as Korn and Graubard do, and compared as two Poisson counts are.
    """
    weighted, precision, held = weighted or units, unit_precision(units), units.per_period > 0
    factor = precision / units.sizes
    scaled = sparse.csr_array(weighted.counts * factor[:, None].astype(np.float32))
    apart = replace(units, counts=scaled, sizes=weighted.sizes * factor, whole=np.arange(len(factor)))
    scatter, tokens, counts = measure_scatter(apart, precision), units.sum(units.sizes)[held], units.tally()[held]
    # A group that happens to lack a word's few heavy users shows too little scatter, so its own scatter is
    # averaged with that of all groups.
    rate = scatter.share
    pooled = np.outer(scatter.spread, scatter.within.sum(axis=0) / np.maximum((scatter.units - 1) @ rate, 1e-300))
    relative = np.where(rate > 0, (scatter.own / np.maximum(rate, 1e-300) + pooled) / 2, pooled)
    effective = 1 / np.maximum(relative, 1 / tokens)  # [group, word]: independent tokens
    # Scatter is known only from the units that use the word.
    scale = np.sqrt(precision) / units.sizes
    users = units.tally(scale).sum(axis=0) ** 2 / np.maximum(units.tally(scale**2, squared=True).sum(axis=0), 1e-300)
    first, second, word = np.nonzero(np.triu(np.ones((len(rate),) * 2), 1)[..., None] * (rate[:, None] + rate))
    group, reference = np.where(rate[first, word] >= rate[second, word], [first, second], [second, first])
    freedom = np.minimum(FREEDOM * users[word], len(units.sizes) - len(rate))
    more, fewer = ((rate * effective)[side, word] for side in (group, reference))
    odds = effective[group, word] / effective[reference, word]  # of a token being the group's, if the rates are equal
    # The exact tail is read as a t statistic, since the design effects are estimates.
    tail = np.maximum(special.ndtr(special.stdtrit(freedom, 1 - QUANTILE)), 1e-12)
    score = special.ndtri(special.betainc(more, fewer + 1, odds / (1 + odds)))
    p_value = np.minimum(2 * special.stdtr(freedom, np.maximum(score, -38)), 1)
    low, high = special.betaincinv(more, fewer + 1, tail), np.nan_to_num(special.betaincinv(fewer, more + 1, tail))
    rates = {"rate": rate[group, word], "reference_rate": rate[reference, word]}
    with np.errstate(divide="ignore", over="ignore"):
        ratios = {"ratio": np.divide(*rates.values()), "low": low / (1 - low) / odds, "high": (1 / high - 1) / odds}
    tests = {"p_value": p_value, "fdr": false_discovery_rates(p_value)}
    uses = {
        "count": counts[group, word].round().astype(int),
        "reference_count": counts[reference, word].round().astype(int),
    }
    return pd.DataFrame({"group": group, "reference": reference, "word": word} | rates | ratios | tests | uses)


def _method(threshold: float) -> str:
    return (
        f"Within each topic, we compared the rates of its {WORDS_TESTED} most frequent words between groups, and "
        "between the earlier and the later half of its tokens. A rate was the mean over units, each weighted by the "
        "inverse of its variance (a constant plus a part that falls with its length). We divided counts by their "
        "design effects, with units as clusters (the mean of the group's own and that pooled over groups), and took "
        "exact 95% intervals for the ratio of two Poisson rates, widened by Student's t. The false discovery rate "
        f"over each topic's words and pairs of groups was held to {threshold:g} (Benjamini and Hochberg 1995)."
    )
