"""Running every check that a corpus and its runs can support."""

import platform
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.checks.coherence import describe_words
from topiccheck.checks.convergence import check_convergence
from topiccheck.checks.corpus_change import check_corpus_change
from topiccheck.checks.drift import check_drift
from topiccheck.checks.excerpts import choose_excerpts
from topiccheck.checks.findings import Findings, merge
from topiccheck.checks.handover import find_handovers
from topiccheck.checks.holdout import check_holdout
from topiccheck.checks.labels import check_labels
from topiccheck.checks.stability import check_stability
from topiccheck.checks.study import Study
from topiccheck.checks.trends import check_trends
from topiccheck.checks.verdicts import judge
from topiccheck.corpus.names import read_names
from topiccheck.corpus.types import Corpus, Variable
from topiccheck.corpus.variables import read_groups
from topiccheck.ensemble.align import Pairs
from topiccheck.ensemble.types import Ensemble
from topiccheck.ensemble.workers import Workers
from topiccheck.notes import Note, Progress, announce
from topiccheck.options import Options
from topiccheck.workflows.stages import Stages

FIRST_COLUMNS = ["topic", "words", "share", "stability", "verdict", "reason", "name"]


def examine(
    corpus: Corpus,
    variables: list[Variable],
    ensemble: Ensemble,
    pairs: Pairs,
    options: Options,
    workers: Workers,
    progress: Progress | None = None,
    notes: Sequence[Note] = (),
    seconds: dict[str, float] | None = None,
) -> Study:
    """`notes` were announced already. A check that the input cannot support leaves a note in its place."""
    stage, model, holdout_shares = Stages(progress, dict(seconds or {})), ensemble.model, None
    time = next((variable for variable in variables if variable.is_time), None)
    names = read_names(options.names, model.n_topics, options) if options.names is not None else None
    options = replace(options, names=names, time=time.name if time else None)

    with stage("stability", "Checking stability"):
        found = merge(check_convergence(ensemble.runs), _describe(corpus, ensemble, names))
        titles = [_title(topic) for topic in found.topics.itertuples()]
        parts = [
            found,
            check_stability(ensemble, pairs, options, titles),
            choose_excerpts(model.doc_topic, corpus, time),
        ]
    parts.extend(_check_variables(corpus, variables, ensemble, options, workers, stage))
    if corpus.holdout is not None:
        with stage("holdout", "Scoring held-out documents"):
            found, holdout_shares = check_holdout(ensemble, corpus.holdout, options, workers, pairs)
            parts.append(found)
    if options.label is not None:
        with stage("labels", "Comparing with the labels"):
            parts.append(check_labels(model.doc_topic, *read_groups(corpus, options.label), options))

    found = merge(*parts)
    announce(found.notes)
    verdicts = Findings(topics=judge(found, options.time, titles, options))
    chosen = replace(options, period=time.period_length if time else None)
    summary = _summary(corpus, ensemble, chosen) | {"seconds": stage.seconds}
    found = merge(Findings(summary=summary), found, verdicts)
    topics = found.topics[list(dict.fromkeys([*FIRST_COLUMNS, *found.topics]))]
    # A fit that had not converged is said before anything else.
    first = found.notes[:1] if found.summary["converged"] is False else ()
    all_notes = tuple(dict.fromkeys([*first, *corpus.notes, *notes, *found.notes]))
    return Study(
        options, corpus, ensemble, replace(found, topics=topics, notes=all_notes), holdout_shares, tuple(notes)
    )


def _describe(corpus: Corpus, ensemble: Ensemble, names: list[str] | None) -> Findings:
    model = ensemble.model
    share = model.doc_topic.mean(corpus.weights)
    topics = pd.DataFrame({"topic": np.arange(model.n_topics), "name": names or "", "share": share})
    if model.topic_word is None:
        note = Note("omitted", "Topics have no words, coherence or exclusivity. Give their words with --topic-words.")
        return Findings(topics=topics.assign(words="", coherence=np.nan, exclusivity=np.nan), notes=(note,))
    return merge(Findings(topics=topics), describe_words(model.topic_word, corpus.vocabulary, corpus.tokens))


def _title(topic: Any) -> str:
    known_as = topic.name or ", ".join(topic.words.split()[:3])
    return f"topic {topic.topic} ({known_as})" if known_as else f"topic {topic.topic}"


def _check_variables(
    corpus: Corpus, variables: list[Variable], ensemble: Ensemble, options: Options, workers: Workers, stage: Stages
) -> Iterator[Findings]:
    model, tokens, times = ensemble.model, corpus.tokens, [variable for variable in variables if variable.is_time]
    if not times:
        yield _omitted("Change over time was not checked. Name a column of dates or years with --time.")
    if not variables:
        return
    with stage("trends", "Estimating trends"):
        trends = check_trends(ensemble, corpus.weights, variables, options)
        yield trends
        for time in times:
            if model.topic_word is not None:
                yield find_handovers(ensemble, corpus.weights, corpus.vocabulary, time, trends.movement, options)
    if tokens is None or model.assignments is None:
        yield _omitted(
            "Drift was not checked. It needs the documents' words (--corpus) and the topics' (--topic-words)."
        )
        return
    state = (tokens, model.assignments, model.n_topics)
    with stage("drift"):
        yield check_drift(*state, corpus.vocabulary, variables, options, workers, stage.progress)
    for variable in variables:
        with stage("drift", "Comparing words with topics"):
            yield check_corpus_change(*state, variable, options, workers)


def _omitted(text: str) -> Findings:
    return Findings(notes=(Note("omitted", text),))


def _summary(corpus: Corpus, ensemble: Ensemble, options: Options) -> dict[str, Any]:
    return {
        "documents": len(corpus.rows),
        "documents_dropped": int((corpus.table["dropped"] != "").sum()),
        "tokens": None if corpus.tokens is None else len(corpus.tokens.words),
        "vocabulary": len(corpus.vocabulary),
        "topics": ensemble.model.n_topics,
        "runs": len(ensemble.runs),
        "stability": None,
        "reported": "run" if ensemble.anchored else "consensus",
        "options": options.record(),
        "versions": versions(),
    }


def versions() -> dict[str, str]:
    packages = ("topiccheck", "numba", "numpy", "scipy", "pandas")
    return {"python": platform.python_version()} | {package: version(package) for package in packages}


def with_summary(study: Study, **entries: Any) -> Study:
    return replace(study, findings=replace(study.findings, summary=study.findings.summary | entries))
