"""The findings that the user keeps. Each is a question about a measure or a phrase, and never holds its figures.

(ASK, fit, KEPT, id) holds one of them, and (ASK, fit, TESTED) what the latest test of robustness found.
"""

import uuid
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from topiccheck.judgements.codebook import Codebook
from topiccheck.judgements.log import Change
from topiccheck.judgements.spellings import subject_key
from topiccheck.judgements.topics import Topics

ASK, KEPT, TESTED = "ask", "kept", "robustness"
PHRASE = "phrase"


@dataclass(frozen=True)
class Kept:
    kind: str  # "topic", "theme", "subject" or PHRASE
    name: str  # as it was called when it was kept, or the phrase
    question: dict[str, Any]  # the fields of an Inquiry, or the grouping of a phrase's curve
    lineages: list[list[int]] = field(default_factory=list)  # of its topics. A new fit that lacks them leaves none.
    subject: str = ""  # its id in the codebook
    words: str = ""  # a topic's title, which tells what it was once it is gone

    def today(self, topics: Topics) -> int | str | None:
        """Return the number of its topic, or today's name of its theme or subject, or None if that is gone."""
        if self.kind == PHRASE:
            return self.name
        if self.kind == "subject":
            book = Codebook(topics.log)
            return book.name(book.current(self.subject)) if self.subject in book else None
        # The larger part of a divided topic has the lower number, and so comes first.
        related = [
            topic
            for topic, lineage in enumerate(topics.lineages)
            if any(tuple(own[: len(lineage)]) == lineage[: len(own)] for own in self.lineages)
        ]
        if self.kind == "topic":
            return next(iter(related or [at for at, name in enumerate(topics.names) if name == self.name != ""]), None)
        named = [theme for theme in topics.themes if subject_key(theme) == subject_key(self.name)]
        renamed = [theme for theme, own in topics.themes.items() if 2 * len({*own} & {*related}) > len(related)]
        return next(iter(named + renamed), None)

    def with_topics(self, topics: Topics, members: list[int]) -> "Kept":
        return replace(self, lineages=[list(topics.lineages[topic]) for topic in members])


def kept_findings(topics: Topics) -> dict[str, Kept]:
    """Return the kept findings by their ids, in the order in which they were kept."""
    return {one: Kept(**value) for (one,), value in topics.log.values(ASK, topics.fit, KEPT).items()}


def id_of(topics: Topics, wanted: Kept) -> str:
    """Return the id of the kept finding that asks the same question of the same measure, or "" if none does."""
    asks = {one: (own.kind, own.today(topics), own.question) for one, own in kept_findings(topics).items()}
    return next((one for one in asks if asks[one] == (wanted.kind, wanted.today(topics), wanted.question)), "")


def keeping(topics: Topics, new: Kept) -> list[Change]:
    return [] if id_of(topics, new) else [((ASK, topics.fit, KEPT, uuid.uuid4().hex), asdict(new))]


def dropping(topics: Topics, one: str) -> list[Change]:
    return topics.log.clearing(ASK, topics.fit, KEPT, one)


def carrying(old: Topics, new: Topics, matches: dict[int, int]) -> list[Change]:
    """Return the changes that give a new fit the old one's findings. matches[old topic] is the new topic."""
    changes = new.log.clearing(ASK, new.fit, KEPT)
    for one, own in kept_findings(old).items():
        today, members = own.today(old), []
        if isinstance(today, int):
            own, members = replace(own, name=old.names[today]), [today]
        elif own.kind == "theme" and today:
            own, members = replace(own, name=today), old.themes[today]
        matched = [matches[topic] for topic in members] if matches.keys() >= {*members} else []
        changes.append(((ASK, new.fit, KEPT, one), asdict(own.with_topics(new, matched))))
    return changes


def latest_test(topics: Topics) -> dict[str, Any]:
    """Return the record that workflows/comparing/record.py made, or an empty one."""
    return topics.log.values(ASK, topics.fit, TESTED).get((), {})
