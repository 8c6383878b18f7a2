"""A coding as arrays over one corpus's documents, and whether it holds a random sample of them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from topiccheck.checks.subjects.draw import passage_ids, random_sample
from topiccheck.corpus.columns import counted
from topiccheck.corpus.types import Corpus
from topiccheck.judgements.coding import Coding
from topiccheck.notes import Note

MIN_CODED = 30  # passages, to learn from or to correct by
UNREACHED = 0.005  # the part of the tokens that may lie in passages which no draw could have taken


@dataclass(frozen=True)
class Codes:
    """A passage is shared equally among the subjects that a coder gave it, and its coders count equally."""

    subjects: list[str]  # those that a coded passage has
    descriptions: list[str]  # [subject]: its name and definition
    documents: np.ndarray  # int64 [coded], rising
    shares: np.ndarray  # float64 [coded, subject + 1], where the last is "none"
    ticked: np.ndarray  # float64 [coded, subject + 1]: the part of its coders who gave it that subject
    drawn: np.ndarray  # bool [coded]: it belongs to the random sample
    chances: np.ndarray  # float64 [document]: its probability of belonging to the random sample
    why_not_corrected: str  # or "" if that sample can correct figures
    notes: tuple[Note, ...] = ()
    of_all: bool = True  # the sample also stands for the documents that the question leaves out

    def weights(self, tokens: np.ndarray) -> np.ndarray:
        """[coded], with a mean of 1, from tokens[document]. They undo the aim of a draw, and count by tokens."""
        weights, sample = np.ones(len(self.documents)), self.documents[self.drawn]
        if len(sample):
            stands_for = tokens[sample] / self.chances[sample]
            weights[self.drawn] = stands_for / stands_for.mean()
        return weights


def read_codes(coding: Coding, corpus: Corpus, kept: np.ndarray | None = None) -> Codes:
    """Codes of passages that this corpus does not model are left aside.

    `kept` is bool [document]: those that the question keeps, for which the sample must stand. By default it is all.
    """
    ids = passage_ids(corpus)
    known = set(ids[corpus.weights > 0])
    given = [(one, subjects) for own in coding.codes.values() for one, subjects in own.items() if one in known]
    used = dict.fromkeys(subject for _, subjects in given for subject in subjects)
    names = [name for name in {**coding.definitions, **used} if name in used]
    column = {name: place for place, name in enumerate(names)}
    documents, rows = np.unique(ids.get_indexer([one for one, _ in given]), return_inverse=True)
    shares, ticked = np.zeros((2, len(documents), len(names) + 1))
    for row, (_, subjects) in zip(rows, given, strict=True):
        columns = list({column[subject] for subject in subjects}) or [-1]
        shares[row, columns] += 1 / len(columns)
        ticked[row, columns] += 1
    coders = np.bincount(rows)[:, None]

    sample = random_sample(coding.draws, {one for own in coding.codes.values() for one in own})
    drawn, chances = ids[documents].isin(sample.ids), sample.chances.reindex(ids, fill_value=0).to_numpy()
    kept = np.ones(len(ids), bool) if kept is None else kept
    unreached, tokens = chances == 0, corpus.weights
    part = tokens[unreached & kept].sum() / max(tokens[kept].sum(), 1)
    why = _why_not_corrected(drawn, sample.out_of_turn, ids[unreached & kept], part)
    of_all = bool(tokens[unreached].sum() <= UNREACHED * tokens.sum())
    notes = []
    if not why and not of_all:
        text = (
            "The sample was drawn from the passages that --where keeps. So their effects are corrected, but a "
            "subject's share of all the texts is not. For that, draw a further sample without the condition."
        )
        notes.append(Note.omitted("sample-of-subset", text))
    if not why and (others := int((~drawn).sum())):
        cause = "come after a stretch of empty rows, or were not drawn" if sample.out_of_turn else "were not drawn"
        text = f"The corrected figures leave out {counted(others, 'coded passage')} that {cause} by topiccheck sample."
        notes.append(
            Note.choice("codes-outside-sample", f"{text} Those codes still teach the learner and test the topics.")
        )
    if not why and sample.skipped:
        text = f"The corrected figures assume that {counted(sample.skipped, 'skipped passage')} would be like the rest."
        notes.append(
            Note.warning("skipped-passages", f"{text} Fill in the sheet's empty rows, with none where no subject fits.")
        )
    described = [f"{name} {coding.definitions.get(name, '')}" for name in names]
    return Codes(
        names, described, documents, shares / coders, ticked / coders, drawn, chances, why, tuple(notes), of_all
    )


def _why_not_corrected(drawn: np.ndarray, out_of_turn: int, unreached: pd.Index, part: float) -> str:
    """`part` is the share of the tokens that lie in the `unreached` passages."""
    if drawn.sum() < MIN_CODED and out_of_turn:
        return (
            "The coded passages are scattered over the sheet as it was drawn, so they may not be a random sample. That "
            "happens when a sheet is sorted, or passages are picked out. Code the rest, with none where nothing fits."
        )
    if not drawn.any():
        return (
            "The coded passages were not drawn by topiccheck sample, so their chances of being chosen are unknown. "
            "Draw a sample and code it."
        )
    if drawn.sum() < MIN_CODED:
        return f"Not enough of the random sample is coded: {drawn.sum()} of at least {MIN_CODED} passages."
    if part > UNREACHED:
        return (
            f"The sample was drawn with a --where, or from a fit, that lacked {counted(len(unreached), 'passage')} of "
            f"this one, such as {unreached[0]}. Draw another sample from this result and code it."
        )
    return ""
