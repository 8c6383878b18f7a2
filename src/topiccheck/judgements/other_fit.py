"""Placing names and themes by their topics' words, since a file may have been written for another fit."""

import re
from dataclasses import dataclass

import numpy as np

from topiccheck.corpus.columns import listing
from topiccheck.notes import Note

Words = list[list[str]]  # [topic]: its most probable words
SHOWN, LEADING = 10, 20  # the words that a file lists, and those of a topic that they are looked for among
SAME, MARGIN = 0.6, 0.3  # a topic must have this share of the listed words, and lead the next topic by this share


@dataclass(frozen=True)
class Line:
    """One row of a file of names or themes."""

    topics: list[int]
    label: str
    words: str  # as the file lists them, if it does


def by_numbers(lines: list[Line]) -> list[tuple[int, str]]:
    return [(topic, line.label) for line in lines for topic in line.topics]


def unchecked_note(labels: dict[int, str], words: Words, place: str, kind: str) -> Note:
    """Say where the labels went, for a file that lists no words and so cannot be checked against this fit."""
    given = (f'"{label}" to topic {topic} ({" ".join(words[topic][:3])})' for topic, label in labels.items())
    text = f"{place} has no column words, so its {kind}s went by their numbers: {listing(given)}."
    text += " Numbers differ from one fit to the next, so see that they are this fit's."
    return Note.choice("labels-by-number", text)


def by_words(lines: list[Line], words: Words, place: str, kind: str, notes: list[Note]) -> list[tuple[int, str]]:
    """Return pairs of a topic and its label. A line with words goes to the one topic that has them, or is left out."""
    pairs, carried, lost, taken = [], [], [], dict[int, Line]()
    found = [(line, *_find(line, words)) for line in lines]
    for line, topics, likeness in sorted(found, key=lambda one: -one[2]):
        rivals = [taken[topic] for topic in topics if topic in taken and taken[topic].topics != line.topics]
        if not topics or any(rival.label != line.label for rival in rivals):
            lost.append(f'"{line.label}"')
            continue
        pairs += [(topic, line.label) for topic in topics]
        taken |= dict.fromkeys(topics, line)
        if likeness < np.inf:
            carried.append(f'"{line.label}" to topic {listing(map(str, topics))}')
    if carried or lost:
        said = [f"{place} was written for other topics, as its column words shows: those of another fit, or undivided."]
        if carried:
            said.append(f"Each {kind} went to the topic that has its words: {listing(carried, 50)}. Read them again.")
        if lost:
            said.append(f"No one topic has the words of these, so they were left out: {listing(lost, 50)}.")
        said.append("To go by the numbers alone, remove that column.")
        notes.append(Note.warning("labels-of-another-fit" if pairs else "no-label-matches", " ".join(said)))
    return pairs


def topic_with(listed: list[str], words: Words) -> int | None:
    """Return the one topic that clearly has most of these words, if there is one."""
    counts = np.array([*(len(set(listed).intersection(topic)) for topic in words), 0, 0])
    second, best = np.argsort(counts, kind="stable")[-2:]
    enough = counts[best] >= max(1, round(SAME * len(listed), 6))
    return int(best) if enough and counts[best] - counts[second] >= round(MARGIN * len(listed), 6) else None


def split_words(words: str) -> list[str]:
    return re.findall(r"[^\s,;]+", words.casefold())


def _find(line: Line, words: Words) -> tuple[list[int], float]:
    """Return the line's topics in this fit, and the share of its words that match. Infinity means no doubt."""
    listed = split_words(line.words)[:SHOWN]
    own = [words[topic] for topic in line.topics if 0 <= topic < len(words)]
    if not listed or (len(line.topics) == 1 and own and set(own[0][: len(listed)]) == set(listed)):
        return line.topics, np.inf
    if len(line.topics) > 1:  # the words of a sum cannot say which topic is which
        held = len(own) == len(line.topics) and np.isin(listed, np.concatenate(own)).mean() >= SAME
        return (line.topics, np.inf) if held else ([], 0.0)
    topic = topic_with(listed, words)
    return ([], 0.0) if topic is None else ([topic], len(set(listed).intersection(words[topic])) / len(listed))
