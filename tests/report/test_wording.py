from topiccheck.report.prose import wording


def test_a_figure_is_not_rounded_across_its_threshold():
    assert [wording.beside(value, 2, 0.6, 0.8) for value in (0.7972, 0.5996, 0.803, 0.7)] == [
        "0.797",
        "0.5996",
        "0.80",
        "0.70",
    ]


def test_small_shares_keep_their_digits():
    assert [wording.percent(share) for share in (0, 0.00083, 0.051, 0.62, 1)] == ["0%", "0.083%", "5.1%", "62%", "100%"]


def test_flags_are_set_as_code_and_the_rest_stays_text():
    assert wording.with_flags("<a--b> needs --min-count.") == "&lt;a--b&gt; needs <code>--min-count</code>."
    command = '<code class="command">topiccheck passages DIR <code>--topic</code> 3</code>'
    assert wording.with_flags("<b> (topiccheck passages DIR --topic 3).") == f"&lt;b&gt; ({command})."
