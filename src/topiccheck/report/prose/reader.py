"""What a language model did in a study, for a paper's methods."""

from collections.abc import Iterable, Iterator
from itertools import compress

import numpy as np

from topiccheck.checks.study import Study
from topiccheck.checks.subjects.by_model import OWN_CODE, model_subjects
from topiccheck.checks.subjects.learned import MODEL_LABELLED
from topiccheck.corpus.columns import counted
from topiccheck.judgements.reader import suggestions_of
from topiccheck.report.prose.wording import listed, number, quoted


def reader_in_brief(study: Study) -> list[str]:
    """For the methods paragraph."""
    if not model_subjects(study.findings):
        return []
    found, alphas = study.findings.summary["reader"], study.findings.reader_agreement["alpha"].dropna()
    coded = f"coded {counted(found['coded'], 'passage')} for {counted(len(study.model_codes.definitions), 'subject')}"
    sentences = [f"A language model ({found['model']}) {coded} {_when(found['dates'])}."]
    if len(alphas):
        span = " to ".join(dict.fromkeys(map(number, (alphas.min(), alphas.max()))))
        sentences.append(
            f"On {found['compared']:,} of them, it agreed with our coding at a Krippendorff’s alpha of {span}."
        )
    table = study.findings.subjects
    if untested := table["subject"][table["basis"] == MODEL_LABELLED].tolist():
        which = "these subjects" if len(untested) == len(table) else quoted(untested)
        sentences.append(f"The figures of {which} are model-labelled: no person’s codes have tested or corrected them.")
    return sentences


def reader_in_full(study: Study) -> list[str]:
    """For the appendix: the model, the dates, the prompts and the agreement with people."""
    return [*_naming(study), *(_coding(study) if model_subjects(study.findings) else ())]


def _naming(study: Study) -> list[str]:
    suggested, names = suggestions_of(study.topics), study.topics.names
    if not (requests := [one.request for topic, one in suggested.items() if one.request and names[topic] == one.name]):
        return []
    models, dates = (sorted({getattr(request, part) for request in requests}) for part in ("model", "date"))
    return [
        f"We accepted the names that a language model ({listed(models)}) suggested for "
        f"{counted(len(requests), 'topic')} {_when(dates)}, from their words and ordinary passages.",
        *_prompts({request.prompt for request in requests}),
    ]


def _coding(study: Study) -> list[str]:
    found, agreement = study.findings.summary["reader"], study.findings.reader_agreement
    version = f", which its server called {listed(found['versions'])}," if found["versions"] else ""
    defined = (f"“{name}”{f' ({text})' if text else ''}" for name, text in study.model_codes.definitions.items())
    sentences = [
        f"The language model {found['model']}{version} coded {counted(found['drawn'], 'passage')} that were drawn with "
        f"equal chances, {_when(found['dates'])}.",
        *_beyond_its_draw(study),
        *(_prompts(found["prompts"]) or ["We called it through a function of our own, which holds its prompt."]),
        f"It was given each passage’s text and these subjects: {listed(defined)}.",
    ]
    if found["unusable"]:
        sentences.append(f"Its answers about {counted(found['unusable'], 'passage')} were unusable, and were left out.")
    sentences.append(
        f"Its codes of the drawn passages taught the learner, and made up {OWN_CODE:.0%} of those passages’ values. "
        "Where we had coded a subject too, those values were averaged with what was learned from our codes, with less "
        "weight where our codes did not follow them. The model’s codes confirmed no topic and corrected no figure."
    )
    if len(known := agreement.dropna(subset="alpha")):
        each = (f"{number(row.alpha)} for “{row.subject}” ({row.passages:,} passages)" for row in known.itertuples())
        sentences.append(f"Between its codes and ours, nominal alpha (Krippendorff 2004) was {listed(each)}.")
    errors = study.findings.reader_errors
    if len(uneven := errors[errors["differs"].astype(bool)].drop_duplicates(["subject", "variable"])):
        each = (f"by “{row.variable}” for “{row.subject}”" for row in uneven.itertuples())
        sentences.append(f"By a stratified Mantel test, its errors differed {listed(each)}.")
    return sentences


def _beyond_its_draw(study: Study) -> Iterator[str]:
    """The model also reads the coders' whole queue, of which they may have coded only the start."""
    given = study.model_codes
    further = set(compress(given.ids, ~np.isnan(given.ticked).all(axis=1) & ~given.drawn.any(axis=1)))
    if compared := len(further & study.coding.coded):
        yield f"To be compared with us, it also coded {counted(compared, 'other passage')} that we had coded."
    if unused := len(further) - compared:
        yield f"We did not use its codes of {counted(unused, 'further passage')}, which no person coded."


def _prompts(prompts: Iterable[str]) -> list[str]:
    return [f"Its prompt was: “{prompt}”" for prompt in sorted(prompts)]


def _when(dates: list[str]) -> str:
    return f"on {dates[0]}" if len(dates) == 1 else f"between {dates[0]} and {dates[-1]}"
