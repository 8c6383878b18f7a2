"""Runs from the user's own model: a function of the texts and a seed."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from topiccheck.corpus.columns import counted, listing
from topiccheck.corpus.types import Corpus, Tokens
from topiccheck.corpus.uncounted import counted_passages
from topiccheck.errors import InputError
from topiccheck.interop.recognise import read_plain
from topiccheck.interop.tables.share_table import as_matrix, read_matrix
from topiccheck.interop.types import Foreign
from topiccheck.models.family import Settings
from topiccheck.models.run import Run
from topiccheck.notes import Note, Progress
from topiccheck.options import Options

MODEL = "function"  # the option `model`, as a result records it

Function = Callable[[list[str], int], Any]
Keeper = Callable[[Tokens | None, Settings], Any]  # gives the Checkpoints of that fit, or None where nothing is kept


def seed_of(seed: int, run: int) -> int:
    """Below 2**31, which every library takes. Audits with different seeds share no run."""
    return int(np.random.SeedSequence(seed, spawn_key=(run,)).generate_state(1)[0] >> 1)


def call_runs(
    function: Function, corpus: Corpus, options: Options, keeper: Keeper, progress: Progress | None = None
) -> tuple[list[Run], list[Note]]:
    """Call the function for one seed after another, always on the same list of the modelled documents' texts.

    Nothing in a function's code tells which data and settings it will use. So the first run is always made, and what
    it returns names the fit: saved runs are taken up only by a function that repeats their first run exactly.
    """
    notes = _unused(options)
    if corpus.texts is None:
        raise InputError("A function as the model is given texts, and the input has only counts. Give the texts.")
    texts = counted_passages(corpus, np.arange(len(corpus.rows)))
    ids = corpus.table["id"].iloc[corpus.rows].tolist()
    runs: list[Run] = []
    checkpoints = None
    for number in range(options.runs):
        if progress:
            progress("Fitting", number / options.runs)
        run = checkpoints and checkpoints.load(number)
        if not isinstance(run, Run):
            try:
                found = _call(function, texts, ids, seed_of(options.seed, number))
            except InputError as error:
                kept = _kept(number, checkpoints is not None)
                raise InputError(f"Run {number + 1} of {options.runs}: {error}{kept}") from error.__cause__
            run = Run(found.run.doc_topic)
            if number == 0:
                notes += found.notes
                checkpoints = keeper(corpus.tokens, _identity(run, texts, options.seed))
            elif checkpoints:
                checkpoints.save(number, run)
        runs.append(run)
    if progress:
        progress("Fitting", 1.0)
    notes.append(_described(runs, options.seed))
    if len(runs) > 1 and len(set(map(_digest, runs))) == 1:  # every topic would pass for reproducible
        text = (
            "Your function gave the same answer for every seed, so it counts as one run, and reproducibility was not "
            "checked. Pass the seed on, as in UMAP(random_state=seed)."
        )
        return runs[:1], [*notes, Note.omitted("function-ignores-seed", text)]
    return runs, notes


def _unused(options: Options) -> list[Note]:
    if refused := [name for name in ("holdout", "keywords") if getattr(options, name)]:
        raise InputError(f"{refused[0]} works only with our own models, and model is a function. Leave it out.")
    usual = Options()
    ours = ("topics", "alpha", "beta", "iterations", "optimize_every", "exact")
    if given := [name for name in ours if getattr(options, name) != getattr(usual, name)]:
        text = f"Ignored {listing(given)}, since your function decides how the model is fitted."
        return [Note.warning("function-ignores-options", text)]
    return []


def _call(function: Function, texts: list[str], ids: list[str], seed: int) -> Foreign:
    try:
        answer = function(list(texts), seed)  # a copy, which it may shuffle or clean
    except Exception as error:
        raise InputError(
            f"your function, called with {counted(len(texts), 'text')} and the seed {seed}, raised "
            f"{type(error).__name__}: {str(error).rstrip('.')}. It must work as function(texts, seed)."
        ) from error
    if isinstance(answer, tuple) and len(answer) == 2 and hasattr(answer[0], "__len__"):
        answer = answer[0]  # BERTopic's fit_transform gives the labels and their probabilities
    if isinstance(answer, pd.Series | pd.DataFrame):
        answer = _in_order(answer, texts, ids)
    wanted = f"Return a label or a row of shares for each of the {len(texts):,} texts that it is given, in their order."
    if (found := read_plain(answer, "your function's answer", Options(), _read_matrix)) is None:
        raise InputError(f"your function returned {'None' if answer is None else type(answer).__name__}. {wanted}")
    if len(found.documents) != len(texts):
        raise InputError(
            f"your function returned {counted(len(found.documents), 'row')}. {wanted} They are the documents after "
            "any splitting and without the empty ones, so work on that list and not on your own."
        )
    if found.run.n_topics > len(texts):
        raise InputError(f"your function returned more topics ({found.run.n_topics:,}) than there are texts. {wanted}")
    return found


def _in_order(answer: pd.Series | pd.DataFrame, texts: list[str], ids: list[str]) -> pd.Series | pd.DataFrame:
    """Rows in the texts' order, where the index holds their places in the list, the texts themselves or their ids."""
    index = answer.index
    if index.nlevels > 1:
        return answer
    for keys in [range(len(texts))] if pd.api.types.is_numeric_dtype(index) else [texts, ids]:
        wanted = pd.Index(keys)
        if len(index) == len(wanted) and not index.hasnans and set(index) == set(wanted):
            order = np.empty(len(index), int)
            order[wanted.argsort()] = index.argsort()
            if index[order].tolist() == list(keys):
                return answer if index.equals(wanted) else answer.iloc[order].reset_index(drop=True)
    return answer


def _read_matrix(matrix: Any, name: str) -> Foreign:
    """A file's blank cell is 0, but a model that computes NaN has failed."""
    matrix = as_matrix(matrix, name)
    if np.isnan(sparse.csr_array(matrix, dtype=float).data).any():
        raise InputError(f"{name} holds NaN. Return shares of 0 or more, and a row of zeros for a text in no topic.")
    return read_matrix(matrix, name)


def _kept(finished: int, saved: bool) -> str:
    if finished < 2:
        return ""
    if not saved:
        return " Give out= a folder, and finished runs are kept."
    return f" The {finished} finished runs are kept. The same call repeats the first as a test, and goes on from here."


def _digest(run: Run) -> str:
    """Return a checksum of the run's shares, rounded so that the order of a sum does not matter."""
    shares = run.doc_topic.observed.sorted_indices()
    parts = shares.indptr.astype(np.int64), shares.indices.astype(np.int64), shares.data.round(5)
    return hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest()


def _identity(first: Run, texts: list[str], seed: int) -> Settings:
    digest = hashlib.sha256(_digest(first).encode())
    for text in texts:
        digest.update(text.encode(errors="replace") + b"\0")
    return Settings(f"{MODEL} {digest.hexdigest()}", first.n_topics, 0, 0, 0.0, 0.0, 0, seed)


def _described(runs: list[Run], seed: int) -> Note:
    fewest, most = (bound(run.n_topics for run in runs) for bound in (min, max))
    found = counted(most, "topic") if fewest == most else f"from {fewest:,} to {most:,} topics"
    text = f"Your function found {found} in {counted(len(runs), 'run')}. Their seeds come from seed {seed}."
    return Note.choice("function-runs", text)


def as_recorded(options: Options, n_topics: int) -> Options:
    return replace(options, model=MODEL, topics=n_topics, alpha=None, beta=None)
