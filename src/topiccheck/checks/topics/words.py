"""A topic's top words, and the two scores of them that reviewers ask for."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from topiccheck.checks.declare import Case, Table, declare
from topiccheck.checks.findings import Findings, merge
from topiccheck.checks.topics.specificity import describe_specificity
from topiccheck.corpus.types import Tokens
from topiccheck.models.distributions import Distributions
from topiccheck.notes import Note

LISTED, SCORED = 100, 10
TOPICS = Table("topics", "topic words share stability verdict reason name", "A row per topic.", "always")
TOPIC_WORDS = Table("topic_words", "topic word probability", "Each topic's 100 most probable words.", "always")


@declare("stability", tables=[TOPICS, TOPIC_WORDS], reads=[])
def check(case: Case) -> Findings:
    model, corpus = case.ensemble.reported, case.corpus
    share = model.doc_topic.mean(corpus.weights)
    topics = pd.DataFrame({"topic": np.arange(model.n_topics), "share": share})
    if model.topic_word is None:
        note = Note.omitted(
            "no-topic-words", "Topics have no words, coherence or exclusivity. Give their words with --topic-words."
        )
        unknown = dict.fromkeys(["coherence", "exclusivity", "specificity"], np.nan)
        return Findings(
            topics=topics.assign(title="", words="", distinctive_words="", general=False, **unknown), notes=(note,)
        )
    topics = topics.join(describe_specificity(model.topic_word, share, corpus.vocabulary))
    return merge(Findings(topics=topics), describe_words(model.topic_word, corpus.vocabulary, corpus.tokens))


def describe_words(topic_word: Distributions, vocabulary: list[str], tokens: Tokens | None) -> Findings:
    """Exclusivity is the mean over the top words of p(word | topic) / the sum of that over all topics."""
    n_topics = topic_word.shape[0]
    top, probability = top_words(topic_word, LISTED)
    spelled = np.array(vocabulary, dtype=object)
    words, scored = spelled[top], top[:, :SCORED]
    everywhere = topic_word.mean(np.ones(n_topics)) * n_topics
    topics = {
        "topic": np.arange(n_topics),
        "words": [_joined(row[:SCORED]) for row in words],
        "coherence": np.nan if tokens is None else npmi(tokens, scored),
        "exclusivity": (probability[:, :SCORED] / np.maximum(everywhere[scored], 1e-300)).mean(axis=1),
        "distinctive_words": [_joined(spelled[row]) for row in frex(topic_word, everywhere)],
    }
    listed = {
        "topic": np.arange(n_topics).repeat(top.shape[1]),
        "word": words.ravel(),
        "probability": probability.ravel(),
    }
    return Findings(topics=pd.DataFrame(topics), topic_words=pd.DataFrame(listed))


def top_words(topic_word: Distributions, count: int) -> tuple[np.ndarray, np.ndarray]:
    """[topic, rank]: its most probable words, and their probabilities."""
    tops, probabilities = [], []
    for _, block in topic_word.blocks():
        tops.append(np.argsort(-block, axis=1, kind="stable")[:, :count].copy())
        probabilities.append(np.take_along_axis(block, tops[-1], axis=1))
    return np.vstack(tops), np.vstack(probabilities)


def _joined(words: Iterable[str]) -> str:
    return " ".join(word.replace(" ", "_") for word in words)


def best_words(scores: np.ndarray, vocabulary: Sequence[str], count: int) -> str:
    """Up to `count` words with the highest scores[word] above zero."""
    return _joined(vocabulary[word] for word in np.argsort(-scores, kind="stable")[:count] if scores[word] > 0)


def words_apart(rates: np.ndarray, vocabulary: Sequence[str], count: int) -> list[str]:
    """From rates[2, word]: for each of two sides, the words that most set it apart from the other."""
    return [best_words(lead, vocabulary, count) for lead in rates * np.log((rates + 1e-4) / (rates[::-1] + 1e-4))]


def frex(topic_word: Distributions, everywhere: np.ndarray) -> Iterator[np.ndarray]:
    """Each topic's words of the highest FREX: the harmonic mean of their ranks in probability and in exclusivity.

    Bischof and Airoldi's measure, with equal weights. everywhere[word] is its probability summed over the topics.
    """
    for _, block in topic_word.blocks():
        frequent, exclusive = (
            pd.DataFrame(one).rank(axis=1).to_numpy() for one in (block, block / np.maximum(everywhere, 1e-300))
        )
        yield from np.argsort(1 / frequent + 1 / exclusive, axis=1, kind="stable")[:, :SCORED]


def npmi(tokens: Tokens, top: np.ndarray) -> np.ndarray:
    """[topic]: the mean over pairs of top[topic] of log(p(a, b) / (p(a) p(b))) / -log p(a, b).

    p is the share of documents that hold the words. A pair that never meets scores -1, and one in every document 1.
    """
    first, second = np.triu_indices(top.shape[1], 1)
    if not len(first):
        return np.full(len(top), np.nan)
    wanted, columns = np.unique(top, return_inverse=True)
    holders = tokens.matrix(bool)[:, wanted].tocsc()
    present, scores = np.zeros(tokens.n_documents, bool), np.empty(len(top))
    for topic, row in enumerate(columns.reshape(top.shape)):
        bits = []
        for column in row:
            present[:] = False
            present[holders.indices[holders.indptr[column] : holders.indptr[column + 1]]] = True
            bits.append(np.packbits(present))
        sets = np.stack(bits)
        single = np.bitwise_count(sets).sum(axis=1) / len(present)
        joint = np.bitwise_count(sets[first] & sets[second]).sum(axis=1) / len(present)
        with np.errstate(divide="ignore", invalid="ignore"):
            values = np.log(joint / (single[first] * single[second])) / -np.log(joint)
        scores[topic] = np.select([joint == 0, joint == 1], [-1, 1], values).mean()
    return scores
