import numpy as np
import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.build import build_corpus
from topiccheck.interop.tools.function import call_runs
from topiccheck.options import Options
from topiccheck.workflows.output import Output

from support.notes import codes, note
from support.peers import QUICK, planted, shares_of, true_shares

TEXTS = ["ship sail navy\n\ncorn wheat farm", "", "the of", "judge trial jury\n\nship navy fleet"] * 10
CORPUS, OPTIONS = build_corpus(TEXTS, Options(split="paragraph", runs=5, min_count=1))


def called(function, folder=None, **options):
    return call_runs(function, CORPUS, OPTIONS.updated(options), Output(folder).checkpoints)


def clusters(n_topics, calls, fails_at=None):
    def function(texts, seed):
        if len(calls) == fails_at:
            raise MemoryError("out of memory")
        calls.append(seed)
        return np.random.default_rng(seed).integers(-1, n_topics, len(texts))

    return function


def test_each_run_gets_the_modelled_texts_and_its_own_seed():
    seen = []

    def function(texts, seed):
        seen.append((texts.copy(), seed))
        texts.reverse()
        return [number % (1 + len(seen)) for number in range(len(texts))], None

    runs, notes = called(function)
    assert [run.n_topics for run in runs] == [2, 3, 4, 5, 6]
    assert "from 2 to 6 topics" in note(notes, "function-runs")
    called(function, seed=2)
    parts = ["ship sail navy", "corn wheat farm", "judge trial jury", "ship navy fleet"] * 10
    assert all(texts == parts for texts, _ in seen)
    assert len({seed for _, seed in seen if 0 <= seed < 2**31}) == 10


def test_finished_runs_are_kept_for_the_same_model_alone(tmp_path):
    (tmp_path / "store").mkdir()
    for n_topics, fails_at in ((3, 4), (4, 2)):
        with pytest.raises(tc.InputError, match=rf"Run {fails_at + 1} of 5.*MemoryError.*are kept") as failure:
            called(clusters(n_topics, [], fails_at), tmp_path)
        assert isinstance(failure.value.__cause__, MemoryError)
    for n_topics, n_calls in ((3, 2), (4, 4), (5, 5)):
        resumed, fresh = called(clusters(n_topics, calls := []), tmp_path)[0], called(clusters(n_topics, []))[0]
        assert len(calls) == n_calls
        assert all(
            np.array_equal(a.doc_topic.dense(), b.doc_topic.dense()) for a, b in zip(resumed, fresh, strict=True)
        )


def test_rows_of_shares_and_their_outliers():
    shares = np.tile([[0.5, 0.25, 0.25], [1, 0, 0]], (20, 1))
    runs, notes = called(lambda texts, seed: pd.DataFrame(shares, columns=[-1, 0, 1]))
    np.testing.assert_array_equal(runs[0].doc_topic.dense(), shares[:, 1:])
    assert "function-ignores-seed" in codes(notes)
    assert len(runs) == 1


def test_an_audit_of_a_function_finds_the_planted_topics(tmp_path):
    truth = planted()
    largest = dict(zip(truth.texts(), true_shares(truth).argmax(axis=1), strict=True))

    def noisy(texts, seed):
        """A tenth are outliers, the numbers are shuffled, and some runs split a topic in two."""
        random, labels = np.random.default_rng(seed), np.array([largest[text] for text in texts])
        labels[(labels == 1) & (random.random(len(texts)) < 0.4 * (random.random() < 0.3))] = 4
        return np.where(random.random(len(texts)) < 0.1, -1, random.permutation(5)[labels])

    tc.audit(truth.frame(), model=noisy, runs=8, time="year", out=tmp_path, **QUICK)
    result, used = tc.load(tmp_path).ask(fdr_threshold=0.01), truth.tokens.lengths > 0
    expected = np.eye(4)[true_shares(truth).argmax(axis=1)][used]
    assert len(result.topics) == 4
    assert np.corrcoef(shares_of(result)[used].T, expected.T)[:4, 4:].max(axis=0).min() > 0.97
    assert result.curves["no_topic"].mean() == pytest.approx(0.1, abs=0.03)
    assert result.topics["continuity"].notna().all()
    assert (result.summary["options"]["model"], result.summary["words_from"]) == ("function", "texts")


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda texts: 0, r"TypeError.*function\(texts, seed\)"),
        (lambda texts, seed: None, "returned None"),
        (lambda texts, seed: [0, 1] * 15, "returned 30 rows.*each of the 40 texts"),
        (lambda texts, seed: np.ones((3, 40)), "returned 3 rows"),
        (lambda texts, seed: np.full(40, 0.5), "its shape is"),
        (lambda texts, seed: np.full((40, 2), np.nan), "holds NaN"),
        (lambda texts, seed: -np.ones((40, 2)), "0 or more"),
        (lambda texts, seed: [-1] * 40, "every document in no topic"),
    ],
)
def test_a_wrong_answer_is_named(function, message):
    with pytest.raises(tc.InputError, match=f"Run 1 of 5.*{message}"):
        called(function)
