"""Running every check that a corpus and its runs can support."""

import platform
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from topiccheck.checks.catalogue import run_checks
from topiccheck.checks.declare import Case
from topiccheck.checks.findings import Findings, merge
from topiccheck.checks.study import Study
from topiccheck.checks.themes import check_themes
from topiccheck.corpus.keywords import keyword_names
from topiccheck.corpus.types import Corpus
from topiccheck.ensemble.types import Ensemble
from topiccheck.models.family import infer
from topiccheck.notes import Note, announce
from topiccheck.options import ITERATIONS, Options
from topiccheck.questions.design import check_formula
from topiccheck.questions.names import read_names, read_themes
from topiccheck.questions.variables import read_groups
from topiccheck.stages import Stages


def prepare(corpus: Corpus, options: Options, n_topics: int) -> Options:
    """Refuse before any fitting what would fail after it. Names and themes come back as plain lists."""
    check_formula(corpus, options)
    if options.label is not None:
        read_groups(corpus, options.label)
    names = [""] * n_topics if options.names is None else read_names(options.names, n_topics, options)
    for topic, name in enumerate(keyword_names(options.keywords or [])):
        names[topic] = names[topic] or name
    themes = {} if options.themes is None else read_themes(options.themes, n_topics, options)
    pairs = [[topic, theme] for theme, topics in themes.items() for topic in topics]
    return replace(options, names=names if any(names) else None, themes=pairs or None)


def examine(case: Case, stage: Stages, notes: Sequence[Note] = (), **described: Any) -> Study:
    """`notes` were announced already. `described` goes into the summary."""
    ensemble, time, n_topics = case.ensemble, case.time, case.ensemble.reported.n_topics
    options = replace(prepare(case.corpus, case.options, n_topics), time=time.name if time else None)
    options = replace(options, iterations=options.iterations or ITERATIONS)
    corpus = replace(case.corpus, texts=None) if options.no_texts else case.corpus
    case = replace(case, corpus=corpus, options=options, progress=stage.progress, found=Findings(summary=described))
    found = run_checks(case, stage)
    if options.themes:
        found = merge(
            found, check_themes(replace(case, found=found), read_themes(options.themes, n_topics, options), stage)
        )
    announce(found.notes)
    chosen = replace(options, period=time.period_length if time else None)
    summary = _summary(corpus, ensemble, chosen) | {"seconds": dict(stage.seconds)} | found.summary | described
    # A fit that had not converged is said before anything else.
    first = found.notes[:1] if summary["converged"] is False else ()
    found = replace(found, summary=summary, notes=tuple(dict.fromkeys([*first, *corpus.notes, *notes, *found.notes])))
    held = None if corpus.holdout is None else infer(ensemble.reported, corpus.holdout, options.seed).doc_topic
    return Study(options, corpus, ensemble, found, held, tuple(notes))


def _summary(corpus: Corpus, ensemble: Ensemble, options: Options) -> dict[str, Any]:
    return {
        "documents": len(corpus.rows),
        "documents_dropped": int((corpus.table["dropped"] != "").sum()),
        "tokens": None if corpus.tokens is None else len(corpus.tokens.words),
        "vocabulary": len(corpus.vocabulary),
        "topics": ensemble.reported.n_topics,
        "runs": len(ensemble.runs),
        "stability": None,
        "reported": "run" if ensemble.anchored else "consensus",
        "consensus": None if ensemble.anchored else "one to one" if ensemble.pooled is None else "pooled",
        "options": options.record(),
        "versions": versions(),
    }


def versions() -> dict[str, str]:
    packages = ("topiccheck", "numba", "numpy", "scipy", "pandas")
    return {"python": platform.python_version()} | {package: version(package) for package in packages}
