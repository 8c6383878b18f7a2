"""The audit: read texts, fit many runs, and check their consensus."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from topiccheck import limits
from topiccheck.build import build_corpus
from topiccheck.checks.declare import Case
from topiccheck.corpus.keywords import read_keywords
from topiccheck.ensemble.capacity import require_memory
from topiccheck.ensemble.consensus import build_ensemble
from topiccheck.ensemble.fit import as_fitted, choose_settings, fit_ensemble
from topiccheck.ensemble.workers import open_workers
from topiccheck.interop.plan import outlier_notes
from topiccheck.interop.tools.function import as_recorded, call_runs
from topiccheck.models.family import family
from topiccheck.notes import Progress, announce
from topiccheck.options import OF_AN_AUDIT, Common, Fitting, Options, Reading, takes
from topiccheck.questions.question import Question
from topiccheck.stages import Stages
from topiccheck.workflows.asking.examine import coding_for_fit, examine, resolve
from topiccheck.workflows.asking.no_texts import without_texts
from topiccheck.workflows.output import Call, open_output
from topiccheck.workflows.result import Result


@dataclass(frozen=True)
class _Arguments(Fitting, Reading, Common, Call):
    data: Any
    keywords: Any = field(default=None, kw_only=True)
    model: Any = field(default="lda", kw_only=True)


@takes(_Arguments)
def audit(
    data: Any, *, out: str | os.PathLike[str] | None = None, progress: Progress | None = None, **options: Any
) -> Result:
    """Fit a topic model many times, and say which of its topics can be trusted.

    data: a path or a list of paths, a data frame, a list of texts, or a SciPy matrix of counts.
    out: a folder for the tables, the report and the store. With it, an interrupted audit resumes.
    progress: called with the name of a stage and the fraction of it that is done.
    model: besides a name, a function (texts, seed) that gives each text a label or a row of shares.
    options: the flags of `topiccheck audit`, with underscores for hyphens.
    """
    function = options.pop("model") if callable(options.get("model")) else None
    return audit_titled(data, title_of(data), out, progress, Options().updated(options, OF_AN_AUDIT), function)


def audit_titled(
    data: Any,
    title: str,
    out: str | os.PathLike[str] | None,
    progress: Progress | None,
    options: Options,
    function: Callable[[list[str], int], Any] | None = None,
) -> Result:
    family(options.model)
    stage = Stages(progress)
    with open_output(out, data, options) as output, open_workers(options) as workers:
        with stage("read"):
            if options.keywords is not None:
                options = replace(options, keywords=read_keywords(options.keywords, options))
            corpus, chosen = build_corpus(data, replace(options, no_texts=options.no_texts and not function), progress)
            options = replace(chosen, no_texts=options.no_texts)
            question = Question(without_texts(corpus) if options.no_texts else corpus, options)
            announce([*question.corpus.notes, *resolve(question)])
        if function:
            coding = coding_for_fit(output.folder, question.corpus, options, limits.MAX_TOPICS)
            with stage("fit"):
                runs, notes = call_runs(function, corpus, options, output.checkpoints, progress)
            with stage("consensus", "Pooling the runs"):
                fitted = build_ensemble(runs, corpus.tokens, options.seed, workers)
            notes += outlier_notes(fitted[0].reported, corpus)
            announce(notes)
            options = as_recorded(options, fitted[0].reported.n_topics)
            described: dict[str, Any] = {"words_from": "texts"}
        else:
            settings, options, notes = choose_settings(corpus, options)
            coding = coding_for_fit(output.folder, question.corpus, options, settings.topics)
            require_memory(corpus, settings, workers)
            announce(notes)
            fitted = fit_ensemble(corpus.tokens, settings, workers, stage, output.checkpoints(corpus.tokens, settings))
            options, described = as_fitted(corpus.tokens, settings, fitted[0].runs, options)
        case = Case.of_fit(question, fitted, replace(options, codes=None), workers, stage=stage, coding=coding)
        study = examine(case, notes, title=title, **described)
        with stage("write", "Writing" if out else None):
            output.publish(study)
    return Result(study, output.folder)


def title_of(data: Any) -> str:
    """The name of the input, where it is one file or folder."""
    source = data[0] if isinstance(data, list | tuple) and len(data) == 1 else data
    return Path(source).resolve().name if isinstance(source, str | os.PathLike) and os.path.exists(source) else ""
