"""Measure framing's false discoveries, coverage and power where a few speakers say most.

    python benchmarks/framing.py [--topics N]

Each row is a kind of generated topic: two groups of speakers, who each have their own favourite words. In half of the
topics no word differs, so any discovery is false. In the others, 10 of the 100 words differ fourfold.
The last column is for a test that takes tokens as independent.
"""

import argparse
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special

from topiccheck.checks.trends.chance import false_discovery_rates
from topiccheck.checks.trends.framing import compare_wordings

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.wordings import planted_wordings

RATE = 0.05
SPEAKERS = {"mild": {"habits": 0.3}, "strong": {"habits": 1}, "bursts": {"habits": 0.5, "bursts": 5}}
SPEAKERS["in both groups"] = {"habits": 1, "paired": True}


def trial(n_units, spread, speakers, random):
    units, _ = planted_wordings(n_units, spread, random=random, **speakers)
    counts, tokens = units.tally() + 0.5, units.sum(units.sizes)
    score = np.diff(np.log(counts / tokens), axis=0)[0] / np.sqrt((1 / counts).sum(axis=0))
    by_token = false_discovery_rates(2 * special.ndtr(-np.abs(score)))
    other, ratio = planted_wordings(n_units, spread, random=random, planted=10, **speakers)
    rows = compare_wordings(other)
    truth, found = ratio[rows["word"]] ** (1 - 2 * rows["group"]), rows["fdr"] <= RATE
    return {
        "said by 3": np.sort(units.sizes)[-3:].sum() / units.sizes.sum(),
        "false, none differ": (compare_wordings(units)["fdr"] <= RATE).any(),
        "false, 10 differ": (found & (truth <= 1)).sum() / max(found.sum(), 1),
        "found": (found & (truth > 1)).sum() / 10,
        "covered": ((rows["low"] <= truth) & (truth <= rows["high"])).mean(),
        "false by tokens": (by_token <= RATE).any(),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--topics", type=int, default=200, help="generated topics of each kind for each row")
    topics, random, table = parser.parse_args().topics, np.random.default_rng(1), []
    for n_units, spread, speakers in product((16, 60, 400), (0.5, 2), SPEAKERS):
        trials = pd.DataFrame([trial(n_units, spread, SPEAKERS[speakers], random) for _ in range(topics)])
        table.append({"speakers": n_units, "habits": speakers, **trials.mean()})
    print(pd.DataFrame(table).to_string(index=False, float_format="{:.3f}".format))
