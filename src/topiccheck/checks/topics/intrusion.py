"""The word-intrusion test of Chang and others (2009): can a reader find the word that does not belong to a topic?"""

import numpy as np
import pandas as pd
import scipy

from topiccheck.checks.declare import Case, Need, Table, declare
from topiccheck.checks.findings import Findings
from topiccheck.checks.topics.words import top_words
from topiccheck.corpus.columns import counted, plain
from topiccheck.models.distributions import Distributions
from topiccheck.notes import Note

# A topic gets two sets, of its first, third ... ninth word and of its second ... tenth. With the same five words twice,
# a reader would know the intruder from memory.
SETS, OWN = 2, 5
JOINT = " | "
INTRUSION = Table(
    "intrusion",
    "topic answers found score low high",
    "For each topic, how often readers found the intruder among its words.",
    "with rows",
)


def word_sets(topic_word: Distributions | None, vocabulary: list[str], seed: int) -> list[list[str]]:
    """The questions in the order to ask them, each with its words shuffled. All topics come once, then again.

    An intruder is a top word of another topic, from the half of those that are least probable in this one.
    """
    if topic_word is None:
        return []
    tops, random = top_words(topic_word, SETS * OWN)[0], np.random.default_rng(seed)
    pool, rounds = np.unique(tops), [list[list[str]]() for _ in range(SETS)]
    for topic in random.permutation(len(tops)):
        foreign = np.setdiff1d(pool, tops[topic])
        probability = topic_word.dense(np.array([topic]))[0, foreign]
        unlikely = foreign[np.argsort(probability, kind="stable")[: len(foreign) // 2]]
        for turn, intruder in enumerate(random.permutation(unlikely)[:SETS]):
            rounds[turn].append([vocabulary[word] for word in random.permutation([*tops[topic, turn::SETS], intruder])])
    return [words for sets in rounds for words in sets]


@declare("subjects", needs=[Need(lambda case: case.coding.odd_words)], tables=[INTRUSION], reads=["coding"])
def check(case: Case) -> Findings:
    """An answer counts for the topic that has its five words, so it holds only for the fit that asked it."""
    topic_word, vocabulary = case.ensemble.reported.topic_word, case.corpus.vocabulary
    topic_of = {
        frozenset(plain(vocabulary[word]) for word in top[turn::SETS]): topic
        for topic, top in enumerate([] if topic_word is None else top_words(topic_word, SETS * OWN)[0])
        for turn in range(SETS)
    }
    scored, given = [], 0
    for coder, answers in case.coding.odd_words.items():
        for shown, picked in answers.items():
            words, given = frozenset(map(plain, shown.split(JOINT))), given + 1
            for intruder in sorted(words):
                if words - {intruder} in topic_of:
                    scored.append((topic_of[words - {intruder}], coder, intruder == plain(picked)))
                    break
    text = f"Left out {counted(given - len(scored), 'answer')} of the word test, which asked about other topics' words."
    notes = (Note.omitted("word-test-of-other-topics", text),) if given > len(scored) else ()
    if not scored:
        return Findings(notes=notes)
    frame = pd.DataFrame(scored, columns=["topic", "coder", "found"])
    table = frame.groupby("topic")["found"].agg(answers="size", found="sum").reset_index()
    table[["score", "low", "high"]] = [_score(*row) for row in zip(table["found"], table["answers"], strict=True)]
    summary = {"coders": int(frame["coder"].nunique()), "topics": len(table), "answers": len(frame)}
    summary["found"] = int(frame["found"].sum())
    return Findings(intrusion=table, summary={"intrusion": summary}, notes=notes)


def _score(found: int, answers: int) -> tuple[float, float, float]:
    """The share found, with Wilson's 95% interval."""
    low, high = scipy.stats.binomtest(found, answers).proportion_ci(method="wilson")
    return found / answers, low, high
