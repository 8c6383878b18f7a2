"""The check: the audit's questions, asked of models that were fitted elsewhere."""

import os
from dataclasses import dataclass, field, replace
from typing import Any

from topiccheck.checks.declare import Case
from topiccheck.ensemble.capacity import require_memory
from topiccheck.ensemble.fit import as_fitted, fit_ensemble
from topiccheck.ensemble.workers import open_workers
from topiccheck.errors import InputError
from topiccheck.interop import plan
from topiccheck.interop.match.assemble import assemble
from topiccheck.interop.recognise import read_inputs
from topiccheck.models.family import family
from topiccheck.notes import Progress, announce
from topiccheck.options import Common, Fitting, GivenModel, Options, declared_in, takes
from topiccheck.questions.question import Question
from topiccheck.stages import Stages
from topiccheck.workflows.asking.examine import coding_for_fit, examine, resolve
from topiccheck.workflows.asking.no_texts import without_texts
from topiccheck.workflows.fitting.audit import title_of
from topiccheck.workflows.output import Call, open_output
from topiccheck.workflows.result import Result


@dataclass(frozen=True)
class _Arguments(GivenModel, Fitting, Common, Call):
    models: Any
    corpus: Any = field(default=None, kw_only=True)
    topic_words: Any = field(default=None, kw_only=True)


@takes(_Arguments)
def check(
    models: Any,
    *,
    corpus: Any = None,
    topic_words: Any = None,
    out: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Result:
    """Say which topics of a model from another tool can be trusted.

    models: one model or a list. The first is reported, and the others are its further runs. Each is the path of a
        MALLET state or doc-topics file, a saved tomotopy model or a table; a live gensim, scikit-learn, tomotopy or
        BERTopic model; a matrix or data frame of documents by topics; or each document's label, with -1 for none.
    corpus: the documents, as counts, texts or lists of words, where the model does not hold them.
    topic_words: a table or matrix of the topics' words, where the model does not hold them. Without it, they are
        found from the corpus.
    out, progress, options: as for audit.
    """
    given = {name for name, value in options.items() if value is not None}
    asked, stage = Options().updated(options, [*declared_in(Common, Fitting, GivenModel), "split"]), Stages(progress)
    family(asked.model)
    if asked.split:
        raise InputError("--split cannot change the documents of a fitted model. Leave it out, or use audit.")
    with open_output(out, models, corpus, topic_words, asked) as output, open_workers(asked) as workers:
        with stage("read", "Reading"):
            foreign, documents = read_inputs(models, corpus, topic_words, asked)
            first = foreign[0]
            matched, runs = assemble(foreign, documents, asked)
            del foreign, documents
            matched = without_texts(matched) if asked.no_texts else matched
            question = Question(matched, asked)
            questions = resolve(question)
            plan.require_size(first, matched, len(runs), asked)
            settings, chosen = plan.choose_settings(first, matched, len(runs), asked, given)
            chosen, naming = plan.with_names(first, chosen)
            coding = coding_for_fit(output.folder, matched, chosen, settings.topics)
            found_words = runs[0].topic_word is None and matched.tokens is not None
            runs[0], drawing = plan.with_assignments(runs[0], matched, asked.seed)
            notes = [*naming, *drawing, *plan.unused_notes(first, matched, len(runs), asked, given)]
            notes += plan.outlier_notes(runs[0], matched)
            if missing := settings.runs - len(runs):
                require_memory(matched, settings, workers)
                notes.append(plan.fitting_note(first, settings, missing, asked))
        announce([*matched.notes, *questions, *notes])
        fitted = fit_ensemble(
            matched.tokens, settings, workers, stage, output.checkpoints(matched.tokens, settings), runs
        )
        chosen, described = as_fitted(matched.tokens, settings, fitted[0].runs[len(runs) :], chosen)
        described |= {"source": first.source, "reported": "given", "title": title_of(first.name)}
        described |= {"words_from": "texts"} if found_words else {}
        case = Case.of_fit(question, fitted, replace(chosen, codes=None), workers, stage=stage, coding=coding)
        study = examine(case, notes, **described)
        with stage("write", "Writing" if out else None):
            output.publish(study)
    return Result(study, output.folder)
