"""Framing: within a topic, the words that one group or era uses more than another."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse, special

from topiccheck.checks.declare import VARIABLE, Case, Need, Table, declare
from topiccheck.checks.drift.counts import Passages, split_by_topic
from topiccheck.checks.findings import Findings
from topiccheck.checks.trends.bands import QUANTILE
from topiccheck.checks.trends.chance import false_discovery_rates
from topiccheck.checks.trends.periods import READS
from topiccheck.checks.trends.scatter import measure_scatter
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
    "variable topic group reference word rate reference_rate ratio low high p_value fdr",
    "Within each topic, the words that one group or era uses more than another.",
    "with rows",
)
ASSIGNED = Need(lambda case: case.corpus.tokens and case.ensemble.reported.assignments is not None)


@declare("trends", "Comparing wordings", needs=[VARIABLE, ASSIGNED], tables=[FRAMING], reads=READS, subset=True)
def check(case: Case) -> Findings:
    question, parts = case.question, []
    token_weights = question.weights / np.maximum(case.corpus.weights, 1)
    for topic, passages in enumerate(split_by_topic(*case.state)):
        words, rates = _word_rates(passages)
        weights, unit = passages.tokens.lengths * token_weights[passages.documents], question.unit[passages.documents]
        for variable in case.variables:
            codes, labels = (_eras if variable.is_time else _groups)(variable, passages.documents, weights)
            units = _comparable(gather_units(rates, weights, codes, unit, len(labels)))
            if len(present := np.flatnonzero(units.per_period)) > 1:
                rows, names = compare_wordings(units), np.array(labels, object)[present]
                named = {"group": names[rows["group"]], "reference": names[rows["reference"]]}
                parts.append(rows.assign(variable=variable.name, topic=topic, word=words[rows["word"]], **named))
    if not parts:
        return Findings()
    table, threshold = pd.concat(parts, ignore_index=True), case.options.fdr_threshold
    # A reader may look at one topic or at all, so a word must stand out in both.
    overall = table.groupby("variable")["p_value"].transform(lambda own: false_discovery_rates(own.to_numpy()))
    table["fdr"] = np.maximum(table["fdr"], overall)
    table = table[table["ratio"] > 1].sort_values(["variable", "topic", "group", "reference", "p_value"], kind="stable")
    place = table.groupby(["variable", "topic", "group", "reference"]).cumcount()
    table = table[(place < WORDS_LISTED) | (table["fdr"] <= threshold)].reset_index(drop=True)
    table["word"] = [case.corpus.vocabulary[word] for word in table["word"]]
    table = table[FRAMING.columns.split()].astype(dict.fromkeys(("group", "reference", "word"), "str"))
    return Findings(framing=table, summary={"framing": {"method": _method(threshold)}})


def _word_rates(passages: Passages) -> tuple[np.ndarray, Distributions]:
    """The topic's most frequent words, and [passage, word]: each one's part of the topic's tokens there."""
    tokens = passages.tokens
    totals = np.bincount(tokens.words, minlength=tokens.n_words)
    words = np.argsort(-totals, kind="stable")[: min(WORDS_TESTED, np.count_nonzero(totals))]
    entries = (np.repeat(1 / tokens.lengths, tokens.lengths), tokens.words, tokens.starts)
    each_token = sparse.csr_array(entries, shape=(tokens.n_documents, tokens.n_words))
    return words, Distributions.from_matrix(each_token[:, words])


def _groups(by: Variable, documents: np.ndarray, _: np.ndarray) -> tuple[np.ndarray, list[str]]:
    return by.codes[documents], by.labels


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


def _comparable(units: UnitCounts) -> UnitCounts:
    """Those of the groups that say most on the topic, if they have units enough."""
    tokens = units.sum(units.sizes)[:, 0] * (units.per_period >= MIN_GROUP_UNITS)
    largest = np.argsort(-tokens, kind="stable")[:MOST_GROUPS]
    return units.within(np.isin(np.arange(len(tokens)), largest) & (tokens > 0))


def compare_wordings(units: UnitCounts) -> pd.DataFrame:
    """A row for each word and pair of groups, of which `group` has the higher rate. Groups and words are numbers.

    The units' counts are of words, and their periods are groups. This is Korn and Graubard's method, taken to a ratio:
    counts are divided by their design effects, and then compared as two Poisson counts are, exactly.
    """
    scatter = measure_scatter(replace(units, whole=np.arange(len(units.sizes))))
    rate, tokens = scatter.share, scatter.tokens[:, None]
    # A group that happens to lack a word's few heavy users shows too little scatter, so all groups' may stand in.
    dispersion = scatter.within.sum(axis=0) / np.maximum((scatter.units - 1) @ rate, 1e-300)
    relative = np.maximum(scatter.own / np.maximum(rate, 1e-300), np.outer(scatter.spread, dispersion))
    effective = np.minimum(1 / np.maximum(relative, 1e-300), tokens)  # [group, word]: independent tokens
    # Scatter is known only from the units that use the word.
    scale = 1 / np.sqrt(units.sizes * (units.sizes + np.median(units.sizes)))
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
    return pd.DataFrame({"group": group, "reference": reference, "word": word} | rates | ratios | tests)


def _method(threshold: float) -> str:
    return (
        f"Within each topic, we compared the rates of its {WORDS_TESTED} most frequent words between groups, and "
        "between the earlier and the later half of its tokens. We divided each count by its design effect, with units "
        "as clusters (the larger of the group's own and that pooled over the groups), and took exact 95% intervals for "
        "the ratio of two Poisson rates, widened by Student's t. The false discovery rate was held to "
        f"{threshold:g}, both within each topic and over all topics (Benjamini and Hochberg 1995)."
    )
