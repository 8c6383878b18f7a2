"""Names and themes that were written for another fit, whose topics have other numbers. Their words show that."""

import re
from dataclasses import dataclass

import numpy as np

from topiccheck.corpus.columns import listing
from topiccheck.errors import InputError
from topiccheck.models.distributions import Distributions
from topiccheck.notes import Note

Words = list[list[str]]  # [topic]: its most probable words
SHOWN, LEADING = 10, 20  # the words that a file lists, and those of a topic that they are looked for among
SAME, MARGIN = 0.6, 0.3  # of the listed words: those that the topic must have, and by which it must lead the next


class OtherFitError(InputError):
    """Nothing in the file belongs to these topics."""


@dataclass(frozen=True)
class Entry:
    topics: list[int]
    label: str
    words: str  # as the file lists them, if it does


def leading_words(topic_word: Distributions | None, vocabulary: list[str]) -> Words | None:
    if topic_word is None:
        return None
    tops = (np.argsort(-row, kind="stable")[:LEADING] for _, block in topic_word.blocks() for row in block)
    return [_split(" ".join(vocabulary[word].replace(" ", "_") for word in top)) for top in tops]


def to_own_topics(
    entries: list[Entry], words: Words | None, place: str, kind: str, notes: list[Note] | None
) -> list[tuple[int, str]]:
    """Pairs of a topic and its label. An entry with words goes to the one topic that has them, or is left out."""
    if words is None or not any(entry.words for entry in entries):
        return [(topic, entry.label) for entry in entries for topic in entry.topics]
    pairs, carried, lost, taken = [], [], [], dict[int, Entry]()
    found = [(entry, *_find(entry, words)) for entry in entries]
    for entry, topics, likeness in sorted(found, key=lambda one: -one[2]):
        rivals = [taken[topic] for topic in topics if topic in taken and taken[topic].topics != entry.topics]
        if not topics or any(rival.label != entry.label for rival in rivals):
            lost.append(f'"{entry.label}"')
            continue
        pairs += [(topic, entry.label) for topic in topics]
        taken |= dict.fromkeys(topics, entry)
        if likeness < np.inf:
            carried.append(f'"{entry.label}" to topic {listing(map(str, topics))}')
    other = f"{place} was written for other topics, as its column words shows: those of another fit, or undivided."
    remedy = "To go by the numbers alone, remove that column."
    if not pairs:
        raise OtherFitError(f"{other} No topic here has the words of any of its {kind}s. {remedy}")
    if notes is not None and (carried or lost):
        said = [other]
        if carried:
            said.append(f"Each {kind} went to the topic that has its words: {listing(carried, 50)}. Read them again.")
        if lost:
            said.append(f"No one topic has the words of these, so they were left out: {listing(lost, 50)}.")
        notes.append(Note("warning", " ".join([*said, remedy])))
    return pairs


def _find(entry: Entry, words: Words) -> tuple[list[int], float]:
    """The entry's topics in this fit, and how sure that is: infinite if it is of this fit."""
    listed = _split(entry.words)[:SHOWN]
    own = [words[topic] for topic in entry.topics if 0 <= topic < len(words)]
    if not listed or (len(entry.topics) == 1 and own and set(own[0][: len(listed)]) == set(listed)):
        return entry.topics, np.inf
    if len(entry.topics) > 1:  # the words of a sum cannot say which topic is which
        held = len(own) == len(entry.topics) and np.isin(listed, np.concatenate(own)).mean() >= SAME
        return (entry.topics, np.inf) if held else ([], 0.0)
    counts = np.array([*(len(set(listed).intersection(topic)) for topic in words), 0])
    second, best = np.argsort(counts, kind="stable")[-2:]
    if counts[best] < round(SAME * len(listed), 6) or counts[best] - counts[second] < round(MARGIN * len(listed), 6):
        return [], 0.0
    return [int(best)], counts[best] / len(listed)


def _split(words: str) -> list[str]:
    return re.findall(r"[^\s,;]+", words.casefold())
