"""The topic, theme or learned subject that a user means by a number or a name."""

import re
from collections.abc import Sequence
from typing import Any

from topiccheck.corpus.columns import as_text, listing
from topiccheck.errors import InputError
from topiccheck.questions.units import group_key


def find_name(wanted: Any, topics: Sequence[str], others: Sequence[str] = ()) -> int:
    """Its place in [*topics, *others], which are the topics' names or "", then those of themes and learned subjects.

    A theme comes before a topic of the same name, which its number can still reach.
    """
    names, text = [*topics, *others], as_text(wanted)
    number = re.fullmatch(r"(?:topic[ _]?)?([0-9]{1,9})", group_key(text))
    places = [place for place, name in enumerate(names) if name and group_key(name) == group_key(text)]
    places = [place for place in places if names[place] == text] or places
    if number and int(number[1]) < len(topics) and (text.isdecimal() or not places):
        return int(number[1])
    if own := [place for place in places if place >= len(topics)]:
        return own[0]
    if len(places) > 1:
        raise InputError(f'Topics {listing(places)} are all named "{listing([text])}". Give the number of one.')
    if not places:
        known = f", or one of these names: {listing(filter(None, names), 20)}" if any(names) else ""
        raise InputError(f"The topic must be a number from 0 to {len(topics) - 1}{known}. It is {wanted!r}.")
    return places[0]
