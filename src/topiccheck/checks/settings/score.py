"""The figures by which compare judges one setting: its row of compare.csv, and its topics."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from topiccheck.checks.declare import Case
from topiccheck.checks.drift import levels
from topiccheck.checks.heldout.holdout import holdout_stability
from topiccheck.checks.heldout.perplexity import completion_perplexity
from topiccheck.checks.run import VERDICT_CHECKS, run_checks
from topiccheck.checks.topics.agreement import pair_scores
from topiccheck.checks.topics.convergence import check_convergence, limit_for
from topiccheck.checks.topics.labels import check_labels
from topiccheck.ensemble.consensus import topics_alone
from topiccheck.models.distributions import Distributions
from topiccheck.questions.variables import read_groups

TOPIC_COLUMNS = ["topic", "words", "share", "stability", "verdict", "reproducibility", "continuity", "focus"]
TOPIC_COLUMNS += ["coherence", "exclusivity", "reason"]


@dataclass(frozen=True)
class Scored:
    figures: dict[str, float | bool | None]
    topics: pd.DataFrame  # the consensus, with its verdicts
    doc_topic: Distributions  # [document, topic]: the consensus
    rows: np.ndarray  # int64 [document]: its row of the input


def score_setting(case: Case) -> Scored:
    """Perplexity and the label figures are means over the runs. Drift is that of the consensus, as in an audit."""
    corpus, ensemble, pairs, options, workers = case.corpus, case.ensemble, case.pairs, case.options, case.workers
    runs, found = ensemble.runs, run_checks(case, VERDICT_CHECKS)
    topics, several = found.topics, len(runs) > 1
    figures: dict[str, float | bool | None] = {
        "stability": found.summary["stability"] if several else math.nan,
        "stability_sd": pd.Series(pair_scores(pairs, pairs, ensemble.compared)).std(),
        "stable_topics": (topics["stability"] >= options.stable_threshold).sum() if several else math.nan,
        "converged": check_convergence(runs, limit_for(case.found.summary)).summary["converged"],
    }
    if corpus.holdout is not None and corpus.holdout.n_documents:
        figures["stability_holdout"] = holdout_stability(ensemble, pairs, corpus.holdout, options.seed, workers)[0]
        shared = workers.share(corpus.holdout)
        tasks = [(topics_alone(run), shared, options.seed) for run in runs]
        perplexities = pd.Series(workers.map(completion_perplexity, tasks))
        figures |= {"perplexity": perplexities.mean(), "perplexity_sd": perplexities.std()}
    if options.label is not None:
        groups = read_groups(corpus, options.label, options)
        scores = pd.DataFrame([check_labels(run.doc_topic, *groups, options).summary for run in runs])
        figures |= scores.reindex(columns=["label_correlation", "label_accuracy"]).mean().to_dict()
    if case.variables:
        figures |= _drift_figures(levels.check.run(case).drift)
    sound = topics["verdict"] == "sound"
    usable = {
        "sound_topics": sound.sum(),
        "sound_share": topics["share"][sound].sum(),
        "unreliable_topics": (topics["verdict"] == "unreliable").sum(),
        "reproducibility": topics["reproducibility"].mean(),
    }
    figures |= usable if several else dict.fromkeys(usable, math.nan)
    return Scored(figures, topics[TOPIC_COLUMNS], ensemble.reported.doc_topic, corpus.rows)


def _drift_figures(table: pd.DataFrame) -> dict[str, float]:
    figures = {}
    for name, drift in table.groupby("variable", sort=False):
        tested = drift[drift["level"] != "untestable"]
        figures[f"drifting_topics_{name}"] = tested["level"].isin(["drifts", "strong"]).sum() if len(tested) else np.nan
        figures[f"excess_{name}"] = tested["excess"].astype(float).median()
        for statistic in ("mi", "q"):
            observed, mean, sd = (drift[statistic + end].astype(float) for end in ("", "_rep_mean", "_rep_sd"))
            figures[f"{statistic}_sds_{name}"] = ((observed - mean) / sd.where(sd > 0)).mean()
    return figures
