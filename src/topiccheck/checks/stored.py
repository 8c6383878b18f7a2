"""Verdicts that an earlier release stored. They stand until the user asks for new ones."""

from dataclasses import replace

import numpy as np

from topiccheck.checks.findings import Findings
from topiccheck.notes import Note, announce

# Asking with one of these is asking for a new verdict.
JUDGING = {"time", "unit", "date_format", "stable_threshold", "shaky_threshold", "drift_threshold", "strong_threshold"}


def keep_verdicts(stored: Findings, new: Findings) -> Findings:
    """The new findings, with today's verdicts set beside any that an earlier rule gave.

    The summary's `stored_rule` describes that rule. A topic that has since been divided gets today's verdict.
    """
    if "stored_rule" not in stored.summary:
        return new
    old, today = stored.topics.reindex(new.topics.index), new.topics
    kept = np.isclose(old["share"], today["share"])
    if stored.summary.get("judged_by") != "stability":
        kept &= old["verdict"] != today["verdict"]
    if not kept.any():
        return new
    topics = today.assign(verdict_today=today["verdict"], reason_today=today["reason"])
    topics.loc[kept, ["verdict", "reason"]] = old.loc[kept, ["verdict", "reason"]]
    topics.loc[kept, ["close_call", "next_step"]] = False, ""
    rule = f"These verdicts were stored by an earlier topiccheck, {stored.summary['stored_rule']}."
    sound = (today["verdict"] == "sound").sum()
    text = f"{rule} The column verdict_today has today's, by which {sound} of {len(topics)} topics are sound."
    announce(notes := [Note("warning", f"{text} A new audit reports only those.")])
    carried = {
        key: stored.summary[key] for key in ("stored_rule", "judged_by", "verdict_rule") if key in stored.summary
    }
    return replace(
        new, tables=new.tables | {"topics": topics}, summary=new.summary | carried, notes=(*new.notes, *notes)
    )
