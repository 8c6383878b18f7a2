"""How well a language model's codes agree with people's, and whether it errs differently between groups or eras."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from topiccheck.checks.declare import VARIABLES, Case, Need, Table, declare
from topiccheck.checks.findings import Findings
from topiccheck.checks.subjects.agreement import AGREED, alpha_of
from topiccheck.checks.subjects.by_model import model_subjects
from topiccheck.checks.subjects.codes import MIN_CODED, read_codes, with_whole_counts
from topiccheck.checks.subjects.corrected import in_eras
from topiccheck.checks.subjects.differential import ERRORS, compare_errors, uneven_sentence
from topiccheck.checks.subjects.draw import passage_ids
from topiccheck.checks.subjects.reading import MIN_PASSAGES, CodedMeasure
from topiccheck.corpus.columns import listing
from topiccheck.notes import Note

AGREEMENT = Table(
    "reader_agreement",
    "subject passages both model_only people_only alpha precision precision_low precision_high recall recall_low "
    "recall_high uneven weighted",
    "A row per subject: how well a language model's codes agree with those of people.",
    "with rows",
)
MODEL_ERRORS = Table(
    "reader_errors",
    ERRORS.columns.replace("topic_share", "model_share"),
    "How far a language model's codes are from people's, in each group and era.",
    "with rows",
)


@declare(
    "subjects",
    needs=[Need(lambda case: case.judgements.model_codes.model)],
    tables=[AGREEMENT, MODEL_ERRORS],
    reads=["coding", "model_codes", "weights", "fdr_threshold", *VARIABLES],
    after=["subjects.by_model"],
)
def check(case: Case) -> Findings:
    given, measures = case.judgements.model_codes, _measures(case)
    variables = [in_eras(one, case.question.weights) if one.is_time else one for one in case.variables]
    errors = compare_errors(measures, variables, case.options.fdr_threshold)
    table = AGREEMENT.of([_row(measure, subject, errors) for subject, measure in measures.items()])
    table = with_whole_counts(table, ["both", "model_only", "people_only"])
    answered = ~np.isnan(given.ticked)
    summary = {
        "model": given.model,
        "versions": sorted({request.version for request in given.requests} - {"", given.model}),
        "dates": sorted({request.date for request in given.requests}),
        "prompts": sorted({request.prompt for request in given.requests} - {""}),
        "coded": int(answered.any(axis=1).sum()),
        "drawn": int(given.drawn.any(axis=1).sum()),
        "unusable": int((given.paid & ~answered).any(axis=1).sum()),
        "compared": int(table["passages"].max()) if len(table) else 0,
    }
    tables = {AGREEMENT.name: table, MODEL_ERRORS.name: errors.rename(columns={"topic_share": "model_share"})}
    return Findings(tables, summary={"reader": summary}, notes=tuple(_notes(case, table)))


def _measures(case: Case) -> dict[int, CodedMeasure]:
    """Return the model's codes as a measure of each subject, in the passages of the test that both were asked about."""
    given = case.judgements.model_codes
    codes = read_codes(case.coding, case.corpus, also=given.definitions)
    said = pd.DataFrame(given.ticked, given.ids, list(given.definitions))
    answers = said.reindex(passage_ids(case.corpus)[codes.documents], columns=codes.subjects).to_numpy(float)
    codes = replace(codes, weights=codes.weights * ~np.isnan(answers))
    compared = np.flatnonzero(np.count_nonzero(codes.weights, axis=0) >= MIN_CODED).tolist()
    return {subject: CodedMeasure(answers[:, subject], answers[:, subject] == 1, codes) for subject in compared}


def _row(measure: CodedMeasure, subject: int, errors: pd.DataFrame) -> dict[str, object]:
    """Return a subject's row of AGREEMENT. The model is compared with each of a passage's coders, who share it."""
    name, passages = measure.codes.subjects[subject], np.count_nonzero(measure.codes.weights[:, subject])
    (both, model_only, people_only), figures = measure.counts(subject), measure.figures(subject)
    row = {"subject": name, "passages": passages, "both": both, "model_only": model_only, "people_only": people_only}
    differing, yes = model_only + people_only, 2 * both + model_only + people_only
    row["alpha"] = float(alpha_of(differing, yes, 2 * passages - yes)) if both + differing >= MIN_PASSAGES else np.nan
    row["weighted"] = measure.is_weighted(subject)
    for column in ("precision", "recall"):
        one = figures[column]
        row |= {column: one.value, f"{column}_low": one.low, f"{column}_high": one.high}
    return row | {"uneven": uneven_sentence(errors[errors["subject"] == name])}


def _notes(case: Case, table: pd.DataFrame) -> Iterator[Note]:
    given, measured = case.judgements.model_codes, model_subjects(case.found)
    counts = dict(zip(given.definitions, given.drawn.sum(axis=0), strict=True))
    if few := [name for name, count in counts.items() if count < MIN_CODED]:
        text = (
            f"The model has coded fewer than {MIN_CODED} passages for these subjects as they are defined now, so no "
            f"figure of theirs uses it: {listing(few, 10)}. Let it read again, which repeats no question."
        )
        yield Note.omitted("reader-lacks-subjects", text)
    if absent := [name for name in counts if name not in (*few, *measured)]:
        text = f"The model found some subjects in none of its passages: {listing(absent, 10)}."
        yield Note.omitted("reader-found-none", text)
    if len(differing := table["subject"][table["alpha"] < AGREED]):
        text = (
            f"The model often differs from the coders on these subjects (alpha under {AGREED}): "
            f"{listing(differing, 10)}. Corrected figures allow for that. A sharper definition would narrow them."
        )
        yield Note.choice("reader-differs", text)
