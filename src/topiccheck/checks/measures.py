"""A result's measures: its topics, then its themes, then its learned subjects. Each is a named column of shares.

A measure's number is its place in that order. In each table that CHECKED names, the column `topic` has that number.
"""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.checks.subjects.learned import MARK, MODEL_LABELLED, learned_names
from topiccheck.judgements.spellings import subject_key
from topiccheck.questions.lookup import find_name

Measure = dict[str, Any]

_OF_A_FORMULA = ("effects", "predictions", "contrasts", "group_predictions", "gaps", "joint_tests")
_OF_SHARES = ("curves", "group_curves", *_OF_A_FORMULA, "passages")
# The tables in which each kind of measure has rows. A learned subject has no tokens of its own, and so no framing.
CHECKED = {"topic": (*_OF_SHARES, "framing"), "theme": (*_OF_SHARES, "framing"), "subject": _OF_SHARES}
CORRECTED = ["corrected", "corrected_low", "corrected_high"]  # a subject's estimate, low and high, by name

# What a measure has in a column that its check did not fill.
_TEXTS = ("name", "title", "words", "label", "direction", "peak", "next_step", "keywords", "distinctive_words")
_READINGS = ("reading", "reading_reason", "reading_sentence", "suggested_name")
_FIGURES = ("reproducibility", "continuity", "focus", "stability", "stability_holdout", "coherence", "exclusivity")
_ABSENT = {
    **dict.fromkeys([*_TEXTS, "early_words", "late_words", "early_until", "late_from", "hides", "in_turn"], ""),
    **dict.fromkeys(_READINGS, ""),
    "codes_needed": 0,
    "specificity": np.nan,
    **dict.fromkeys([*_FIGURES, "label_correlation", "shape_agreement", "change", "change_low", "change_high"], np.nan),
    **dict.fromkeys(["close_call", "wording_changes", "set_aside", "general"], False),
}


def further_columns(table: str) -> list[str]:
    """Return the columns of this table that only the rows of learned subjects fill."""
    if table in ("curves", "group_curves"):
        return ["basis"]
    learned = ["learned"] if table in _OF_A_FORMULA and table != "joint_tests" else []
    return [*CORRECTED, *learned] if table in ("effects", "contrasts") else learned


def measures(findings: Findings) -> list[Measure]:
    """Return each measure's row of topics.csv, themes.csv or subjects.csv, with its number under `topic`.

    Added are its `kind`, the topics that are its `members`, its `top_words`, its address on the page (`link`), its
    `caption`, and a `tag` for a legend.
    """
    words = findings.topic_words.groupby("topic").head(10).groupby("topic")["word"].agg(list).to_dict()
    rows = [_topic(row, words.get(row["topic"], [])) for row in findings.topics.to_dict("records")]
    rows += [_theme(row, place) for place, row in enumerate(findings.themes.to_dict("records"))]
    uses = Counter(row["name"] for row in rows)
    rows = [row | {"tag": row["name"] if row["name"] and uses[row["name"]] == 1 else row["caption"]} for row in rows]
    if learned_names(findings):
        taken = set(map(subject_key, uses))
        rows += [_subject(row, place, taken) for place, row in enumerate(findings.subjects.to_dict("records"))]
    return [row | {"topic": number} for number, row in enumerate(rows)]


def _topic(row: dict[str, Any], words: list[str]) -> Measure:
    row, topic = _filled(row), row["topic"]
    caption = ": ".join(filter(None, [f"Topic {topic}", row["name"] or ", ".join(row["title"].split())]))
    return row | {"kind": "topic", "members": [topic], "top_words": words, "link": f"topic-{topic}", "caption": caption}


def _theme(row: dict[str, Any], place: int) -> Measure:
    names = {"name": row["theme"], "link": f"theme-{place}", "caption": f"Theme: {row['theme']}"}
    own = {"kind": "theme", "members": members(row["topics"]), "top_words": row["words"].split()}
    return _filled(row) | names | own


def _subject(row: dict[str, Any], place: int, taken: set[str]) -> Measure:
    """Keep the subject's own row under `learned`, since some of its columns describe the topic closest to it.

    If a topic or theme has the same name, the subject's name gets a mark. So a script that names the topic still means
    the topic after the subject is coded.
    """
    name, marked = row["subject"], row["subject"] + MARK
    names = {"name": marked if subject_key(name) in taken else name, "tag": marked, "link": f"subject-{place}"}
    own = {"kind": "subject", "members": [], "top_words": row["words"].split(), "learned": row}
    own["share"] = next(share for share in (row["corrected"], row["share"], 0) if pd.notna(share))
    names["caption"] = f"Subject: {name}"
    if row.get("basis") == MODEL_LABELLED:
        names |= {"tag": f"{name} ({MODEL_LABELLED})", "caption": f"Subject: {name} ({MODEL_LABELLED})"}
    return _filled(row) | names | own | {"verdict": "", "reading": ""}


def _filled(row: dict[str, Any]) -> Measure:
    return row | {column: absent for column, absent in _ABSENT.items() if pd.isna(row.get(column))}


def topics_and_themes(findings: Findings) -> list[Measure]:
    """The measures that are sums of topics, and so have runs and a verdict."""
    return [measure for measure in measures(findings) if measure["members"]]


def members(topics: str) -> list[int]:
    return [int(number) for number in topics.split()]


def find_measure(among: list[Measure], wanted: Any) -> Measure:
    """Return the measure that a user means by a number or a name."""
    topics = [measure["name"] for measure in among if measure["kind"] == "topic"]
    return among[find_name(wanted, topics, [measure["name"] for measure in among[len(topics) :]])]


def of_kind(findings: Findings, name: str, kind: str) -> pd.DataFrame:
    """The rows that one kind of measure has in a table. A theme or a subject has its name in place of a number."""
    table, themes = findings.tables[name], findings.themes["theme"].tolist()
    every = {"topic": [""] * len(findings.topics), "theme": themes, "subject": learned_names(findings)}
    first = sum(len(every[earlier]) for earlier in list(every)[: list(every).index(kind)])
    table = table[table["topic"].between(first, first + len(every[kind]) - 1)]
    table = table if kind == "subject" else table.drop(columns=further_columns(name), errors="ignore")
    if kind == "topic":
        return table
    names = pd.array([every[kind][number - first] for number in table["topic"]], "str")
    return table.assign(topic=names).rename(columns={"topic": kind})
