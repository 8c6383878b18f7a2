"""The tokens that each sweep of a large corpus visits: a small sample that slides and grows, and at last all of them.

Topics take hundreds of sweeps to form, however many tokens a sweep has, so most sweeps can do with a sample. It must
slide quickly. Runs that dwell on one sample follow its accidents together, and agree more than another audit would.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from topiccheck.corpus.types import Tokens
from topiccheck.kernels.sliding import CIRCLE, choose_donors, scatter, take_arc
from topiccheck.models.schedule import (
    ALPHA_USED,
    DENSITY,
    DOCUMENTS_PER_TOPIC,
    ENOUGH,
    LOOSENED,
    LOOSENING,
    LOOSENING_PER_TOKEN,
    STAGES,
    TOKENS_PER_TOPIC,
)


@dataclass(frozen=True)
class Arc:
    """A part of the circle on which the tokens lie, and the sweeps that visit the tokens in it."""

    sweeps: range
    start: int = 0
    length: int = CIRCLE

    @property
    def share(self) -> float:
        return self.length / CIRCLE


def plan_arcs(tokens: Tokens, n_topics: int, iterations: int) -> list[Arc]:
    """Return the arcs that a fit visits, in order. The last is the whole corpus."""
    least = min(TOKENS_PER_TOPIC * n_topics / len(tokens.words), ENOUGH)
    arcs: list[Arc] = []
    first, left = 1, sum(stage.sweeps for stage in STAGES)
    for stage in STAGES[:-1]:
        left -= stage.sweeps
        sweeps = range(first, _sweep_with(left, iterations) + 1)
        length = round(CIRCLE * max(stage.share, least))
        for passed in range(0, len(sweeps), stage.stay):
            start = (arcs[-1].start + arcs[-1].length - length // 2) % CIRCLE if arcs else 0
            arcs.append(Arc(sweeps[passed : passed + stage.stay], start, length))
        first += len(sweeps)
    return [*arcs, Arc(range(first, iterations + 1))]


def plan_priors(tokens: Tokens, n_topics: int, arcs: Sequence[Arc]) -> tuple[np.ndarray, np.ndarray]:
    """Return, for each sweep, the part of the estimated alpha that it uses, and what it adds to beta."""
    iterations = arcs[-1].sweeps[-1]
    used, added = np.ones(iterations + 1), np.zeros(iterations + 1)
    if len(arcs) > 1 and tokens.n_documents >= DOCUMENTS_PER_TOPIC * n_topics:
        for left, part in ALPHA_USED:
            used[max(0, _sweep_with(left, iterations) + 1) :] = part
        first, end = (max(0, _sweep_with(left, iterations) + 1) for left in LOOSENED)
        added[first:end] = min(LOOSENING, LOOSENING_PER_TOKEN * len(tokens.words) / (tokens.n_words * n_topics))
    return used, added


def _sweep_with(left: int, iterations: int) -> int:
    """Return the sweep that corresponds to having `left` sweeps to go in a fit of the usual length."""
    return iterations - round(left * max(1, iterations / sum(stage.sweeps for stage in STAGES)))


class Sample:
    """The tokens that a batch of runs visits at present. It begins with those of one sweep, and can slide on."""

    def __init__(self, corpus: Tokens, arcs: Sequence[Arc], seed: int, sweep: int) -> None:
        self._corpus, self._arcs = corpus, (arc for arc in arcs if sweep < arc.sweeps.stop)
        self.arc, self.tokens = next(self._arcs), corpus
        if self.arc.length < CIRCLE:
            self._positions = scatter(corpus.starts, DENSITY, seed)
            self._take(take_arc(self._positions, self.arc.start, self.arc.length))

    def slide(self, z: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Move to the next arc. Take each run's topics for the old sample's tokens, and return those for the new."""
        self.arc = next(self._arcs)
        members = take_arc(self._positions, self.arc.start, self.arc.length)
        donors = choose_donors(self._corpus.words, self._corpus.n_words, self._members, members)
        if self.arc.length < CIRCLE:
            self._take(members)
        else:
            self.tokens = self._corpus
            del self._positions, self._members
        return [topics[donors] for topics in z]

    def _take(self, members: np.ndarray) -> None:
        """Documents that have no token in the sample are left out of it."""
        starts = np.unique(np.searchsorted(members, self._corpus.starts.astype(np.uint32)))
        self._members, self.tokens = members, Tokens(self._corpus.words[members], starts, self._corpus.n_words)
