"""A study made of random numbers, for tests of writing and reading that need no fit."""

import dataclasses
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from topiccheck.checks.catalogue import completed
from topiccheck.checks.findings import CheckAnswer, Findings
from topiccheck.checks.study import Fit, Study, name_of_fit
from topiccheck.corpus.types import Corpus, Tokens
from topiccheck.ensemble.types import Ensemble
from topiccheck.models.distributions import Distributions
from topiccheck.models.run import Run
from topiccheck.notes import Note
from topiccheck.options import OF_THE_FIT, OF_THE_QUESTION, Options


def random_shares(rng, n_rows, n_columns):
    counts = sparse.csr_array(rng.poisson(0.7, (n_rows, n_columns)).astype(np.float32))
    return Distributions.from_counts(counts, rng.uniform(0.01, 0.1, n_columns))


def random_study(seed=0, n_rows=12, n_topics=3, names=None, **columns):
    """Of every six rows, the second is dropped and the fourth is held out."""
    rng = np.random.default_rng(seed)
    place = np.arange(n_rows) % 6
    rows, held = np.flatnonzero((place != 1) & (place != 3)), np.flatnonzero(place == 3)
    table = {"id": [f"d{row}" for row in range(n_rows)], "tokens": 4, "dropped": np.where(place == 1, "empty", "")}

    def tokens(n):
        return Tokens(rng.integers(0, 5, 4 * n, dtype=np.int32), np.arange(n + 1) * 4, 5)

    def run():
        assignments = rng.integers(0, n_topics, 4 * len(rows), dtype=np.uint16)
        shares = random_shares(rng, len(rows), n_topics), random_shares(rng, n_topics, 5)
        return Run(*shares, assignments, rng.random(n_topics), 0.01, trace=rng.random((3, 2)))

    corpus = Corpus(
        pd.DataFrame(table | columns),
        np.arange(n_rows),
        rows,
        tokens(len(rows)),
        ["café", "iron", "ship", "=sum", "море"],
        [f"text {row}" for row in rows],
        held,
        tokens(len(held)),
    )
    topics = {"topic": np.arange(n_topics), "name": names or "", "words": "iron ship", "share": rng.random(n_topics)}
    findings = Findings(
        topics=pd.DataFrame(topics | {"stability": np.nan, "verdict": "caution", "reason": f"Seed {seed}."}),
        topic_words=pd.DataFrame({"topic": [0, 0], "word": ["café", "=sum"], "probability": rng.random(2)}),
        arrays={"mi_rep/a/b": rng.random((2, n_topics, 2), np.float32)},
        summary={"documents": len(rows), "stability": float("nan"), "seconds": {"fit": float(seed)}},
        notes=(Note.warning("far-apart", "Dates are far apart."),),
    )
    runs = (run(), run())
    ensemble = Ensemble(runs[0], runs, np.tile(np.arange(n_topics), (2, 1)), anchored=True)
    options = Options(topics=n_topics, by=("party",), phrases=["corn laws"], seed=seed)
    return study_of(
        options, corpus, ensemble, completed(findings), holdout_shares=random_shares(rng, len(held), n_topics)
    )


def study_of(options, corpus, ensemble, findings, **of_the_fit):
    """A study with no judgements, whose findings count as today's."""
    settings, asked = ({name: getattr(options, name) for name in part} for part in (OF_THE_FIT, OF_THE_QUESTION))
    labels = [""] * ensemble.reported.n_topics
    fit = Fit(name_of_fit(ensemble), settings, corpus, ensemble, labels, **of_the_fit)
    return Study(fit, asked, findings=findings, answers={"made up": CheckAnswer("", Findings(), {})})


def assert_same(a, b):
    """Equal in value and in type, all the way down."""
    if isinstance(a, np.generic):
        a = a.item()
    if isinstance(a, Study):  # its options are stored as plain values, without the number of jobs
        a, b = (
            replace(one, fit=replace(one.fit, settings=one.options.record() | {"jobs": None}), asked={})
            for one in (a, b)
        )
    assert type(a) is type(b)
    if isinstance(a, pd.DataFrame):
        pd.testing.assert_frame_equal(a.reset_index(drop=True), b, check_exact=True)
    elif isinstance(a, np.ndarray):
        np.testing.assert_array_equal(a, b, strict=True)
    elif isinstance(a, sparse.csr_array):
        assert_same([a.shape, a.data, a.indices, a.indptr], [b.shape, b.data, b.indices, b.indptr])
    elif dataclasses.is_dataclass(a):
        assert_same(*({f.name: getattr(one, f.name) for f in dataclasses.fields(a) if f.compare} for one in (a, b)))
    elif isinstance(a, dict):
        assert_same(sorted(a.items(), key=lambda item: item[0]), sorted(b.items(), key=lambda item: item[0]))
    elif isinstance(a, list | tuple):
        for pair in zip(a, b, strict=True):
            assert_same(*pair)
    else:
        assert a == b or (a != a and b != b)


def visible_files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def table_files(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.csv")}


def speeches(n_documents=120, length=30, seed=0):
    """Short dated texts, each mostly about one of three subjects."""
    subjects = ["ship navy fleet sailor harbour", "corn wheat bread harvest farmer", "café théâtre opéra musée poésie"]
    words, rng = np.array([subject.split() for subject in subjects]), np.random.default_rng(seed)
    mixes = rng.dirichlet([0.2] * 3, n_documents)
    texts = [" ".join(words[rng.choice(3, length, p=mix), rng.integers(5, size=length)]) for mix in mixes]
    years = 1800 + np.arange(n_documents) * 4 // n_documents
    return pd.DataFrame({"year": years, "party": rng.choice(["Tory", "Whig"], n_documents), "text": texts})
