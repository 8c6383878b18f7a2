from topiccheck.report.page.sparklines import sparklines

from support.findings import made_up_findings


def test_a_sparkline_runs_from_zero_to_its_peak_and_skips_outlying_periods():
    dates = [(str(year), year, year - 1800, year == 1925) for year in (1800, 1801, 1810, 1925)]
    findings = made_up_findings(topics=2, by=None, dates=dates, older=True)
    findings.trends["share"] = [0.1, 0.2, 0.0, 0.9] * 2
    line = sparklines(findings, 2)[1]
    assert (line.line, line.ends, line.periods) == ("M0 25 20 0 200 50", (0.1, 0.0), ("1800", "1810"))
