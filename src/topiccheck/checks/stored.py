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

    def restore(self, findings: Findings, options: Options, divided: tuple[int, ...]) -> Findings:
        """Put the stored verdicts in place of today's, unless the question now differs in what they rest on."""
        if not self.verdicts or any(getattr(options, name) != value for name, value in self.asked.items()):
            return findings
        topics, kept = findings.topics.copy(), pd.DataFrame(self.verdicts).drop(list(divided), errors="ignore")
        differing = (topics["verdict"][kept.index] != kept["verdict"]).sum()
        topics.loc[kept.index, list(kept)] = kept
        topics.loc[kept.index, ["close_call", "next_step"]] = False, ""
        text = (
            f"These verdicts were stored by an earlier topiccheck, under the rule of that time. Today's rule would "
            f"change {differing} of them. A new audit gives today's, and so does a change of --time or --unit."
        )
        note = (Note.warning if differing else Note.choice)("stored-verdicts", text)
        summary, notes = findings.summary | {"verdict_rule": self.rule}, (*findings.notes, note)
        return replace(findings, tables=findings.tables | {"topics": topics}, summary=summary, notes=notes)
