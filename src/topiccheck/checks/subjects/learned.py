"""How likely every document is to be about each coded subject, and the same for new texts."""

from dataclasses import fields

import numpy as np
import pandas as pd

from topiccheck.checks.declare import Case, Need, Table, declare
from topiccheck.checks.findings import Findings
from topiccheck.checks.subjects.by_model import ByModel, found_by_model, model_subjects, together
from topiccheck.checks.subjects.codes import MIN_CODED, Codes, Teaching, read_codes
from topiccheck.checks.subjects.embeddings import embed, resolve_embeddings
from topiccheck.checks.subjects.features import Background, Features, describe, survey
from topiccheck.checks.subjects.learner import Learned, Model, blank_model, learn
from topiccheck.checks.subjects.reading import FOLLOWS, correlation
from topiccheck.corpus.columns import listing
from topiccheck.corpus.copies import counted_as
from topiccheck.corpus.types import Corpus
from topiccheck.errors import InputError
from topiccheck.models.distributions import Distributions
from topiccheck.notes import Note, announce
from topiccheck.options import Options

MARK = " (learned)"  # after a subject's name, where something else has that name too
LEARNED, MODEL_LABELLED = "learned", "model-labelled"  # with people's codes, or from a language model's alone
CODED = Need(lambda case: any(case.coding.codes.values()) or model_subjects(case.found))
DOCUMENTS = Table("subject_documents", "id", "Each document's learned shares of the coded subjects.", "with rows")
WORDS = Table("subject_words", "subject words accuracy basis")
UNSEEN = "subjects/unseen"  # [document, subject]: the predictions that a sample corrects
TOP_WORDS = 10


@declare(
    "subjects",
    "Learning the subjects",
    needs=[CODED],
    tables=[DOCUMENTS, WORDS],
    reads=["coding", "embeddings"],
    after=["subjects.by_model"],
)
def check(case: Case) -> Findings:
    corpus, seed, by_model = case.corpus, case.options.seed, found_by_model(case.found)
    codes = read_codes(case.coding, corpus, also=model_subjects(case.found))
    if not by_model and (len(codes.documents) < MIN_CODED or not codes.subjects):
        return Findings()
    features = describe(corpus, case.ensemble.reported.doc_topic, case.embeddings.get(case.options.embeddings))
    learned = predict(features, survey(features, case.ensemble, corpus, seed), codes, by_model, seed)
    names, labelled = codes.subjects, _only_by_model(codes, model_subjects(case.found))
    accuracy = np.array([_accuracy(learned.unseen, codes, subject) for subject in range(len(names))])
    usable, applies = accuracy >= FOLLOWS, accuracy >= FOLLOWS
    if by_model:  # where people's codes cannot judge the learner, the model's do
        own = np.array([names.index(name) for name in by_model.subjects])
        unjudged, extended = np.isnan(accuracy[own]), np.nan_to_num(by_model.accuracy).clip(0)
        usable[own] |= unjudged & (by_model.coded + (1 - by_model.coded) * extended**2 >= FOLLOWS**2)
        applies[own] = usable[own] & (extended >= FOLLOWS)  # a new text has no code from the model
        accuracy[own] = np.where(labelled[own], by_model.accuracy, accuracy[own])
    table = with_shares(corpus.table[["id"]], corpus.rows, np.where(usable, learned.shares, np.nan), names)
    table.iloc[:, 1:] = table.iloc[counted_as(corpus.table), 1:].to_numpy()  # a copy has its original's shares
    arrays = vars(learned.model) | {"idf": features.idf, "unseen": learned.unseen, "usable": usable, "applies": applies}
    arrays["rivals"] = np.vstack([np.eye(len(names)), np.ones(len(names))])
    arrays["coded_rows"] = corpus.rows[codes.documents]
    arrays["coded_unseen"] = np.fmin(learned.unseen[codes.documents], codes.ticked, dtype=np.float32)
    words = WORDS.of({"subject": names, "words": _top_words(corpus, learned.shares), "accuracy": accuracy})
    words["basis"] = np.where(labelled, MODEL_LABELLED, LEARNED)
    text = (
        f"These subjects have no learned shares or curves, since the learner is not shown to follow their codes at "
        f"{FOLLOWS} or more: {listing(words['subject'][~usable], 10)}. Any corrected figures still hold. Code more, "
        "in a sample that --topic aims at their topics, or try --embeddings auto."
    )
    return Findings(
        {DOCUMENTS.name: table, WORDS.name: words},
        {f"subjects/{name}": one for name, one in arrays.items()},
        {"subjects": {"names": names, "embeddings": case.options.embeddings}},
        () if usable.all() else (Note.omitted("subjects-not-learned", text),),
    )


def predict(features: Features, background: Background, codes: Codes, by_model: ByModel | None, seed: int) -> Learned:
    """Return what people's codes and a model's say together, of each subject that either has."""
    if by_model is None:
        return learn(features, background, codes, seed)
    model = blank_model(background.passages, len(codes.subjects))
    shares, unseen = np.empty((2, len(by_model.shares), len(codes.subjects)), np.float32)
    has_model, labelled = np.isin(codes.subjects, by_model.subjects), _only_by_model(codes, by_model.subjects)
    own = np.array([codes.subjects.index(name) for name in by_model.subjects])
    shares[:, own] = unseen[:, own] = by_model.shares
    for subjects in filter(len, map(np.flatnonzero, (~has_model, has_model & ~labelled))):
        learned = learn(features, background, teaching := codes.only(subjects), seed)
        learned = together(learned, shares[:, subjects], teaching, seed) if has_model[subjects[0]] else learned
        shares[:, subjects], unseen[:, subjects] = learned.shares, learned.unseen
        model.put(subjects, learned.model)
    # New texts get the learner that the model taught, unless people's codes show that the model does not follow them.
    fits = [not _accuracy(by_model.shares[:, [at]], codes.only(own[[at]]), 0) < FOLLOWS for at in range(len(own))]
    model.put(own[fits], by_model.model, np.flatnonzero(fits))
    return Learned(model, shares, unseen)


