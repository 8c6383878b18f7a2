from topiccheck.report.page.notebook import render_summary

from support.findings import made_up_findings


def test_a_notebook_gets_the_answer_and_the_first_topics_as_plain_html():
    html = render_summary(made_up_findings(topics=40, time=None, by=None, text="<script>"))
    assert html.index("Two documents are empty") < html.index("14 of the 40 topics are sound")
    assert "Navy&lt;script&gt;" in html
    assert "<script" not in html
    assert "w29a" in html
    assert "w30a" not in html
