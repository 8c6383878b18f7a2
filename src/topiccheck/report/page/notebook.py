"""A result as a notebook shows it: the answer and the first topics, with no scripts."""

from topiccheck.checks.findings import Findings
from topiccheck.report.page.shell import render_fragment
from topiccheck.report.prose.answer import build_answer

MOST_ROWS = 30


def render_summary(findings: Findings) -> str:
    context = {"answer": build_answer(findings), "summary": findings.summary, "notes": findings.notes}
    return render_fragment("notebook.html", **context, most=MOST_ROWS)
