"""One verdict for each topic from its stability and its drift over time, with the reason in words."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from topiccheck.checks.declare import Case, declare
from topiccheck.checks.findings import Findings
from topiccheck.options import Options

VERDICTS = ("sound", "caution", "unreliable")
SOUND, CAUTION, UNRELIABLE = range(3)


@declare("stability")
def check(case: Case) -> Findings:
    return Findings(topics=judge(case.found, case.options.time, case.titles, case.options))


def judge(findings: Findings, time: str | None, titles: Sequence[str], options: Options) -> pd.DataFrame:
    """[topic]: verdict and reason, and with a time variable the columns that sum up its checks."""
    topics = findings.topics
    drift = findings.drift[findings.drift["variable"] == time].set_index("topic")
    words = findings.drift_words[findings.drift_words["variable"] == time].groupby("topic")["word"].agg(list)
    partners: dict[int, list[int]] = {topic: [] for topic in topics["topic"]}
    for early, late in zip(findings.handovers["early_topic"], findings.handovers["late_topic"], strict=True):
        partners[early].append(late)
        partners[late].append(early)
    groups = findings.drift[(findings.drift["variable"] != time) & findings.drift["level"].isin(["drifts", "strong"])]
    differing = groups.groupby("topic")["variable"].agg(", ".join)

    rows = []
    for topic in topics.itertuples():
        points = [_stability_point(topic, options)]
        if time is not None:
            row = drift.loc[topic.topic] if len(drift) else None
            points.append(_drift_point(row, words.get(topic.topic, []), options))
        if pair := " and ".join(titles[partner] for partner in partners[topic.topic]):
            points.append((CAUTION, f"It and {pair} look like one subject in earlier and later words. Plot their sum."))
        worst = max(grade for grade, _ in points)
        reasons = [text for grade, text in sorted(points, key=lambda point: -point[0]) if grade or not worst]
        if not worst:
            reasons.append("Read its typical documents before you name it.")
        if topic.topic in differing:
            reasons.append(f"Its wording also differs by {differing[topic.topic]}, which does not count against it.")
        rows.append({"topic": topic.topic, "verdict": VERDICTS[worst], "reason": " ".join(reasons)})

    table = pd.DataFrame(rows)
    if time is not None:
        movement = findings.movement[findings.movement["variable"] == time].set_index("topic")
        table = table.join(drift[["level", "excess"]].rename(columns={"level": "drift"}), on="topic")
        table = table.join(movement[["moves", "shape_agreement"]], on="topic")
        table["drift"], table["excess"] = table["drift"].fillna("untestable").astype(str), table["excess"].astype(float)
        table["handover"] = [" ".join(map(str, partners[topic])) for topic in table["topic"]]
    return table


def beside_threshold(value: float, threshold: float, digits: int) -> str:
    """The value, with digits enough to show on which side of the threshold it lies."""
    while digits < 6 and (round(value, digits) >= threshold) != (value >= threshold):
        digits += 1
    return f"{value:.{digits}f}"


def _stability_point(topic: Any, options: Options) -> tuple[int, str]:
    if topic.stability_level == "unknown":
        return CAUTION, "Its stability is unknown, since there is no other run to compare with. Add runs to find out."
    threshold = options.shaky_threshold if topic.stability_level == "unstable" else options.stable_threshold
    figure = beside_threshold(topic.stability, threshold, 2)
    if topic.stability_level == "stable":
        return SOUND, f"It comes back in other runs (stability {figure}; stable from {threshold:g})."
    seen = f"(stability {figure}, which is below {threshold:g}). Where another run differs, it mostly {topic.fate}."
    if topic.stability_level == "shaky":
        return CAUTION, f"It comes back only in part {seen} Check that your finding holds in the single runs too."
    return UNRELIABLE, f"It does not come back {seen} Do not build on it, or try another number of topics."


def _drift_point(drift: Any, words: list[str], options: Options) -> tuple[int, str]:
    """`drift` is the topic's row of the drift table, or None where there is no such table."""
    if drift is None:
        return CAUTION, "Its drift could not be tested without the documents' words. Supply them with --corpus."
    level, compare = drift["level"], "Compare its early and late words before you plot it."
    if level == "untestable":
        cause = f"that takes 20 comparable units at more than one date, and it has {drift['units']:,} in all"
        return CAUTION, f"Its drift could not be tested: {cause}. Read its early and late documents."
    limit = options.strong_threshold if level == "strong" else options.drift_threshold
    error = f" ± {2 * drift['era_mi_perm_sd']:.3f}" if level == "unclear" else ""
    seen = f"(excess {beside_threshold(drift['excess'], limit, 3)}{error}; the limit is {limit:g})"
    if level == "steady":
        return SOUND, f"Its words hold steady over time {seen}."
    if level == "unclear":
        return CAUTION, f"A change in its words can be neither shown nor ruled out {seen}. {compare}"
    seen += f", led by the words {', '.join(words[:3])}" if words else ""
    if level == "drifts":
        return CAUTION, f"Its words change over time {seen}. {compare}"
    return UNRELIABLE, f"Its words change strongly over time {seen}. Do not plot it as one subject."
