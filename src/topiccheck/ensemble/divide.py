"""Dividing a topic in two without a new fit, in the reported model and in every run, and undoing that."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from topiccheck import kernels, limits
from topiccheck.corpus.types import Tokens
from topiccheck.ensemble.align import best_match, compare_columns, to_correlation
from topiccheck.ensemble.consensus import sum_topics
from topiccheck.ensemble.parts import Cut, Search, cut, likeness, search, stream, with_other_documents
from topiccheck.ensemble.types import Division, Ensemble
from topiccheck.ensemble.workers import Workers
from topiccheck.errors import InputError
from topiccheck.models.assign import word_table
from topiccheck.models.distributions import Distributions
from topiccheck.models.run import Run


def with_divisions(
    ensemble: Ensemble, tokens: Tokens | None, divisions: tuple[int, ...], seed: int, workers: Workers
) -> Ensemble:
    """The ensemble with exactly these topics divided, in this order. Undoing is exact, so the way here does not matter.

    The larger part keeps the topic's number, and the other gets the next free one.
    """
    while ensemble.divided != tuple(divisions[: len(ensemble.divisions)]):
        ensemble = _undo(ensemble)
    for topic in divisions[len(ensemble.divisions) :]:
        ensemble = _divide(ensemble, tokens, topic, seed, workers)
    return ensemble


def undivided(ensemble: Ensemble) -> Ensemble:
    """Return the ensemble as it was fitted."""
    return undivided(_undo(ensemble)) if ensemble.divisions else ensemble


def before_last_division(ensemble: Ensemble, weights: np.ndarray) -> tuple[Ensemble, np.ndarray]:
    """Return the ensemble without its last division, and [topic]: its number then, or -1 if the division changed it.

    A sum of topics is unchanged if it holds both parts or neither. weights is [document].
    """
    parts = [ensemble.divided[-1], -1]
    if ensemble.sums is None or ensemble.unsummed is None:
        numbers = np.arange(ensemble.reported.n_topics)
        numbers[parts] = -1
        return _undo(ensemble), numbers
    remaining, sums = np.unique(ensemble.sums[:-1], return_inverse=True)  # the second part may be a sum by itself
    numbers = np.full(ensemble.reported.n_topics, -1)
    numbers[remaining] = np.arange(len(remaining))
    first, second = ensemble.sums[parts]
    if first != second:
        numbers[[first, second]] = -1
    return sum_topics(_undo(replace(ensemble, reported=ensemble.unsummed)), sums, weights), numbers


def reported_parts(
    own: Tokens, documents: np.ndarray, found: Search, counts: sparse.csr_array, share: Distributions
) -> Cut:
    """The cut of a reported topic, with its larger part first. counts is [document, word], and share [document, 1]."""
    whole = with_other_documents(cut(own, found, documents, counts.shape[0]), own, documents, counts)
    first, second = divided_shares(share, np.array([0]), whole.by_document, whole.size).mean(counts.sum(axis=1))
    return whole if first >= second else whole.swapped()


def divided_shares(shares: Distributions, topics: np.ndarray, by_document: np.ndarray, size: float) -> Distributions:
    """Divide the sorted `topics` in two. Each first part keeps its column, and the second parts are appended."""
    observed, prior = shares.observed, shares.prior.copy()
    places, data = np.flatnonzero(np.isin(observed.indices, topics)), observed.data.copy()
    starts = np.searchsorted(places, observed.indptr).astype(observed.indptr.dtype)
    data[places], rest = _in_two(data[places], by_document.repeat(np.diff(starts)))
    prior[topics], other_prior = _in_two(prior[topics], size)
    columns = np.searchsorted(topics, observed.indices[places]).astype(observed.indices.dtype)
    first = sparse.csr_array((data, observed.indices, observed.indptr), observed.shape)
    second = sparse.csr_array((rest, columns, starts), (observed.shape[0], len(topics)))
    return Distributions(sparse.hstack([first, second], format="csr"), shares.row_weight, np.append(prior, other_prior))


def _in_two(values: np.ndarray, first: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
    """Two parts whose sum is exactly the value, since taking away at least half of a number never rounds."""
    larger = (values * np.maximum(first, 1 - first)).astype(values.dtype)
    return np.where(first >= 0.5, larger, values - larger), np.where(first >= 0.5, values - larger, larger)


def _divide(ensemble: Ensemble, tokens: Tokens | None, topic: int, seed: int, workers: Workers) -> Ensemble:
    model, new = ensemble.reported, ensemble.reported.n_topics
    if topic >= new:
        raise InputError(f"--divide must be a topic from 0 to {new - 1}, but is {topic}.")
    if tokens is None or model.assignments is None or model.topic_word is None:
        raise InputError("--divide needs the documents' words. Check the model again with --corpus.")
    if new >= limits.MAX_TOPICS:
        raise InputError(f"--divide would make more than {limits.MAX_TOPICS:,} topics, which is the limit.")
    inside, random = model.assignments == topic, stream(seed, topic)
    if not inside.any():
        raise InputError(f"Topic {topic} has no words in any document, so there is nothing to --divide.")
    own, documents = _own_tokens(tokens, inside)
    found = search(own, random)
    reported_cut = reported_parts(
        own, documents, found, tokens.counts(), model.doc_topic.take_columns(np.array([topic]))
    )
    assignments = model.assignments + (model.assignments >= new)  # the number that marks a token in no topic
    assignments[inside] = np.where(random.random(len(reported_cut.by_token)) < reported_cut.by_token, topic, new)
    reported = replace(_divided(model, np.array([topic]), reported_cut), assignments=assignments)

    # Each run divides its own version of the topic, unless that is already one of the parts.
    parts, runs = reported.doc_topic.take_columns(np.array([topic, new])).dense(), list(ensemble.runs)
    labels = [ensemble.members(number).astype(np.int64) for number in range(len(runs))]
    members, matches = [], np.column_stack([ensemble.matches, np.full(len(runs), -1)])
    for number, (run, label) in enumerate(zip(runs, labels, strict=True)):
        members.append(np.flatnonzero(label == topic))
        if (number or not ensemble.anchored) and (part := _only_part(run, members[-1], parts)) is not None:
            label[members[-1]], members[-1] = (topic, new)[part], members[-1][:0]
            matches[number] = best_match(compare_columns(reported.doc_topic, run.doc_topic)[1])
    others = [number for number, topics in enumerate(members) if len(topics) and (number or not ensemble.anchored)]
    shared, usual, agreements = workers.share(tokens), model.topic_word.dense(np.array([topic]))[0], []
    tasks = ((ensemble.runs[at], members[at], shared, usual, stream(seed, topic, at + 1)) for at in others)
    for number, own_cut in zip(others, workers.map(_cut_run, tasks), strict=True):
        agreement = likeness(reported_cut.by_word, own_cut.by_word, own.words)
        runs[number] = _divided(runs[number], members[number], own_cut if agreement >= 0 else own_cut.swapped())
        agreements.append(abs(agreement))
    if ensemble.anchored:
        runs[0] = reported
    for run, topics, row in zip(runs, members, matches, strict=True):
        _match_parts(run, topics, row, topic, tokens.lengths.astype(float))

    every = list(zip((model, *ensemble.runs), (np.array([topic]), *members), strict=True))
    division = Division(
        topic,
        found.separation,
        float(np.mean(agreements)) if agreements else np.nan,
        ensemble.matches,
        ensemble.pooled,
        tuple(topics for _, topics in every),
        tuple(run.topic_word and run.topic_word.take_rows(topics) for run, topics in every),
    )
    labels = [np.append(label, np.full(len(topics), new)) for label, topics in zip(labels, members, strict=True)]
    pooled = None if ensemble.pooled is None else np.concatenate(labels)
    divisions = (*ensemble.divisions, division)
    return Ensemble(reported, tuple(runs), matches, ensemble.anchored, pooled, divisions=divisions)


def _only_part(run: Run, topics: np.ndarray, parts: np.ndarray) -> int | None:
    """The column of parts[document, part] that the sum of these topics follows better than it does the whole."""
    columns = np.column_stack([parts.sum(axis=1), parts, run.doc_topic.take_columns(topics).dense().sum(axis=1)])
    covariance = np.cov(columns.T)
    best = int(to_correlation(covariance[-1, :3], covariance[-1, -1], np.diag(covariance)[:3]).round(6).argmax())
    return best - 1 if best else None


def _own_tokens(tokens: Tokens, inside: np.ndarray) -> tuple[Tokens, np.ndarray]:
    """Return the tokens where inside[token] is true, and the documents that have any."""
    places = np.flatnonzero(inside)
    lengths = np.diff(np.searchsorted(places, tokens.starts))
    own = Tokens(tokens.words[places], np.append(0, lengths[lengths > 0].cumsum()), tokens.n_words)
    return own, np.flatnonzero(lengths)


def _cut_run(run: Run, topics: np.ndarray, tokens: Tokens, usual: np.ndarray, random: np.random.Generator) -> Cut:
    """A run's own division of the sum of these topics, from its own tokens and starts.

    A run that has only shares borrows usual[word], the reported topic's words, to tell its tokens from the others.
    """
    if run.topic_word is None:
        share = run.doc_topic.take_columns(topics).dense().sum(axis=1).clip(0, 1)
        shares, wanted = sparse.csr_array(np.column_stack([share, 1 - share])), np.array([True, False])
        phi = np.column_stack(
            [usual, kernels.counts.histogram(tokens.words, tokens.n_words) / len(tokens.words)]
        ).astype(np.float32)
    else:
        shares, phi = run.doc_topic.observed, word_table(run.topic_word)
        wanted = np.isin(np.arange(run.n_topics), topics)
    rows = shares.indptr.astype(np.int64), shares.indices.astype(np.int32), shares.data.astype(np.float32)
    inside = kernels.parts.draw_own(tokens.words, tokens.starts, rows, phi, wanted, int(random.integers(2**63)))
    own, documents = _own_tokens(tokens, inside)
    return cut(own, search(own, random), documents, tokens.n_documents)


def _divided(run: Run, topics: np.ndarray, found: Cut) -> Run:
    """The run with these topics divided. A run's own assignments are of no use to any check, and stay as they are."""
    alpha, words = run.alpha, run.topic_word
    if alpha is not None:
        alpha = np.append(alpha, alpha[topics])
        alpha[topics], alpha[run.n_topics :] = _in_two(alpha[topics], found.size)
    if words is not None:
        first, second = (_leaning_words(words.take_rows(topics), part) for part in (found.by_word, 1 - found.by_word))
        words = Distributions.stacked([_with_rows(words, topics, first), second])
    shares = divided_shares(run.doc_topic, topics, found.by_document, found.size)
    return replace(run, doc_topic=shares, topic_word=words, alpha=alpha)


