"""Measure how often the intervals of predictions, contrasts and gaps hold a planted truth, and joint tests' errors.

    python benchmarks/predictions.py [--corpora N]

The formula is "party * s(year, df=4) + region". Shares are generated as in effects.py, and not fitted.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.interactions import coverage, planted_interaction

# Units, the SD of their log lengths, their 20 topics' concentration (lower is more skewed), texts in each, and weights.
DESIGNS = [
    (80, 0.7, 100, 1, False),
    (80, 0.7, 20, 1, False),
    (80, 1.5, 100, 1, False),
    (30, 0.7, 20, 20, False),
    (1000, 0.7, 20, 1, False),
    (1000, 0.7, 5, 1, False),
    (1000, 0.7, 20, 1, True),
]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=int, default=30, help="generated corpora for each row")
    corpora, random = parser.parse_args().corpora, np.random.default_rng(1)
    rows = [
        dict(zip(("units", "spread", "concentration", "texts", "weighted"), design, strict=True))
        | coverage([planted_interaction(*design[:3], random, *design[3:]) for _ in range(corpora)])
        for design in DESIGNS
    ]
    print(pd.DataFrame(rows).to_string(index=False, float_format="{:.3f}".format))
