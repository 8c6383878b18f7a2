"""A coding as arrays over one corpus's documents, and the random sample that each subject has in it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from topiccheck.checks.subjects.draw import Sample, passage_ids, random_sample
from topiccheck.corpus.columns import counted, listing
from topiccheck.corpus.types import Corpus
from topiccheck.judgements.coding import Coding

MIN_CODED = 30  # passages, to learn from, to test a topic or to correct by
AVERAGED = "A passage on which coders differ counts by the part of them who said yes, which is a half for one of two."
UNREACHED = 0.005  # the part of the tokens that may lie in passages which no draw could have taken
NOBODY_CODED = "Only a person's codes can test and correct those of a language model. Draw a sample and code it."


@dataclass(frozen=True)
class Teaching:
    """Codes to learn from. In each passage, every subject has its own yes or no, or was not asked."""

    subjects: list[str]
    descriptions: list[str]  # [subject]: its name and definition
    documents: np.ndarray  # int64 [coded], rising
    ticked: np.ndarray  # float64 [coded, subject]: the part of its coders who said yes, or NaN if none was asked
    # [coded, subject]: how much it counts in judging the learner. That is as `weights` below, but codes that the user
    # brought along always count. Picked passages never do.
    learner_weights: np.ndarray

    def only(self, subjects: np.ndarray) -> "Teaching":
        """Return the codes of only the subjects with these numbers."""
        names, descriptions = ([texts[at] for at in subjects] for texts in (self.subjects, self.descriptions))
        return Teaching(
            names, descriptions, self.documents, self.ticked[:, subjects], self.learner_weights[:, subjects]
        )


@dataclass(frozen=True)
class Codes(Teaching):
    """People's codes, with the random samples among them."""

    drawn: np.ndarray  # bool [coded, subject]: it belongs to the subject's random sample
    chances: np.ndarray  # float64 [document, subject]: its probability of belonging to that sample
    # [coded, subject]: how much it counts in the test of a topic. That is the text which it stands for, or 0 outside
    # the sample. Where there is no sample, codes that the user brought along count equally.
    weights: np.ndarray
    why_not_corrected: list[str]  # [subject], or "" if its sample can correct figures
    of_all: np.ndarray  # bool [subject]: its sample also stands for the documents that the question leaves out
    sample: Sample  # the sample of a subject that was asked about in every coded passage


def read_codes(coding: Coding, corpus: Corpus, kept: np.ndarray | None = None, also: Iterable[str] = ()) -> Codes:
    """Return the coding as arrays, without the passages that this corpus does not model.

    `kept` is bool [document]: those that the question keeps, for which a sample must stand. By default it is all.
    The subjects are those that a coded passage has, and `also` these of the codebook.
    """
    ids, tokens = passage_ids(corpus), corpus.weights
    kept = np.ones(len(ids), bool) if kept is None else kept
    modelled = set(ids[tokens > 0])
    names, documents, ticked = _ticks(coding, ids, modelled, also)
    coded = ids[documents]
    passed = coding.coded | (coding.drawn - modelled)  # nobody can code a passage that this fit lacks
    sample_for = cache(lambda unasked: random_sample(coding.draws, passed, unasked))
    whole, brought_along = sample_for(frozenset()), ~coded.isin(coding.drawn)
    drawn, weights, chances = np.zeros(ticked.shape, bool), np.zeros(ticked.shape), np.zeros((len(ids), len(names)))
    reasons, usable = [], np.zeros(ticked.shape, bool)
    usable[brought_along] = fairly_asked(ticked[brought_along], names, coding)
    for subject, asked in enumerate(~np.isnan(ticked.T)):
        sample = sample_for(frozenset(coded[~asked]))
        drawn[:, subject] = inside = coded.isin(sample.ids)
        chances[:, subject] = own = sample.chances.reindex(ids, fill_value=0).to_numpy()
        if inside.sum() >= MIN_CODED:
            stands_for = tokens[documents[inside]] / own[documents[inside]]
            weights[inside, subject] = stands_for / stands_for.mean()
        else:
            weights[:, subject] = usable[:, subject] | inside
        unreached = (own == 0) & kept
        lacking = ids[unreached & (tokens[unreached].sum() > UNREACHED * tokens[kept].sum())]
        reasons.append(_why_not_corrected(int(inside.sum()), whole, lacking) if asked.any() else NOBODY_CODED)
    of_all = tokens @ (chances == 0) <= UNREACHED * tokens.sum()
    described = [f"{name} {coding.definitions.get(name, '')}" for name in names]
    for_learner = np.where(brought_along[:, None], usable, weights)
    return Codes(names, described, documents, ticked, for_learner, drawn, chances, weights, reasons, of_all, whole)


