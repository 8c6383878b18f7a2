from topiccheck.report.sparklines import sparklines

from support.findings import made_up_findings


def test_a_sparkline_runs_from_zero_to_its_peak_breaks_at_gaps_and_skips_outlying_periods():
    dates = [(str(year), year, year - 1800, year == 1925) for year in (1800, 1801, 1807, 1925)]
    findings = made_up_findings(topics=2, by=None, dates=dates)
    findings.trends["share"] = [0.1, 0.2, 0.0, 0.9] * 2
    assert sparklines(findings) == ["M0 12h0L14 0M100 24h0"] * 2
