"""Topics against known labels: de Waal and Barnard's Table 2, and a classifier's accuracy beside it."""

import numpy as np
import pandas as pd
import scipy
from scipy import sparse

from topiccheck.checks.declare import Case, Need, declare
from topiccheck.checks.findings import Findings
from topiccheck.ensemble.align import compare_columns
from topiccheck.models.distributions import Distributions
from topiccheck.notes import Note
from topiccheck.options import Options
from topiccheck.questions.variables import read_groups

FOLDS = 5
RIDGE = 0.1  # a tenth of a document: enough to make an empty topic harmless


@declare(
    "labels", "Comparing with the labels", needs=[Need(lambda case: case.options.label is not None)], reads=["label"]
)
def check(case: Case) -> Findings:
    groups = read_groups(case.corpus, str(case.options.label), case.options)
    return check_labels(case.ensemble.reported.doc_topic, *groups, case.options)


def check_labels(doc_topic: Distributions, codes: np.ndarray, labels: list[str], options: Options) -> Findings:
    """codes is int [document], an index into labels or -1. Unlabelled documents are left out."""
    shares, known = doc_topic.take_rows(np.flatnonzero(codes >= 0)), codes[codes >= 0]
    present, known = np.unique(known, return_inverse=True)
    if len(present) < 2:
        text = f'Topics were not compared with "{options.label}", since the modelled documents have under two labels.'
        return Findings(notes=(Note.omitted("too-few-labels", text),))

    overlap, correlation = compare_columns(shares, indicators(known, len(present)))
    topics, matched = scipy.optimize.linear_sum_assignment(overlap, maximize=True)
    names = np.full(shares.shape[1], "", object)
    scores = np.full(shares.shape[1], np.nan)
    names[topics], scores[topics] = np.array(labels, object)[present[matched]], correlation[topics, matched]
    summary = {
        "label_correlation": float(scores[topics].mean()),
        "label_accuracy": float(np.mean(predict_labels(shares, known, split_folds(len(known), options.seed)) == known)),
        "label_accuracy_baseline": float(np.bincount(known).max() / len(known)),
    }
    frame = pd.DataFrame({"topic": np.arange(len(names)), "label": names, "label_correlation": scores})
    return Findings(topics=frame, summary=summary)


def indicators(codes: np.ndarray, n_labels: int) -> Distributions:
    """[document, label]: 1 at each document's label."""
    entries = np.ones(len(codes)), codes.astype(np.int32), np.arange(len(codes) + 1, dtype=np.int32)
    return Distributions.from_matrix(sparse.csr_array(entries, shape=(len(codes), n_labels)))


def split_folds(n_documents: int, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).permutation(n_documents) % FOLDS


def predict_labels(shares: Distributions, codes: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """[document]: its label by ridge regression of the labels' indicators on the shares, fitted on the other folds."""
    targets = indicators(codes, codes.max() + 1)
    members = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
    parts = [shares.take_rows(rows) for rows in members]
    squares = [compare_columns(part, part)[0] for part in parts]
    products = [compare_columns(part, targets.take_rows(rows))[0] for part, rows in zip(parts, members, strict=True)]
    all_squares, all_products = sum(squares) + RIDGE * np.eye(shares.shape[1]), sum(products)

    predicted = np.empty_like(codes)
    for rows, part, square, product in zip(members, parts, squares, products, strict=True):
        weights = np.linalg.solve(all_squares - square, all_products - product)
        for first in range(0, len(rows), 1024):
            block = slice(first, first + 1024)
            predicted[rows[block]] = (part.dense(block) @ weights).argmax(axis=1)
    return predicted
