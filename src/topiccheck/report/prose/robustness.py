"""Which of a saved result's findings hold in other fits, in words."""

import json
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.checks.declare import VARIABLES
from topiccheck.checks.measures import topics_and_themes
from topiccheck.checks.settings.conclusions import CONCLUSIONS, CURVE, RULE
from topiccheck.checks.settings.follow import MATCHING
from topiccheck.checks.study import Study
from topiccheck.corpus.columns import counted
from topiccheck.fingerprint import fingerprint
from topiccheck.judgements.kept import latest_test
from topiccheck.report.charts.robustness import Refits
from topiccheck.report.prose.answers import Answer
from topiccheck.report.prose.references import Methods, section
from topiccheck.report.prose.wording import listed, points

_TESTED_WITH = (*VARIABLES, "effects", "weights", "per", "subset", "decimal", "not_missing", "meta", "fdr_threshold")


def findings_shown(fits: Refits) -> list[dict[str, Any]]:
    """The clear findings of the saved result, each with its measure's `caption` and what it `says`."""
    every = topics_and_themes(fits.saved)
    rows = fits.conclusions[fits.conclusions["conclusion"].isin(CONCLUSIONS)].to_dict("records")
    return [
        row | {key: every[row["topic"]][key] for key in ("caption", "link", "verdict")} | {"says": _says(row)}
        for row in rows
    ]


def _says(row: dict[str, Any]) -> str:
    if row["finding"] == CURVE and row["direction"] not in ("rises", "falls"):
        return f"its share {row['direction']}"
    what = f"its share {row['direction']}" if row["finding"] == CURVE else row["finding"]
    others = (
        f" ({points(row['lowest'])} to {points(row['highest'])} over the fits)"
        if row["lowest"] < row["highest"]
        else ""
    )
    return f"{what}: {points(row['estimate'])} points{others}"


def answer(fits: Refits) -> str:
    others = f"{counted(len(fits.names) - 1, 'other fit')} ({'; '.join(fits.names[1:])})"
    if not (rows := findings_shown(fits)):
        return f"The saved result has no clear change over time and no clear effect to follow through {others}."
    return f"Of {counted(len(rows), 'clear finding')} followed through {others}: {_tally(rows)}."


def _tally(rows: list[dict[str, Any]]) -> str:
    conclusions = [row["conclusion"] for row in rows]
    return listed(f"{conclusions.count(word):,} {word}" for word in CONCLUSIONS)


def robustness_methods(table: pd.DataFrame, fits: Refits, summary: dict[str, Any]) -> Methods:
    options, rows = summary["options"], findings_shown(fits)
    sentences = [
        f"To test robustness, we fitted the texts again with topiccheck {summary['versions']['topiccheck']}, changing "
        f"one setting at a time: {'; '.join(fits.names[1:])}. Each fit was the consensus of "
        f"{counted(options['runs'], 'run')} from a new seed. We followed each of the study’s "
        f"{counted(len(fits.saved.topics), 'topic')}, and any theme, to the topic or sum of topics whose shares "
        "correlated best with it, and estimated its curve and effects as before.",
        f"Of the {counted(len(rows), 'finding')} with a false discovery rate of at most {options['fdr_threshold']:g} "
        f"in the original fit, this rated {_tally(rows)}.",
    ]
    if unsettled := int(table["converged"].eq(False).sum()):
        sentences.append(
            f"In {unsettled} of the {len(table)} fits, counting the original one, the log-likelihood was still rising "
            "when the runs ended."
        )
    return Methods(summary["versions"]["topiccheck"], " ".join(sentences), [section("Robustness", MATCHING, RULE)])


def basis_of(study: Study) -> str:
    """Return a fingerprint of all that a test of robustness depends on. The topics' names are no part of it."""
    options, topics = study.options.record(), study.topics
    judged = [topics.divided, list(topics.themes.values()), topics.set_aside]
    return fingerprint(json.dumps([[options.get(name) for name in _TESTED_WITH], judged]))


def is_current(study: Study) -> bool:
    return latest_test(study.topics).get("basis") == basis_of(study)


def robustness_sentences(study: Study) -> list[str]:
    """Return what the methods say of the study's own test."""
    if not (test := latest_test(study.topics)):
        return []
    counts = {word: test["conclusions"].get(word, 0) for word in CONCLUSIONS}
    tally = listed(f"{count:,} {word}" for word, count in counts.items())
    followed = counted(sum(counts.values()), "clear result")
    rated = f"That test followed all of the study’s topics, which gave {followed}, and rated {tally}."
    outdated = (
        "We changed the topics or the settings after that test, so it is out of date for any finding whose figures "
        "changed with them."
    )
    return [
        f"To test robustness, we fitted the texts again with one change at a time ({'; '.join(test['fits'])}).",
        *[f"The runs had not settled in {test['unsettled']} of those fits."] * bool(test["unsettled"]),
        *([rated] * any(counts.values()) if is_current(study) else [outdated]),
    ]


def beside_finding(answer: Answer, test: dict[str, Any], kept_id: str) -> dict[str, Any]:
    """Return a kept finding's `robustness` in words, and its `conclusion` if it has one."""
    own, figures = test.get("findings", {}).get(kept_id), ("estimate", "low", "high")
    if answer.is_withheld:
        return {}
    if answer.measure["kind"] == "subject":
        return {"robustness": "It rests on the coded sample, so it is not tested in other fits of the topics."}
    if own is None:
        return {"robustness": "It has not been tested in other fits" + (": it came after the test." if test else ".")}
    then, now = [own[name] for name in figures], [getattr(answer.effect, name) for name in figures]
    if own["clear"] != answer.is_clear or not np.allclose(then, now, rtol=1e-4, atol=0):
        return {"robustness": "Its test in other fits is out of date, since its figures have changed."}
    (step, each), kind, lost = answer.step, answer.measure["kind"], own["lost"]
    others = counted(len(test["fits"]), "other fit")
    said = f"After {others}, it is rated {own['conclusion']}. {own['reason']}"
    if not answer.is_clear:
        found = f"{len(test['fits']) - len(lost)} of the {others}" + f", and not with {' or '.join(lost)}" * bool(lost)
        said = f"Since it is not clear, it gets no rating. The {kind} itself was found in {found}."
    span = f"{points(step * own['lowest'])} to {points(step * own['highest'])} percentage points{each}"
    span = f" Over the fits that have this {kind}, the estimate ranges from {span}."
    return {"robustness": said + span * (own["lowest"] < own["highest"]), "conclusion": own["conclusion"]}