def _leaning_words(rows: Distributions, leaning: np.ndarray) -> Distributions:
    """Each word's probability times leaning[word], scaled so that a row has the sum that it had."""
    part = sparse.csr_array(rows.observed.multiply(leaning))
    part.data *= np.repeat(rows.observed.sum(axis=1) / np.maximum(part.sum(axis=1), 1e-300), np.diff(part.indptr))
    return replace(rows, observed=part.astype(rows.observed.dtype))


def _with_rows(words: Distributions, topics: np.ndarray, rows: Distributions) -> Distributions:
    order = np.arange(words.shape[0])
    order[topics] = len(order) + np.arange(len(topics))
    return Distributions.stacked([words, rows]).take_rows(order)


def _match_parts(run: Run, divided: np.ndarray, matches: np.ndarray, topic: int, weights: np.ndarray) -> None:
    """Record in `matches` which of a divided run's topics match the two parts. Of several, the largest is taken."""
    sizes, free = run.doc_topic.mean(weights), divided[~np.isin(divided, np.delete(matches, topic))]
    for column, versions in ((topic, free), (-1, np.arange(run.n_topics - len(divided), run.n_topics))):
        if len(versions):
            matches[column] = versions[sizes[versions].argmax()]


def _undo(ensemble: Ensemble) -> Ensemble:
    *earlier, last = ensemble.divisions
    model, *runs = map(_joined, (ensemble.reported, *ensemble.runs), last.members, last.words)
    assert model.assignments is not None
    assignments = model.assignments - (model.assignments > model.n_topics)
    assignments[model.assignments == model.n_topics] = last.topic
    model = replace(model, assignments=assignments)
    runs = [model, *runs[1:]] if ensemble.anchored else runs
    return Ensemble(model, tuple(runs), last.matches, ensemble.anchored, last.pooled, divisions=tuple(earlier))


def _joined(run: Run, topics: np.ndarray, rows: Distributions | None) -> Run:
    """The run as it was before these topics were divided, when `rows` were their words."""
    n_topics, shares, words = run.n_topics - len(topics), run.doc_topic, run.topic_word

    def added(values: np.ndarray) -> np.ndarray:
        return values[:n_topics] + np.bincount(topics, values[n_topics:], n_topics)

    observed = shares.observed[:, :n_topics].copy()
    second = shares.observed[:, n_topics:]
    for part, topic in enumerate(topics):
        observed.data[observed.indices == topic] += second.data[second.indices == part]
    if words is not None and rows is not None:
        words = _with_rows(words.take_rows(slice(n_topics)), topics, rows)
    alpha = None if run.alpha is None else added(run.alpha)
    return replace(
        run, doc_topic=Distributions(observed, shares.row_weight, added(shares.prior)), topic_word=words, alpha=alpha
    )
