"""What the log says about the topics of one fit: their names, their themes, and which are divided or set aside.

A key is (kind, fit, *lineage). A lineage is the number of a fitted topic, followed by 1 or 2 for each division that
led to a part of it. Unlike a part's number, its lineage stays the same when another topic is divided or joined again.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from topiccheck.corpus.columns import listing
from topiccheck.errors import InputError
from topiccheck.judgements.log import Change, Entry, Log
from topiccheck.judgements.spellings import subject_key
from topiccheck.notes import Note
from topiccheck.options import flag

NAME, THEME, ASIDE, DIVIDED = "name", "theme", "aside", "divided"
UNPLACED = "unplaced"  # (UNPLACED, name) holds the words of a topic whose name a new fit could not take over
YES = "yes"  # the value for a topic that is set aside or divided. The other values are texts too, and "" is none.
Lineage = tuple[int, ...]


@dataclass(frozen=True)
class Topics:
    log: Log
    fit: str
    labels: Sequence[str]  # [fitted topic]: the name that it came with, from keywords or another tool, or ""

    @cached_property
    def _numbered(self) -> tuple[list[Lineage], list[Lineage], list[int]]:
        """Each topic's lineage, then the lineage and the number of each topic that was divided, in their order."""
        topics: list[Lineage] = [(topic,) for topic in range(len(self.labels))]
        wholes, numbers = [], []
        for lineage in self.log.values(DIVIDED, self.fit):
            for whole in (lineage[:length] for length in range(1, len(lineage) + 1)):
                if whole in topics:
                    wholes.append(whole)
                    numbers.append(topics.index(whole))
                    topics[numbers[-1]] = (*whole, 1)
                    topics.append((*whole, 2))
        return topics, wholes, numbers

    @property
    def lineages(self) -> list[Lineage]:
        """Each topic's lineage."""
        return self._numbered[0]

    @property
    def divided(self) -> tuple[int, ...]:
        """The numbers of the topics that were divided, in their order."""
        return tuple(self._numbered[2])

    @property
    def wholes(self) -> list[Lineage]:
        """The lineages of the topics that were divided, in their order."""
        return self._numbered[1]

    def after_only(self, divided: Sequence[int]) -> "Topics":
        """Return the same fit's topics with these divisions and no other judgement."""
        topics = replace(self, log=Log())
        for topic in divided:
            topics = replace(topics, log=topics.log.extended([Entry(tuple(topics.dividing(topic)[0]))]))
        return topics

    @cached_property
    def names(self) -> list[str]:
        """Each topic's name, or ""."""
        return [self._value(NAME, lineage) for lineage in self._numbered[0]]

    @property
    def given_names(self) -> list[str]:
        """Each topic's name if the user gave it. A name that came with the fit, as from keywords, is "" here."""
        return replace(self, labels=[""] * len(self.labels)).names

    @cached_property
    def themes(self) -> dict[str, list[int]]:
        """Each theme's topics. Themes come in the order of their first topics, however they were given."""
        themes, spellings = dict[str, list[int]](), dict[str, str]()
        for topic, lineage in enumerate(self._numbered[0]):
            if theme := self._value(THEME, lineage):
                themes.setdefault(spellings.setdefault(subject_key(theme), theme), []).append(topic)
        return themes

    @property
    def theme_of(self) -> list[str]:
        """Each topic's theme, or ""."""
        known = {topic: theme for theme, topics in self.themes.items() for topic in topics}
        return [known.get(topic, "") for topic in range(len(self.names))]

    @cached_property
    def set_aside(self) -> list[int]:
        return [topic for topic, lineage in enumerate(self._numbered[0]) if self._value(ASIDE, lineage)]

    def as_options(self) -> dict[str, Any]:
        """Return these judgements as the options that would ask for them."""
        return {
            "names": self.names if any(self.names) else None,
            "themes": [[topic, theme] for theme, topics in self.themes.items() for topic in topics] or None,
            "divide": list(self.divided) or None,
            "set_aside": self.set_aside or None,
        }

    def setting(self, kind: str, values: dict[int, str], option: str = "topic") -> list[Change]:
        """Return the changes that give these topics these values, where they do not have them already."""
        lineages = self._numbered[0]
        if wrong := [topic for topic in values if not 0 <= topic < len(lineages)]:
            raise InputError(f"{flag(option)} must be a topic from 0 to {len(lineages) - 1}, but is {wrong[0]}.")
        new = {topic: value for topic, value in values.items() if self._value(kind, lineages[topic]) != value}
        return [((kind, self.fit, *lineages[topic]), value) for topic, value in new.items()]

    def clearing(self, kind: str) -> list[Change]:
        return self.log.clearing(kind, self.fit)

    def dividing(self, topic: int) -> tuple[list[Change], list[Note]]:
        """Return the changes that divide a topic. Both parts stay in its theme, whose figures do not change."""
        changes = self.setting(DIVIDED, {topic: YES}, "divide")
        text = f"Divided topic {topic}. Its larger part keeps that number, and the other is topic {len(self.names)}."
        first, second = (self._value(NAME, (*self._numbered[0][topic], part)) for part in (1, 2))
        if first or second:
            text += f' They are called "{first}" and "{second}" until you name them.'
        if theme := self.theme_of[topic]:
            text += f' Both stay in the theme "{theme}".'
        return changes, [Note.choice("divided", f"{text} --divide none undoes this.")]

    def joining(self, whole: Lineage) -> tuple[list[Change], list[Note]]:
        """Undo a division. The whole keeps both names, and only a theme or a setting aside that both parts had."""
        topic, other = (self._numbered[0].index((*whole, part)) for part in (1, 2))
        names, themes = (self.names[topic], self.names[other]), (self.theme_of[topic], self.theme_of[other])
        name = names[0].removesuffix(" (part 1)")
        if names != (_part_name(name, 1), _part_name(name, 2)):
            name = " + ".join(one or "an unnamed part" for one in dict.fromkeys(names))
        text = f"Joined the two parts of topic {topic} again" + (f', as "{name}".' if name else ".")
        notes = [Note.choice("joined", text)]
        if themes[0] != themes[1]:
            left = listing(f'"{theme}"' for theme in themes if theme)
            text = f"The two parts of topic {topic} were not in the same theme, so the whole is left out of {left}."
            notes.append(Note.warning("left-theme", text))
        values = {NAME: name, THEME: themes[0] if themes[0] == themes[1] else ""}
        values[ASIDE] = YES if {topic, other} <= set(self.set_aside) else ""
        changes = [one for kind in (THEME, ASIDE, DIVIDED) for one in self.log.clearing(kind, self.fit, *whole)]
        if names != (_part_name(name, 1), _part_name(name, 2)):  # the parts' names wait for another division
            changes += [((NAME, self.fit, *whole, part), own) for part, own in enumerate(names, 1)]
        return [*changes, *(((kind, self.fit, *whole), value) for kind, value in values.items())], notes

    def _value(self, kind: str, lineage: Lineage) -> str:
        """Return a topic's value. A part inherits the whole's until it gets its own, and a name gains "(part 1)"."""
        if (own := self._given[kind].get(lineage)) is not None:
            return own
        if kind == DIVIDED or len(lineage) == 1:
            return self.labels[lineage[0]] if kind == NAME else ""
        inherited = self._value(kind, lineage[:-1])
        return _part_name(inherited, lineage[-1]) if kind == NAME else inherited

    @cached_property
    def _given(self) -> dict[str, dict[Lineage, Any]]:
        return {kind: self.log.values(kind, self.fit) for kind in (NAME, THEME, ASIDE, DIVIDED)}


def _part_name(name: str, part: int) -> str:
    return f"{name} (part {part})" if name else ""
