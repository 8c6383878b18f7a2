"""Shares with a planted interaction, whose true predictions are known."""

from dataclasses import replace

import numpy as np
import pandas as pd

from topiccheck.checks.trends import effects
from topiccheck.questions.question import Question

from support.seasons import case_of, sampled, sizes_of

FORMULA = "party * s(year, df=4) + region"


def with_weights(case, column):
    options = replace(case.options, weights=column)
    return replace(case, options=options, question=Question(case.corpus, options))


def planted_interaction(n_units, spread, concentration, random, texts=1, weighted=False, n_topics=20):
    """The findings for FORMULA, with a column `truth` in the predictions, contrasts and gaps.

    Each unit has this many texts, of different years, and leans to the same topics in all. Their lengths are
    log-normal with SD `spread`. The later half of the topics depend on nothing, and no topic depends on the region.
    """
    unit = np.arange(n_units).repeat(texts)
    party, year, half = unit % 2, random.integers(1950, 2011, len(unit)), n_topics // 2
    sizes, slopes = sizes_of(n_topics, random), np.zeros((4, n_topics))
    slopes[:, :half] = sizes[:half] * random.uniform(-0.22, 0.22, (4, half))
    slopes[:, :half] -= np.outer(slopes.sum(axis=1), sizes[:half] / sizes[:half].sum())

    def means(party, year):
        party, time = np.broadcast_arrays(party, (year - 1980) / 30)
        return sizes + np.column_stack([party, time, time**2, party * time]) @ slopes

    lengths = np.ceil(500 * random.lognormal(0, spread, len(unit)))
    shares = sampled(means(party, year), lengths, concentration, random)
    if texts > 1:
        shares = shares + 0.5 * (random.dirichlet(concentration * sizes, n_units) - sizes)[unit]
    survey = random.lognormal(0, 0.7 * weighted, len(unit))
    columns = {"party": np.array(["con", "lab"])[party], "year": year, "region": np.array(list("abc"))[unit % 3]}
    case = case_of(columns | {"speaker": unit, "weight": survey}, shares, lengths, effects=FORMULA, unit="speaker")
    found = effects.check.run(with_weights(case, "weight") if weighted else case)

    def true(**fixed):
        at_party = np.full(len(unit), fixed["party"] == "lab") if "party" in fixed else party
        at_year = np.full(len(unit), float(fixed["year"])) if "year" in fixed else year
        return np.average(means(at_party, at_year), axis=0, weights=lengths * survey)

    def gap(row, **fixed):
        return true(**{row.column: row.group}, **fixed) - true(**{row.column: row.reference}, **fixed)

    truths = {
        "predictions": lambda row: true(**{row.column: row.value}),
        "group_predictions": lambda row: true(party=row.group, year=row.value),
        "contrasts": gap,
        "gaps": lambda row: gap(row, year=row.value),
    }
    for name, truth in truths.items():
        table = found.tables[name]
        table["truth"] = np.array([truth(row) for row in table[table["topic"] == 0].itertuples()]).T.ravel()
    tests = found.joint_tests
    tests["null"] = (tests["topic"] >= half) | (tests["term"] == "region")
    return found


def coverage(findings):
    """The part of each table's intervals that hold the truth, and how often joint tests have p <= .05."""
    names = ("predictions", "group_predictions", "contrasts", "gaps", "joint_tests")
    tables = {name: pd.concat([found.tables[name] for found in findings]) for name in names}
    tests = tables.pop("joint_tests").query("coefficients > 1")
    rates = (tests["p_value"] <= 0.05).groupby(tests["null"].to_numpy()).mean()
    covered = {name: table.eval("low <= truth <= high").mean() for name, table in tables.items()}
    return covered | {"null joint p <= .05": rates[True], "planted joint p <= .05": rates[False]}
