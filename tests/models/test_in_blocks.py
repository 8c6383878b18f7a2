import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import gammaln

from topiccheck.checks.heldout.perplexity import completion_perplexity
from topiccheck.corpus.types import Tokens
from topiccheck.ensemble.align import best_match, compare_columns
from topiccheck.models import in_blocks
from topiccheck.models.distributions import Distributions
from topiccheck.models.in_blocks import DenseBlocks, DenseBlocksSingle, SparseBlocks, choose_in_blocks
from topiccheck.models.partition import Partition, count_groups

from support.generated import lda_corpus
from support.lda import IN_BLOCKS, fit, log_joint, plain_counts, posterior_p_value, settings, start, tokens_of, use

every_sampler = pytest.mark.parametrize("kind", IN_BLOCKS)


def of_size(n_tokens, length):
    return Tokens(np.broadcast_to(np.int32(0), n_tokens), np.arange(0, n_tokens + 1, length), 1)


def test_the_groups_cover_the_corpus_and_are_even():
    tokens = lda_corpus(documents=400, length=50, empty=3).tokens
    partition = Partition.of(tokens)
    assert sorted(np.concatenate(partition.members)) == list(range(tokens.n_words))
    blocks = np.array([partition.sizes[:, members].sum(axis=1) for members in partition.members])
    assert blocks.sum() == len(tokens.words)
    for totals in blocks.sum(axis=0), blocks.sum(axis=1):
        np.testing.assert_allclose(totals, len(tokens.words) / 4, rtol=0.03)
    assert [count_groups(of_size(n * 10**5, 10**4)) for n in (10, 63, 64, 256, 1024, 9000)] == [4, 4, 8, 16, 32, 32]


def test_the_choice_of_sampler():
    speeches, posts = of_size(10**6, 200), of_size(10**6, 5)
    assert choose_in_blocks(of_size(500_000 - 200, 200), 50, 16) is None
    assert choose_in_blocks(speeches, 50, 16) is DenseBlocks
    assert choose_in_blocks(speeches, 300, 16) is SparseBlocks
    assert choose_in_blocks(speeches, 300, 1) is DenseBlocksSingle
    assert choose_in_blocks(speeches, 1000, 1) is SparseBlocks
    assert choose_in_blocks(posts, 50, 16) is SparseBlocks  # a dense row for each would outweigh the corpus
    assert choose_in_blocks(of_size(10**6, 10**5), 1000, 16) is None  # its counts would overflow in lists


@pytest.mark.parametrize("kind", [DenseBlocks, DenseBlocksSingle])
@pytest.mark.parametrize(("sampled_beta", "agrees"), [(0.5, True), (0.9, False)])
def test_the_shifted_update_keeps_the_enumerated_distribution_for_fixed_totals(kind, sampled_beta, agrees):
    """Two documents and two words make four blocks of one token each, so no two strands meet."""
    tokens, alpha, totals = tokens_of([[0, 1], [0, 1]], 2), np.array([0.4, 0.9, 1.7, 0.2, 0.6]), np.arange(2, 7)

    class Fixed(kind):
        totals = property(lambda self: totals[self.topics])

    def log_weight(z):
        doc_topic, word_topic = plain_counts(tokens, z, 5)
        return gammaln(doc_topic + alpha).sum() + gammaln(word_topic + 0.5).sum() - np.log(totals[z] + 2 * 0.5).sum()

    assert (posterior_p_value(Fixed, tokens, alpha, 0.5, sampled_beta, 6000, log_weight) > 0.001) == agrees


def test_sparse_blocks_are_exact_where_a_diagonal_has_one_block():
    """One word is in one group, and its counts come from every group of documents."""
    tokens = tokens_of([[0, 0], [0], [0, 0], [0]], 2)
    assert posterior_p_value(SparseBlocks, tokens, np.array([0.4, 0.9, 1.7]), 0.5, 0.5, 8000) > 0.001


@every_sampler
def test_a_state_drawn_with_its_words_stays_in_the_posterior(kind):
    rng, n_topics, n_words, beta, gains = np.random.default_rng(2), 11, 300, 0.1, []
    alpha = rng.gamma(1, 0.3, n_topics) + 0.1
    for _ in range(40):
        phi, lengths = rng.dirichlet(np.full(n_words, beta), n_topics), rng.integers(1, 100, 300)
        z = np.concatenate([rng.choice(n_topics, n, p=rng.dirichlet(alpha)) for n in lengths]).astype(np.uint16)
        words = (rng.random((len(z), 1)) > phi.cumsum(axis=1)[z, :-1]).sum(axis=1).astype(np.int32)
        tokens = Tokens(words, np.cumsum([0, *lengths]), n_words)
        sampler = start(kind, tokens, n_topics, [z] * kind.capacity, rng)
        for _ in range(10):
            list(sampler.sweep(np.tile(alpha, (kind.capacity, 1)), np.full(kind.capacity, beta)))
        new = sampler.assignments(rng.integers(kind.capacity))
        assert (new != z).mean() > 0.15
        gains.append([log_joint(tokens, new, alpha, beta) - log_joint(tokens, z, alpha, beta), new.mean() - z.mean()])
    assert stats.ttest_1samp(gains, 0).pvalue.min() > 0.001


