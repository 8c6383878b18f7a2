"""What an earlier release found and today's checks would not make again. A fit keeps it as plain data."""

from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.notes import Note
from topiccheck.options import Options


@dataclass(frozen=True)
class Stored:
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)  # by the names that they had
    verdicts: dict[str, list[str]] = field(default_factory=dict)  # the columns `verdict` and `reason`
    rule: str = ""  # by which those verdicts were given
    asked: dict[str, Any] = field(default_factory=dict)  # the options that they rest on
    divided: tuple[int, ...] = ()  # and the divisions
    themes: dict[str, list[str]] = field(default_factory=dict)  # the columns `topics`, `verdict` and `reason`

    def restore(self, findings: Findings, options: Options, divided: tuple[int, ...]) -> Findings:
        """Put the stored verdicts in place of today's, unless the question now differs in what they rest on."""
        same_question = all(getattr(options, name) == value for name, value in self.asked.items())
        if not self.verdicts or not same_question or divided[: len(self.divided)] != self.divided:
            return findings
        since = divided[len(self.divided) :]
        kept = {"topics": pd.DataFrame(self.verdicts).drop(list(since), errors="ignore")}
        if self.themes and len(findings.themes):  # a theme is known by its topics, since its name may have changed
            by_topics = pd.DataFrame(self.themes).set_index("topics")
            for part, topic in enumerate(since, len(self.verdicts["verdict"])):  # a new part joins its topic's theme
                grown = {listed: f"{listed} {part}" for listed in by_topics.index if str(topic) in listed.split()}
                by_topics = by_topics.rename(grown)
            kept["themes"] = findings.themes[["topics"]].join(by_topics, on="topics", how="inner")[list(by_topics)]
        tables, differing = dict(findings.tables), 0
        for name, rows in kept.items():
            tables[name] = table = tables[name].copy()
            differs = table["verdict"][rows.index] != rows["verdict"]
            differing += differs.sum()
            # Under today's rule, a verdict that is still the same can have today's reason and next step.
            replaced = rows[differs] if self.rule == findings.summary["verdict_rule"] else rows
            table.loc[replaced.index, list(replaced)] = replaced
            table.loc[replaced.index, ["close_call", "next_step"]] = False, ""
        text = (
            f"These verdicts were stored by an earlier topiccheck, under the rule of that time. Today's rule would "
            f"change {differing} of them. A new audit gives today's, and so does a change of --time or --unit."
        )
        note = (Note.warning if differing else Note.choice)("stored-verdicts", text)
        summary, notes = findings.summary | {"verdict_rule": self.rule}, (*findings.notes, note)
        return replace(findings, tables=tables, summary=summary, notes=notes)
