import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import topiccheck as tc

from support.generated import lda_corpus
from support.resources import package

A = np.array([[0.8, 0.1, 0.1], [0.1, 0.7, 0.2], [0.2, 0.2, 0.6], [0.5, 0.4, 0.1]])
B = np.array([[0.2, 0.1, 0.7], [0.6, 0.3, 0.1], [0.1, 0.8, 0.1], [0.3, 0.1, 0.6]])
WORKED = pytest.approx(0.961298, abs=1e-6)


def test_the_worked_value():
    found = tc.stability([A, B])
    assert float(found) == WORKED
    assert list(found.matches["match"]) == [2, 0, 1]


def correlation(x, y):
    return np.corrcoef(x, y)[0, 1]


def kl(p, q):
    return (stats.entropy(p, q) + stats.entropy(q, p)) / 2


def jaccard(p, q):
    first, second = set(np.argsort(p)[-4:]), set(np.argsort(q)[-4:])
    return len(first & second) / len(first | second)


def plain_stability(shares, words, align, matching, score):
    columns = [table.T for table in shares]
    measures = {
        "overlap": (np.dot, columns),
        "correlation": (correlation, columns),
        "kl": (kl, columns),
        "word_correlation": (correlation, words),
        "word_kl": (kl, words),
        "jaccard": (jaccard, words),
    }

    def measure(name, pair):
        function, (first, second) = measures[name]
        return function(first[pair[0]], second[pair[1]])

    left, right = (range(len(table)) for table in words)
    weight = {pair: measure(align, pair) * (-1 if "kl" in align else 1) for pair in itertools.product(left, right)}
    if matching == "greedy":
        pairs = []
        for i, j in sorted(weight, key=weight.get, reverse=True):
            pairs += [(i, j)] if all(i != x and j != y for x, y in pairs) else []
    else:
        size = min(len(left), len(right))
        choices = itertools.product(itertools.combinations(left, size), itertools.permutations(right, size))
        pairs = max((list(zip(*choice, strict=True)) for choice in choices), key=lambda p: sum(map(weight.get, p)))
    if score == "cooccurrence":
        return np.mean([(x.argmax(), y.argmax()) in pairs for x, y in zip(*shares, strict=True)])
    return np.mean([measure(score, pair) for pair in pairs])


@pytest.mark.parametrize("align", ["overlap", "correlation", "kl", "word_correlation", "word_kl"])
@pytest.mark.parametrize("matching", ["hungarian", "greedy"])
def test_every_option_agrees_with_its_plain_version(align, matching):
    rng = np.random.default_rng(0)
    for sizes in [(5, 5), (3, 5), (5, 4)]:
        shares = [rng.dirichlet(rng.uniform(0.5, 2, size), 30) for size in sizes]
        words = [rng.dirichlet(np.ones(12), size) for size in sizes]
        for score in ["correlation", "word_correlation", "word_kl", "jaccard", "cooccurrence"]:
            found = tc.stability(shares, topic_words=words, align=align, matching=matching, score=score, top_words=4)
            assert found.score == pytest.approx(plain_stability(shares, words, align, matching, score), abs=1e-5)


def test_pairs_and_topics_of_three_models():
    found = tc.stability([A, B, A[:, [1, 0]] + A[:, [2]] / 2])
    assert found.pairs[["first", "second"]].to_numpy().tolist() == [[0, 1], [0, 2], [1, 2]]
    assert found.score == pytest.approx(found.pairs["score"].mean())
    assert found.topics["score"][2] == pytest.approx(correlation(A[:, 2], B[:, 1]) / 2, abs=1e-6)  # unmatched once


def test_a_topic_with_no_variance_scores_zero():
    even = np.full((4, 3), 1 / 3)
    assert tc.stability([A, even]).score == 0
    assert tc.stability([A, B], topic_words=[even.T, even.T], score="word_correlation").score == 0


def frame(matrix, **columns):
    return pd.DataFrame(matrix).add_prefix("topic_").assign(**columns)


def test_every_form_of_the_same_shares_gives_the_same_score():
    ids, order = list("wxyz"), [2, 0, 3, 1]
    forms = [
        np.array([A, B]),
        [A.tolist(), sparse.coo_matrix(B)],
        [A * [[10], [1], [7], [300]], B],
        [pd.DataFrame(A * 1.4), pd.DataFrame((B * 10).round())],
        [frame(A, id=ids, year=1900, tokens=5), frame(B, id=ids).iloc[order]],
        [frame(A, doc_id=ids), frame(B, doc_id=ids).iloc[order].reset_index(drop=True)],
        [frame(A, id=list("aabb")), frame(B, id=list("aabb"))],
        [A, pd.DataFrame(B * 37).assign(year=1900, party="Whig")],
        [A, pd.DataFrame(B, columns=["war", "tax", "sea"]).assign(year=1900.5)],
        [pd.DataFrame(A, ids), pd.DataFrame(B, ids).iloc[order]],
        [pd.DataFrame(A), pd.DataFrame(B).iloc[order]],
        [package("polars").DataFrame(A), frame(B).astype("Float64")],
        [np.vstack([[np.nan] * 3, A, [1, 0, 0]]), np.vstack([[1, 0, 0], B, [0, 0, 0]])],
    ]
    for models in forms:
        assert tc.stability(models).score == WORKED


