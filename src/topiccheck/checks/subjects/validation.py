"""What the codes say of each subject, and of each topic or theme that bears a subject's name."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.checks.declare import VARIABLES, Case, Table, declare
from topiccheck.checks.findings import Findings
from topiccheck.checks.subjects import methods
from topiccheck.checks.subjects.agreement import AGREED, DISAGREEMENTS, CoderAgreement, compare_coders
from topiccheck.checks.subjects.codes import MIN_CODED, NOBODY_CODED, Codes, gaps_advice, read_codes, with_whole_counts
from topiccheck.checks.subjects.corrected import in_eras
from topiccheck.checks.subjects.correction import Estimate, Evidence
from topiccheck.checks.subjects.differential import ERRORS, compare_errors, uneven_sentence
from topiccheck.checks.subjects.draw import passage_ids
from topiccheck.checks.subjects.learned import CODED, UNSEEN, learned_names, learned_shares
from topiccheck.checks.subjects.reading import (
    CONFIRMED,
    MIN_PASSAGES,
    NOT_CONFIRMED,
    NOT_ENOUGH,
    CodedMeasure,
    Tested,
)
from topiccheck.checks.subset import Subset
from topiccheck.corpus.columns import counted, listing
from topiccheck.judgements.spellings import subject_key
from topiccheck.notes import Note

SUBJECTS = Table(
    "subjects",
    "subject coded topic correlation precision recall agreement accuracy share corrected low high theme named reading "
    "reading_reason uneven correlation_low correlation_high precision_low precision_high recall_low recall_high "
    "topic_share definition parent asked sampled double_coded why_not_corrected basis",
    "A row per coded subject: how well its topic follows the codes, and its learned and corrected share.",
    "with rows",
)
MISREAD = Table(
    "topic_disagreements",
    "subject id topic_share coded",
    "The passages on which the codes differ from the topic or theme that has the subject's name.",
    "with rows",
)


@dataclass(frozen=True)
class Candidate:
    """A topic or theme, with what reading says of its name."""

    key: dict[str, Any]  # its number under "topic", or its name under "theme"
    title: str  # how a sentence names it
    members: list[int]
    measure: CodedMeasure
    subject: int | None  # the one that has its name
    reading: Tested


@declare(
    "subjects",
    needs=[CODED],
    tables=[SUBJECTS, ERRORS, DISAGREEMENTS, MISREAD],
    reads=["coding", "names", "themes", "weights", "fdr_threshold", "subset", *VARIABLES],
    after=["subjects.by_model", "subjects.learned", "subjects.corrected"],
)
def check(case: Case) -> Findings:
    codes = read_codes(case.coding, case.corpus, Subset.of(case.question).kept, learned_names(case.found))
    if len(codes.documents) == 0 and codes.subjects:  # only a language model has coded, which tests no topic
        text = f"The subjects' figures are model-labelled, and have no intervals or tests. {NOBODY_CODED}"
        summary: dict[str, Any] = {"subjects": {"method": methods.learning(case.corpus, _embeddings(case), False)}}
        return Findings(
            {SUBJECTS.name: _subjects(case, codes, {})}, None, summary, (Note.omitted("model-labelled", text),)
        )
    if len(codes.documents) == 0:
        text = "None of the coded passages is among the modelled documents."
        return Findings(notes=(Note.omitted("no-coded-passage-modelled", text),))
    candidates, agreement = _candidates(case, codes), compare_coders(case.coding, case.corpus, codes.subjects)
    places, ids = _matches(candidates, codes), passage_ids(case.corpus)
    variables = [in_eras(one, case.question.weights) if one.is_time else one for one in case.variables]
    measures = {subject: candidates[place].measure for subject, place in places.items()}
    errors = compare_errors(measures, variables, case.options.fdr_threshold)
    uneven = [uneven_sentence(errors[errors["subject"] == name]) for name in codes.subjects]
    for subject, place in places.items():
        if (one := candidates[place]).subject == subject and one.reading.outcome == CONFIRMED and uneven[subject]:
            candidates[place] = replace(one, reading=Tested(NOT_CONFIRMED, f"{one.reading.reason} {uneven[subject]}"))
    chosen = {subject: candidates[place] for subject, place in places.items()}
    table = _subjects(case, codes, chosen)
    table = table.assign(uneven=uneven, agreement=agreement.alphas, double_coded=agreement.asked)
    tables = {SUBJECTS.name: table, ERRORS.name: errors, DISAGREEMENTS.name: agreement.differences}
    tables[MISREAD.name] = MISREAD.stacked(_misread(chosen, codes, ids))
    for kind in ("topic", "theme"):
        if rows := [one.key | _columns(one, agreement) for one in candidates if kind in one.key]:
            tables[f"{kind}s"] = pd.DataFrame(rows)
    outcomes, learned = [one.reading.outcome for one in candidates], bool(learned_names(case.found))
    corrected = learned and not all(codes.why_not_corrected)
    with_gaps = [draw for draw in case.coding.draws if set(codes.sample.gaps).intersection(draw.ids)]
    validation = {
        "coders": {coder: len(own) for coder, own in case.coding.codes.items() if own},
        "coded": len(codes.documents),
        "drawn": len(case.coding.drawn),
        "random": int(ids[codes.documents].isin(codes.sample.ids).sum()),
        "passages": len(case.corpus.rows),
        "aim_of_gaps": list(with_gaps[0].topics) if with_gaps else None,
        "double_coded": agreement.passages,
        "weighted": any(one.measure.is_weighted(subject) for subject, one in chosen.items()),
        "alpha": table.set_index("subject")["agreement"].dropna().to_dict(),
        "learned": learned,
        "corrected": corrected,
        "why_not_corrected": "" if corrected else next(iter(codes.why_not_corrected), ""),
        **{outcome.replace(" ", "_"): outcomes.count(outcome) for outcome in (CONFIRMED, NOT_CONFIRMED, NOT_ENOUGH)},
        "method": methods.validation(tested=len(errors) > 0),
    }
    summary = {"validation": validation}
    if learned:
        summary["subjects"] = {"method": methods.learning(case.corpus, _embeddings(case), corrected)}
    return Findings(tables, summary=summary, notes=tuple(_notes(table, codes, validation, agreement.alike)))


def _embeddings(case: Case) -> str | None:
    return case.found.summary["subjects"]["embeddings"]


def _candidates(case: Case, codes: Codes) -> list[Candidate]:
    """Return a candidate for each topic, and then for each theme."""
    doc_topic = case.ensemble.reported.doc_topic.dense(codes.documents)
    names = case.judgements.names or [""] * doc_topic.shape[1]
    every: list[tuple[dict[str, Any], str, str, list[int]]]
    every = [({"topic": topic}, f"topic {topic}", name, [topic]) for topic, name in enumerate(names)]
    every += [({"theme": theme}, "our theme", theme, members) for theme, members in case.themes.items()]
    places, candidates = {subject_key(name): place for place, name in enumerate(codes.subjects)}, []
    themes = {subject_key(theme): members for theme, members in case.themes.items()}
    coded = ((coder, passage) for coder, own in case.coding.codes.items() for passage in own)
    asked = set(map(subject_key, {name for one in coded for name in case.coding.asked(*one)}))
    for key, noun, name, members in every:
        measure, subject = CodedMeasure.of(doc_topic, members, codes), places.get(subject_key(name))
        theme = themes.get(subject_key(name), [])
        if key.get("topic") in theme and len(theme) > 1:
            subject, reading = None, Tested("", "It is one part of the theme of that name, which is tested as a whole.")
        else:
            reading = measure.judge(name, subject, subject_key(name) in asked)
            same = [str(topic) for topic, own in enumerate(names) if name and subject_key(own) == subject_key(name)]
            if "topic" in key and len(same) > 1:
                shared = f"Topics {listing(same)} share this name. A theme of that name would test them together."
                reading = reading._replace(reason=f"{reading.reason} {shared}")
        candidates.append(Candidate(key, f"{noun}, “{name}”,", members, measure, subject, reading))
    return candidates


def _matches(candidates: list[Candidate], codes: Codes) -> dict[int, int]:
    """Return each subject's candidate: the theme of its name, else the best topic of its name, else the closest."""
    shares, chosen = np.array([one.measure.shares for one in candidates]), {}
    for subject, (weights, ticked) in enumerate(zip(codes.weights.T, np.nan_to_num(codes.ticked.T), strict=True)):
        centred = shares - (shares @ weights / max(weights.sum(), 1e-30))[:, None]
        closeness = centred @ (weights * ticked) / np.sqrt(centred**2 @ weights + 1e-30)
        named = [place for place, one in enumerate(candidates) if one.subject == subject]
        places = [place for place in named if "theme" in candidates[place].key] or named
        enough = np.count_nonzero(weights) >= MIN_CODED and np.count_nonzero(weights * ticked) >= MIN_PASSAGES
        if places := places or list(range(len(candidates) if enough else 0)):
            chosen[subject] = places[closeness[places].argmax()]
    return chosen


