"""The settings that compare tries, and the part of the corpus that each of them sees."""

import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from topiccheck.corpus.types import Corpus, Tokens
from topiccheck.errors import InputError
from topiccheck.models.family import family
from topiccheck.options import Options, flag

AXES = ("model", "topics", "vocabulary", "documents", "alpha", "beta")
MAX_SETTINGS = 1000


def read_axes(given: Mapping[str, Any]) -> dict[str, list[Any]]:
    """Each axis's distinct values, checked. An axis is a list, one value, or text such as "10,20,50"."""
    axes = {}
    for name in AXES:
        value = given[name]
        if isinstance(value, str):
            value = value.replace(",", " ").replace(";", " ").split()
        values = list(itertools.islice(value, MAX_SETTINGS + 1)) if isinstance(value, Iterable) else [value]
        if not values:
            raise InputError(f"{flag(name)} lists nothing. Give one value or more, or leave it out.")
        axes[name] = list(dict.fromkeys(_checked(name, value) for value in values))
    if math.prod(map(len, axes.values())) > MAX_SETTINGS:
        raise InputError(f"These lists make more than {MAX_SETTINGS:,} settings, the limit. Shorten them.")
    return axes


def _checked(name: str, value: Any) -> Any:
    if name in ("vocabulary", "documents"):
        return 100 if value is None else _percent(name, value)
    value = getattr(Options().updated({name: value}), name)
    if name == "model":
        family(value)
    return value


def _percent(name: str, value: Any) -> float:
    try:
        percent = float(str(value).removesuffix("%"))
    except ValueError:
        percent = math.nan
    if not 1 <= percent <= 100:
        raise InputError(f"{flag(name)} takes the percent kept, from 1 to 100, as in 100,80. It was given {value!r}.")
    return int(percent) if percent.is_integer() else percent


def reduce_corpus(corpus: Corpus, vocabulary: float, documents: float, seed: int) -> Corpus:
    """Keep so many percent of the words and of the modelled documents, at random. A smaller part lies within a larger.

    Held-out documents lose the same words, but are never sampled. A document left with no word drops out.
    """
    assert corpus.tokens is not None
    for_words, for_documents = np.random.default_rng(seed).spawn(2)
    words = _sample(corpus.tokens.n_words, vocabulary, for_words)
    tokens = _keep_words(corpus.tokens, words)
    kept = _sample(tokens.n_documents, documents, for_documents) & (tokens.lengths > 0)
    if (vocabulary, documents) != (100, 100) and min(kept.sum(), words.sum()) < 2:
        raise InputError(
            f"--vocabulary {vocabulary} with --documents {documents} leaves too little to model "
            f"(words: {words.sum():,}, documents: {kept.sum():,}). Keep more."
        )
    holdout = holdout_rows = None
    if corpus.holdout is not None and corpus.holdout_rows is not None:
        holdout = _keep_words(corpus.holdout, words)
        holdout, holdout_rows = holdout.select(holdout.lengths > 0), corpus.holdout_rows[holdout.lengths > 0]
    return replace(
        corpus,
        rows=corpus.rows[kept],
        tokens=tokens.select(kept),
        vocabulary=list(itertools.compress(corpus.vocabulary, words)),
        excerpts=None,
        holdout=holdout,
        holdout_rows=holdout_rows,
    )


def _sample(size: int, percent: float, random: np.random.Generator) -> np.ndarray:
    return random.permutation(size) < round(size * percent / 100)


def _keep_words(tokens: Tokens, keep: np.ndarray) -> Tokens:
    if keep.all():
        return tokens
    stays = keep[tokens.words]
    before = np.zeros(len(stays) + 1, np.int32)
    np.cumsum(stays, dtype=np.int32, out=before[1:])
    renumbered = np.cumsum(keep, dtype=np.int32) - 1
    return Tokens(renumbered[tokens.words[stays]], before[tokens.starts].astype(np.int64), int(keep.sum()))
