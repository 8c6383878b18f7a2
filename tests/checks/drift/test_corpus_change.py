import numpy as np
import pytest

from topiccheck.checks.drift import corpus_change
from topiccheck.ensemble.workers import open_workers
from topiccheck.options import Options

from support.generated import dated_corpus
from support.information import cross, plain_mi, plain_q


def change_of(corpus, jobs=1):
    options = Options(jobs=jobs)
    with open_workers(options) as workers:
        model = corpus.tokens, corpus.assignments, corpus.n_topics
        found = corpus_change.check_corpus_change(*model, corpus.time(), options, workers)
    return found.corpus_change, found.summary["change_carried"]["year"]


def test_figure_1_agrees_with_plain_counts_and_plain_replications():
    corpus, rng = dated_corpus(documents=300, empty=4), np.random.default_rng(0)
    table = change_of(corpus)[0].set_index(["level", "statistic"])
    period = np.repeat(corpus.time().codes, corpus.tokens.lengths)
    for level, values in (("words", corpus.tokens.words), ("topics", corpus.assignments)):
        replications = [cross(rng.choice(values, len(values)), period) for _ in range(100)]
        for name, statistic in (("mi", plain_mi), ("q", plain_q)):
            row, plain = table.loc[level, name], [statistic(counts) for counts in replications]
            assert row["observed"] == pytest.approx(statistic(cross(values, period)))
            assert row["rep_mean"] == pytest.approx(np.mean(plain), abs=0.5 * np.std(plain))
            assert row["rep_sd"] == pytest.approx(np.std(plain), rel=0.35)


def test_topics_carry_the_change_of_shares_and_not_the_change_of_words():
    assert change_of(dated_corpus())[1] > 0.97
    assert change_of(dated_corpus(swing=0, change=0.5))[1] < 0.1

    both = dated_corpus(documents=3000, change=0.5)
    era = np.repeat((both.years - 1900) // 10, both.tokens.lengths)
    between = plain_mi(cross(both.assignments, era))
    within = np.mean(both.assignments == 0) * 0.5 * np.log(2)
    assert change_of(both)[1] == pytest.approx(between / (between + within), abs=0.05)


@pytest.mark.parametrize(
    "settings", [{"swing": 0}, {"years": 1}, {"documents": 10}, {"topics": 1}, {"documents": 2, "empty": 2}], ids=str
)
def test_the_share_is_blank_where_no_change_is_seen(settings):
    assert change_of(dated_corpus(**settings))[1] is None


def test_results_do_not_depend_on_the_tasks(monkeypatch):
    corpus = dated_corpus(documents=200, change=0.2)
    table, share = change_of(corpus)
    monkeypatch.setattr(corpus_change, "DRAWS_PER_TASK", 100_000)
    other_table, other_share = change_of(corpus, jobs=3)
    assert table.equals(other_table)
    assert share == other_share
