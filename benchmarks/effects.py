"""Measure how often intervals and bands hold a planted truth, and what curves and effects cost.

    python benchmarks/effects.py [effects] [curves] [spikes] [episodes] [scale] [--corpora N]

Shares are generated, not fitted: each unit's are a Dirichlet draw around the truth, and its tokens a draw from those.
A lower concentration is more skewed. With 20 topics, 5 leaves most units almost without a given topic.
"""

import argparse
import sys
import time
import tracemalloc
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from topiccheck.checks.trends import curves, effects
from topiccheck.models.distributions import Distributions
from topiccheck.options import Options

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.seasons import (
    case_of,
    ensemble_of,
    planted_curves,
    planted_effects,
    planted_episode,
    sampled,
    sizes_of,
    years,
)

CONCENTRATIONS = (5, 20, 100)
SIZES = {"equal": 0, "unequal": 0.7, "very unequal": 1.5}  # the SD of the units' log lengths
CHANGES = (("spike", 1.5), ("spike", 2), ("spike", 4), ("spike", 20), ("step", 2))  # by a factor in the odds


def measure_effects(corpora, random):
    for n_units in (16, 80, 1000):
        for sizes, spread in SIZES.items():
            for concentration in CONCENTRATIONS:
                tables = []
                for _ in range(corpora):
                    case, truth = planted_effects(n_units, spread, concentration, random)
                    tables.append(effects.check.run(case).effects.query("column != ''").assign(truth=truth.ravel()))
                found = pd.concat(tables)
                yield {
                    "units": n_units,
                    "sizes": sizes,
                    "concentration": concentration,
                    "covered": found.eval("low <= truth <= high").mean(),
                    "null p <= .05": (found.query("truth == 0")["p_value"] <= 0.05).mean(),
                }


def curve_designs(random):
    """Each gives the units' periods and lengths, and their speakers if those have more than one."""
    for n_units, n_periods in ((16, 8), (80, 80), (1000, 40)):
        for sizes, spread in SIZES.items():
            period = np.arange(n_units) * n_periods // n_units
            yield f"{n_units} {sizes}", period, np.ceil(500 * random.lognormal(0, spread, n_units)), None
    yield "6 long or 100 short", np.arange(12).repeat([6] * 6 + [100] * 6), np.repeat([2000.0, 30.0], [36, 600]), None
    text = np.arange(1000)
    lengths = np.ceil(500 * random.lognormal(0, 0.7, 1000))
    yield "16 speakers in turn", text[:80], lengths[:80], text[:80] // 5
    yield "25 speakers throughout", text // 25, lengths, text % 25
    yield "50 speakers who overlap", text // 25, lengths, (text // 25 + text % 10) // 10 * 10 + text % 10


def measure_curves(corpora, random):
    rows = []
    for concentration in CONCENTRATIONS:
        for _ in range(corpora):
            for design, period, lengths, speaker in curve_designs(random):
                year, shares, truth = planted_curves(period, lengths, concentration, random, speaker)
                unit = year.unit if speaker is None else speaker
                ensemble, flat = ensemble_of(shares), np.arange(20) >= 10
                found = curves.check_curves(ensemble, lengths, year, unit, [], Options())
                covered = found.curves.assign(truth=truth.T.ravel()).eval("low <= truth <= high")
                topics = found.topics.assign(truth=truth[-1] - truth[0])
                named = ~topics["direction"].isin(["level", "unclear", ""])
                row = {
                    "band": covered[found.curves["topic"] < 10].mean(),
                    "flat band": covered[found.curves["topic"] >= 10].mean(),
                    "change": topics.eval("change_low <= truth <= change_high").mean(),
                    "flat curve_p": (topics["curve_p"][flat] <= 0.05).mean(),
                    "flat direction": named[flat].mean(),
                    "found direction": named[~flat].mean(),
                }
                rows.append({"units": design, "concentration": concentration} | row)
    return pd.DataFrame(rows).groupby(["units", "concentration"], sort=False).mean().reset_index().to_dict("records")


