"""A division once moved the other topics' figures. A study that was stored so keeps the verdicts that it had."""

from dataclasses import replace

from topiccheck.checks.study import Study
from topiccheck.store.migrations import _BEHIND_A_VERDICT


def with_stored_verdicts(study: Study) -> Study:
    """For a study of an earlier format, once it has been migrated."""
    if not study.ensemble.divided:
        return study
    findings = study.findings
    stored = replace(
        study.fit.stored,
        verdicts=findings.topics.sort_values("topic")[["verdict", "reason"]].to_dict("list"),
        themes=findings.themes[["topics", "verdict", "reason"]].to_dict("list"),
        rule=findings.summary["verdict_rule"],
        asked={name: getattr(study.options, name) for name in _BEHIND_A_VERDICT},
        divided=study.ensemble.divided,
    )
    return replace(study, fit=replace(study.fit, stored=stored))
