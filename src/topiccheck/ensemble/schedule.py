"""Fitting many runs on some workers, in stretches between which they can be saved."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import groupby
from typing import Protocol

import numpy as np

from topiccheck.corpus.types import Tokens
from topiccheck.ensemble.workers import Workers
from topiccheck.models.family import Settings, State, family
from topiccheck.models.run import Run
from topiccheck.notes import Progress

STRETCHES = (2.0, 10.0, 30.0, 60.0)  # seconds of work before each checkpoint; the last repeats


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
) -> list[Run]:
    """Fit the runs with these numbers, or go on from their checkpoints. A run depends on its number, not its batch."""
    numbers = range(settings.runs) if runs is None else runs
    saved = {run: (None if checkpoints is None else checkpoints.load(run)) or State(run) for run in numbers}
    finished = {run: value for run, value in saved.items() if isinstance(value, Run)}
    unfinished = (value for value in saved.values() if isinstance(value, State))
    waiting = [(states, 0) for states in _batches(list(unfinished), tokens, settings, workers)]
    sweeps = {
        run: float(value.sweep if isinstance(value, State) else settings.iterations) for run, value in saved.items()
    }
    del saved
    shared, abandoned = workers.share(tokens), threading.Event()
    running: dict[Future, tuple[list[int], int]] = {}

    def start(states: list[State], stretch: int) -> None:
        batch = [state.run for state in states]

        def report(sweep: float) -> None:
            if abandoned.is_set():
                raise _Abandoned
            sweeps.update(dict.fromkeys(batch, sweep))

        seconds = (
            STRETCHES[min(stretch, len(STRETCHES) - 1)] if checkpoints is not None or not workers.local else np.inf
        )
        future = workers.submit(_advance, shared, settings, states, seconds, report if workers.local else None)
        running[future] = (batch, stretch)

    def start_waiting() -> None:
        while waiting and len(running) < workers.size:
            start(*waiting.pop(0))

    try:
        start_waiting()
        while running:
            for future in wait(running, timeout=0.1, return_when=FIRST_COMPLETED).done:
                (batch, stretch), values = running.pop(future), future.result()
                if isinstance(values[0], State):
                    sweeps.update(dict.fromkeys(batch, values[0].sweep))
                    # The last batches take turns, so that all workers end together. Earlier ones would fill memory.
                    waiting.insert(len(waiting) if len(waiting) < workers.size else 0, (values, stretch + 1))
                else:
                    sweeps.update(dict.fromkeys(batch, settings.iterations))
                    finished.update(zip(batch, values, strict=True))
                start_waiting()
                if checkpoints is not None:
                    for run, value in zip(batch, values, strict=True):
                        checkpoints.save(run, value)
            if progress:
                progress("Fitting", sum(sweeps.values()) / (len(numbers) * settings.iterations))
    finally:
        abandoned.set()
        for future in running:
            future.cancel()
    return [finished[run] for run in numbers]


def _batches(states: list[State], tokens: Tokens, settings: Settings, workers: Workers) -> list[list[State]]:
    """Group runs that are at the same sweep. Batches get narrower, by halves, while workers would be idle."""
    size = family(settings.model).batch_size(tokens, settings)
    while size > 1 and -(-len(states) // (size // 2)) <= workers.size:
        size //= 2
    by_sweep = groupby(sorted(states, key=lambda state: state.sweep), lambda state: state.sweep)
    groups = [list(group) for _, group in by_sweep]
    return [group[first : first + size] for group in groups for first in range(0, len(group), size)]


def _advance(
    tokens: Tokens, settings: Settings, states: Sequence[State], seconds: float, report: Callable[[float], None] | None
) -> list[State] | list[Run]:
    deadline = time.monotonic() + seconds

    def tick(sweep: float) -> bool:
        if report:
            report(sweep)
        return time.monotonic() > deadline

    return family(settings.model).advance(tokens, settings, states, tick)
