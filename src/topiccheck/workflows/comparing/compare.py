"""tc.compare: many runs at each of several settings, and which setting to use."""

import itertools
import os
from collections import Counter
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Any

from topiccheck.build import build_corpus
from topiccheck.checks.heldout.holdout import holdout_warnings
from topiccheck.checks.settings.score import score_setting
from topiccheck.checks.settings.tabulate import tabulate
from topiccheck.checks.topics.grades import state_rule
from topiccheck.corpus.text.description import describe
from topiccheck.corpus.types import Corpus
from topiccheck.ensemble.fit import choose_settings
from topiccheck.ensemble.grid import AXES, read_axes, reduce_corpus
from topiccheck.models.family import in_blocks
from topiccheck.notes import Note, Progress, announce
from topiccheck.options import ITERATIONS, RULES, Common, Options, Reading, declared_in, takes
from topiccheck.questions.question import Question
from topiccheck.workflows.asking.examine import resolve, versions
from topiccheck.workflows.comparing.compare_saved import compare_saved, saved_result
from topiccheck.workflows.comparing.comparison import Comparison, write_comparison
from topiccheck.workflows.fitting.fitter import Plan, open_fitter, title_of
from topiccheck.workflows.output import Call

ALLOWED = declared_in(Common, Reading)
HOLDOUT = 0.2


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
    with open_fitter(out, progress, given, data, comparing=True) as fitter:
        corpus, chosen = build_corpus(data, given, progress)
        axes, choices = _with_topics(axes, corpus, chosen)
        grid = [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]
        plans, questions, notes = _prepare(grid, corpus, chosen)
        cases, notes = fitter.cases(plans, questions), list(dict.fromkeys([*corpus.notes, *choices, *notes]))
        announce(notes)
        settings = [(asked, plan.job[1]) for asked, plan in zip(grid, plans, strict=True)]
        table, topic_table, recommendation, warnings = tabulate(settings, list(map(score_setting, cases)))
        announce(warnings)
        summary = {
            "title": title_of(data),
            "documents": len(corpus.rows),
            "documents_holdout": 0 if corpus.holdout is None else corpus.holdout.n_documents,
            "variables": [variable.name for variable in questions[0].variables],
            "vocabulary": len(corpus.vocabulary),
            "words_method": describe(corpus.rules, corpus.notes),
            "verdict_rule": state_rule(chosen, chosen.runs == 1),
            "settings_in_blocks": sum(in_blocks(*plan.job) for plan in plans),
            "options": chosen.record() | axes,
            "versions": versions(),
        }
        comparison = Comparison(recommendation, table, topic_table, summary, (*warnings, *notes))
        fitter.output.publish_files(partial(write_comparison, comparison))
    return comparison


def _with_topics(axes: dict[str, list], corpus: Corpus, options: Options) -> tuple[dict[str, list], list[Note]]:
    """Without a list, try the number that an audit would choose, with half and twice as many."""
    if None not in axes["topics"]:
        return axes, []
    middle = choose_settings(corpus, options)[0].topics
    topics = sorted({min(max(2, number), len(corpus.rows)) for number in (middle // 2, middle, 2 * middle)})
    text = f"Trying {', '.join(map(str, topics))} topics, from the corpus's size. List your own with --topics."
    return axes | {"topics": topics}, [Note.choice("topics-tried", text)]


def _prepare(
    grid: list[dict[str, Any]], corpus: Corpus, options: Options
) -> tuple[list[Plan], list[Question], list[Note]]:
    """Return a plan and a question for each setting. Whatever can refuse one does so before the first is fitted."""
    whole = Question(corpus, options)
    notes = [*(() if corpus.holdout is None else holdout_warnings(corpus.holdout)), *whole.notes]
    periods = replace(options, period=whole.time.period_length if whole.time else None)  # for every part of the corpus
    parts = {}
    for kept in dict.fromkeys((asked["vocabulary"], asked["documents"]) for asked in grid):
        part = reduce_corpus(corpus, *kept, options.seed)
        parts[kept] = Question(part, options if len(part.rows) == len(corpus.rows) else periods)
        resolve(parts[kept])
    plans, earlier = [], Counter[tuple[str, int | None]]()
    questions = [parts[asked["vocabulary"], asked["documents"]] for asked in grid]
    for asked, question in zip(grid, questions, strict=True):
        plan = Plan.of(question.corpus, options.updated({name: own for name, own in asked.items() if name in RULES}))
        plans.append(plan.with_seed(options.seed + earlier[plan.options.model, plan.options.topics]))
        earlier[plan.options.model, plan.options.topics] += 1
        notes += plan.notes
    return plans, questions, notes
