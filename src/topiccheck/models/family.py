"""What a kind of model must provide, and the list of kinds."""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol, cast

import numpy as np
from scipy import sparse

from topiccheck.corpus.types import Tokens
from topiccheck.errors import InputError
from topiccheck.models.run import Run

FAMILIES = ("lda", "gap")  # modules of this package

Tick = Callable[[float], bool]
"""Called many times a second with the sweeps done so far. True asks for a pause soon. It may raise, to stop at once."""

Spread = Callable[[Callable[[int], None], int], None]
"""Calls a task with each number below a count, in any order and on any threads that are free, and waits for all."""


def in_turn(task: Callable[[int], None], count: int) -> None:
    for number in range(count):
        task(number)


@dataclass(frozen=True)
class Settings:
    """Everything but the tokens that decides what a set of runs finds."""

    model: str
    topics: int
    runs: int
    iterations: int
    alpha: float | tuple[float, ...]  # one value for all topics, or one for each
    beta: float
    optimize_every: int
    seed: int
    start: tuple[tuple[int, ...], ...] = ()  # for each of the first topics, the words whose tokens begin in it
    exact: bool = False  # even where a sampler in blocks would be faster

    def seeds(self, run: int) -> np.random.SeedSequence:
        return np.random.SeedSequence(self.seed, spawn_key=(run,))


@dataclass(frozen=True)
class State:
    """An unfinished run, with all that it needs to go on exactly as if it had never paused."""

    run: int
    sweep: int = 0
    arrays: dict[str, np.ndarray] = field(default_factory=dict)  # empty before the first sweep


class Family(Protocol):
    """A module that fits one kind of model."""

    TITLE: str  # its name in a sentence

    def default_priors(self, topics: int) -> tuple[float, float]:
        """alpha and beta, where the user gave none."""

    def batch_size(self, tokens: Tokens, settings: Settings) -> int:
        """How many runs one call of advance can take. They come from the first so many, or the next, and so on."""

    def threads(self, tokens: Tokens, settings: Settings) -> int:
        """How many threads one call of advance can keep busy."""

    def pace(self, tokens: Tokens, settings: Settings) -> tuple[np.ndarray, np.ndarray]:
        """Some sweeps from 0 to the last, and the work that is done by each, in sweeps of the whole corpus."""

    def words_so_far(self, tokens: Tokens, settings: Settings, state: State) -> sparse.csr_array:
        """[topic, word]: the weights in an unfinished run."""

    def memory(self, tokens: Tokens, settings: Settings) -> tuple[int, int]:
        """Estimated bytes for one call of advance on a full batch, and for one finished run."""

    def advance(
        self, tokens: Tokens, settings: Settings, states: Sequence[State], tick: Tick, spread: Spread = ...
    ) -> list[State] | list[Run]:
        """Take runs that are at the same sweep to the end, or to a pause. No pause, batch or thread alters a run."""

    def infer(self, run: Run, tokens: Tokens, seed: int, sweeps: int = ...) -> Run:
        """See infer, below."""


def family(name: str) -> Family:
    if name not in FAMILIES:
        raise InputError(f"--model must be {' or '.join(FAMILIES)}, but is {name!r}.")
    return cast(Family, importlib.import_module(f"{__package__}.{name}"))


def in_blocks(tokens: Tokens, settings: Settings) -> bool:
    """Whether a run is divided among threads, which no exact sampler is."""
    return family(settings.model).threads(tokens, settings) > 1


def infer(run: Run, tokens: Tokens, seed: int, **effort: int) -> Run:
    """The same topics, held fixed, with the shares and assignments of other documents.

    A document's result depends on its own words and the seed alone. Needs topic_word and alpha.
    """
    return family(run.family).infer(run, tokens, seed, **effort)
