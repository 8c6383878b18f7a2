"""A result as a notebook shows it: the answer and the first topics, with no scripts."""

from topiccheck.checks.findings import Findings
from topiccheck.report.page.shell import render_fragment
from topiccheck.report.prose.overview import build_overview

MOST_ROWS = 30


def render_summary(findings: Findings) -> str:
    context = {"overview": build_overview(findings), "summary": findings.summary, "notes": findings.notes}
    return render_fragment("notebook.html", **context, most=MOST_ROWS)
