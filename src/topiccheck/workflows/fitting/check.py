"""The check: the audit's questions, asked of models that were fitted elsewhere."""

import os
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from topiccheck.errors import InputError
from topiccheck.interop import plan
from topiccheck.interop.match.assemble import assemble
from topiccheck.interop.recognise import read_inputs
from topiccheck.interop.repeated import without_copies
from topiccheck.interop.types import Foreign
from topiccheck.models.family import family
from topiccheck.notes import Progress
from topiccheck.options import Common, Fitting, GivenModel, Judging, Options, declared_in, is_split, takes
from topiccheck.workflows.fitting.fitter import Plan, open_fitter, title_of
from topiccheck.workflows.output import Call
from topiccheck.workflows.reader.after_a_fit import fit_and_read
from topiccheck.workflows.result import Result


@dataclass(frozen=True)
class _Arguments(Judging, GivenModel, Fitting, Common, Call):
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
    return fit_and_read(partial(_check, models, corpus, topic_words, out, progress), options, out, progress)


def _check(
    models: Any, corpus: Any, topic_words: Any, out: Any, progress: Progress | None, options: dict[str, Any]
) -> Result:
    given = {name for name, value in options.items() if value is not None}
    asked = Options().updated(options, [*declared_in(Common, Fitting, GivenModel, Judging), "split"])
    family(asked.model)
    if is_split(asked.split):
        raise InputError("--split cannot change the documents of a fitted model. Leave it out, or use audit.")
    with open_fitter(out, progress, asked, models, corpus, topic_words) as fitter:
        with fitter.stage("read", "Reading"):
            planned = _plan(*read_inputs(models, corpus, topic_words, asked), asked, given)
        return fitter.result(planned)


def _plan(foreign: list[Foreign], documents: Any, asked: Options, given: set[str]) -> Plan:
    """Plan the runs to add to the given models. `given` names the options that the user set."""
    first, (corpus, runs) = foreign[0], without_copies(*assemble(foreign, documents, asked), asked.drop_copies)
    plan.require_size(first, corpus, len(runs), asked)
    settings, options = plan.choose_settings(first, corpus, len(runs), asked, given)
    if corpus.tokens is None and "copy_of" not in corpus.table:  # so that the methods do not claim that we looked
        options = replace(options, drop_copies=False)
    about = {"source": first.source, "reported": "given", "title": title_of(first.name)}
    about |= {"words_from": "texts"} if runs[0].topic_word is None and corpus.tokens is not None else {}
    runs[0], drawing = plan.with_assignments(runs[0], corpus, asked.seed)
    notes = [*plan.label_notes(first), *drawing, *plan.unused_notes(first, corpus, len(runs), asked, given)]
    notes += plan.outlier_notes(runs[0], corpus)
    if missing := settings.runs - len(runs):
        notes.append(plan.fitting_note(first, settings, missing, asked))
    return Plan(corpus, options, settings, notes, runs, first.labels or (), about)