@every_sampler
@given(
    documents=st.lists(st.lists(st.integers(0, 6), max_size=60), min_size=1, max_size=8).filter(any),
    n_topics=st.sampled_from([1, 2, 7, 8, 9, 33, 252]),
    prior=st.sampled_from([1e-6, 0.1, 1e4]),
)
def test_counts_follow_the_assignments(kind, documents, n_topics, prior):
    tokens, rng, runs = tokens_of(documents, 8), np.random.default_rng(0), kind.capacity
    z = list(rng.integers(n_topics, size=(runs, len(tokens.words)), dtype=np.uint16))
    sampler = start(kind, tokens, n_topics, z, rng)
    np.testing.assert_array_equal(sampler.assignments(runs - 1), z[-1])
    for _ in range(3):
        list(sampler.sweep(np.full((runs, n_topics), prior), np.full(runs, prior)))
    for run in range(runs):
        doc_topic, word_topic = plain_counts(tokens, sampler.assignments(run), n_topics)
        np.testing.assert_array_equal(sampler.word_counts(run).toarray(), word_topic)
        np.testing.assert_array_equal(sampler.totals[sampler.slots[run]], word_topic.sum(axis=0))
        if kind is not SparseBlocks:
            kept = np.vstack([table[1:, sampler.slots[run]] for table in sampler.doc_topic])
            np.testing.assert_array_equal(kept, doc_topic)


@pytest.mark.parametrize("size", [2**16 - 1, 2**16])
def test_a_word_and_a_document_at_the_limit_of_small_counts_are_counted_exactly(size):
    tokens = tokens_of([[0] * size, [1, 2, 1]], 3)
    sampler = start(DenseBlocksSingle, tokens, 2, [np.zeros(size + 3, np.uint16)], np.random.default_rng(0))
    assert sampler.word_counts(0)[0, 0] == sampler.doc_topic[0][1, 0] == size
    list(sampler.sweep(np.full((1, 2), 0.1), np.full(1, 0.1)))
    np.testing.assert_array_equal(sampler.word_counts(0).toarray(), plain_counts(tokens, sampler.assignments(0), 2)[1])


def test_a_single_run_reaches_each_of_its_many_topics():
    tokens, rng = tokens_of([list(range(50)) * 8] * 50, 50), np.random.default_rng(0)
    sampler = start(DenseBlocksSingle, tokens, 756, [rng.integers(756, size=20_000, dtype=np.uint16)], rng)
    list(sampler.sweep(np.full((1, 756), 1e4), np.full(1, 1e4)))
    assert stats.chisquare(np.bincount(sampler.assignments(0), minlength=756)).pvalue > 0.001


@every_sampler
def test_neither_the_order_of_blocks_nor_threads_change_a_run(kind):
    tokens, found = lda_corpus(documents=300, length=60).tokens, []
    z = list(np.random.default_rng(0).integers(9, size=(kind.capacity, len(tokens.words)), dtype=np.uint16))
    with ThreadPoolExecutor(4) as threads:
        for mapper, order in itertools.product([map, threads.map], [1, -1]):
            sampler = start(kind, tokens, 9, z, np.random.default_rng(0))
            sampler.spread = lambda task, count, mapper=mapper, order=order: list(mapper(task, range(count)[::order]))
            for _ in range(5):
                list(sampler.sweep(np.full((len(z), 9), 0.1), np.full(len(z), 0.01)))
            found.append(sampler.assignments(len(z) - 1))
    assert (np.array(found) == found[0]).all()


@every_sampler
def test_it_finds_planted_topics_and_predicts_as_the_exact_sampler_does(kind, monkeypatch):
    truth = lda_corpus(documents=900, words=500)
    seen = np.arange(900) < 800
    tokens, held, chosen = truth.tokens.select(seen), truth.tokens.select(~seen), settings(iterations=200)
    exact = max(fit(tokens, chosen), key=lambda run: run.trace[-1, 1])
    use(kind, monkeypatch)
    run = max(fit(tokens, chosen), key=lambda run: run.trace[-1, 1])
    correlation = compare_columns(Distributions.from_matrix(truth.doc_topic[seen]), run.doc_topic)[1]
    assert correlation[range(5), best_match(correlation)].min() > 0.9
    assert completion_perplexity(run, held, 1) == pytest.approx(completion_perplexity(exact, held, 1), rel=0.005)


def test_the_dense_kernel_has_room_for_the_most_topics_that_it_is_given():
    books = of_size(10**6, 10**6)
    for runs, kind in (16, DenseBlocks), (1, DenseBlocksSingle):
        most = next(topics for topics in range(1000, 0, -1) if choose_in_blocks(books, topics, runs) is kind)
        assert (most + 4) * kind.capacity + 32 <= in_blocks.dense_blocks.SLOTS
