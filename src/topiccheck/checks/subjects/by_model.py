"""Extending a language model's codes to every passage, by training the learner on them.

No person's code goes into this, so it is a prediction like any other, which a person's sample can correct.
"""

from dataclasses import dataclass, fields

import numpy as np

from topiccheck.checks.declare import Case, Need, declare
from topiccheck.checks.findings import Findings
from topiccheck.checks.subjects.codes import MIN_CODED, Teaching
from topiccheck.checks.subjects.draw import passage_ids
from topiccheck.checks.subjects.features import Background, Features, describe, survey
from topiccheck.checks.subjects.learner import FOLDS, Learned, Model, folds_of, learn
from topiccheck.checks.subjects.reading import correlation
from topiccheck.corpus.types import Corpus
from topiccheck.judgements.reader import ModelCodes

OWN_CODE = 0.5  # the weight of the model's own code in a passage's share. The learner has the rest.
MODEL_WEIGHT = 0.8  # the model's weight against the learner of people's codes, if those codes follow the model
FULL_TRUST = 0.6  # it gets that full weight once the slope of people's codes on its shares reaches this
CREDIT = 0.5  # the model starts as if people had agreed with it on this many passages that have the subject
ENOUGH_FOUND = 0.6  # the full weight also needs it to find this many times as much of a subject as people do
BENEFIT = 2  # passages that are added on both sides of that ratio, since a few codes say little
# The predictions that a sample corrects are drawn this far towards their mean. A model that is sure and wrong about
# a few passages then widens the intervals less.
CAUTION = 0.12


@dataclass(frozen=True)
class ByModel:
    subjects: list[str]
    model: Model  # the learner that its codes taught
    shares: np.ndarray  # float32 [document, subject]
    accuracy: np.ndarray  # [subject]: how well the learner follows the model's codes that it did not see
    coded: np.ndarray  # [subject]: the part of the passages that the model has coded


@declare(
    "subjects",
    "Learning from the model's codes",
    needs=[Need(lambda case: case.judgements.model_codes.drawn.any())],
    reads=["model_codes", "embeddings"],
)
def check(case: Case) -> Findings:
    corpus, seed = case.corpus, case.options.seed
    if not (teaching := teaching_of(case.judgements.model_codes, corpus)).subjects:
        return Findings()
    features = describe(corpus, case.ensemble.reported.doc_topic, case.embeddings.get(case.options.embeddings))
    found = extend(features, survey(features, case.ensemble, corpus, seed), teaching, seed)
    arrays = vars(found.model) | {"shares": found.shares, "accuracy": found.accuracy, "coded": found.coded}
    named = {f"by_model/{name}": array for name, array in arrays.items()}
    return Findings(arrays=named, summary={"reader": {"subjects": found.subjects}})


def model_subjects(findings: Findings) -> list[str]:
    """Return the subjects for which the model has coded enough passages, and which it found in some."""
    return list(findings.summary.get("reader", {}).get("subjects", ()))


def found_by_model(findings: Findings) -> ByModel | None:
    if not (subjects := model_subjects(findings)):
        return None
    model = Model(*(findings.arrays[f"by_model/{part.name}"] for part in fields(Model)))
    return ByModel(subjects, model, *(findings.arrays[f"by_model/{name}"] for name in ("shares", "accuracy", "coded")))


def teaching_of(given: ModelCodes, corpus: Corpus) -> Teaching:
    """Return the model's codes of its own draw. Its codes of a person's sample serve only to compare the two."""
    documents = passage_ids(corpus).get_indexer(given.ids)
    rows = np.flatnonzero(given.drawn.any(axis=1))
    rows = rows[np.argsort(documents[rows])]
    ticked = np.where(given.drawn, given.ticked, np.nan)[rows]
    enough = np.flatnonzero((given.drawn.sum(axis=0) >= MIN_CODED) & (ticked == 1).any(axis=0))
    listed = [list(given.definitions.items())[subject] for subject in enough]
    names, described = [name for name, _ in listed], list(map(" ".join, listed))
    return Teaching(names, described, documents[rows], ticked[:, enough], 1.0 * given.drawn[np.ix_(rows, enough)])


def extend(features: Features, background: Background, teaching: Teaching, seed: int) -> ByModel:
    """Learn from the model's codes. Averaging each with its cross-validated prediction mends some slips."""
    learned, asked = learn(features, background, teaching, seed), ~np.isnan(teaching.ticked)
    shares, unseen = learned.shares.copy(), learned.unseen[teaching.documents].astype(float)
    blended = OWN_CODE * teaching.ticked + (1 - OWN_CODE) * unseen
    shares[teaching.documents] = np.where(asked, blended, shares[teaching.documents])
    columns = zip(unseen.T, teaching.ticked.T, asked.T, strict=True)
    accuracy = [correlation(guess[own], said[own], np.ones(own.sum())).value for guess, said, own in columns]
    return ByModel(teaching.subjects, learned.model, shares, np.array(accuracy), asked.sum(axis=0) / len(shares))


def together(by_people: Learned, by_model: np.ndarray, codes: Teaching, seed: int) -> Learned:
    """Join what was learned from people's codes with by_model[document, subject].

    The model counts only as far as people's codes follow it. For `unseen`, only other folds' codes decide that.
    """
    folds = folds_of(len(by_model), seed)[0]
    weights = (codes.learner_weights * (folds[codes.documents] != fold)[:, None] for fold in range(FOLDS + 1))
    trust = np.array([_trust(by_model[codes.documents], np.nan_to_num(codes.ticked), own) for own in weights])
    shares = by_people.shares + MODEL_WEIGHT * trust[FOLDS] * (by_model - by_people.shares)
    shares[codes.documents] = np.where(np.isnan(codes.ticked), shares[codes.documents], codes.ticked)
    unseen = by_people.unseen + MODEL_WEIGHT * trust[folds] * (by_model - by_people.unseen)
    unseen += CAUTION * trust[folds] * (by_model.mean(axis=0) - unseen)
    return Learned(by_people.model, shares, unseen)


def _trust(shares: np.ndarray, ticked: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return float32 [subject], from 0 to 1, by the slope of the codes on the shares. Both are [coded, subject].

    A model that finds little of a subject has a steep slope all the same, so the trust also falls with what it misses.
    """
    centred = shares - (weights * shares).sum(axis=0) / np.maximum(weights.sum(axis=0), 1e-9)
    slope = ((weights * centred * ticked).sum(axis=0) + CREDIT) / ((weights * centred**2).sum(axis=0) + CREDIT)
    found = ((weights * shares).sum(axis=0) + BENEFIT) / ((weights * ticked).sum(axis=0) + BENEFIT)
    return (np.clip(slope / FULL_TRUST, 0, 1) * np.clip(found / ENOUGH_FOUND, 0, 1) ** 2).astype(np.float32)
