"""Fitting several settings, as many at once as it takes to keep the workers busy."""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from dataclasses import replace
from functools import partial

from topiccheck.corpus.types import Tokens
from topiccheck.ensemble.align import Pairs
from topiccheck.ensemble.fit import fit_ensemble
from topiccheck.ensemble.schedule import Checkpoints
from topiccheck.ensemble.types import Ensemble
from topiccheck.ensemble.workers import Workers
from topiccheck.models.family import Settings, family
from topiccheck.notes import Progress
from topiccheck.stages import Stages

FITTING = 0.85  # the part of a setting's work that the progress figure gives to fitting

Fit = tuple[Tokens, Settings]
OpenCheckpoints = Callable[[Tokens, Settings], Checkpoints | None]


def fit_in_waves(
    fits: Sequence[Fit], workers: Workers, checkpoints: OpenCheckpoints, progress: Progress | None
) -> Iterator[tuple[Ensemble, Pairs]]:
    """Yield each fit in order. A wave begins only when the last is used up, so few runs are in memory at a time."""
    total, finished = sum(map(_work, fits)), 0.0

    def report(work: float) -> None:
        if progress:
            progress("Comparing", min(1, (finished + work) / total))

    for wave in _waves(fits, workers.size):
        fitted = _fit_together(wave, workers, checkpoints, lambda work: report(FITTING * work))
        finished += FITTING * sum(map(_work, wave))
        for fit in wave:
            yield fitted.pop(0)
            finished += (1 - FITTING) * _work(fit)
            report(0)
    report(total)


def _work(fit: Fit) -> float:
    """Roughly in proportion to its time."""
    tokens, settings = fit
    return len(tokens.words) * (10 + min(settings.topics, 200))


def _waves(fits: Sequence[Fit], size: int) -> Iterator[list[Fit]]:
    wave, batches = [], 0
    for tokens, settings in fits:
        wave.append((tokens, settings))
        batches += math.ceil(settings.runs / family(settings.model).batch_size(tokens, settings))
        if batches >= size:
            yield wave
            wave, batches = [], 0
    if wave:
        yield wave


def _fit_together(
    wave: list[Fit], workers: Workers, checkpoints: OpenCheckpoints, report: Callable[[float], None]
) -> list[tuple[Ensemble, Pairs]]:
    """Each setting has a thread that only hands out its tasks and saves its checkpoints. Ours reports their work."""
    done, abandoned = [0.0] * len(wave), threading.Event()
    part = replace(workers, size=math.ceil(workers.size / len(wave)))

    def advance(place: int, stage: str, fraction: float) -> None:
        if abandoned.is_set():
            raise CancelledError
        done[place] = max(done[place], fraction * _work(wave[place]))

    with ThreadPoolExecutor(len(wave)) as threads:
        try:
            fits = [
                threads.submit(fit_ensemble, *fit, part, Stages(partial(advance, place)), checkpoints(*fit))
                for place, fit in enumerate(wave)
            ]
            running = set(fits)
            while running:
                ended, running = wait(running, timeout=0.1, return_when=FIRST_EXCEPTION)
                for future in ended:
                    future.result()
                report(sum(done))
        finally:
            abandoned.set()
    return [future.result() for future in fits]
