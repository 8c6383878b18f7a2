"""A reported model together with the runs that it is judged by."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from topiccheck.models.run import Run


@dataclass(frozen=True)
class Ensemble:
    reported: Run  # the consensus, or runs[0] itself
    runs: tuple[Run, ...]
    matches: np.ndarray  # int64 [run, topic]: the run's topic that is aligned to a reported one, or -1
    anchored: bool  # the reported model is runs[0], so only its pairs count toward stability

    def gather(self, run: int, values: np.ndarray) -> np.ndarray:
        """[topic, ...] from values[run's own topic, ...] that add up, as shares do. NaN where the run lacks a topic."""
        gathered = values[self.matches[run]].astype(float)
        gathered[self.matches[run] < 0] = np.nan
        return gathered

    @property
    def compared(self) -> list[tuple[int, int]]:
        """The pairs of runs that count toward stability."""
        return [(a, b) for a, b in combinations(range(len(self.runs)), 2) if a == 0 or not self.anchored]
