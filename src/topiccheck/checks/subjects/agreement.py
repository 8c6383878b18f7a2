"""How well coders agree: Krippendorff's alpha for each subject, and the passages on which they differ."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pandas as pd

from topiccheck.checks.declare import Table
from topiccheck.checks.subjects.codes import answers_of, fairly_asked
from topiccheck.checks.subjects.draw import passage_ids
from topiccheck.corpus.types import Corpus
from topiccheck.judgements.coding import Coding
from topiccheck.judgements.spellings import NONE

AGREED = 0.667  # Krippendorff's least alpha for tentative conclusions
MIN_DOUBLE = 10  # passages with several coders, for an alpha
ONE_PERSON = 30  # two people would differ on more than one in this many passages that have a subject
DISAGREEMENTS = Table(
    "disagreements", "id coder subjects differ_on text", "The passages on which coders differ.", "with rows"
)


@dataclass(frozen=True)
class CoderAgreement:
    passages: int  # with several coders
    asked: np.ndarray  # [subject]: the passages about which several coders were asked it
    alphas: np.ndarray  # [subject]
    differences: pd.DataFrame  # as DISAGREEMENTS
    alike: tuple[str, ...]  # two coders who may be one person, in which case there are no alphas


def compare_coders(coding: Coding, corpus: Corpus, subjects: list[str]) -> CoderAgreement:
    """Return the nominal alpha of each subject. A coder who was not asked about it neither agrees nor differs."""
    ids, coders = passage_ids(corpus), defaultdict[str, list[str]](list)
    for coder, codes in coding.codes.items():
        for passage in codes:
            coders[passage].append(coder)
    known = set(ids[corpus.weights > 0])
    shared = {passage: own for passage, own in coders.items() if len(own) > 1 and passage in known}
    given = [(coder, passage) for passage, own in shared.items() for coder in own]
    each = answers_of(coding, given, subjects)
    for coder in coding.codes:
        theirs = np.array([who == coder for who, _ in given], bool)
        each[theirs] = np.where(fairly_asked(each[theirs], subjects, coding), each[theirs], np.nan)
    answers = pd.DataFrame(each).groupby([one for _, one in given], sort=False)
    shape = len(shared), len(subjects)
    yes, asked = (counts.to_numpy(float).reshape(shape) for counts in (answers.sum(), answers.count()))
    rows = []
    for (passage, own), split in zip(shared.items(), (yes > 0) & (yes < asked), strict=True):
        if differ_on := "; ".join(sorted(np.array(subjects)[split])):
            rows += [(passage, one, "; ".join(coding.codes[one][passage]) or NONE, differ_on, "") for one in own]
    table = DISAGREEMENTS.of(rows)
    table["text"] = corpus.passages(ids.get_indexer(table["id"]))
    paired, alike = asked > 1, _alike(coding, subjects)
    known = (paired.sum(axis=0) >= MIN_DOUBLE) & (not alike)
    alphas = np.where(known, nominal_alpha(yes * paired, (asked - yes) * paired), np.nan)
    return CoderAgreement(len(shared), paired.sum(axis=0), alphas, table, alike)


def _alike(coding: Coding, subjects: list[str]) -> tuple[str, ...]:
    """Return two coders whose codes hardly differ, if the first is a sheet that names nobody and so may be a copy."""
    for pair in permutations(coding.codes, 2):
        both = list(coding.codes[pair[0]].keys() & coding.codes[pair[1]].keys())
        if pair[0] in coding.files and len(both) >= ONE_PERSON:
            first, second = (answers_of(coding, [(coder, one) for one in both], subjects) for coder in pair)
            if ONE_PERSON * (first + second == 1).any(axis=1).sum() <= (first + second > 0).any(axis=1).sum():
                return pair
    return ()


def nominal_alpha(yes: np.ndarray, no: np.ndarray) -> np.ndarray:
    """Return each subject's alpha, from the numbers of coders who said yes and no, as [passage, subject]."""
    return alpha_of((yes * no / np.maximum(yes + no - 1, 1)).sum(axis=0), yes.sum(axis=0), no.sum(axis=0))


def alpha_of(differing: np.ndarray | float, yes: np.ndarray | float, no: np.ndarray | float) -> np.ndarray:
    """Return alpha from the number of pairs of a yes and a no, and the numbers of all the yeses and all the noes."""
    expected = yes * no / np.maximum(yes + no - 1, 1)
    return 1 - differing / np.where(expected > 0, expected, np.nan)
