"""The audit: read texts, fit many runs, and check their consensus."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from topiccheck import limits
from topiccheck.build import build_corpus
from topiccheck.checks.declare import Case
from topiccheck.corpus.keywords import read_keywords
from topiccheck.corpus.types import Corpus
from topiccheck.ensemble.align import Pairs
from topiccheck.ensemble.capacity import require_memory
from topiccheck.ensemble.consensus import build_ensemble
from topiccheck.ensemble.fit import as_fitted, choose_settings, fit_ensemble
from topiccheck.ensemble.types import Ensemble
from topiccheck.ensemble.workers import Workers, open_workers
from topiccheck.interop.plan import outlier_notes
from topiccheck.interop.tools.function import as_recorded, call_runs
from topiccheck.models.family import family
from topiccheck.notes import Note, Progress, announce
from topiccheck.options import Options, takes
from topiccheck.questions.variables import read_variables
from topiccheck.stages import Stages
from topiccheck.workflows.examine import examine, prepare
from topiccheck.workflows.output import Call, Output, open_output
from topiccheck.workflows.result import Result


@dataclass(frozen=True)
class _Arguments(Options, Call):
    data: Any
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
    return audit_titled(data, title_of(data), out, progress, Options().updated(options), function)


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
    with open_output(out, data, options, options.keywords, options.themes) as output, open_workers(options) as workers:
        with stage("read"):
            if options.keywords is not None:
                options = replace(options, keywords=read_keywords(options.keywords, options))
            corpus, chosen = build_corpus(data, replace(options, no_texts=options.no_texts and not function), progress)
            options = replace(chosen, no_texts=options.no_texts)
            variables, notes = read_variables(corpus, options)
        fit = partial(_call, function) if function else _fit
        fitted, options, described = fit(corpus, options, notes, output, workers, stage)
        study = examine(Case(corpus, variables, *fitted, options, workers), stage, notes, title=title, **described)
        with stage("write", "Writing" if out else None):
            output.publish(study)
    return Result(study)


Fitted = tuple[tuple[Ensemble, Pairs], Options, dict[str, Any]]  # the last is what the summary says of the fit


def _fit(
    corpus: Corpus, options: Options, notes: list[Note], output: Output, workers: Workers, stage: Stages
) -> Fitted:
    settings, options, choices = choose_settings(corpus, options)
    options = prepare(corpus, options, settings.topics)
    require_memory(corpus, settings, workers)
    notes += choices
    announce([*corpus.notes, *notes])
    fitted = fit_ensemble(corpus.tokens, settings, workers, stage, output.checkpoints(corpus.tokens, settings))
    return fitted, *as_fitted(corpus.tokens, settings, fitted[0].runs, options)


def _call(
    function: Any, corpus: Corpus, options: Options, notes: list[Note], output: Output, workers: Workers, stage: Stages
) -> Fitted:
    prepare(corpus, options, limits.MAX_TOPICS)
    announce([*corpus.notes, *notes])
    with stage("fit"):
        runs, said = call_runs(function, corpus, options, output.checkpoints, stage.progress)
    with stage("consensus", "Pooling the runs"):
        ensemble, pairs = build_ensemble(runs, corpus.tokens, options.seed, workers)
    said += outlier_notes(ensemble.reported, corpus)
    announce(said)
    notes += said
    return (ensemble, pairs), as_recorded(options, ensemble.reported.n_topics), {"words_from": "texts"}


def title_of(data: Any) -> str:
    """The name of the input, where it is one file or folder."""
    source = data[0] if isinstance(data, list | tuple) and len(data) == 1 else data
    return Path(source).resolve().name if isinstance(source, str | os.PathLike) and os.path.exists(source) else ""
