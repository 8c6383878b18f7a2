"""The curves, effects and passages of topics' two parts, and whether a topic's total hides what they do."""

import numpy as np
import pandas as pd
from scipy import special

from topiccheck.checks.declare import OVER_TIME, Case, Need, Table, declare
from topiccheck.checks.findings import Findings
from topiccheck.checks.parts.find import part_shares
from topiccheck.checks.run import run_checks
from topiccheck.corpus.columns import listing
from topiccheck.corpus.types import Variable

APART = 2.0  # the factor by which the ratio of the parts must differ between two thirds of the topic
CHANCE = 0.01  # that parts in a constant ratio differ as clearly in any pair of thirds
IN_TURN = 0.3  # by which, at some date, one part must have had more of its text than the other
SAME_WORDS = 0.5  # the overlap from which an early and a late part are one subject
PASSAGES = 3  # of each part
FOR_PARTS = ("topics.passages", "trends.curves", "parts.effects")
SOURCES = {
    "curves": Table("part_curves", "topic part period share smooth low high"),
    "effects": Table("part_effects", "topic part term estimate low high p_value fdr column reference"),
    "passages": Table("part_passages", "topic part id period share"),
}


@declare(
    "parts",
    needs=[Need(lambda case: len(case.found.parts))],
    tables=list(SOURCES.values()),
    reads=[*OVER_TIME, "weights", "fdr_threshold"],
    after=["parts.find"],
    runs=FOR_PARTS,
    subset=True,
)
def check(case: Case) -> Findings:
    """The topics' column `hides` is what the parts do, in a sentence. `in_turn` is one for an early and a late part."""
    parts, shares = case.found.parts, part_shares(case)
    found = run_checks(case.of_shares("parts", shares), FOR_PARTS)
    tables = {}
    for source, declared in SOURCES.items():
        table, owners = found.tables[source], parts.iloc[found.tables[source]["topic"].to_numpy(int)]
        tables[declared.name] = table.assign(topic=owners["topic"].to_numpy(), part=owners["part"].to_numpy())
    typical = tables["part_passages"].query("kind == 'typical'").sort_values("share", ascending=False, kind="stable")
    shown = typical.groupby(["topic", "part"]).head(PASSAGES).sort_index()
    tables["part_passages"] = shown[SOURCES["passages"].columns.split()].reset_index(drop=True)

    topics = pd.DataFrame({"topic": np.arange(case.ensemble.reported.n_topics), "hides": "", "in_turn": ""})
    for at in range(0, len(parts), 2):
        topic, same_words, ways = parts["topic"][at], parts["overlap"][at] >= SAME_WORDS, []
        tokens = shares.take_columns(np.array([at, at + 1])).dense() * case.question.weights[:, None]
        if case.time is not None and _move_apart(tokens, case.time):
            lead = _lead(tokens, case.time)
            if abs(lead) >= IN_TURN:
                topics.loc[topic, "in_turn"] = _in_turn(lead, same_words)
            if abs(lead) < IN_TURN or not same_words:
                ways.append("move apart over time")
        first, second = (found.effects[found.effects["topic"] == row] for row in (at, at + 1))
        if columns := _opposed(first, second, case.options.fdr_threshold):
            ways.append(f"differ by {listing(columns)} in opposite ways")
        if ways:
            topics.loc[topic, "hides"] = f"Its total hides that the parts {' and '.join(ways)}."
    return Findings(tables, topics=topics)


def _dated(time: Variable) -> np.ndarray:
    assert time.outlying is not None
    return (time.codes >= 0) & ~time.outlying[time.codes]


def _move_apart(tokens: np.ndarray, time: Variable) -> bool:
    """From tokens[document, part]: whether the parts' ratio differs between the early, middle and late third of them.

    This is Welch's test on the units. No unit counts for more than twice the median one, so that none decides alone.
    """
    inside = _dated(time) & (tokens.sum(axis=1) > 0)
    if not inside.any():
        return False
    whole, moment, unit = tokens[inside].sum(axis=1), time.moment[inside], time.whole[inside]
    sizes = np.bincount(unit, whole)
    weights = whole / (sizes[unit] + np.median(sizes[sizes > 0]))
    by_moment, eras = np.bincount(moment, weights), []
    third = (3 * (by_moment.cumsum() - by_moment / 2) // by_moment.sum())[moment]
    for era in np.unique(third):
        own = weights * (third == era) / weights[third == era].sum()
        weight, first = np.bincount(unit, own), np.bincount(unit, own * tokens[inside, 0] / whole)
        if (units := 1 / (weight**2).sum()) >= 2:
            share = first.sum()
            eras.append((share, ((first - share * weight) ** 2 / (1 - weight)).sum() + 1e-12, units - 1))
    if len(eras) < 2:
        return False
    (low, high), variances, dfs = np.transpose([min(eras), max(eras)])
    df = variances.sum() ** 2 / (variances**2 / dfs).sum()
    p_value = 2 * special.stdtr(df, (low - high) / np.sqrt(variances.sum()))
    return high * (1 - low) >= APART * low * (1 - high) and 3 * p_value <= CHANCE


def _lead(tokens: np.ndarray, time: Variable) -> float:
    """The most by which the first part has had more of its text by some date than the second, or less if negative."""
    dated = _dated(time)
    first, second = (np.bincount(time.moment[dated], part).cumsum() / part.sum() for part in tokens[dated].T)
    return max(first - second, key=abs)


def _opposed(first: pd.DataFrame, second: pd.DataFrame, limit: float) -> list[str]:
    """The columns with a term whose intervals lie on opposite sides of zero, where one at least is beyond chance."""
    (low, high, fdr), (other_low, other_high, other_fdr) = (
        part[["low", "high", "fdr"]].to_numpy(float).T for part in (first, second)
    )
    opposite = ((low > 0) & (other_high < 0)) | ((high < 0) & (other_low > 0))
    return [column for column in first["column"][opposite & (np.fmin(fdr, other_fdr) <= limit)].unique() if column]


def _in_turn(lead: float, same_words: bool) -> str:
    order = f"The {'first' if lead > 0 else 'second'} part comes earlier than the other"
    if same_words:
        return f"{order}, and they share most of their words. So they are only an early and a late wording."
    return f"{order}, so they may be only an early and a late wording of one subject."
