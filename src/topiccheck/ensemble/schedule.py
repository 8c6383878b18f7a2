"""Fitting many runs on some workers, in stretches between which they can be saved."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import groupby
from typing import Protocol, cast

import numpy as np
from scipy import sparse

from topiccheck.corpus.types import Tokens
from topiccheck.ensemble.workers import Workers
from topiccheck.models.family import Settings, Spread, State, family, in_turn
from topiccheck.models.run import Run
from topiccheck.notes import Progress

STRETCHES = (2.0, 10.0, 30.0, 60.0)  # seconds of work before each checkpoint; the last repeats
FIRST_LOOK = 0.06  # the part of a run's work after which its topics are shown

FirstLook = Callable[[sparse.csr_array], None]
"""Takes the weights [topic, word] of one unfinished run."""


class Checkpoints(Protocol):
    def load(self, run: int) -> State | Run | None: ...

    def save(self, run: int, value: State | Run) -> None: ...


class _Abandoned(Exception):
    """Nobody waits for this work any more."""


def fit_runs(
    tokens: Tokens,
    settings: Settings,
    workers: Workers,
    progress: Progress | None = None,
    checkpoints: Checkpoints | None = None,
    runs: range | None = None,
    first_look: FirstLook | None = None,
) -> list[Run]:
    """Fit the runs with these numbers, or go on from their checkpoints. A run depends on its number, not its batch."""
    model, numbers = family(settings.model), range(settings.runs) if runs is None else runs
    known = {run: (None if checkpoints is None else checkpoints.load(run)) or State(run) for run in numbers}
    sweeps = {run: float(_sweep(value, settings)) for run, value in known.items()}
    marks, work = model.pace(tokens, settings)
    unfinished = (cast(State, known.pop(run)) for run in numbers if isinstance(known[run], State))
    waiting = [(states, 0) for states in _batches(list(unfinished), tokens, settings, workers)]
    # [run]: the sweep at which its batch pauses, so that its topics can be shown. That happens once, for one run.
    early = {waiting[0][0][0].run: np.interp(FIRST_LOOK * work[-1], work, marks)} if first_look and waiting else {}
    shared, abandoned = workers.share(tokens), threading.Event()
    running: dict[Future, tuple[list[int], int]] = {}

    def spread(task: Callable[[int], None], count: int) -> None:
        """Workers that have no batch of their own help those that do."""
        workers.spread(task, count, -(-workers.size // max(1, len(running) + len(waiting))))

    def start(states: list[State], stretch: int) -> None:
        batch = [state.run for state in states]

        def report(sweep: float) -> None:
            if abandoned.is_set():
                raise _Abandoned
            sweeps.update(dict.fromkeys(batch, sweep))

        seconds = (
            STRETCHES[min(stretch, len(STRETCHES) - 1)] if checkpoints is not None or not workers.local else np.inf
        )
        until = early.get(batch[0], np.inf)
        future = workers.submit(_advance, shared, settings, states, until, seconds, *[report, spread] * workers.local)
        running[future] = (batch, stretch)

    def start_waiting() -> None:
        while waiting and len(running) < workers.size:
            start(*waiting.pop(0))

    try:
        start_waiting()
        while running:
            for future in wait(running, timeout=0.1, return_when=FIRST_COMPLETED).done:
                (batch, stretch), values = running.pop(future), future.result()
                sweeps.update(dict.fromkeys(batch, _sweep(values[0], settings)))
                if isinstance(values[0], State):
                    if first_look and values[0].sweep >= early.get(batch[0], np.inf):
                        early.clear()
                        first_look(model.words_so_far(tokens, settings, values[0]))
                    # The last batches take turns, so that all workers end together. Earlier ones would fill memory.
                    waiting.insert(len(waiting) if len(waiting) < workers.size else 0, (values, stretch + 1))
                else:
                    known.update(zip(batch, values, strict=True))
                start_waiting()
                if checkpoints is not None:
                    for run, value in zip(batch, values, strict=True):
                        checkpoints.save(run, value)
            if progress:
                progress("Fitting", float((np.interp(list(sweeps.values()), marks, work) / work[-1]).mean()))
    finally:
        abandoned.set()
        for future in running:
            future.cancel()
    return [cast(Run, known[run]) for run in numbers]


def _sweep(value: State | Run, settings: Settings) -> int:
    return value.sweep if isinstance(value, State) else settings.iterations


def _batches(states: list[State], tokens: Tokens, settings: Settings, workers: Workers) -> list[list[State]]:
    """Group runs that may share a pass. Batches get narrower, by halves, while workers would be idle."""
    model = family(settings.model)
    size = most = model.batch_size(tokens, settings)
    threads = model.threads(tokens, settings) if workers.local else 1
    while size > 1 and -(-len(states) // (size // 2)) * threads <= workers.size:
        size //= 2

    def kind(state: State) -> tuple[int, int]:
        return state.sweep, state.run // most

    groups = [list(group) for _, group in groupby(sorted(states, key=kind), kind)]
    return [group[first : first + size] for group in groups for first in range(0, len(group), size)]


def _advance(
    tokens: Tokens,
    settings: Settings,
    states: Sequence[State],
    until: float,
    seconds: float,
    report: Callable[[float], None] | None = None,
    spread: Spread = in_turn,
) -> list[State] | list[Run]:
    deadline = time.monotonic() + seconds

    def tick(sweep: float) -> bool:
        if report:
            report(sweep)
        return sweep >= until or time.monotonic() > deadline

    return family(settings.model).advance(tokens, settings, states, tick, spread)
