"""How well coders agree: Krippendorff's alpha, and the passages on which they differ."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from topiccheck.checks.declare import Table
from topiccheck.checks.subjects.draw import passage_ids
from topiccheck.corpus.types import Corpus
from topiccheck.judgements.coding import Coding
from topiccheck.judgements.spellings import NONE

MIN_DOUBLE = 10  # passages with several coders, for an alpha
DISAGREEMENTS = Table(
    "disagreements", "id coder subjects differ_on text", "The passages on which coders differ.", "with rows"
)


@dataclass(frozen=True)
class CoderAgreement:
    passages: int  # with several coders
    overall: float
    subjects: np.ndarray  # [subject]
    differences: pd.DataFrame  # as DISAGREEMENTS


def compare_coders(coding: Coding, corpus: Corpus, subjects: list[str]) -> CoderAgreement:
    """A subject's alpha is nominal, for ticked or not. So is the overall one, where each passage has one subject.

    With several subjects in a passage, two coders who share some of them agree in part.
    """
    ids, given = passage_ids(corpus), defaultdict[str, dict[str, list[str]]](dict)
    for coder, own in coding.codes.items():
        for passage, listed in own.items():
            given[passage][coder] = listed
    known = set(ids[corpus.weights > 0])
    shared = {passage: own for passage, own in given.items() if len(own) > 1 and passage in known}
    rows, passage_of, ticks = [], [], []
    for number, (passage, own) in enumerate(shared.items()):
        sets = [set(listed) for listed in own.values()]
        if differ_on := "; ".join(sorted(set.union(*sets) - set.intersection(*sets))):
            rows += [(passage, coder, "; ".join(listed) or NONE, differ_on, "") for coder, listed in own.items()]
        passage_of += [number] * len(sets)
        ticks += [[*(subject in one for subject in subjects), not one] for one in sets]
    table = DISAGREEMENTS.of(rows)
    table["text"] = corpus.passages(ids.get_indexer(table["id"]))
    if len(shared) < MIN_DOUBLE:
        return CoderAgreement(len(shared), np.nan, np.full(len(subjects), np.nan), table)
    ticked, units = np.array(ticks, float), np.array(passage_of)
    overall = alpha(*(part.sum() for part in _squares(ticked / ticked.sum(axis=1, keepdims=True), units)))
    return CoderAgreement(len(shared), float(overall), alpha(*_squares(ticked[:, :-1], units)), table)


def alpha(observed: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return 1 - observed / np.where(expected > 1e-12, expected, np.nan)


def _squares(values: np.ndarray, units: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[column]: the mean squared difference of two values of one unit, and of any two, each halved."""
    within = pd.DataFrame(values).groupby(units).var().to_numpy()
    return np.bincount(units) @ within / len(units), values.var(axis=0, ddof=1)
