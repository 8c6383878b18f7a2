"""The audit: read texts, fit many runs, and check their consensus."""

import os
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from topiccheck.build import build_corpus
from topiccheck.corpus.keywords import read_keywords
from topiccheck.ensemble.consensus import build_ensemble
from topiccheck.interop.plan import outlier_notes
from topiccheck.interop.tools.function import Function, as_recorded, call_runs
from topiccheck.models.family import family
from topiccheck.notes import Progress
from topiccheck.options import OF_AN_AUDIT, Common, Fitting, Judging, Options, Reading, takes
from topiccheck.workflows.fitting.fitter import Fitted, Fitter, Plan, open_fitter, title_of
from topiccheck.workflows.output import Call
from topiccheck.workflows.reader.after_a_fit import fit_and_read
from topiccheck.workflows.result import Result


@dataclass(frozen=True)
class _Arguments(Judging, Fitting, Reading, Common, Call):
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

    def fit(own: dict[str, Any]) -> Result:
        return audit_titled(data, title_of(data), out, progress, Options().updated(own, OF_AN_AUDIT), function)

    return fit_and_read(fit, options, out, progress)


def audit_titled(
    data: Any,
    title: str,
    out: str | os.PathLike[str] | None,
    progress: Progress | None,
    options: Options,
    function: Function | None = None,
) -> Result:
    family(options.model)
    with open_fitter(out, progress, options, data) as fitter:
        with fitter.stage("read"):
            if options.keywords is not None:
                options = replace(options, keywords=read_keywords(options.keywords, options))
            corpus, chosen = build_corpus(data, replace(options, no_texts=options.no_texts and not function), progress)
        options, about = replace(chosen, no_texts=options.no_texts), {"title": title}
        if function:
            return fitter.result(Plan(corpus, options, about=about), partial(_call_function, function, fitter))
        return fitter.result(Plan.of(corpus, options, about=about))


def _call_function(function: Function, fitter: Fitter, plan: Plan) -> tuple[Plan, Fitted]:
    with fitter.stage("fit"):
        runs, notes = call_runs(function, plan.corpus, plan.options, fitter.output.checkpoints, fitter.stage.progress)
    with fitter.stage("consensus", "Pooling the runs"):
        fitted = build_ensemble(runs, plan.corpus.tokens, plan.options.seed, fitter.workers)
    notes += outlier_notes(fitted[0].reported, plan.corpus)
    options = as_recorded(plan.options, fitted[0].reported.n_topics)
    return replace(plan, options=options, notes=notes, about=plan.about | {"words_from": "texts"}), fitted
