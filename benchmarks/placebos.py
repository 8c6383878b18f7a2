"""Count the findings that default settings give where there is nothing to find, and those where there is.

    python benchmarks/placebos.py CORPORA RESULTS [manifestos] [sotu] [hansard] [--placebos N]

Each corpus is audited once with default settings, into a folder of RESULTS, unless that folder holds a result already.
A placebo then tosses a coin for each manifesto, president or speaker and calls that a group, or shuffles the dates
among the manifestos, messages or days. The topics stay as they are, since a fit sees neither groups nor dates.
Half of the placebos have twenty more columns that mean nothing.

For a planted effect, the group follows each unit's share of one topic, with noise. It is looked for with default
settings, and with the true unit given by hand.
"""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import topiccheck as tc
from topiccheck.checks.declare import Case
from topiccheck.checks.trends import curves, effects
from topiccheck.options import Options
from topiccheck.questions.question import Question

# The file, how it is read, its dates, who gets a coin, and among what the dates are shuffled.
CORPORA = {
    "manifestos": ("uk-manifestos.jsonl.gz", {}, "year", "manifesto", "manifesto"),
    "sotu": ("sotu.jsonl.gz", {"split": "sentences", "where": "year>=1945"}, "year", "president", None),
    "hansard": ("hansard-commons.jsonl.gz", {"split": "none"}, "date", "speaker", "date"),
}
IRRELEVANT = 20
FDR = Options.fdr_threshold


def case_of(study, table, **question):
    options = Options(**question)
    return Case(Question(replace(study.corpus, table=table), options), study.ensemble, options, None)


def irrelevant_columns(study, owner, random):
    """Some are tossed for each owner, some for each text, with from 2 to 60 values."""
    columns = {}
    for number in range(IRRELEVANT):
        whose = owner if number % 2 else study.corpus.source
        values = random.integers(random.choice([2, 3, 4, 6, 10, 60]), size=whose.max() + 1)
        columns[f"other{number}"] = values.astype(str)[whose]
    return columns


def tossed(study, table, owner, random):
    """Coins are tossed again until each side has the three units that a comparison needs."""
    while not 3 <= (coins := random.integers(2, size=owner.max() + 1)).sum() <= len(coins) - 3:
        pass
    case = case_of(study, table.assign(toss=np.array(["heads", "tails"])[coins[owner]]), by="toss")
    found = effects.check.run(case).effects
    return {"finding": (found["fdr"] <= FDR).any(), "holds zero": found.eval("low <= 0 <= high").mean()}, found


def shuffled(study, table, time, among, random):
    dates = table[time].groupby(among).first().to_numpy()
    found = curves.check.run(case_of(study, table.assign(**{time: random.permutation(dates)[among]}), time=time))
    return {"change": (found.topics["curve_fdr"] <= FDR).any()}, found.curves


def planted(study, table, owner, column, random):
    corpus, topic = study.corpus, random.integers(study.ensemble.reported.n_topics)
    share = study.ensemble.reported.doc_topic.take_columns(np.array([topic])).dense()[:, 0]
    tokens = np.bincount(owner[corpus.rows], corpus.weights, owner.max() + 1)
    rank = pd.Series(np.bincount(owner[corpus.rows], share * corpus.weights, len(tokens)) / (tokens + 1e-9)).rank(
        pct=True
    )
    noisy = rank + random.normal(0, 0.02 * len(rank) ** 0.5, len(rank))
    table = table.assign(group=np.where(noisy > noisy.median(), "high", "low")[owner])
    found = (effects.check.run(case_of(study, table, by="group", unit=unit)).effects for unit in (None, column))
    default, by_hand = ((one["p_value"][one["topic"] == topic] <= 0.05).any() for one in found)
    return {"planted, found": default, "by hand": by_hand}


def measure(name, study, n_placebos, random):
    time, column, shuffled_among = CORPORA[name][2:]
    table = study.corpus.table
    owner = pd.factorize(table[column])[0]
    among = study.corpus.source if shuffled_among is None else pd.factorize(table[shuffled_among])[0]
    for more in (False, True):
        rows, units = [], Counter()
        for _ in range(n_placebos):
            own = table.assign(**irrelevant_columns(study, owner, random)) if more else table
            (of_groups, first), (of_dates, second) = (
                tossed(study, own, owner, random),
                shuffled(study, own, time, among, random),
            )
            rows.append(of_groups | of_dates | planted(study, own, owner, column, random))
            units.update(
                f"{kind}: {one['unit'][0] if len(one) else 'none'}"
                for kind, one in (("group", first), ("time", second))
            )
        described = {"corpus": name, "irrelevant columns": IRRELEVANT * more}
        yield described | pd.DataFrame(rows).mean().to_dict() | {"units": dict(units.most_common(3))}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("names", nargs="*", default=list(CORPORA))
    parser.add_argument("--placebos", type=int, default=100)
    arguments = parser.parse_args()
    for name in arguments.names:
        if not (folder := arguments.results / name).exists():
            tc.audit(arguments.corpora / CORPORA[name][0], out=folder, **CORPORA[name][1])
        figures = pd.DataFrame(measure(name, tc.load(folder)._study, arguments.placebos, np.random.default_rng(1)))
        print(figures.to_string(index=False, float_format="{:.3f}".format), end="\n\n", flush=True)
