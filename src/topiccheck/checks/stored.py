"""Results of store format 1, whose verdicts came from an earlier rule and are kept as they were stored."""

from topiccheck.checks.findings import Findings
from topiccheck.notes import Note

# Asking with one of these is asking for a new verdict.
JUDGING = {"time", "unit", "date_format", "stable_threshold", "shaky_threshold", "drift_threshold", "strong_threshold"}
_RULE = (
    "These verdicts were stored by an earlier topiccheck, for which a sound topic had to be stable between single runs "
    "and steady in its words. The column verdict_today has the verdicts from reproducibility, continuity and focus."
)


def lacks_measures(findings: Findings) -> bool:
    return "reproducibility" not in findings.topics


def keep_verdicts(stored: Findings, new: Findings) -> Findings:
    """The new findings, with today's verdicts set beside any that an earlier rule gave."""
    if not lacks_measures(stored) and "verdict_today" not in stored.topics:
        return new
    topics = new.topics.assign(verdict_today=new.topics["verdict"], reason_today=new.topics["reason"])
    topics = topics.assign(
        verdict=stored.topics["verdict"], reason=stored.topics["reason"], close_call=False, next_step=""
    )
    sound = (topics["verdict_today"] == "sound").sum()
    note = Note(
        "warning", f"{_RULE} By those, {sound} of {len(topics)} topics are sound. A new audit reports only them."
    )
    return Findings(new.tables, new.arrays, new.summary | {"verdict_rule": _RULE}, (*new.notes, note), topics=topics)
