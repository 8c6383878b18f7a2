"""A set of topics, whatever its origin, together with the runs that it is judged by."""

from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from topiccheck.ensemble.align import indicator
from topiccheck.models.distributions import Distributions
from topiccheck.models.run import Run


@dataclass(frozen=True)
class Division:
    """A topic that was divided in two, with the evidence for it and what it takes to undo it."""

    topic: int
    separation: float  # as in parts.Search
    agreement: float  # the mean correlation between its words' leanings and those of each run's own division
    matches: np.ndarray  # the ensemble's, before it
    pooled: np.ndarray | None  # likewise
    members: tuple[np.ndarray, ...]  # [the reported model, then each run]: its own topics that were divided
    words: tuple[Distributions | None, ...]  # their words, before it


@dataclass(frozen=True)
class Ensemble:
    reported: Run  # the consensus, or runs[0] itself, or sums of the topics of either
    runs: tuple[Run, ...]
    matches: np.ndarray  # int64 [run, topic]: the run's topic that is matched to it one to one, or -1
    anchored: bool  # the topics are those of runs[0], so only its pairs count toward stability
    pooled: np.ndarray | None = None  # int64 [pooled topic]: the topic that it is part of. None: as in `matches`.
    # Where topics were summed: the sum that each is in. `matches` and `pooled` still speak of the topics before that.
    sums: np.ndarray | None = field(default=None, compare=False)
    unsummed: Run | None = field(default=None, compare=False)  # and the reported model before that
    divisions: tuple[Division, ...] = field(default=(), compare=False)  # in their order. Each added a topic at the end.

    @property
    def divided(self) -> tuple[int, ...]:
        return tuple(division.topic for division in self.divisions)

    @property
    def origins(self) -> np.ndarray:
        """[topic]: the fitted topic that it is, or is a part of."""
        origins = list(range(self.matches.shape[1] - len(self.divisions)))
        for topic in self.divided:
            origins.append(origins[topic])
        return np.array(origins)

    def parts(self, division: int) -> tuple[set[int], set[int]]:
        """The topics that each part of one of the divisions has become, after those that followed it."""
        first = self.matches.shape[1] - len(self.divisions)
        parts = {self.divided[division]}, {first + division}
        for new, topic in list(enumerate(self.divided, first))[division + 1 :]:
            for part in parts:
                if topic in part:
                    part.add(new)
        return parts

    def matched(self, run: int) -> np.ndarray:
        """[run's own topic]: the reported topic that it is matched to, or -1."""
        topics, found = np.full(self.runs[run].n_topics, -1), self.matches[run] >= 0
        topics[self.matches[run][found]] = np.flatnonzero(found)
        return self._summed(topics)

    def members(self, run: int) -> np.ndarray:
        """[run's own topic]: the reported topic that it stands for, or -1."""
        if self.pooled is None:
            return self.matched(run)
        first = sum(earlier.n_topics for earlier in self.runs[:run])
        return self._summed(self.pooled[first : first + self.runs[run].n_topics])

    def gather(self, run: int, values: np.ndarray) -> np.ndarray:
        """[topic, ...] from values[run's own topic, ...] that add up, as shares do. NaN where the run lacks a topic."""
        members = indicator(self.members(run), self.reported.n_topics)
        gathered = members.T @ values.reshape(len(values), -1).astype(float)
        gathered[members.sum(axis=0) == 0] = np.nan
        return gathered.reshape(len(gathered), *values.shape[1:])

    @property
    def compared(self) -> list[tuple[int, int]]:
        """The pairs of runs that count toward stability."""
        return [(a, b) for a, b in combinations(range(len(self.runs)), 2) if a == 0 or not self.anchored]

    def _summed(self, topics: np.ndarray) -> np.ndarray:
        return topics if self.sums is None else np.append(self.sums, -1)[topics]