def measure_spikes(corpora, random, n_periods=30, n_topics=10):
    """Topic 0 is flat, but for a spike in one period drawn at random, or a step. The other topics make room for it."""
    lasting = ["rises", "falls", "rises then falls", "falls then rises", "varies"]
    for (per_period, concentration), (kind, factor) in product(((1, 200), (5, 20), (20, 5), (20, 100)), CHANGES):
        period, rows = np.arange(n_periods).repeat(per_period), []
        for _ in range(corpora):
            truth, when = np.tile(sizes_of(n_topics, random), (n_periods, 1)), random.integers(n_periods)
            truth[when if kind == "spike" else slice(5 + when * 2 // 3, None), 0] *= factor
            lengths, year = np.ceil(500 * random.lognormal(0, 0.7, len(period))), years(period)
            shares = sampled((truth / truth.sum(axis=1, keepdims=True))[period], lengths, concentration, random)
            topics = curves.check_curves(ensemble_of(shares), lengths, year, year.unit, [], Options()).topics
            named, apart = topics["direction"].isin(lasting), topics.eval("change_low > 0 or change_high < 0")
            event = "event" in topics and topics["event"][0] == year.labels[when]
            rows.append([named[0], apart[0], named.any(), event])
        figures = zip(("lasting", "change not 0", "lasting in any topic", "event named"), np.mean(rows, 0), strict=True)
        yield {"units a period": per_period, "concentration": concentration, "planted": f"{kind} x{factor}"} | dict(
            figures
        )


def measure_episodes(corpora, random, n_periods=40, n_topics=20):
    """Each unit's shares are log-normal. Topic 0's is multiplied in three periods in a row, or in none."""
    for per_period, tail, factor in product((2, 3, 5, 40), (0.7, 1.0), (1, 10, 20)):
        period, rows = np.arange(n_periods).repeat(per_period), []
        for _ in range(corpora):
            start, year = random.integers(1, n_periods - 3), years(period)
            shares, lengths = planted_episode(period, start, factor, tail, random, n_topics)
            topics = curves.check_curves(ensemble_of(shares), lengths, year, year.unit, [], Options()).topics
            ends = np.array([int(label) - 1900 for label in topics["event"][0].split("..") if label] or [-9])[[0, -1]]
            missed, on_top = (
                np.abs(ends - [start, start + 2]),
                topics["curve_peak"][0] in year.labels[start - 1 : start + 3],
            )
            rows.append([missed.max() <= 1, missed.max() == 0, on_top, (topics["curve_fdr"] <= 0.05).any()])
        figures = zip(
            ("ends within a period", "exact", "curve highest there", "any finding"), np.mean(rows, 0), strict=True
        )
        yield {"units a period": per_period, "SD of log shares": tail, "factor": factor} | dict(figures)


def measure_scale(_, random, n_documents=500_000, n_topics=300, n_runs=16):
    """The reported model uses 40 topics a document, as a consensus does, and each run 10."""

    def model(used):
        topics = (random.integers(0, n_topics, (n_documents, 1)) + np.arange(used) * 7) % n_topics
        entries = random.integers(1, 9, topics.size).astype(np.float32), topics.ravel().astype(np.int32)
        counts = sparse.csr_array((*entries, np.arange(0, topics.size + 1, used, np.int32)))
        return Distributions.from_counts(counts, np.full(n_topics, 0.01))

    speaker = random.integers(0, 2000, n_documents)
    columns = {"year": random.integers(1750, 2026, n_documents), "party": speaker % 6, "speaker": speaker}
    reported, run, lengths = model(40), model(10), random.integers(20, 400, n_documents)
    for unit in (None, "speaker"):
        asked = {"time": "year", "by": "party", "unit": unit, "effects": "party + s(year)"}
        case = case_of(columns, reported, lengths, [run] * n_runs, **asked)
        case = replace(case, ensemble=replace(case.ensemble, runs=case.ensemble.runs[1:]))
        for check in (curves, effects):
            tracemalloc.start()
            start = time.process_time()
            check.check.run(case)
            seconds, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            name = check.__name__.rpartition(".")[2]
            yield {"unit": unit or "document", "check": name, "CPU seconds": seconds, "further MB": peak // 2**20}


if __name__ == "__main__":
    parts = {
        "effects": measure_effects,
        "curves": measure_curves,
        "spikes": measure_spikes,
        "episodes": measure_episodes,
        "scale": measure_scale,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--corpora", type=int, default=100, help="generated corpora for each row")
    arguments = parser.parse_args()
    for part in arguments.parts:
        table = pd.DataFrame(parts[part](arguments.corpora, np.random.default_rng(1)))
        print(table.to_string(index=False, float_format="{:.3f}".format), end="\n\n")