def _columns(one: Candidate, agreement: CoderAgreement) -> dict[str, Any]:
    """Return the candidate's columns of topics.csv or themes.csv."""
    outcome, reason, needed = one.reading
    said = "" if one.subject is None else methods.tested_name(one.title, one.measure, one.subject, outcome, agreement)
    return {"reading": outcome, "reading_reason": reason, "reading_sentence": said, "codes_needed": needed}


def _misread(chosen: dict[int, Candidate], codes: Codes, ids: pd.Index) -> Iterator[pd.DataFrame]:
    """Yield the passages that a named topic holds though no coder ticked it, or lacks though all did, worst first."""
    for subject, one in chosen.items():
        ticked, shares = codes.ticked[:, subject], one.measure.shares
        rows = np.flatnonzero((ticked == ~one.measure.holds) & (one.subject == subject))
        rows = rows[np.argsort(-np.abs(shares - ticked)[rows], kind="stable")]
        columns = {"id": ids[codes.documents[rows]], "topic_share": shares[rows], "coded": ticked[rows] == 1}
        yield pd.DataFrame(columns).assign(subject=codes.subjects[subject])


def _subjects(case: Case, codes: Codes, chosen: dict[int, Candidate]) -> pd.DataFrame:
    weights, rows = case.question.weights, []
    topic_shares = case.ensemble.reported.doc_topic.mean(weights)
    for subject, (name, ticked) in enumerate(zip(codes.subjects, codes.ticked.T, strict=True)):
        row = {"subject": name, "named": False} | dict.fromkeys(["theme", "reading", "reading_reason"], "")
        row |= {"definition": case.coding.definitions.get(name, ""), "parent": case.coding.parents.get(name, "")}
        row |= {"coded": np.nansum(ticked), "asked": (ticked >= 0).sum(), "sampled": codes.drawn[:, subject].sum()}
        row["why_not_corrected"] = codes.why_not_corrected[subject]
        if one := chosen.get(subject):
            row |= one.key | {"topic_share": topic_shares[one.members].sum()}
            for column, figure in one.measure.figures(subject).items():
                row |= {column: figure.value, f"{column}_low": figure.low, f"{column}_high": figure.high}
            if one.subject == subject:
                row |= {"named": True, "reading": one.reading.outcome, "reading_reason": one.reading.reason}
        rows.append(row)
    table = SUBJECTS.of(rows).astype({"topic": "Int64", "named": bool})
    table = with_whole_counts(table, ["coded"])
    if not learned_names(case.found):
        return table
    table["share"] = weights @ learned_shares(case.found, case.corpus) / weights.sum()
    mean = Estimate.of(Evidence.of(case.found.arrays[UNSEEN], codes), weights / weights.sum())
    table[["corrected", "low", "high"]] = np.where(codes.of_all, [mean.value, *mean.interval()], np.nan).T.clip(0, 1)
    table[["accuracy", "words", "basis"]] = case.found.subject_words[["accuracy", "words", "basis"]]
    changes = case.found.subject_changes
    return table.merge(changes, how="left", on="subject") if len(changes) else table


