"""Putting a study's question to its topics: every check that the corpus and the runs can support."""

import platform
from collections.abc import Iterable, Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from topiccheck.checks.catalogue import MODULES
from topiccheck.checks.declare import Case
from topiccheck.checks.findings import Findings
from topiccheck.checks.run import run_checks
from topiccheck.checks.study import Study
from topiccheck.checks.subjects.embeddings import with_embeddings
from topiccheck.checks.subset import Subset
from topiccheck.corpus.columns import question_column
from topiccheck.ensemble.align import Pairs
from topiccheck.ensemble.divide import with_divisions
from topiccheck.ensemble.workers import Workers, open_workers
from topiccheck.models.family import infer
from topiccheck.notes import Note, Progress, announce
from topiccheck.options import ITERATIONS
from topiccheck.questions.evidence import evidence_sentence
from topiccheck.questions.question import Question
from topiccheck.questions.variables import read_groups
from topiccheck.stages import Stages

_VERSIONS = {"python": platform.python_version()} | {
    package: version(package) for package in ("topiccheck", "numba", "numpy", "scipy", "pandas")
}


def resolve(question: Question) -> list[Note]:
    """Refuse before any long work what would fail after it. The notes say what was chosen for the user."""
    for name in question.options.cite:
        question_column(question.corpus.table, name, "--cite")
    subset = Subset.of(question)
    on_the_formula = [] if question.options.effects is None else subset.question.design_notes
    if question.options.label is not None:
        read_groups(question.corpus, question.options.label, question.options)
    notes = [*subset.notes, *subset.question.notes, *on_the_formula]
    if (sentence := evidence_sentence(subset.question.units)) and question.options.unit is None:
        brief = f"as evidence, {sentence.removeprefix('The evidence is ').removesuffix('.')} (--unit)"
        notes.append(Note.choice("unit", f"{sentence} --unit overrides this.", brief))
    elif sentence:
        notes.append(Note.choice("unit", sentence))
    return list(dict.fromkeys(notes))


def up_to_date(study: Study, progress: Progress | None = None) -> Study:
    """Return the study with findings that have seen all of its log."""
    return study if study.seen == study.log.ids else _examined_quietly(study, progress)


def presentable(study: Study) -> Study:
    """Return the study with findings of today's checks, which pages and charts need. An old store has none."""
    text = (
        "This result is from an earlier release, and these figures were worked out again by today's methods. "
        "They may differ from the tables in its own folder, which stay as they were stored until you ask it something. "
        "Until then, those also lack any codes that were given in the live page but never used."
    )
    return study if study.answers else _examined_quietly(study, None, Note.warning("worked-out-again", text))


def _examined_quietly(study: Study, progress: Progress | None, *remarks: Note) -> Study:
    with open_workers(study.options) as workers:
        return examine(study, workers, Stages(progress), remarks, study.findings.notes)


def as_divided(study: Study, workers: Workers) -> Study:
    """Return the study with the divisions that its log asks for."""
    ensemble = with_divisions(study.ensemble, study.corpus.tokens, study.topics.divided, study.options.seed, workers)
    if ensemble is study.ensemble:
        return study
    return replace(study, fit=replace(study.fit, ensemble=ensemble, holdout_shares=None))


def examine(
    study: Study,
    workers: Workers,
    stage: Stages,
    remarks: Sequence[Note] = (),
    said: Iterable[Note] = (),
    compared: Sequence[tuple[Any, Pairs]] = (),
) -> Study:
    """Return the study with new findings. Only the checks whose inputs have changed run again.

    `remarks` join the findings' notes. Notes that were `said` already are not announced again.
    """
    with stage("divide"):
        study = as_divided(study, workers)
    fit, options, known = study.fit, study.options, set(said)
    on_the_question = resolve(study.question)
    announce(note for note in on_the_question if note not in known)
    recorded = replace(options, iterations=options.iterations or ITERATIONS)
    case = Case(study.question, fit.ensemble, recorded, workers, stage, Findings(summary=fit.about), study.judgements)
    case = with_embeddings(replace(case, embeddings=fit.embeddings, earlier=study.answers, compared=list(compared)))
    found = fit.stored.restore(run_checks(case, MODULES), options, fit.ensemble.divided)
    announce(note for note in (*remarks, *found.notes) if note not in known)
    seconds = study.findings.summary.get("seconds", {}) | stage.seconds  # a check that did not run keeps its time
    summary = _summary(case, study) | {"seconds": seconds} | found.summary | fit.about
    first = found.notes[:1] if summary["converged"] is False else ()  # that is said before anything else
    notes = dict.fromkeys([*first, *fit.corpus.notes, *on_the_question, *fit.notes, *remarks, *found.notes])
    if fit.holdout_shares is None and fit.corpus.holdout is not None:
        fit = replace(fit, holdout_shares=infer(fit.ensemble.reported, fit.corpus.holdout, options.seed).doc_topic)
    if case.embeddings is not fit.embeddings:
        fit = replace(fit, embeddings=case.embeddings)
    asked, findings = study.asked | {"embeddings": case.options.embeddings}, replace(found, notes=tuple(notes))
    return Study(fit, asked, study.log, replace(findings, summary=summary), case.answers, study.log.ids, study.question)


def _summary(case: Case, study: Study) -> dict[str, Any]:
    corpus, ensemble, within = case.corpus, case.ensemble, Subset.of(case.question).question
    options = replace(case.options, period=within.time.period_length if within.time else None)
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
        "options": options.record() | study.topics.as_options(),
        "versions": versions(),
    }
    if units := within.units:
        first = next(iter(units.values()))
        summary["unit"] = {"description": first.name, "count": first.count}
        summary["units"] = {name: {"unit": unit.name, "count": unit.count} for name, unit in units.items()}
        summary["evidence"] = evidence_sentence(units)
    if case.options.subset:
        summary["documents_in_subset"] = len(within.corpus.rows)
    return summary


def versions() -> dict[str, str]:
    return dict(_VERSIONS)
