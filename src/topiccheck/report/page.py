"""report.html."""

from topiccheck.checks.findings import Findings
from topiccheck.report.shell import render_page


def render_report(findings: Findings) -> str:
    return render_page("report.html", topics=findings.topics.to_dict("records"), notes=findings.notes)
