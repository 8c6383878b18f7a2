"""The one way to fit. A workflow says in a Plan what is to be fitted, and the Fitter does all the rest."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from topiccheck import limits
from topiccheck.checks.declare import Case
from topiccheck.checks.findings import Findings
from topiccheck.checks.study import Fit, Study, name_of_fit
from topiccheck.checks.subjects.embeddings import require_embeddings
from topiccheck.checks.topics.convergence import check_convergence, limit_for
from topiccheck.corpus.columns import counted
from topiccheck.corpus.keywords import keyword_names
from topiccheck.corpus.types import Corpus, Tokens
from topiccheck.ensemble.align import Pairs
from topiccheck.ensemble.capacity import require_memory
from topiccheck.ensemble.fit import as_fitted, choose_settings, fit_ensemble
from topiccheck.ensemble.types import Ensemble
from topiccheck.ensemble.waves import fit_in_waves
from topiccheck.ensemble.workers import Workers, open_workers
from topiccheck.judgements.coding import clearing_codes
from topiccheck.judgements.log import Entry, Log
from topiccheck.judgements.names import read_labels
from topiccheck.judgements.same_passages import Passages
from topiccheck.judgements.topics import ASIDE, NAME, THEME, YES, Topics
from topiccheck.models.family import Settings
from topiccheck.models.run import Run
from topiccheck.notes import Note, Progress, announce
from topiccheck.options import JUDGING, OF_THE_FIT, OF_THE_QUESTION, Options
from topiccheck.questions.question import Question
from topiccheck.stages import Stages
from topiccheck.store.archive import stored_work
from topiccheck.workflows.asking.codes import add_codes
from topiccheck.workflows.asking.examine import examine, resolve
from topiccheck.workflows.asking.inherit import inherit
from topiccheck.workflows.asking.judge import Step, after_clearing
from topiccheck.workflows.asking.no_texts import without_texts
from topiccheck.workflows.fitting.first_look import announce_topics
from topiccheck.workflows.output import Output, open_output
from topiccheck.workflows.result import Result

Fitted = tuple[Ensemble, Pairs]
LONGER_FIT = 3000  # iterations, the most that a fit gets unasked


@dataclass(frozen=True)
class Plan:
    """One fit, ready to be made."""

    corpus: Corpus
    options: Options  # with the choices made for the user filled in
    settings: Settings | None = None  # None where the runs are not ours to fit
    notes: Sequence[Note] = ()
    given: Sequence[Run] = ()  # runs from another tool, of which the first is reported
    labels: Sequence[str] = ()  # the names that their topics came with
    about: dict[str, Any] = field(default_factory=dict)  # as in Fit
    embeddings: dict[str, np.ndarray] = field(default_factory=dict)  # likewise

    @classmethod
    def of(cls, corpus: Corpus, options: Options, **more: Any) -> "Plan":
        """Plan a fit of our own, and choose what the options leave open."""
        settings, options, notes = choose_settings(corpus, options)
        return cls(corpus, options, settings, notes, **more)

    def with_seed(self, seed: int) -> "Plan":
        """Return the plan with another seed. Fits that shared one would be alike, which would pass for agreement."""
        return replace(self, settings=replace(self.job[1], seed=seed))

    @property
    def job(self) -> tuple[Tokens, Settings]:
        assert self.corpus.tokens is not None
        assert self.settings is not None
        return self.corpus.tokens, self.settings


@dataclass(frozen=True)
class Fitter:
    output: Output
    workers: Workers
    stage: Stages

    def result(
        self,
        plan: Plan,
        make: Callable[[Plan], tuple[Plan, Fitted]] | None = None,
        earlier: Callable[[], tuple[Log, Study | None]] | None = None,
    ) -> Result:
        """Fit, check and publish. Whatever can be refused is refused before the fit.

        `make` gives the runs where they are not ours to fit. `earlier` gives the work to take over, in place of the
        folder's. It is asked again after the fit, since the user may have gone on working meanwhile.
        """
        earlier = earlier or (lambda: stored_work(self.output.folder))
        corpus = without_texts(plan.corpus) if plan.options.no_texts else plan.corpus
        said = [*corpus.notes, *resolve(Question(corpus, plan.options)), *plan.notes]
        self._require_memory(plan)
        if not plan.embeddings:
            require_embeddings(corpus, plan.options)
        announce([_what_was_read(plan), *said])
        codes = _entry_of_codes(plan, corpus, earlier()[0])
        plan, (ensemble, pairs) = (make or self._settled)(plan)
        announce(note for note in plan.notes if note not in said)
        step = Step(_new_study(plan, corpus, ensemble), self.workers)
        step.judge_topics({name: own for name in JUDGING if (own := getattr(plan.options, name)) is not None}, True)
        study = inherit(step.study.with_entries(*codes), *earlier(), self.workers)
        study = examine(study, self.workers, self.stage, step.remarks, said, [(ensemble.runs, pairs)])
        with self.stage("write", "Writing" if self.output.folder else None):
            return Result(self.output.publish(study), self.output.folder)

    def cases(self, plans: Sequence[Plan], questions: Sequence[Question]) -> Iterator[Case]:
        """Fit several plans side by side, for a comparison. Each fit's memory is freed once the caller moves on."""
        for plan in plans:
            self._require_memory(plan)
        fits = fit_in_waves([plan.job for plan in plans], self.workers, self.output.checkpoints, self.stage.progress)

        def case(fitted: Fitted, plan: Plan, question: Question) -> Case:
            about = Findings(summary=as_fitted(*plan.job, fitted[0].runs, plan.options)[1])
            return Case.of_fit(question, fitted, question.options, self.workers, found=about)

        return map(case, fits, plans, questions)  # the fits come first, so that they run to their last report

    def _settled(self, plan: Plan) -> tuple[Plan, Fitted]:
        """Fit the plan. If the user set no --iterations and the runs have not converged, fit it again with more."""
        done, fitted = self._fit(plan)
        own = fitted[0].runs[len(plan.given) :]
        if plan.options.iterations or check_convergence(own, limit_for(done.about)).summary["converged"] is not False:
            return done, fitted
        text = f"The runs had not settled, so they are made again with {LONGER_FIT:,} iterations."
        announce([Note.choice("fitted-longer", text)])
        del done, fitted, own  # so that both fits are never in memory together
        settings = replace(plan.job[1], iterations=LONGER_FIT)
        return self._fit(replace(plan, settings=settings, options=replace(plan.options, iterations=LONGER_FIT)))

    def _require_memory(self, plan: Plan) -> None:
        if plan.settings and plan.settings.runs > len(plan.given):
            require_memory(plan.corpus, plan.settings, self.workers)

    def _fit(self, plan: Plan) -> tuple[Plan, Fitted]:
        tokens, settings = plan.corpus.tokens, plan.settings
        assert settings is not None
        checkpoints = self.output.checkpoints(tokens, settings)
        first_look = None if plan.given else partial(announce_topics, plan.corpus.vocabulary)
        fitted = fit_ensemble(tokens, settings, self.workers, self.stage, checkpoints, plan.given, first_look)
        options, about = as_fitted(tokens, settings, fitted[0].runs[len(plan.given) :], plan.options)
        return replace(plan, options=options, about=plan.about | about), fitted