def test_frames_keyed_by_doc_id_score_as_in_a_check():
    rng, ids = np.random.default_rng(0), [f"d{n}" for n in range(200)]
    shares = rng.dirichlet(np.full(4, 0.3), 200)
    first, second = frame(shares, doc_id=ids), frame(0.9 * shares + 0.1 * rng.dirichlet(np.ones(4), 200), doc_id=ids)
    models = [first, second.sample(frac=1, random_state=0).reset_index(drop=True)]
    expected = np.mean([correlation(first[f"topic_{k}"], second[f"topic_{k}"]) for k in range(4)])
    assert tc.stability(models).score == pytest.approx(expected, abs=1e-5)
    assert tc.check(models, runs=1, jobs=1).summary["stability"] == pytest.approx(expected, abs=1e-5)


def test_words_are_paired_by_name():
    first = pd.DataFrame([[5, 3, 0, 1], [0, 1, 4, 2], [1, 0, 2, 6]], columns=["ship", "iron", "corn", "tax"])
    second = first.iloc[[1, 2, 0], ::-1].reset_index(drop=True)
    long = second.stack().rename_axis(["topic", "word"]).reset_index(name="probability").query("probability > 0")
    for other in (second, second.assign(unused=0), long):
        assert tc.stability([A, B], topic_words=[first, other], score="word_kl").score == pytest.approx(0, abs=1e-9)


def test_labels_as_the_reference():
    found = tc.stability([A, B], reference=pd.Series(["ship", "corn", None, "ship"], index=[9, 4, 7, 0]))
    ship = [1, 0, 1]
    expected = (correlation(A[[0, 1, 3], 0], ship) - correlation(A[[0, 1, 3], 1], ship)) / 2
    assert list(found.pairs["first"]) == [0, 0]
    assert found.pairs["score"][0] == pytest.approx(expected, abs=1e-6)


def test_results_and_their_runs():
    data = lda_corpus(3, documents=120, empty=4).frame()
    first, second = (tc.audit(data, model="gap", topics=7, runs=3, iterations=30, seed=seed) for seed in (1, 2))
    assert tc.stability(first).score == pytest.approx(first.summary["stability"], abs=1e-5)
    by_tables = tc.stability([first.documents, second.documents[::-1]])
    assert tc.stability([first, second]).score == pytest.approx(by_tables.score, abs=1e-5)
    assert tc.stability([first, first], score="jaccard").score == 1


@pytest.mark.parametrize(
    ("models", "options", "message"),
    [
        (A, {}, "must be a list"),
        ([A], {}, "two models or more"),
        ([A, B.T], {}, r"models\[0\] has 4 rows and models\[1\] has 3"),
        ([A, -B], {}, "row 0, holds -0.2"),
        ([A, [[1, 2], [3]]], {}, "rows of one length"),
        ([A, B[0]], {}, "its shape is"),
        ([A, 0 * B], {}, "Fewer than two documents"),
        ([A, "b.csv"], {}, "matrix of numbers"),
        ([frame(A, id=list("abcd")), frame(B, id=list("abce"))], {}, "lacks: d"),
        ([frame(A, id=list("abcd")), frame(B, id=list("abcc"))], {}, "more than one row: c"),
        ([frame(A, id=list("abcd")), frame(B, id=list("dcba")), A], {}, "has no ids"),
        ([A, B], {"score": "jaccard"}, "Give them in topic_words"),
        ([A, B], {"score": "jaccard", "topic_words": [A.T]}, "each of the 2 models"),
        ([A, B], {"score": "jaccard", "topic_words": [A, B]}, "has 4 rows"),
        ([A, B], {"score": "jaccard", "topic_words": [A.T, B[:3]]}, "words differ"),
        ([A, B], {"align": "cosine"}, "align must be one of overlap"),
        ([A, B], {"top_words": 0}, "top_words must be"),
    ],
)
def test_bad_input_is_named(models, options, message):
    with pytest.raises(tc.InputError, match=message):
        tc.stability(models, **options)
