"""Who coded how many passages, and how those were drawn: for the report and for a paper's methods."""

import numpy as np

from topiccheck.checks.measures import topics_and_themes
from topiccheck.checks.study import Study
from topiccheck.checks.subjects.draw import passage_ids
from topiccheck.corpus.columns import counted
from topiccheck.report.prose.wording import listed, number, quoted


def validation_sentences(study: Study) -> list[str]:
    """For the methods paragraph. There are none until something is coded."""
    summary, sentences = study.findings.summary, []
    if found := summary.get("validation"):
        sentences += [*coding_sentences(study), found["method"]]
        outcomes = {
            "confirmed": "confirmed",
            "not_confirmed": "did not confirm",
            "not_enough": "was too small to judge",
        }
        if judged := [f"{outcome} {found[key]}" for key, outcome in outcomes.items() if found[key]]:
            sentences.append(f"Of the topics and themes that had a name, the sample {listed(judged)}.")
        sentences += filter(None, (measure["reading_sentence"] for measure in topics_and_themes(study.findings)))
    if test := summary.get("intrusion"):
        sentences.append(
            f"In a word-intrusion test (Chang and others 2009), {counted(test['coders'], 'coder')} saw five of a "
            "topic’s ten most probable words with a top word of another topic, and found the intruder in "
            f"{test['found']:,} of {counted(test['answers'], 'set')} from {counted(test['topics'], 'topic')} "
            f"({test['found'] / test['answers']:.0%}, where guessing gives 17%)."
        )
    return sentences


def coding_sentences(study: Study) -> list[str]:
    """How the passages were drawn and coded, and how well the coders agreed."""
    found, subjects = study.findings.summary["validation"], study.findings.subjects
    subjects = subjects[subjects["asked"] > 0]  # only a language model has coded the others
    coded = f"{_coders(study).capitalize()} coded {counted(found['coded'], 'passage')}"
    coded += f" for {counted(len(subjects), 'subject')}"
    if not found["random"]:
        sentences = [f"{coded}. These were not a random sample with known chances."]
    elif found["random"] == found["coded"]:
        unseen = "their topics or the language model’s codes" if study.model_codes.ids else "their topics"
        sentences = [f"{coded}, without seeing {unseen}. The passages were {_how_drawn(study)}."]
    else:
        sentences = [f"{coded}. Of those, {found['random']:,} count as the sample, and were {_how_drawn(study)}."]
    if len(later := subjects[subjects["asked"] < found["coded"]]):
        counts = (f"{quoted([row.subject])} on {row.asked:,}" for row in later.itertuples())
        sentences.append(f"Not every subject was asked of every passage: we coded {listed(counts)}.")
    if found["double_coded"]:
        sentences.append(
            "Where several coders read a passage, we averaged their answers, so that in every count and figure it "
            "counts for a subject by the part of them who said yes."
        )
    if found["alpha"]:
        alphas = (f"{number(alpha)} for {quoted([subject])}" for subject, alpha in found["alpha"].items())
        sentences.append(
            f"On the {counted(found['double_coded'], 'passage')} that were coded more than once, Krippendorff’s "
            f"nominal alpha (Krippendorff 2004) was {listed(alphas)}."
        )
    return sentences


def _how_drawn(study: Study) -> str:
    """Only the draws that someone has begun to code count."""
    coded, tokens = study.coding.coded, dict(zip(passage_ids(study.corpus), study.corpus.weights, strict=True))
    draws = [draw for draw in study.coding.draws if not coded.isdisjoint(draw.ids)]
    chance = "a chance in proportion to its length" if study.corpus.tokens else "the same chance"
    text = f"drawn at random{f' in {len(draws)} rounds' if len(draws) > 1 else ''}, each with {chance}"
    rates = [draw.chances / [tokens.get(one) or np.nan for one in draw.population] for draw in draws]
    if any(np.nanmax(rate) > 1.01 * np.nanmin(rate) for rate in rates):
        aim = "where the topics of interest were strong" if any(draw.topics for draw in draws) else ""
        text += f", which we raised {aim or 'to suit the groups and weights of our question'}. Weights undo that"
    return text


def _coders(study: Study) -> str:
    """Sheets that name no coder and share no passage may all be one person's."""
    codes = study.coding.codes
    unnamed = [own.keys() for coder, own in codes.items() if coder in study.coding.files]
    shared = sum(map(len, codes.values())) > len(study.coding.coded)
    if len(codes) > 1 and unnamed and not (shared and len(codes) == 2):
        return "we"
    return {1: "one coder", 2: "two coders", 3: "three coders"}.get(len(codes), f"a team of {len(codes)} coders")
