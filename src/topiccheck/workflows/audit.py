"""The audit: read texts, fit many runs, and check their consensus."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from topiccheck.checks.declare import Case
from topiccheck.corpus.build import build_corpus
from topiccheck.corpus.names import read_names
from topiccheck.corpus.variables import read_groups, read_variables
from topiccheck.ensemble.capacity import require_memory
from topiccheck.ensemble.fit import choose_settings, fit_ensemble
from topiccheck.ensemble.workers import open_workers
from topiccheck.models.family import family
from topiccheck.notes import Progress, announce
from topiccheck.options import Options, takes
from topiccheck.stages import Stages
from topiccheck.workflows.examine import examine
from topiccheck.workflows.output import Call, open_output
from topiccheck.workflows.result import Result


@dataclass(frozen=True)
class _Arguments(Options, Call):
    data: Any


@takes(_Arguments)
def audit(
    data: Any, *, out: str | os.PathLike[str] | None = None, progress: Progress | None = None, **options: Any
) -> Result:
    """Fit a topic model many times, and say which of its topics can be trusted.

    data: a path or a list of paths, a data frame, a list of texts, or a SciPy matrix of counts.
    out: a folder for the tables, the report and the store. With it, an interrupted audit resumes.
    progress: called with the name of a stage and the fraction of it that is done.
    options: the flags of `topiccheck audit`, with underscores for hyphens.
    """
    return audit_titled(data, title_of(data), out, progress, Options().updated(options))


def audit_titled(
    data: Any, title: str, out: str | os.PathLike[str] | None, progress: Progress | None, options: Options
) -> Result:
    family(options.model)
    stage = Stages(progress)
    with open_output(out, data, options) as output, open_workers(options) as workers:
        with stage("read"):
            corpus, options = build_corpus(data, options, progress)
            variables, questions = read_variables(corpus, options)
            settings, options, choices = choose_settings(corpus, options)
            if options.label is not None:
                read_groups(corpus, options.label)
            if options.names is not None:
                options = replace(options, names=read_names(options.names, settings.topics, options))
            require_memory(corpus, settings, workers)
        announce([*corpus.notes, *questions, *choices])
        fitted = fit_ensemble(corpus.tokens, settings, workers, stage, output.checkpoints(corpus.tokens, settings))
        study = examine(Case(corpus, variables, *fitted, options, workers), stage, questions + choices, title=title)
        with stage("write", "Writing" if out else None):
            output.publish(study)
    return Result(study)


def title_of(data: Any) -> str:
    """The name of the input, where it is one file or folder."""
    source = data[0] if isinstance(data, list | tuple) and len(data) == 1 else data
    return Path(source).resolve().name if isinstance(source, str | os.PathLike) and os.path.exists(source) else ""
