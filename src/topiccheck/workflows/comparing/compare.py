"""tc.compare: many runs at each of several settings, and which setting to use."""

import itertools
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Any

from topiccheck.build import build_corpus
from topiccheck.checks.declare import Case
from topiccheck.checks.heldout.holdout import holdout_warnings
from topiccheck.checks.settings.score import Scored, score_setting
from topiccheck.checks.settings.tabulate import tabulate
from topiccheck.checks.topics.grades import state_rule
from topiccheck.corpus.text import describe
from topiccheck.corpus.types import Corpus, Tokens
from topiccheck.ensemble.capacity import require_memory
from topiccheck.ensemble.fit import choose_settings
from topiccheck.ensemble.grid import AXES, read_axes, reduce_corpus
from topiccheck.ensemble.waves import fit_in_waves
from topiccheck.ensemble.workers import Workers, open_workers
from topiccheck.models.family import Settings, in_blocks
from topiccheck.notes import Note, Progress, announce
from topiccheck.options import ITERATIONS, RULES, Common, Options, Reading, declared_in, takes
from topiccheck.questions.question import Question
from topiccheck.questions.variables import read_groups
from topiccheck.workflows.asking.examine import versions
from topiccheck.workflows.comparing.compare_saved import compare_saved, saved_result
from topiccheck.workflows.comparing.comparison import Comparison, write_comparison
from topiccheck.workflows.fitting.audit import title_of
from topiccheck.workflows.output import Call, Output, open_output

ALLOWED = declared_in(Common, Reading)
HOLDOUT = 0.2


@dataclass(frozen=True)
class _Trial:
    """One setting, checked and ready to fit."""

    asked: dict[str, Any]  # its value on each axis, with None for a default prior
    settings: Settings
    corpus: Corpus
    question: Question

    @property
    def tokens(self) -> Tokens:
        assert self.corpus.tokens is not None
        return self.corpus.tokens


@dataclass(frozen=True)
class _Arguments(Reading, Common, Call):
    data: Any
    _: KW_ONLY
    topics: Any = None
    model: Any = None
    alpha: Any = None
    beta: Any = None
    vocabulary: Any = None
    documents: Any = None
    holdout: float = HOLDOUT


@takes(_Arguments)
def compare(
    data: Any,
    *,
    topics: Any = None,
    model: Any = None,
    alpha: Any = None,
    beta: Any = None,
    vocabulary: Any = None,
    documents: Any = None,
    out: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Comparison:
    """Fit many runs at every combination of the listed settings, score each, and recommend a number of topics.

    data, out, progress: as in audit.
    topics, model, alpha, beta: a list or one value each.
    vocabulary, documents: the percent of the words or of the documents to keep, chosen at random. Lists too.
    options: the other flags of `topiccheck compare`, with underscores for hyphens. holdout is 0.2 unless given.

    Given a Result or its folder, fit its texts again with one listed value or the given rules for words at a time,
    and say whether its curves and effects hold: see `.findings`, and `.chart("robustness", topic=0)`.
    """
    lists = dict(zip(AXES, (model, topics, vocabulary, documents, alpha, beta), strict=True))
    if (result := saved_result(data)) is not None:
        return compare_saved(result, lists, options, out, progress)
    axes = read_axes(lists)
    given = Options().updated(options | ({"holdout": HOLDOUT} if options.get("holdout") is None else {}), ALLOWED)
    given = replace(given, iterations=given.iterations or ITERATIONS)  # one length, or settings would differ in it too
    with open_output(out, data, given) as output, open_workers(given) as workers:
        corpus, chosen = build_corpus(data, given, progress)
        axes, choices = _with_topics(axes, corpus, chosen)
        trials, notes = _prepare(axes, corpus, chosen, workers)
        notes = list(dict.fromkeys([*corpus.notes, *choices, *notes]))
        announce(notes)
        scored = list(_score_trials(trials, chosen, workers, output, progress))
        table, topic_table, recommendation, warnings = tabulate([(t.asked, t.settings) for t in trials], scored)
        announce(warnings)
        summary = {
            "title": title_of(data),
            "documents": len(corpus.rows),
            "documents_holdout": 0 if corpus.holdout is None else corpus.holdout.n_documents,
            "variables": [variable.name for variable in trials[0].question.variables],
            "vocabulary": len(corpus.vocabulary),
            "words_method": describe(corpus.rules),
            "verdict_rule": state_rule(chosen, chosen.runs == 1),
            "settings_in_blocks": sum(in_blocks(trial.tokens, trial.settings) for trial in trials),
            "options": chosen.record() | axes,
            "versions": versions(),
        }
        comparison = Comparison(recommendation, table, topic_table, summary, (*warnings, *notes))
        output.publish_files(partial(write_comparison, comparison))
    return comparison


def _with_topics(axes: dict[str, list], corpus: Corpus, options: Options) -> tuple[dict[str, list], list[Note]]:
    """Without a list, try the number that an audit would choose, with half and twice as many."""
    if None not in axes["topics"]:
        return axes, []
    middle = choose_settings(corpus, options)[0].topics
    topics = sorted({min(max(2, number), len(corpus.rows)) for number in (middle // 2, middle, 2 * middle)})
    text = f"Trying {', '.join(map(str, topics))} topics, from the corpus's size. List your own with --topics."
    return axes | {"topics": topics}, [Note("choice", text)]


def _prepare(
    axes: dict[str, list], corpus: Corpus, options: Options, workers: Workers
) -> tuple[list[_Trial], list[Note]]:
    """Everything that can refuse a setting happens here, before the first of them is fitted."""
    notes = [] if corpus.holdout is None else list(holdout_warnings(corpus.holdout))
    whole = Question(corpus, options)
    notes += whole.notes
    # Every part of the corpus is cut into the periods of the whole.
    periods = replace(options, period=whole.time.period_length if whole.time else None)
    parts = {}
    for kept in itertools.product(axes["vocabulary"], axes["documents"]):
        part = reduce_corpus(corpus, *kept, options.seed)
        parts[kept] = part, Question(part, options if len(part.rows) == len(corpus.rows) else periods)
        parts[kept][1].variables  # noqa: B018
        if options.label is not None:
            read_groups(part, options.label)

    trials: list[_Trial] = []
    earlier: Counter[tuple[str, int]] = Counter()
    for values in itertools.product(*axes.values()):
        asked = dict(zip(axes, values, strict=True))
        part, question = parts[asked["vocabulary"], asked["documents"]]
        own = options.updated({name: value for name, value in asked.items() if name in RULES})
        settings, _, remarks = choose_settings(part, own)
        require_memory(part, settings, workers)
        notes += remarks
        # Runs that start from the same random numbers stay alike, which would pass for agreement between settings.
        kind = settings.model, settings.topics
        trials.append(_Trial(asked, replace(settings, seed=settings.seed + earlier[kind]), part, question))
        earlier[kind] += 1
    return trials, notes


def _score_trials(
    trials: list[_Trial], options: Options, workers: Workers, output: Output, progress: Progress | None
) -> Iterator[Scored]:
    fits = [(trial.tokens, trial.settings) for trial in trials]
    for trial, fitted in zip(trials, fit_in_waves(fits, workers, output.checkpoints, progress), strict=True):
        yield score_setting(Case.of_fit(trial.question, fitted, options, workers))
