"""What a result is about: its variables, and its subjects, which are its topics and then its themes."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.checks.subjects.learned import MARK, learned_handles, learned_names
from topiccheck.report.prose.wording import is_known

Subject = dict[str, Any]

# Columns that a result may lack for want of the input or the check.
_TEXTS = ("name", "words", "label", "direction", "peak", "next_step", "keywords", "distinctive_words")
_FIGURES = ("reproducibility", "continuity", "focus", "stability", "stability_holdout", "coherence", "exclusivity")
_ABSENT = {
    **dict.fromkeys([*_TEXTS, "early_words", "late_words", "early_until", "late_from"], ""),
    **dict.fromkeys([*_FIGURES, "label_correlation", "shape_agreement", "change", "change_low", "change_high"], np.nan),
    **dict.fromkeys(["close_call", "wording_changes"], False),
}


def variables(findings: Findings) -> list[str]:
    """The --time column first, then each --by."""
    return findings.periods["variable"].unique().tolist()


def time_variable(findings: Findings) -> str | None:
    time = findings.summary["options"]["time"]
    return time if time in variables(findings) else None


def groupings(findings: Findings) -> list[str]:
    return [name for name in variables(findings) if name != time_variable(findings)]


def drift_variables(findings: Findings) -> list[str]:
    """Those whose words were checked. With one period there is nothing to compare, and every statistic is zero."""
    return [name for name in findings.drift["variable"].unique() if len(of_variable(findings.periods, name)) > 1]


def of_variable(table: pd.DataFrame, variable: str | None) -> pd.DataFrame:
    return table[table["variable"] == variable]


def with_themes(findings: Findings, name: str) -> pd.DataFrame:
    """A table of the topics, then the same of the themes and the learned subjects. `topic` numbers them all."""
    parts, first = [findings.tables[name]], len(findings.topics)
    for kind, names in (("theme", findings.themes["theme"]), ("subject", learned_names(findings))):
        if len(table := findings.tables.get(f"{kind}_{name}", ())):
            parts.append(table.drop(columns=kind).assign(topic=first + pd.Index(names).get_indexer(table[kind])))
        first += len(names)
    return pd.concat(parts, ignore_index=True) if len(parts) > 1 else parts[0]


def learned_subjects(findings: Findings) -> list[Subject]:
    """Rows of subjects.csv, which follow those of `subjects`. `learned` is the row itself, with its own `topic`."""
    first, rows = len(findings.topics) + len(findings.themes), []
    records = findings.subjects.to_dict("records")
    for number, (name, row) in enumerate(zip(learned_handles(findings), records, strict=False)):
        own = {"topic": first + number, "name": name, "link": f"subject-{number}", "members": [], "learned": row}
        own |= {"caption": f"Learned subject: {row['subject']}", "tag": row["subject"] + MARK}
        shown = _filled({key: value for key, value in row.items() if key not in ("theme", "reading")})
        rows.append(shown | own | {"top_words": row["words"].split(), "verdict": "", "reason": ""})
    return rows


def subjects(findings: Findings) -> list[Subject]:
    """Each one's row of topics.csv or themes.csv, where `topic` is its number as a subject.

    Added are its `members`, `top_words`, `link` (its address on the page), `caption`, and `tag` (for a legend).
    """
    words = findings.topic_words.groupby("topic").head(10).groupby("topic")["word"].agg(list).to_dict()
    rows = []
    for row in map(_filled, findings.topics.to_dict("records")):
        topic, top = row["topic"], words.get(row["topic"], [])
        handle = row["name"] or ", ".join(top[:3])
        caption = f"Topic {topic}: {handle}" if handle else f"Topic {topic}"
        rows.append(row | {"members": [topic], "top_words": top, "link": f"topic-{topic}", "caption": caption})
    for theme, row in enumerate(map(_filled, findings.themes.to_dict("records"))):
        own = {"topic": len(rows), "name": row["theme"], "link": f"theme-{theme}", "caption": f"Theme: {row['theme']}"}
        rows.append(row | own | {"members": members(row["topics"]), "top_words": row["words"].split()})
    uses = Counter(row["name"] for row in rows)
    return [row | {"tag": row["name"] if row["name"] and uses[row["name"]] == 1 else row["caption"]} for row in rows]


def members(topics: Any) -> list[int]:
    return [int(number) for number in str(topics).split()]


def topic_captions(findings: Findings) -> list[str]:
    """[subject]: its number, with its name or else its first words."""
    return [row["caption"] for row in subjects(findings)]


def _filled(row: dict[str, Any]) -> Subject:
    return row | {column: absent for column, absent in _ABSENT.items() if not is_known(row.get(column))}
