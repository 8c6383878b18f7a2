"""Running every check that a corpus and its runs can support."""

import platform
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from topiccheck.checks.catalogue import run_checks
from topiccheck.checks.declare import Case
from topiccheck.checks.study import Study
from topiccheck.corpus.names import read_names
from topiccheck.corpus.types import Corpus
from topiccheck.ensemble.types import Ensemble
from topiccheck.models.family import infer
from topiccheck.notes import Note, announce
from topiccheck.options import Options
from topiccheck.stages import Stages


def examine(case: Case, stage: Stages, notes: Sequence[Note] = (), **described: Any) -> Study:
    """`notes` were announced already. `described` goes into the summary."""
    corpus, ensemble, time, options = case.corpus, case.ensemble, case.time, case.options
    names = read_names(options.names, ensemble.reported.n_topics, options) if options.names is not None else None
    options = replace(options, names=names, time=time.name if time else None)
    found = run_checks(replace(case, options=options, progress=stage.progress), stage)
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
        "options": options.record(),
        "versions": versions(),
    }


def versions() -> dict[str, str]:
    packages = ("topiccheck", "numba", "numpy", "scipy", "pandas")
    return {"python": platform.python_version()} | {package: version(package) for package in packages}