def _only_by_model(codes: Codes, subjects: list[str]) -> np.ndarray:
    """Return bool [subject]: it is among the model's subjects, and people have coded too few passages for it."""
    return np.isin(codes.subjects, subjects) & (np.count_nonzero(codes.learner_weights, axis=0) < MIN_CODED)


def _accuracy(unseen: np.ndarray, codes: Teaching, subject: int) -> float:
    """Return the correlation of the codes with what was predicted without them."""
    if (counts := codes.learner_weights[:, subject] > 0).sum() < MIN_CODED:
        return np.nan
    predicted = unseen[codes.documents[counts], subject].astype(float)
    return correlation(predicted, codes.ticked[counts, subject], codes.learner_weights[counts, subject]).value


def _top_words(corpus: Corpus, shares: np.ndarray) -> list[str]:
    """Return for each subject the words that do most to set its text apart from the whole corpus."""
    if corpus.tokens is None:
        return [""] * shares.shape[1]
    counts = corpus.tokens.counts()
    own, usual = shares.T @ counts + 1e-9, counts.sum(axis=0) + 1e-9
    apart = own * np.log(own / own.sum(axis=1, keepdims=True) / (usual / usual.sum()))
    return [" ".join(corpus.vocabulary[word] for word in np.argsort(-row, kind="stable")[:TOP_WORDS]) for row in apart]


def learned_names(findings: Findings) -> list[str]:
    """Return the names of the learned subjects. There are none until enough is coded."""
    return list(findings.summary.get("subjects", {}).get("names", ()))


def learned_shares(findings: Findings, corpus: Corpus) -> np.ndarray:
    """float64 [document, subject], also for a corpus that a question has narrowed. NaN where it is withheld."""
    return findings.tables[DOCUMENTS.name].iloc[corpus.rows, 1:].to_numpy(float, copy=True)


def passage_shares(findings: Findings, corpus: Corpus) -> np.ndarray:
    """Return the shares for choosing passages. A coded one has its prediction, or it would always lead with 100%."""
    shares, rows = learned_shares(findings, corpus), findings.arrays["subjects/coded_rows"]
    _, documents, coded = np.intersect1d(corpus.rows, rows, assume_unique=True, return_indices=True)
    shares[documents] = np.fmin(shares[documents], findings.arrays["subjects/coded_unseen"][coded])
    return np.nan_to_num(shares)


def with_subjects(
    table: pd.DataFrame, findings: Findings, corpus: Corpus, doc_topic: Distributions, options: Options
) -> pd.DataFrame:
    """Return the table of new texts with a column for each subject that the stored learner, if any, predicts."""
    if not (names := learned_names(findings)):
        return table
    model = Model(*(findings.arrays[f"subjects/{part.name}"] for part in fields(Model)))
    vectors = None
    if len(model.embeddings) and len(corpus.rows):
        name, vectors = options.embeddings, None
        if not isinstance(name, str) or name != findings.summary["subjects"]["embeddings"]:
            name, vectors = resolve_embeddings(name, corpus, options)
        try:
            vectors = embed(name, corpus, options.jobs) if vectors is None else vectors
        except InputError as error:
            text = f"The new documents get their topics, but no learned subjects. {error}"
            announce([Note.warning("subjects-not-applied", text)])
            return table
        if vectors.shape[1] != len(model.embeddings):
            raise InputError(
                f"These embeddings have {vectors.shape[1]} columns, but the subjects were learned from "
                f"{len(model.embeddings)}. Make them with the same model."
            )
    features = Features(corpus.tokens, doc_topic, vectors, findings.arrays["subjects/idf"])
    scores = [np.empty((0, len(model.base))), *(model.scores(features.of(block)) for block in features.blocks())]
    shares = _from_scores(np.vstack(scores), findings.arrays["subjects/rivals"])
    return with_shares(table, corpus.rows, np.where(findings.arrays["subjects/applies"], shares, np.nan), names)


def _from_scores(scores: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """Return each subject's odds, divided by the sum of the odds that its column of `rivals` marks.

    The last row stands for "no", with odds of 1. Today a subject's only rival is that row, which gives the logistic
    function. The learner in an old store made all subjects rivals of each other.
    """
    odds = np.exp(np.pad(scores, ((0, 0), (0, 1))).clip(-300, 300))
    return odds[:, : rivals.shape[1]] / (odds @ rivals)


def with_shares(table: pd.DataFrame, rows: np.ndarray, shares: np.ndarray, names: list[str]) -> pd.DataFrame:
    """Return the table with shares[document, subject] as further columns, empty where a row is not modelled."""
    values = np.full((len(table), len(names)), np.nan, np.float32)
    values[rows] = shares
    columns = [name + MARK if name in table else name for name in names]
    return pd.concat([table.reset_index(drop=True), pd.DataFrame(values, columns=columns)], axis=1)