@contextmanager
def open_fitter(
    out: str | os.PathLike[str] | None,
    progress: Progress | None,
    options: Options,
    *inputs: Any,
    comparing: bool = False,
) -> Iterator[Fitter]:
    """`inputs` are whatever the workflow will read, beside the files that its options name."""
    with open_output(out, *inputs, options, comparing=comparing) as output, open_workers(options) as workers:
        yield Fitter(output, workers, Stages(progress))


def title_of(data: Any) -> str:
    """The name of the input, where it is one file or folder."""
    source = data[0] if isinstance(data, list | tuple) and len(data) == 1 else data
    return Path(source).resolve().name if isinstance(source, str | os.PathLike) and os.path.exists(source) else ""


def _what_was_read(plan: Plan) -> Note:
    corpus, texts = plan.corpus, len(np.unique(plan.corpus.source))
    text = f"Read {counted(texts, 'text')}" + (f" from {title}" if (title := plan.about.get("title")) else "")
    if texts < len(corpus.table):
        text += f", as {counted(len(corpus.table), 'passage')}"
    if corpus.tokens is not None:
        text += f", with {counted(len(corpus.tokens.words), 'word')} to count"
    return Note.choice("texts-read", f"{text}.")


def _new_study(plan: Plan, corpus: Corpus, ensemble: Ensemble) -> Study:
    labels = _labels(plan, ensemble.reported.n_topics - len(ensemble.divisions))
    settings, asked = ({name: getattr(plan.options, name) for name in part} for part in (OF_THE_FIT, OF_THE_QUESTION))
    fit = Fit(name_of_fit(ensemble), settings, corpus, ensemble, labels, plan.about, tuple(plan.notes))
    return Study(replace(fit, embeddings=plan.embeddings), asked)


def _labels(plan: Plan, n_topics: int) -> list[str]:
    return [*(plan.labels or keyword_names(plan.options.keywords or [])), *[""] * n_topics][:n_topics]


def _entry_of_codes(plan: Plan, corpus: Corpus, log: Log) -> list[Entry]:
    """Read --codes into an entry for the log. Also refuse, before the long fit, any bad name, theme or division."""
    options, passages = plan.options, Passages(corpus)
    labels = _labels(plan, plan.settings.topics if plan.settings else limits.MAX_TOPICS)
    topics = Topics(Log(), "", labels).after_only(options.divide or ())
    topics.setting(ASIDE, dict.fromkeys(options.set_aside or (), YES), "set_aside")
    names = list(topics.names)
    for kind in (NAME, THEME):
        if (source := after_clearing(f"{kind}s", getattr(options, f"{kind}s"))[1]) is not None:
            names += read_labels(source, kind, len(topics.names), options).values()
    if options.codes is None:
        return []
    cleared, sources = after_clearing("codes", options.codes)
    changes = clearing_codes(log) if cleared else []
    if sources is not None:
        changes += add_codes(log.extended([Entry(tuple(changes))]), names, sources, passages, options)
    return [Entry(tuple(changes), "Added codes" if sources is not None else "Removed all codes")] if changes else []
