"""How much a topic's words tell about the subject, and the few words that tell most."""

import os
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from topiccheck.models.distributions import Distributions

TITLE_WORDS, CANDIDATES = 3, 10
# A topic is general if it is far less specific than the clearest topics, and its words mostly occur elsewhere.
GENERAL, CLEAREST, OWN_WORDS = 0.7, 0.9, 0.5


def describe_specificity(topic_word: Distributions, share: np.ndarray, vocabulary: list[str]) -> pd.DataFrame:
    """Return the columns `title`, `specificity` and `general` for each topic, from its share[topic] of the text.

    A word's information is the Kullback-Leibler divergence of p(topic | word) from p(topic): how much it tells of the
    topic in which it stands. A topic's specificity is the mean of that over its tokens. Its title has the words with
    the highest p(word | topic) log(p(word | topic) / p(word)) times their information.
    """
    share = share / share.sum()
    overall = np.maximum(topic_word.mean(share), 1e-300)

    def blocks() -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        for rows, block in topic_word.blocks():
            yield share[rows], block, block * np.log(np.maximum(block, 1e-300) / overall)

    information = sum(shares @ lead for shares, _, lead in blocks()) / overall
    titles, specificity, own_words = [], [], []
    for shares, block, lead in blocks():
        specificity += list(block @ information)
        own_words += list(shares * (block**2 @ (1 / overall)))  # the mean of p(topic | word) over its tokens
        for scores, probabilities in zip(lead * information, block, strict=True):
            ranks = scores if scores.max() > 1e-12 else probabilities  # with one topic, no word tells anything
            best = np.argsort(-ranks, kind="stable")[:CANDIDATES]
            titles.append(_title(vocabulary[word] for word in best if ranks[word] > 0))
    general = (np.array(specificity) < GENERAL * np.quantile(specificity, CLEAREST)) & (np.array(own_words) < OWN_WORDS)
    return pd.DataFrame({"title": titles, "specificity": specificity, "general": general})


def _title(words: Iterable[str]) -> str:
    """Return the first few words, without a second form of any, such as "schools" after "school"."""
    chosen: list[str] = []
    for word in words:
        if not any(_same_stem(word, other) for other in chosen):
            chosen.append(word)
    return " ".join(word.replace(" ", "_") for word in chosen[:TITLE_WORDS])


def _same_stem(first: str, second: str) -> bool:
    shared, shorter = len(os.path.commonprefix([first, second])), min(len(first), len(second))  # noqa: RUF071
    is_ending = (first[shared:] + second[shared:]).isalpha() and max(len(first), len(second)) - shared <= 3
    return is_ending and (shared == shorter >= 3 or shared >= max(5, shorter - 1))
