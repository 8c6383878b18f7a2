"""A result as a notebook shows it: the answer and the first topics, with no scripts."""

from topiccheck.checks.findings import Findings
from topiccheck.report.answer import build_answer
from topiccheck.report.shell import render_fragment

MOST_ROWS = 30


def render_summary(findings: Findings) -> str:
    return render_fragment("notebook.html", answer=build_answer(findings), notes=findings.notes, most=MOST_ROWS)
