"""What the codes say of each subject, and of each topic or theme that bears a subject's name."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.checks.declare import VARIABLES, Case, Table, declare
from topiccheck.checks.findings import Findings
from topiccheck.checks.subjects import methods
from topiccheck.checks.subjects.agreement import DISAGREEMENTS, compare_coders
from topiccheck.checks.subjects.codes import MIN_CODED, Codes, read_codes
from topiccheck.checks.subjects.correction import corrected_mean
from topiccheck.checks.subjects.differential import ERRORS, compare_errors, uneven_sentence
from topiccheck.checks.subjects.learned import CODED, evidence_of, learned_names, learned_shares
from topiccheck.checks.subjects.reading import (
    CONFIRMED,
    FOLLOWS,
    MIN_PASSAGES,
    NOT_CONFIRMED,
    NOT_ENOUGH,
    CodedMeasure,
    correlation,
)
from topiccheck.checks.subset import Subset
from topiccheck.corpus.columns import counted, listing
from topiccheck.judgements.spellings import subject_key
from topiccheck.notes import Note

AGREED = 0.667  # Krippendorff's least alpha for tentative conclusions
SUBJECTS = Table(
    "subjects",
    "subject coded topic correlation precision recall agreement accuracy share corrected low high theme named reading "
    "reading_reason uneven correlation_low correlation_high precision_low precision_high recall_low recall_high "
    "topic_share definition",
    "A row per coded subject: how well its topic follows the codes, and its learned and corrected share.",
    "with rows",
)


@dataclass(frozen=True)
class Candidate:
    """A topic or theme, with what reading says of its name."""

    key: dict[str, Any]  # its number under "topic", or its name under "theme"
    members: list[int]
    measure: CodedMeasure
    subject: int | None  # the one that has its name
    reading: str
    reason: str


@declare(
    "subjects",
    needs=[CODED],
    tables=[SUBJECTS, ERRORS, DISAGREEMENTS],
    reads=["coding", "names", "themes", "weights", "fdr_threshold", "subset", *VARIABLES],
    after=["subjects.learned", "themes_and_subjects"],
)
def check(case: Case) -> Findings:
    codes = read_codes(case.coding, case.corpus, Subset.of(case.question).kept)
    if len(codes.documents) == 0:
        return Findings(
            notes=(
                Note.omitted(
                    "no-coded-passage-modelled", "None of the coded passages is among the modelled documents."
                ),
            )
        )
    weights = codes.weights(case.corpus.weights)
    candidates = _candidates(case, codes, weights)
    chosen = _matches(candidates, codes, weights)
    measures = {subject: one.measure for subject, one in chosen.items()}
    errors = compare_errors(measures, case.variables, case.options.fdr_threshold)
    agreement = compare_coders(case.coding, case.corpus, codes.subjects)
    table = _subjects(case, codes, chosen, errors).assign(agreement=agreement.subjects)
    tables = {SUBJECTS.name: table, ERRORS.name: errors, DISAGREEMENTS.name: agreement.differences}
    for kind in ("topic", "theme"):
        if rows := [(one.key[kind], one.reading, one.reason) for one in candidates if kind in one.key]:
            tables[f"{kind}s"] = pd.DataFrame(rows, columns=[kind, "reading", "reading_reason"])
    readings, learned = [one.reading for one in candidates], bool(learned_names(case.found))
    validation = {
        "coders": {coder: len(own) for coder, own in case.coding.codes.items() if own},
        "coded": len(codes.documents),
        "drawn": len(case.coding.drawn),
        "random": int(codes.drawn.sum()),
        "double_coded": agreement.passages,
        "alpha": None if np.isnan(agreement.overall) else agreement.overall,
        "learned": learned,
        "corrected": learned and not codes.why_not_corrected,
        "why_not_corrected": codes.why_not_corrected,
        **{outcome.replace(" ", "_"): readings.count(outcome) for outcome in (CONFIRMED, NOT_CONFIRMED, NOT_ENOUGH)},
        "method": methods.validation(tested=len(errors) > 0),
    }
    summary: dict[str, Any] = {"validation": validation}
    if learned:
        embeddings = case.found.summary["subjects"]["embeddings"]
        summary["subjects"] = {"method": methods.learning(case.corpus, embeddings, not codes.why_not_corrected)}
    return Findings(tables, summary=summary, notes=(*codes.notes, *_notes(table, codes, learned)))


def _candidates(case: Case, codes: Codes, weights: np.ndarray) -> list[Candidate]:
    """The topics, and then the themes."""
    doc_topic = case.ensemble.reported.doc_topic.dense(codes.documents)
    names = case.judgements.names or [""] * doc_topic.shape[1]
    every: list[tuple[dict[str, Any], str, list[int]]] = [({"topic": at}, one, [at]) for at, one in enumerate(names)]
    every += [({"theme": theme}, theme, members) for theme, members in case.themes.items()]
    places, candidates = {subject_key(name): place for place, name in enumerate(codes.subjects)}, []
    for key, name, members in every:
        measure, subject = CodedMeasure.of(doc_topic, members, codes, weights), places.get(subject_key(name))
        candidates.append(Candidate(key, members, measure, subject, *measure.judge(name, subject)))
    return candidates


def _matches(candidates: list[Candidate], codes: Codes, weights: np.ndarray) -> dict[int, Candidate]:
    """By subject: the theme of its name, or else the best topic of its name, or else the closest of all."""
    shares = np.array([one.measure.shares for one in candidates])
    shares -= (shares @ weights / weights.sum())[:, None]
    closeness = (shares * weights) @ codes.shares / np.sqrt(shares**2 @ weights + 1e-30)[:, None]
    chosen = {}
    for subject in range(len(codes.subjects)):
        named = [place for place, one in enumerate(candidates) if one.subject == subject]
        places = [place for place in named if "theme" in candidates[place].key] or named
        enough = len(codes.documents) >= MIN_CODED and np.count_nonzero(codes.shares[:, subject]) >= MIN_PASSAGES
        if places := places or list(range(len(candidates) if enough else 0)):
            chosen[subject] = candidates[places[closeness[places, subject].argmax()]]
    return chosen


def _subjects(case: Case, codes: Codes, chosen: dict[int, Candidate], errors: pd.DataFrame) -> pd.DataFrame:
    topic_shares, rows = case.ensemble.reported.doc_topic.mean(case.question.weights), []
    for subject, name in enumerate(codes.subjects):
        row = {"subject": name, "coded": np.count_nonzero(codes.ticked[:, subject]), "named": False}
        row |= dict.fromkeys(["theme", "reading", "reading_reason"], "")
        row["uneven"] = uneven_sentence(errors[errors["subject"] == name])
        row["definition"] = case.coding.definitions.get(name, "")
        if one := chosen.get(subject):
            row |= one.key | {"topic_share": topic_shares[one.members].sum()}
            for column, figure in one.measure.figures(subject).items():
                row |= {column: figure.value, f"{column}_low": figure.low, f"{column}_high": figure.high}
            if one.subject == subject:
                row |= {"named": True, "reading": one.reading, "reading_reason": one.reason}
        rows.append(row)
    table = SUBJECTS.of(rows).astype({"topic": "Int64", "named": bool})
    if not learned_names(case.found):
        return table
    weights, evidence = case.question.weights, evidence_of(case.found, codes)
    table["share"] = weights @ learned_shares(case.found, case.corpus) / weights.sum()
    pairs = zip(evidence.predicted[codes.documents].T, codes.shares.T[:-1], strict=True)
    sample_weights = codes.weights(case.corpus.weights)
    table["accuracy"] = [correlation(unseen, coded, sample_weights).value for unseen, coded in pairs]
    if codes.of_all and not codes.why_not_corrected:
        mean = corrected_mean(evidence, weights)
        figures = np.array([mean.value, mean.value - mean.below, mean.value + mean.above])
        table[["corrected", "low", "high"]] = figures.T.clip(0, 1)
    changes = case.found.subject_changes[table["coded"] >= MIN_PASSAGES]
    return table.merge(case.found.subject_words, on="subject").merge(changes, how="left", on="subject")


def _notes(table: pd.DataFrame, codes: Codes, learned: bool) -> list[Note]:
    count, names, notes = len(codes.documents), table["subject"], []
    if count < MIN_CODED:
        text = f"Not enough is coded to test a topic or learn a subject: {counted(count, 'passage')}"
        return [Note.omitted("too-few-codes", f"{text}, of at least {MIN_CODED}. A few hundred give useful figures.")]
    if not learned:
        return [Note.omitted("no-subject-coded", "Every coded passage says none, so there is no subject to learn.")]
    if codes.why_not_corrected:
        notes.append(Note.omitted("not-corrected", f"There are no corrected figures. {codes.why_not_corrected}"))
    more = "Code more, in a sample that --topic aims at them"

    def warn(code: str, which: pd.Series, doubt: str, remedy: str) -> None:
        if which.any():
            notes.append(Note.warning(code, f"{doubt}: {listing(names[which], 10)}. {remedy}"))

    doubt = f"Not enough passages have these subjects to learn them (under {MIN_PASSAGES})"
    warn("rare-subjects", table["coded"] < MIN_PASSAGES, doubt, f"Their learned shares and curves are guesses. {more}.")
    doubt = f"These learned subjects follow the codes poorly (correlation under {FOLLOWS})"
    remedy = f"Their curves and effects are too flat. {more}, or try --embeddings auto."
    warn("poorly-learned", table["accuracy"] < FOLLOWS, doubt, remedy)
    doubt = f"The coders often differ on these subjects (alpha under {AGREED})"
    warn("coders-differ", table["agreement"] < AGREED, doubt, "Read disagreements.csv, and sharpen the definitions.")
    doubt = "The topics of these subjects err differently by group or period"
    remedy = "That bends their differences and curves. See subject_errors.csv, and use the learned subjects."
    warn("uneven-errors", table["named"] & (table["uneven"] != ""), doubt, remedy)
    return notes
