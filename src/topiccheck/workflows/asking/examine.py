"""Putting a question to a set of topics: every check that the corpus and the runs can support."""

import platform
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from topiccheck.checks.catalogue import MODULES
from topiccheck.checks.declare import Case
from topiccheck.checks.findings import Findings
from topiccheck.checks.run import run_checks
from topiccheck.checks.study import Study
from topiccheck.checks.subjects.embeddings import require_embeddings, with_embeddings
from topiccheck.checks.subset import Subset
from topiccheck.corpus.keywords import keyword_names
from topiccheck.corpus.types import Corpus
from topiccheck.ensemble.divide import with_divisions
from topiccheck.judgements.coding import Coding
from topiccheck.judgements.divided import require_topics
from topiccheck.judgements.names import read_names, read_themes
from topiccheck.judgements.other_fit import Fit
from topiccheck.models.distributions import Distributions
from topiccheck.models.family import infer
from topiccheck.notes import Note, announce
from topiccheck.options import ITERATIONS, Options
from topiccheck.questions.question import Question
from topiccheck.questions.variables import read_groups
from topiccheck.workflows.asking.codes import add_codes, stored_coding

_VERSIONS = {"python": platform.python_version()} | {
    package: version(package) for package in ("topiccheck", "numba", "numpy", "scipy", "pandas")
}


def resolve(question: Question) -> list[Note]:
    """Refuse before any long work what would fail after it. The notes say what was chosen for the user."""
    subset = Subset.of(question)
    on_the_formula = [] if question.options.effects is None else subset.question.design_notes
    if question.options.label is not None:
        read_groups(question.corpus, question.options.label)
    return [*subset.notes, *subset.question.notes, *on_the_formula]


def with_judgements(options: Options, n_topics: int, fit: Fit | None = None) -> Options:
    """With the names and the themes as plain lists. A file that lists its topics' words is held against the `fit`."""
    names = [""] * n_topics if options.names is None else read_names(options.names, n_topics, options, fit)
    for topic, name in enumerate(keyword_names(options.keywords or [])):
        names[topic] = names[topic] or name
    themes = {} if options.themes is None else read_themes(options.themes, n_topics, options, fit)
    pairs = [[topic, theme] for theme, topics in themes.items() for topic in topics]
    return replace(options, names=names if any(names) else None, themes=pairs or None)


def coding_for_fit(folder: Path | None, corpus: Corpus, options: Options, n_topics: int) -> Coding:
    """The folder's codes and the given ones. A faulty sheet, or file of names or themes, is refused before the fit."""
    require_embeddings(corpus, options)
    require_topics(options, n_topics)
    judged, coding = with_judgements(options, n_topics + len(options.divide or ())), stored_coding(folder, corpus)
    return coding if options.codes is None else add_codes(coding, options.codes, corpus, judged)


def examine(
    case: Case, notes: Sequence[Note] = (), held: Distributions | None = None, saved: bool = False, **described: Any
) -> Study:
    """`notes` are about the fit, and were announced already. `described` goes into the summary.

    `held` are the shares of the held-out documents, if they are known. With a `saved` fit, a refusal loses nothing.
    """
    corpus, options = case.corpus, replace(case.options, iterations=case.options.iterations or ITERATIONS)
    with case.stage("divide"):
        ensemble = with_divisions(case.ensemble, corpus.tokens, options.divide or (), options.seed, case.workers)
    held = held if ensemble is case.ensemble else None
    topic_word = ensemble.reported.topic_word
    fit = Fit(topic_word.blocks if topic_word else None, corpus.vocabulary, refuse=saved)
    options = with_judgements(options, ensemble.reported.n_topics, fit)
    coding = case.coding if options.codes is None else add_codes(case.coding, options.codes, corpus, options)
    options = replace(options, codes=None)
    case = replace(case, ensemble=ensemble, options=options, coding=coding, found=Findings(summary=described))
    case = with_embeddings(case)
    found = run_checks(case, MODULES)
    announce([*fit.notes, *found.notes])
    summary = _summary(case) | {"seconds": dict(case.stage.seconds)} | found.summary | described
    # A fit that had not converged is said before anything else.
    first = found.notes[:1] if summary["converged"] is False else ()
    every = dict.fromkeys([*first, *corpus.notes, *resolve(case.question), *notes, *fit.notes, *found.notes])
    if held is None and corpus.holdout is not None:
        held = infer(ensemble.reported, corpus.holdout, options.seed).doc_topic
    found = replace(found, summary=summary, notes=tuple(every))
    return Study(case.options, corpus, ensemble, found, held, tuple(notes), case.answers, case.coding, case.embeddings)


def _summary(case: Case) -> dict[str, Any]:
    corpus, ensemble, within = case.corpus, case.ensemble, Subset.of(case.question).question
    summary = {
        "documents": len(corpus.rows),
        "documents_dropped": int((corpus.table["dropped"] != "").sum()),
        "tokens": None if corpus.tokens is None else len(corpus.tokens.words),
        "vocabulary": len(corpus.vocabulary),
        "topics": ensemble.reported.n_topics,
        "runs": len(ensemble.runs),
        "stability": None,
        "reported": "run" if ensemble.anchored else "consensus",
        "consensus": None if ensemble.anchored else "one to one" if ensemble.pooled is None else "pooled",
        "options": replace(case.options, period=within.time.period_length if within.time else None).record(),
        "versions": versions(),
    }
    if within.variables or case.options.effects:
        summary["unit"] = {"description": within.units.description, "count": len(set(within.unit.tolist()))}
    if case.options.subset:
        summary["documents_in_subset"] = len(within.corpus.rows)
    return summary


def versions() -> dict[str, str]:
    return dict(_VERSIONS)
