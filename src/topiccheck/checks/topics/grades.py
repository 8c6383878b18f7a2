"""The rule behind a verdict: each of a topic's three figures gets a grade, and the worst is the verdict."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from topiccheck.checks.declare import Case
from topiccheck.options import Options

VERDICTS = ("sound", "caution", "unreliable")
SOUND, CAUTION = 0, 1  # a grade is a place in VERDICTS

REPRODUCIBILITY = (0.6, 0.9)  # unreliable below the first, and sound from the second
CONTINUITY = (0.6, 0.85)
FOCUS_QUANTILE, FOCUS_PART = 0.9, 0.5  # focus falls as documents get longer, so the model's clearest topics set the bar
FOCUS_NOISE = 0.12  # between audits, as a part of that bar
LEAST_FOCUS = 0.02


@dataclass(frozen=True)
class Grade:
    criterion: str
    value: float  # NaN where it could not be measured, which calls for caution
    noise: float
    limits: tuple[float, float]

    def at(self, shift: int) -> int:
        """The grade with the figure moved by so many times its noise."""
        if math.isnan(self.value):
            return CAUTION
        return sum(self.value + shift * self.noise < limit for limit in self.limits)

    @property
    def grade(self) -> int:
        """A topic is not condemned on a close call."""
        return min(self.at(0), max(self.at(1), CAUTION))

    @property
    def close(self) -> bool:
        return self.at(1) != self.at(-1)


def thresholds(case: Case) -> dict[str, tuple[float, float]]:
    clearest = float(np.quantile(case.found.arrays["fitted_focus"], FOCUS_QUANTILE))
    focus = max(round(FOCUS_PART * clearest, 3), LEAST_FOCUS)
    return {
        "continuity": CONTINUITY,
        "reproducibility": _bars(case.options, case.ensemble.anchored),
        "focus": (-np.inf, focus),
    }


def grade_topics(case: Case, topics: pd.DataFrame) -> list[list[Grade]]:
    """[topic][criterion]. Without --time there is no continuity to grade."""
    limits = thresholds(case)
    topics = topics.assign(focus_noise=FOCUS_NOISE * limits["focus"][1])
    criteria = [name for name in limits if case.time is not None or name != "continuity"]
    return [
        [Grade(name, row[name], row[f"{name}_noise"], limits[name]) for name in criteria]
        for row in topics.to_dict("records")
    ]


def _bars(options: Options, single: bool) -> tuple[float, float]:
    """For reproducibility. That of a single run is its stability, which has its own options."""
    return (options.shaky_threshold, options.stable_threshold) if single else REPRODUCIBILITY


def state_rule(options: Options, single: bool) -> str:
    low, high = _bars(options, single)
    back = "other runs find it again" if single else "another audit would report it"
    same = changes = ""
    if options.time:
        same = f", its early and late words find the same passages (continuity of {CONTINUITY[1]:g} or more)"
        changes = f" or its continuity below {CONTINUITY[0]:g}"
    return (
        f"A topic is sound if {back} (reproducibility of {high:g} or more){same} and it has passages of its own (at "
        f"least half the focus of the model's clearest topics). It is unreliable if its reproducibility is below "
        f"{low:g}{changes} by more than that figure's noise, and otherwise calls for caution."
    )