def fairly_asked(answers: np.ndarray, subjects: list[str], coding: Coding) -> np.ndarray:
    """Return bool [passage, subject]: which of these answers, where NaN is not asked, can be counted as they are.

    A broader or a merged subject inherits the yeses of its parts, also where it was not asked and so can have no noes.
    Such a subject counts only if it has an answer in all of these passages.
    """
    asked = ~np.isnan(answers)
    may_inherit = np.isin(subjects, [*coding.parents.values(), *coding.merged]) | ~(answers == 0).any(axis=0)
    return asked & (asked.all(axis=0) | ~may_inherit)


def _ticks(
    coding: Coding, ids: pd.Index, modelled: set[str], also: Iterable[str]
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Return the subjects, the documents and `ticked`, as Codes has them."""
    given = [(coder, one) for coder, own in coding.codes.items() for one in own if one in modelled]
    used = dict.fromkeys(subject for coder, one in given for subject in coding.codes[coder][one]) | dict.fromkeys(also)
    names = [name for name in {**coding.definitions, **used} if name in used]
    documents, rows = np.unique(ids.get_indexer([one for _, one in given]), return_inverse=True)
    answers = pd.DataFrame(answers_of(coding, given, names))
    return names, documents, answers.groupby(rows).mean().to_numpy(float).reshape(len(documents), len(names))


def answers_of(coding: Coding, given: list[tuple[str, str]], subjects: list[str]) -> np.ndarray:
    """Return [pair, subject] for these pairs of a coder and an id: 1 for yes, 0 for no, and NaN for not asked."""
    answers, column = np.zeros((len(given), len(subjects))), {name: place for place, name in enumerate(subjects)}
    for row, (coder, passage) in zip(answers, given, strict=True):
        row[[column[name] for name in coding.unasked.get(coder, {}).get(passage, ()) if name in column]] = np.nan
        row[[column[name] for name in coding.codes[coder][passage] if name in column]] = 1
    return answers


def as_count(passages: float) -> str:
    """Write a sum of `ticked`. It need not be whole, since a passage counts by the part of its coders who said yes."""
    return f"{passages:,.1f}".removesuffix(".0")


def with_whole_counts(table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """Return the table with these sums of `ticked` as integers, unless coders differ so that one is a fraction."""
    return table if (table[columns] % 1).any(axis=None) else table.astype(dict.fromkeys(columns, int))


def gaps_advice(gaps: list[str]) -> str:
    return f'Code the {counted(len(gaps), "skipped passage")} ({listing(gaps, 3)}), with "none" where no subject fits.'


def _why_not_corrected(count: int, whole: Sample, unreached: pd.Index) -> str:
    """Return why a subject's sample of `count` passages corrects nothing, or "". `whole` is the full coded sample."""
    if count < MIN_CODED <= len(whole.ids):
        return (
            f"It was added later, and only {count} passages of the random sample were asked about it, of at least "
            f"{MIN_CODED}. Go back through the earlier passages in their order, or code more."
        )
    if count < MIN_CODED and whole.gaps:
        return (
            "The coded passages are scattered over the sheet as it was drawn, so they may not be a random sample. That "
            f"happens when rows are left blank, or passages are picked out. {gaps_advice(whole.gaps)}"
        )
    if not count:
        return (
            "The coded passages were not drawn by topiccheck sample, so their chances of being chosen are unknown. "
            "Draw a sample and code it."
        )
    if count < MIN_CODED:
        return f"Not enough of the random sample is coded: {count} of at least {MIN_CODED} passages."
    if len(unreached):
        return (
            f"The sample was drawn with a --where, or from a fit, that lacked {counted(len(unreached), 'passage')} of "
            f"this one, such as {unreached[0]}. Draw another sample from this result and code it."
        )
    return ""
