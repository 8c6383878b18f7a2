"""tc.stability: how well models from any tool agree."""

import itertools
import numbers
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.checks.topics import agreement
from topiccheck.errors import InputError
from topiccheck.interop.match import pairing
from topiccheck.interop.types import Foreign
from topiccheck.models.run import Run
from topiccheck.workflows.result import Result


@dataclass(frozen=True)
class Stability:
    """What tc.stability found. Models count from 0 in the order given, and topics by the position of their column."""

    score: float  # the mean over the pairs of models
    topics: pd.DataFrame = field(repr=False)  # topic, score: the first model's topics, against each other model
    pairs: pd.DataFrame = field(repr=False)  # first, second, score
    matches: pd.DataFrame = field(repr=False)  # first, second, topic, match, score: the matched topics of each pair

    def __float__(self) -> float:
        return self.score


def stability(
    models: Any,
    *,
    topic_words: Any = None,
    reference: Any = None,
    align: str = "overlap",
    matching: str = "hungarian",
    score: str = "correlation",
    top_words: int = 10,
) -> Stability:
    """Align the topics of each pair of models and score them. The defaults are de Waal and Barnard's method.

    Args:
        models: A list of document-by-topic matrices, data frames, lists of labels, BERTopic models or Results.
            One Result alone stands for its runs.
        topic_words: A topic-by-word matrix or frame for each model, where a measure needs words. A Result has its own.
        reference: A model, or a label for each document. It becomes model 0, and only its pairs are scored.
        align: "overlap" (their equation 2), "correlation" or "kl" over documents, or "word_correlation" or "word_kl".
        matching: "hungarian" or "greedy".
        score: "correlation" over documents, "word_correlation", "word_kl" (lower is better), "jaccard" of the top
            words, or "cooccurrence" of the documents' largest topics.
        top_words: How many words of each topic "jaccard" compares.
    """
    align = _chosen("align", align, agreement.ALIGNMENTS)
    matching = _chosen("matching", matching, agreement.MATCHINGS)
    score = _chosen("score", score, agreement.SCORES)
    if not isinstance(top_words, numbers.Integral) or top_words < 1:
        raise InputError(f"top_words must be a whole number of at least 1, but is {top_words!r}.")
    read = _read(models, topic_words, reference)
    words = [None] * len(read) if {align, score}.isdisjoint(agreement.NEED_WORDS) else pairing.in_one_vocabulary(read)
    runs = list(map(Run, pairing.on_shared_documents(read), words))

    everyone = itertools.combinations(range(len(runs)), 2)
    found = {
        (first, second): agreement.agree(runs[first], runs[second], align, matching, score, top_words)
        for first, second in everyone
        if reference is None or first == 0
    }
    pairs = pd.DataFrame([(*pair, one.score) for pair, one in found.items()], columns=["first", "second", "score"])
    matches = pd.concat(
        [
            pd.DataFrame({"first": a, "second": b, "topic": one.topics, "match": one.matches, "score": one.scores})
            for (a, b), one in found.items()
        ],
        ignore_index=True,
    )
    own = matches[matches["first"] == 0].groupby("topic")["score"]
    # A topic with no match counts as 0, the worst that a similarity can be. A distance has no such value.
    means, unmatched = (own.mean(), np.nan) if score in agreement.DISTANCES else (own.sum() / (len(runs) - 1), 0.0)
    topics = means.reindex(pd.RangeIndex(runs[0].n_topics, name="topic"), fill_value=unmatched).reset_index()
    return Stability(float(pairs["score"].mean()), topics, pairs, matches)


def _read(models: Any, topic_words: Any, reference: Any) -> list[Foreign]:
    """Return the reference, if there is one, and then the models."""

    def one(model: Any, name: str, reader: Any = pairing.of_model) -> Foreign:
        if isinstance(model, Result):
            return pairing.of_run(model._study.corpus, model._study.ensemble.reported, name)
        return reader(model, name)

    read = [] if reference is None else [one(reference, "reference", pairing.of_reference)]
    if isinstance(models, Result):
        study = models._study
        read += [pairing.of_run(study.corpus, run, f"run {n}") for n, run in enumerate(study.ensemble.runs)]
    else:
        read += [one(model, f"models[{n}]") for n, model in enumerate(_listed(models, "models"))]
    if len(read) < 2:
        raise InputError(f"Stability compares two models or more, but there is {len(read) or 'none'}. Fit another.")
    tables = [None] * len(read) if topic_words is None else _listed(topic_words, "topic_words")
    if len(tables) != len(read):
        raise InputError(f"topic_words needs a matrix for each of the {len(read)} models, but has {len(tables)}.")
    return [model if t is None else pairing.with_words(model, t) for model, t in zip(read, tables, strict=True)]


def _listed(values: Any, name: str) -> list[Any]:
    single = isinstance(values, str) or getattr(values, "ndim", 3) < 3 or hasattr(values, "columns")
    if single or not isinstance(values, Iterable):
        raise InputError(f"{name} must be a list with an entry for each model, as in [first, second].")
    return list(values.values() if isinstance(values, Mapping) else values)


def _chosen(name: str, value: str, allowed: Iterable[str]) -> str:
    if (word := str(value).strip().lower()) not in allowed:
        raise InputError(f"{name} must be one of {', '.join(allowed)}, but is {value!r}.")
    return word
