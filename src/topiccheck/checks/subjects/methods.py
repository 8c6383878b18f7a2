"""The validation and the learning, in sentences for a paper."""

import os

from topiccheck.checks.subjects.embeddings import ARRAY
from topiccheck.checks.subjects.learner import FOLDS
from topiccheck.checks.subjects.reading import FOLLOWS, PRECISE, PRESENT, RIVAL, SURELY_PRECISE
from topiccheck.corpus.types import Corpus


def validation(tested: bool) -> str:
    text = (
        "We compared each named topic with the codes of that name, counting a passage as the topic's where it had the "
        f"largest share or at least {PRESENT:.0%}. We took a name as confirmed if its precision was at least {PRECISE} "
        f"(with a 95% Wilson interval above {SURELY_PRECISE}), its shares correlated with the codes at {FOLLOWS} or "
        f"more, and no other subject took its place in {RIVAL:.0%} of the topic's passages."
    )
    errors = " We tested whether a topic's errors differed between groups or eras with a stratified Mantel test."
    return text + errors if tested else text


def learning(corpus: Corpus, embeddings: str | None, corrected: bool) -> str:
    sources = ["topic shares"] if corpus.tokens is None else ["words (tf-idf)", "topic shares"]
    if embeddings:
        model = os.path.basename(embeddings) if os.path.isabs(embeddings) else embeddings
        sources.append("embeddings" if embeddings.startswith(ARRAY) else f"sentence embeddings ({model})")
    text = (
        "We learned every passage's shares of the coded subjects from the coded passages, with ridge regressions on "
        f"their {' and '.join(sources)} and one round of self-training. These, the words of the subjects' names and "
        f"the two neighbouring passages were weighted by {FOLDS}-fold cross-validation."
    )
    correction = (
        " We corrected overall shares and effects by adding the errors of the cross-fitted predictions in the random "
        "sample, each divided by its probability of being drawn (Angelopoulos and others 2023; Egami and others 2023). "
        "Their 95% intervals allow for the skew of those errors, and those of effects are also clustered by unit."
    )
    return text + correction if corrected else text
