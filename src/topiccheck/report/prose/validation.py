"""Who coded how many passages, and how those were drawn: for the report and for a paper's methods."""

from topiccheck.checks.study import Study
from topiccheck.corpus.columns import counted
from topiccheck.report.prose.wording import listed, number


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
            sentences.append(f"Of the topics and themes that bore a subject’s name, the sample {listed(judged)}.")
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
    found, draws = study.findings.summary["validation"], study.coding.draws
    sentences = []
    if found["drawn"] and found["random"]:
        chance = "a chance in proportion to its length" if study.corpus.tokens else "the same chance"
        rounds = f" in {len(draws)} rounds" if len(draws) > 1 else ""
        sentences.append(f"We drew {counted(found['drawn'], 'passage')} at random{rounds}, each with {chance}.")
        if aimed := sum(len(draw.ids) for draw in draws if draw.topics):
            sentences.append(
                f"For {'all' if aimed == found['drawn'] else f'{aimed:,}'} of them, we raised the chance where the "
                "topics of interest were strong, and weighted the results to undo that."
            )
    coded = f"{_coders(study).capitalize()} coded {counted(found['coded'], 'passage')}"
    subjects = counted(len(study.findings.subjects), "subject")
    if found["random"] == found["coded"]:
        sentences.append(f"{coded} for {subjects}, on sheets that did not show the model’s answer.")
    elif found["random"]:
        sentences.append(f"{coded} for {subjects}. Of those, {found['random']:,} count as the random sample.")
    else:
        sentences.append(f"{coded} for {subjects}. These were not a random sample with known chances.")
    if found["alpha"] is not None:
        sentences.append(
            f"On the {counted(found['double_coded'], 'passage')} that were coded more than once, Krippendorff’s alpha "
            f"was {number(found['alpha'])} (Krippendorff 2004)."
        )
    return sentences


def _coders(study: Study) -> str:
    """Sheets that name no coder and share no passage may all be one person's."""
    codes = study.coding.codes
    unnamed = [own.keys() for coder, own in codes.items() if coder in study.coding.files]
    shared = sum(map(len, codes.values())) > len(study.coding.coded)
    if len(codes) > 1 and unnamed and not (shared and len(codes) == 2):
        return "we"
    return {1: "one coder", 2: "two coders", 3: "three coders"}.get(len(codes), f"a team of {len(codes)} coders")
