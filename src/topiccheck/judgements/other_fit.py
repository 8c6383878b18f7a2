"""Names and themes that were written for another fit, whose topics have other numbers. Their words show that."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from topiccheck.corpus.columns import listing
from topiccheck.errors import InputError
from topiccheck.notes import Note

Words = list[list[str]]  # [topic]: its most probable words
SHOWN, LEADING = 10, 20  # the words that a file lists, and those of a topic that they are looked for among
SAME, MARGIN = 0.6, 0.3  # of the listed words: those that the topic must have, and by which it must lead the next


@dataclass(frozen=True)
class Entry:
    topics: list[int]
    label: str
    words: str  # as the file lists them, if it does


@dataclass(frozen=True)
class Fit:
    """The topics that names and themes are held against."""

    topic_word: Callable[[], Iterator[tuple[slice, np.ndarray]]] | None  # gives [topic, word] in blocks of topics
    vocabulary: list[str]
    refuse: bool  # a file with nothing for these topics. After a fit that would lose the fit, so it gets a warning.
    notes: list[Note] = field(default_factory=list)

    @cached_property
    def words(self) -> Words:
        assert self.topic_word is not None
        tops = (np.argsort(-row, kind="stable")[:LEADING] for _, block in self.topic_word() for row in block)
        return [_split(" ".join(self.vocabulary[word].replace(" ", "_") for word in top)) for top in tops]


def by_numbers(entries: list[Entry]) -> list[tuple[int, str]]:
    return [(topic, entry.label) for entry in entries for topic in entry.topics]


def unchecked_note(pairs: list[tuple[int, str]], fit: Fit, place: str, kind: str) -> Note:
    """For a file that lists no words, so that nothing shows which fit it was written for."""
    given = (f'"{label}" to topic {topic} ({" ".join(fit.words[topic][:3])})' for topic, label in pairs)
    text = f"{place} has no column words, so its {kind}s went by their numbers: {listing(given)}."
    return Note("choice", f"{text} Numbers differ from one fit to the next, so see that they are this fit's.")


def by_words(entries: list[Entry], fit: Fit, place: str, kind: str) -> list[tuple[int, str]]:
    """Pairs of a topic and its label. An entry with words goes to the one topic that has them, or is left out."""
    pairs, carried, lost, taken = [], [], [], dict[int, Entry]()
    found = [(entry, *_find(entry, fit.words)) for entry in entries]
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
    if not pairs and fit.refuse:
        raise InputError(f"{other} No topic here has the words of any of its {kind}s. {remedy}")
    if carried or lost:
        said = [other]
        if carried:
            said.append(f"Each {kind} went to the topic that has its words: {listing(carried, 50)}. Read them again.")
        if lost:
            said.append(f"No one topic has the words of these, so they were left out: {listing(lost, 50)}.")
        fit.notes.append(Note("warning", " ".join([*said, remedy])))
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
