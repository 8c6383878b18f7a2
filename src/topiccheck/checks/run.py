"""The one loop that runs checks. A check whose inputs are as before gives its earlier answer."""

import importlib
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np

from topiccheck.checks.declare import Case, Check
from topiccheck.checks.findings import CheckAnswer, Findings, merge
from topiccheck.checks.subset import Subset
from topiccheck.corpus.columns import find_column
from topiccheck.fingerprint import fingerprint

# All that a verdict rests on, for weighing a set of topics without the other checks.
VERDICT_CHECKS = tuple(f"topics.{name}" for name in ("names", "words", "figures", "fates", "verdicts"))
_VERSION = version("topiccheck")


def check_named(name: str) -> Check:
    """The `check` of a module of this package."""
    return importlib.import_module(f"{__package__}.{name}").check


def run_checks(case: Case, names: Iterable[str]) -> Findings:
    """The findings of these checks, in order. The tables of a check in `after` that is not among them are empty."""
    done: dict[str, CheckAnswer] = {}
    narrowed = cache(lambda: _narrowed(case))
    for name in names:
        check = check_named(name)
        before = {other: done[other] for other in done if other in check.after or check.reads is None}
        inputs = _inputs(case, check)
        topics = [case.ensemble, case.ensemble.sums, case.wanted]
        key = fingerprint([_VERSION, topics, inputs, [one.key for one in before.values()]])
        answer = case.earlier.get(case.scope + name)
        if inputs is None or answer is None or answer.key != key:
            seen = merge(case.found, *map(_blank, check.after), *(one.findings for one in before.values()))
            own = replace(narrowed() if check.subset else case, found=seen, scope="", answers={})
            findings = _run(check, replace(own, earlier=answer.inner if answer else {}))
            answer = CheckAnswer(key if inputs is not None else fingerprint(findings), findings, own.answers)
        done[name] = case.answers[case.scope + name] = answer
    return merge(*map(_blank, done), *(answer.findings for answer in done.values()))


def _run(check: Check, case: Case) -> Findings:
    if unmet := next((need for need in check.needs if not need.met(case)), None):
        return Findings(notes=(unmet.otherwise,) if unmet.otherwise else ())
    with case.stage(check.stage, check.title):
        return check.run(case)


@cache
def _blank(name: str) -> Findings:
    return Findings({table.name: table.of() for table in check_named(name).tables})


def _narrowed(case: Case) -> Case:
    subset = Subset.of(case.question)
    return replace(case, question=subset.question, ensemble=subset.narrow(case.ensemble, case.question))


def _inputs(case: Case, check: Check) -> list[Any] | None:
    """What the check reads besides its topics and the other checks' findings."""
    inner = [_inputs(case, check_named(name)) for name in check.runs]
    if check.reads is None or None in inner:
        return None
    return [inner, [_input(case, name) for name in options_read(check)]]


def options_read(check: Check) -> list[str]:
    """Return the options that the check declares, and those that say how their columns are read."""
    reads = [*(check.reads or ()), *(["subset"] if check.subset else [])]
    if not {"time", "by", "unit", "label", "weights", "effects", "subset"}.isdisjoint(reads):
        reads += ["not_missing", "decimal"]
    return [*reads, "per"] if "weights" in reads else reads


def _input(case: Case, name: str) -> Any:
    """Return the judgement or option of this name, with any column that it uses and --meta may have replaced."""
    if name in vars(case.judgements):
        return getattr(case.judgements, name)
    value, corpus = getattr(case.options, name), case.corpus
    if name in ("time", "by", "label", "weights"):
        named = [column for column in corpus.added if find_column(np.ravel(value or []), column)]
    else:
        named = list(corpus.added) if name in ("effects", "unit") or (name == "subset" and value) else []
    return [value, corpus.table[named]] if named else value
