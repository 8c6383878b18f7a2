"""What a sample can be expected to show, and how much of it is left to code. Nothing here needs a learner.

The figures follow the intervals of correction.py, for a subject that is learned about as well as most are.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from topiccheck.checks.study import Study
from topiccheck.checks.subjects.codes import gaps_advice
from topiccheck.checks.subjects.draw import coded_in_turn, passage_ids, random_sample
from topiccheck.checks.subjects.reading import Z
from topiccheck.corpus.columns import counted, listing
from topiccheck.questions.design import Design, DesignColumn

USUAL_SHARE = 0.05  # of a subject at which no draw aims
BESIDE_TOPIC = 2  # a subject fills about this many times its topic's share, since whole passages count for it
UNEXPLAINED = 0.4  # the part of a subject's variance that the learner leaves
NEAR_TOPIC = 0.6  # the part of the learner's errors that lie where the subject's topic is


@dataclass(frozen=True)
class _Plan:
    """A subject, and the sample that there will be when all that was drawn is coded. Arrays are [document]."""

    topics: list[int]  # those that stand for the subject
    share: float
    errors: np.ndarray  # the variance of the learner's error
    chances: np.ndarray

    def spread(self, weights: np.ndarray, times: float = 1) -> tuple[float, float]:
        """Return a corrected mean's standard error and its margin, in a sample that is so many `times` as large."""
        others = (
            weights**2 * (1 / np.clip(times * self.chances, 1e-12, 1) - 1) * (self.chances > 0) / weights.sum() ** 2
        )
        variance, skew = others @ self.errors, Z**2 * others.sum() / 4
        return np.sqrt(variance), skew + np.sqrt(Z**2 * variance + skew**2)


def expected_precision(study: Study) -> str:
    """Return how wide the intervals will be when all that was drawn is coded, and why. It names no topic."""
    study, drawn = study.narrowed, study.coding.drawn
    plan, weights = _plan(study), study.question.weights
    subject = "the subject that it aims at" if study.coding.draws[-1].topics else "a subject"
    subject = "the largest subject that it aims at" if len(study.coding.draws[-1].topics) > 1 else subject
    if (plan.chances[weights > 0] > 1 - 1e-9).all():
        sentences = ["These are all the passages, so your codes will give each subject's share exactly."]
    else:
        now, doubled = (100 * plan.spread(weights, times)[1] for times in (1, 2))
        sentences = [
            f"With a sample of {len(drawn):,}, if {subject} fills {plan.share:.0%} of the text, expect its share to "
            f"about ±{now:.1f} points. Twice as many passages would give ±{doubled:.1f}."
        ]
    for design in study.question.designs:
        columns = (column for column in design.columns if column.labels and column.name in design.tested)
        sentences += [_difference(study, plan, design, column) for column in columns]
    return " ".join(filter(None, sentences))


def _plan(study: Study) -> _Plan:
    coding, doc_topic, weights = study.coding, study.ensemble.reported.doc_topic, study.question.weights
    chances = random_sample(coding.draws, coding.drawn).chances.reindex(passage_ids(study.corpus), fill_value=0)
    sizes, topics = doc_topic.mean(weights), list(range(doc_topic.shape[1]))
    share, near = USUAL_SHARE, np.ones(len(weights))
    if aimed := [topic for topic in coding.draws[-1].topics if topic in topics and sizes[topic] > 0]:
        topics = [max(aimed, key=lambda topic: sizes[topic])]
        share = float(np.clip(BESIDE_TOPIC * sizes[topics[0]], 0.01, 0.5))
        near = doc_topic.take_columns(np.array(topics)).dense()[:, 0] / sizes[topics[0]]
    errors = UNEXPLAINED * share * (1 - share) * (1 - NEAR_TOPIC + NEAR_TOPIC * near)
    return _Plan(topics, share, errors, chances.to_numpy())


def _difference(study: Study, plan: _Plan, design: Design, column: DesignColumn) -> str:
    """Return the sentences on a column's two largest groups. The topics' own intervals show what no coding removes."""
    weights, group = study.question.weights, np.append(column.codes, -1)[design.row]
    pair = np.sort(np.argsort(-np.bincount(group + 1, weights)[1:], kind="stable")[:2])
    names, rows = column.named(pair), study.findings.contrasts
    rows = rows[(rows["column"] == column.name) & rows["group"].isin(names) & rows["reference"].isin(names)]
    if (rows := rows[rows["topic"].isin(plan.topics)].dropna(subset="low")).empty:
        return ""
    sizes = study.ensemble.reported.doc_topic.mean(weights)[rows["topic"]].clip(1e-9)
    least = np.median((rows["high"] - rows["low"]) / 2 * np.minimum(plan.share / sizes, 2 * BESIDE_TOPIC))
    error, margin = np.linalg.norm([plan.spread(weights * (group == one)) for one in pair], axis=0)
    clustered = np.hypot(least, special.stdtrit(max(design.unit.count - 2, 1), 0.975) * error)
    first, second = (f"{plan.chances[group == one].sum():,.0f}" for one in pair)
    return (
        f'Its difference by "{column.name}" will have a margin of about ±{100 * max(margin, clustered):.1f} points, '
        f"since it rests on about {first} passages of {names[0]} and {second} of {names[1]}. Even coding everything "
        f"would leave ±{100 * least:.1f}, since there are only {design.unit.in_words} to compare."
    )


def work_left(study: Study) -> str:
    """Return a sentence or two on how much is left to code. Until a draw is begun, they also say what it will gain."""
    coding = study.coding
    if not coding.draws:
        return "No passages have been drawn yet."
    drawn = coding.drawn.intersection(passage_ids(study.corpus))
    left = drawn - coding.coded
    sentences = [f"{len(left):,} of the {counted(len(drawn), 'passage')} drawn still to code."]
    if not left:
        sentences = [f"All {counted(len(drawn), 'passage')} that were drawn are coded."]
    if gaps := coded_in_turn(coding.draws, coding.drawn - left)[1]:
        sentences.append(f"Codes after a gap do not count. {gaps_advice(gaps)}")
    elif unasked := _unasked(study):
        sentences.append(f"Earlier passages were not asked about {listing(unasked)}. Going back narrows those figures.")
    if coding.coded.isdisjoint(coding.draws[-1].ids):
        sentences.append(expected_precision(study))
    return " ".join(sentences)


def _unasked(study: Study) -> list[str]:
    """Return each subject with the number of coded passages about which no coder was asked it."""
    coding, counts = study.coding, dict[str, int]()
    for passage in {passage for own in coding.unasked.values() for passage in own}:
        coders = [coder for coder, own in coding.codes.items() if passage in own]
        lists = [set(coding.unasked.get(coder, {}).get(passage, ())) for coder in coders]
        for subject in set.intersection(*lists or [set()]):
            counts[subject] = counts.get(subject, 0) + 1
    return [f"{subject} ({count:,})" for subject, count in sorted(counts.items())]
