"""What documents that no run has seen say about the runs: their stability there, and perplexity."""

import math

import numpy as np
import pandas as pd

from topiccheck.checks.declare import Case, Need, declare
from topiccheck.checks.findings import Findings
from topiccheck.checks.heldout.perplexity import completion_perplexity, left_to_right
from topiccheck.checks.topics.agreement import pair_scores
from topiccheck.checks.topics.stability import topic_stability
from topiccheck.corpus.types import Tokens
from topiccheck.ensemble.align import Pairs
from topiccheck.ensemble.consensus import topics_alone
from topiccheck.ensemble.types import Ensemble
from topiccheck.ensemble.workers import Workers
from topiccheck.models.distributions import Distributions
from topiccheck.models.family import infer
from topiccheck.models.run import Run
from topiccheck.notes import Note

FEW_DOCUMENTS = 30


@declare("holdout", "Scoring held-out documents", needs=[Need(lambda case: case.corpus.holdout)], reads=[])
def check(case: Case) -> Findings:
    """The reported model's perplexity, and the runs' stability."""
    ensemble, holdout, options, workers = case.ensemble, case.corpus.holdout, case.options, case.workers
    assert holdout is not None
    model, topics = ensemble.reported, topics_alone(ensemble.reported)
    perplexity = workers.submit(completion_perplexity, topics, holdout, options.seed)
    overall, by_topic = holdout_stability(ensemble, case.pairs, holdout, options.seed, workers)
    figures = {"stability_holdout": overall, "perplexity": perplexity.result(), "perplexity_left_to_right": math.nan}
    if model.family == "lda":  # the estimate integrates over LDA's prior on shares
        log_probability = left_to_right(model, holdout, options.seed, workers).sum()
        figures["perplexity_left_to_right"] = math.exp(-log_probability / len(holdout.words))
    summary = {name: None if math.isnan(value) else value for name, value in figures.items()}
    return Findings(
        topics=pd.DataFrame({"topic": np.arange(model.n_topics), "stability_holdout": by_topic}),
        summary={"documents_holdout": holdout.n_documents, **summary},
        notes=holdout_warnings(holdout),
    )


def holdout_warnings(holdout: Tokens) -> tuple[Note, ...]:
    if holdout.n_documents >= FEW_DOCUMENTS:
        return ()
    text = f"Few documents are held out ({holdout.n_documents}), so the figures on them are rough. Raise --holdout."
    return (Note.warning("few-held-out", text),)


def holdout_stability(
    ensemble: Ensemble, pairs: Pairs, holdout: Tokens, seed: int, workers: Workers
) -> tuple[float, np.ndarray]:
    """Stability overall and [topic], correlating over the held-out documents. NaN without two runs and two documents.

    Topics stay aligned as on the modelled documents. Aligning anew on a few documents would find agreement by chance.
    """
    runs = ensemble.runs
    if len(runs) < 2 or holdout.n_documents < 2:
        return math.nan, np.full(ensemble.reported.n_topics, np.nan)
    shared = workers.share(holdout)
    # Each run has its own seed here, or their sampling errors would agree too.
    shares = list(workers.map(_infer, [(topics_alone(run), shared, seed + 1 + n) for n, run in enumerate(runs)]))
    unseen = Pairs.of(shares)
    return float(pair_scores(pairs, unseen, ensemble.compared).mean()), topic_stability(ensemble, unseen).mean(axis=0)


def _infer(run: Run, tokens: Tokens, seed: int) -> Distributions:
    return infer(run, tokens, seed).doc_topic
