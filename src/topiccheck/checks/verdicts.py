"""One verdict for each topic from its stability and its drift over time, with the reason in words."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.options import Options

VERDICTS = ("sound", "caution", "unreliable")
SOUND, CAUTION, UNRELIABLE = range(3)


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
            points.extend(
                _time_points(row, words.get(topic.topic, []), [titles[k] for k in partners[topic.topic]], options)
            )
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
    seen = f"(stability {figure}, which is below {threshold:g}): in other runs it often {topic.fate}."
    if topic.stability_level == "shaky":
        return (
            CAUTION,
            f"It comes back only in part {seen} Check that your finding holds in the single runs too, such as the thin lines of its trend.",
        )
    return UNRELIABLE, f"It does not come back {seen} Do not build on it, or try another number of topics."


def _time_points(drift: Any, words: list[str], partners: list[str], options: Options) -> Iterator[tuple[int, str]]:
    level, limit = "untestable" if drift is None else drift["level"], options.drift_threshold
    if level in ("strong", "drifts"):
        threshold = options.strong_threshold if level == "strong" else limit
        seen = f"(excess {beside_threshold(drift['excess'], threshold, 3)}; the limit is {threshold:g})"
        seen += f", led by the words {', '.join(words[:3])}." if words else "."
        if level == "strong":
            yield UNRELIABLE, f"Its words change strongly over time {seen} Do not plot it as one subject."
        else:
            yield CAUTION, f"Its words change over time {seen} Compare its early and late words before you plot it."
    elif level == "unclear":
        seen = f"(excess {drift['excess']:.3f} ± {2 * drift['era_mi_perm_sd']:.3f}; the limit is {limit:g})"
        yield (
            CAUTION,
            f"A change in its words can be neither shown nor ruled out {seen}. Compare its early and late words.",
        )
    elif level == "steady":
        yield (
            SOUND,
            f"Its words hold steady over time (excess {beside_threshold(drift['excess'], limit, 3)}; the limit is {limit:g}).",
        )
    elif drift is None:
        yield (
            CAUTION,
            "Its drift could not be tested without the documents' words. Supply them, or read it early and late.",
        )
    else:
        seen = f"that takes 20 comparable units at more than one date, and it has {drift['units']:,} in all"
        yield CAUTION, f"Its drift could not be tested: {seen}. Read its early and late documents."
    if partners:
        yield (
            CAUTION,
            f"It and {' and '.join(partners)} look like one subject in earlier and later words. Plot their sum.",
        )