def _notes(table: pd.DataFrame, codes: Codes, found: dict[str, Any], alike: tuple[str, ...]) -> Iterator[Note]:
    names = table["subject"]
    if found["coded"] < MIN_CODED:
        text = f"Not enough is coded to test a topic or learn a subject: {counted(found['coded'], 'passage')}"
        yield Note.omitted("too-few-codes", f"{text}, of at least {MIN_CODED}. A few hundred give useful figures.")
        return
    if not found["learned"]:
        yield Note.omitted("no-subject-coded", "Every coded passage says none, so there is no subject to learn.")
        return
    for why, own in names.groupby(table["why_not_corrected"], sort=False):
        if why:
            which = f" for {listing(own, 10)}" if len(own) < len(names) else ""
            yield Note.omitted("not-corrected", f"There are no corrected figures{which}. {why}")
    sampled = table["why_not_corrected"] == ""
    if (sampled & ~codes.of_all).any():
        text = (
            "The sample was drawn from the passages that --where keeps. So their effects are corrected, but a "
            "subject's share of all the texts is not. For that, draw a further sample without the condition."
        )
        yield Note.omitted("sample-of-subset", text)
    if sampled.any() and (others := found["coded"] - found["random"]):
        cause = "come after a skipped passage or were not drawn" if codes.sample.gaps else "were not drawn"
        text = f"Tests and corrected figures leave out {counted(others, 'coded passage')} that {cause}."
        advice = f" {gaps_advice(codes.sample.gaps)}" if codes.sample.gaps else ""
        yield Note.choice("codes-outside-sample", f"{text} Those codes still teach the learner.{advice}")
    if (later := sampled & (table["sampled"] < found["random"])).any():
        sizes = [f"{name} ({size:,})" for name, size in zip(names[later], table["sampled"][later], strict=True)]
        text = f"These subjects rest on that part of the sample which was asked about them: {listing(sizes, 10)}."
        yield Note.choice("subjects-asked-in-part", f"{text} Going back through the rest narrows their intervals.")
    if alike:
        text = (
            f'There is no alpha, since "{alike[0]}" is a sheet that names no coder, and has nearly the same codes '
            f"as \"{alike[1]}\". It may be a copy. Run topiccheck undo, write its coder's name in the sheet's column "
            '"coder", and give it again.'
        )
        yield Note.omitted("coders-alike", text)
    if (differing := table["agreement"] < AGREED).any():
        text = f"The coders often differ on these subjects (alpha under {AGREED}): {listing(names[differing], 10)}."
        yield Note.warning("coders-differ", f"{text} Read disagreements.csv, and sharpen the definitions.")
