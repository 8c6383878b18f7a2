import gzip
import itertools
import subprocess

import numpy as np
import pytest
from scipy import sparse

from topiccheck.checks.heldout import perplexity
from topiccheck.corpus.types import Tokens
from topiccheck.ensemble.workers import open_workers
from topiccheck.models.distributions import Distributions
from topiccheck.models.run import Run
from topiccheck.options import Options

from support.generated import lda_corpus
from support.resources import program

TOPIC_WORD = np.array([[0.6, 0.3, 0.09, 0.01], [0.05, 0.5, 0.05, 0.4], [0.01, 0.04, 0.85, 0.1]])
ALPHA = np.array([0.5, 0.05, 0.2])


def model(topic_word=TOPIC_WORD, alpha=ALPHA, family="lda"):
    return Run(
        Distributions.from_matrix(np.eye(len(alpha))), Distributions.from_matrix(topic_word), alpha=alpha, family=family
    )


def documents(texts, n_words=4):
    return Tokens(np.concatenate(texts).astype(np.int32), np.cumsum([0, *map(len, texts)]), n_words)


def left_to_right(run, tokens, jobs=1, **effort):
    with open_workers(Options(jobs=jobs)) as workers:
        return perplexity.left_to_right(run, tokens, 1, workers, **effort)


def enumerated(words):
    total = 0.0
    for topics in itertools.product(range(len(ALPHA)), repeat=len(words)):
        term = 1.0
        for n, (word, topic) in enumerate(zip(words, topics, strict=True)):
            term *= TOPIC_WORD[topic, word] * (topics[:n].count(topic) + ALPHA[topic]) / (n + ALPHA.sum())
        total += term
    return total


@pytest.mark.parametrize("words", [[2], [0, 3], [1, 1, 3, 0, 2], [1, 1, 1, 3, 3, 2, 0, 3]])
def test_left_to_right_matches_enumeration(words):
    exact = enumerated(words)
    logs = left_to_right(model(), documents([words] * 40), particles=5000)
    assert logs.mean() == pytest.approx(np.log(exact), abs=0.02)
    estimates = np.exp(left_to_right(model(), documents([words] * 20_000), particles=4))  # unbiased with few, too
    assert estimates.mean() == pytest.approx(exact, abs=4 * standard_error(estimates) + 1e-6 * exact)


def standard_error(values):
    return values.std() / np.sqrt(len(values))


def test_a_long_document_matches_the_integral_over_its_shares():
    topic_word, shares = TOPIC_WORD[:2], (np.arange(100_000) + 0.5) / 100_000
    words = np.random.default_rng(0).choice(4, 5000, p=[0.3, 0.7] @ topic_word)
    logs = np.log(np.column_stack([shares, 1 - shares]) @ topic_word) @ np.bincount(words)
    exact = logs.max() + np.log(np.exp(logs - logs.max()).mean())
    assert left_to_right(model(topic_word, np.ones(2)), documents([words]))[0] == pytest.approx(exact, abs=1.5)


def test_left_to_right_does_not_depend_on_the_tasks(monkeypatch):
    tokens = documents([[0, 1, 2], [], [3] * 9, [1, 2], [0, 3, 3, 1]])
    whole = left_to_right(model(), tokens)
    monkeypatch.setattr(perplexity, "TASK_WORK", 1)
    np.testing.assert_array_equal(left_to_right(model(), tokens, jobs=2), whole)
    assert whole[1] == 0


def test_left_to_right_matches_mallet(tmp_path):
    corpus = lda_corpus(2, documents=500, topics=8, words=300, length=70, beta=0.1)
    lines = [f"{number} x {text}\n" for number, text in enumerate(corpus.texts())]
    (tmp_path / "train.txt").write_text("".join(lines[:400]))
    (tmp_path / "test.txt").write_text("".join(lines[400:]))
    for command in (
        "import-file --input train.txt --output train --keep-sequence",
        "train-topics --input train --num-topics 8 --num-iterations 100 --optimize-interval 10 --optimize-burn-in 20 "
        "--random-seed 1 --output-state state.gz --evaluator-filename evaluator",
        "import-file --input test.txt --output test --keep-sequence --use-pipe-from train",
        "evaluate-topics --input test --evaluator evaluator --output-prob total --use-resampling true --random-seed 1",
    ):
        subprocess.run([program("mallet"), *command.split()], cwd=tmp_path, check=True, capture_output=True)

    _, alpha, beta, *rows = (
        line.split() for line in gzip.decompress((tmp_path / "state.gz").read_bytes()).splitlines()
    )
    vocabulary = {row[4].decode(): int(row[3]) for row in rows}
    counts = sparse.csr_array((np.ones(len(rows)), np.array([(int(row[5]), int(row[3])) for row in rows]).T))
    topic_word = Distributions.from_counts(counts, np.full(len(vocabulary), float(beta[2]))).dense()
    texts = [[vocabulary[word] for word in text.split() if word in vocabulary] for text in corpus.texts()[400:]]
    ours = left_to_right(model(topic_word, np.array(alpha[2:], float)), documents(texts, len(vocabulary))).sum()
    theirs, n_tokens = float((tmp_path / "total").read_text()), sum(map(len, texts))
    assert np.exp(-ours / n_tokens) == pytest.approx(np.exp(-theirs / n_tokens), rel=0.01)


def test_the_halves_divide_each_document():
    tokens = lda_corpus(0, documents=40, length=9, empty=3).tokens
    seen, hidden = perplexity.split_halves(tokens, 1)
    assert (seen.counts() + hidden.counts() != tokens.counts()).nnz == 0
    np.testing.assert_array_equal(hidden.lengths, tokens.lengths // 2)


@pytest.mark.parametrize("family", ["lda", "gap"])
def test_completion_never_scores_the_tokens_that_it_saw(family):
    """Two topics of one word each. The seen half of "0 1" tells against the hidden one, and that of "0 0" for it."""
    run = model(np.eye(2), np.array([0.1, 0.1]), family)
    assert perplexity.completion_perplexity(run, documents([[0, 1]] * 5, 2), 1) == pytest.approx(1.2 / 0.1, rel=1e-4)
    assert perplexity.completion_perplexity(run, documents([[0, 0]] * 5, 2), 1) == pytest.approx(1.2 / 1.1, rel=1e-4)
    assert np.isnan(perplexity.completion_perplexity(run, documents([[0], [1]], 2), 1))
