"""The validation and the learning, in sentences for a paper."""

import os

import numpy as np

from topiccheck.checks.subjects.agreement import CoderAgreement
from topiccheck.checks.subjects.codes import as_count
from topiccheck.checks.subjects.embeddings import ARRAY, REVISION
from topiccheck.checks.subjects.learner import FOLDS
from topiccheck.checks.subjects.reading import (
    CONFIRMED,
    FOLLOWS,
    NOT_CONFIRMED,
    NOT_ENOUGH,
    PRECISE,
    PRESENT,
    RIVAL,
    SURELY_PRECISE,
    CodedMeasure,
)
from topiccheck.corpus.columns import counted
from topiccheck.corpus.types import Corpus

_OUTCOMES = {
    CONFIRMED: "This confirmed the name.",
    NOT_CONFIRMED: "This did not confirm the name.",
    NOT_ENOUGH: "This was too little to judge the name.",
}


def validation(tested: bool) -> str:
    text = (
        "We compared each named topic with the codes of that name, counting a passage as the topic's where it had the "
        f"largest share or at least {PRESENT:.0%}. We took a name as confirmed if its precision was at least {PRECISE} "
        f"(with a 95% Wilson interval above {SURELY_PRECISE}), its shares correlated with the codes at {FOLLOWS} or "
        f"more, and no other subject took its place in {RIVAL:.0%} of the topic's passages."
    )
    errors = " Its errors also had to be alike in all groups and eras, by a stratified Mantel test."
    return text + errors if tested else text


def tested_name(title: str, measure: CodedMeasure, subject: int, outcome: str, agreement: CoderAgreement) -> str:
    """Return what the codes showed of one topic or theme, with plain counts of the passages that tested it."""
    codes, figures = measure.codes, measure.figures(subject)
    tested, (found, _, missed) = codes.weights[:, subject] > 0, measure.counts(subject)
    if not (known := {name: one for name, one in figures.items() if not np.isnan(one.value)}):
        return ""
    drawn = codes.drawn[tested, subject].all()
    passages = counted(int(tested.sum()), "randomly drawn passage" if drawn else "passage")
    own, others = tested & measure.holds, tested & ~measure.holds
    averaged = ", where a passage counts by the part of its coders who said so" if agreement.asked[subject] else ""
    sentences = [
        f"We tested {title} on {passages} that had been coded for that subject.",
        f"Of the {own.sum():,} that belonged to it, {as_count(found)} had the subject, as did {as_count(missed)} of "
        f"the other {others.sum():,}{averaged}.",
    ]
    stated = ", ".join(f"{name} {one.value:.2f} ({one.low:.2f} to {one.high:.2f})" for name, one in known.items())
    is_weighted = np.ptp(codes.weights[tested, subject]) > 1e-4
    weighted = ", weighted to undo unequal chances of being drawn" if is_weighted else ""
    sentences.append(f"The figures{weighted and weighted + ','} with 95% intervals were: {stated}.")
    if not np.isnan(alpha := agreement.alphas[subject]):
        twice = counted(int(agreement.asked[subject]), "passage")
        sentences.append(f"On {twice} with more than one coder, Krippendorff’s alpha was {alpha:.2f}.")
    return " ".join([*sentences, _OUTCOMES[outcome]])


def learning(corpus: Corpus, embeddings: str | None, corrected: bool) -> str:
    sources = ["topic shares"] if corpus.tokens is None else ["words (tf-idf)", "topic shares"]
    if embeddings:
        model = (
            os.path.basename(embeddings) if os.path.isabs(embeddings) else REVISION.sub(r", revision \1", embeddings)
        )
        sources.append("embeddings" if embeddings.startswith(ARRAY) else f"sentence embeddings ({model})")
    text = (
        "A subject's share is that of the text in passages about it, whatever else they are about. For each subject "
        "by itself, we learned how likely every passage is to be about it, with ridge regressions on the coded "
        f"passages' {' and '.join(sources)} and one round of self-training. A logistic regression weighted these, the "
        "words of the subject's name, ridge regressions with a Gaussian kernel and the two neighbouring passages, "
        f"by {FOLDS}-fold cross-validation. Curves of subjects show these learned values, and we did not test them."
    )
    correction = (
        " We corrected the subjects' shares, their differences, and their change from the first to the last third of "
        "the text, by adding the errors of the cross-fitted predictions in the random sample, each divided by its "
        "probability of being drawn (Angelopoulos and others 2023; Egami and others 2023). The 95% intervals allow for "
        "the skew of those errors, and those of differences are also clustered by the same units as the topics'."
    )
    return text + correction if corrected else text
