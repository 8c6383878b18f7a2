"""What becomes of a topic's name, theme and place among those set aside when it is divided, or joined again."""

from dataclasses import dataclass, replace

from topiccheck.corpus.columns import listing
from topiccheck.errors import InputError
from topiccheck.notes import Note
from topiccheck.options import Options, flag

_Lineage = tuple[int, ...]  # a fitted topic, and then for each division the number that was divided and the part


@dataclass(frozen=True)
class _Judgement:
    name: str
    theme: str
    aside: bool


def require_topic(option: str, topic: int, n_topics: int) -> None:
    if topic >= n_topics:
        raise InputError(f"{flag(option)} must be a topic from 0 to {n_topics - 1}, but is {topic}.")


def require_topics(options: Options, n_fitted: int) -> None:
    """Refuse a --divide or --set-aside that no topic of a coming fit could answer to."""
    n_topics = len(_lineages(options.divide or (), n_fitted)[0])
    for topic in options.set_aside or ():
        require_topic("set_aside", topic, n_topics)


def follow_divisions(
    options: Options, before: tuple[int, ...], after: tuple[int, ...], n_fitted: int
) -> tuple[Options, list[Note]]:
    """Stored options for the topics after the divisions `before`, made over for those after the divisions `after`.

    A name was given to the whole, so each part says that it is only a part of it. Both parts stay in its theme, whose
    figures therefore do not change. The parts of a division that is in both lists keep what they have.
    """
    if before == after:
        return options, []
    (old, old_divisions), (new, new_divisions) = _lineages(before, n_fitted), _lineages(after, n_fitted)
    names, themes, aside = options.names or [""] * len(old), dict(options.themes or ()), options.set_aside or ()
    known = {one: _Judgement(names[topic], themes.get(topic, ""), topic in aside) for topic, one in enumerate(old)}
    notes: list[Note] = []
    for division in reversed(old_divisions):
        if division not in new_divisions:
            known[division[:-1]] = _joined(known[*division, 1], known[*division, 2], division[-1], notes)
    for number, division in enumerate(new_divisions, n_fitted):
        if division not in old_divisions:
            known[*division, 1], known[*division, 2] = _divided(known[division[:-1]], division[-1], number, notes)
        elif (was := n_fitted + old_divisions.index(division)) != number:
            notes.append(Note("choice", f"The part that was topic {was} is now topic {number}."))
    topics = [known[one] for one in new]
    return replace(
        options,
        names=[one.name for one in topics] if any(one.name for one in topics) else None,
        themes=[[topic, one.theme] for topic, one in enumerate(topics) if one.theme] or None,
        set_aside=tuple(topic for topic, one in enumerate(topics) if one.aside),
    ), notes


def _lineages(divided: tuple[int, ...], n_fitted: int) -> tuple[list[_Lineage], list[_Lineage]]:
    """Those of the topics after these divisions, and those of the divisions, which lack the part."""
    topics: list[_Lineage] = [(topic,) for topic in range(n_fitted)]
    divisions = []
    for topic in divided:
        require_topic("divide", topic, len(topics))
        divisions.append((*topics[topic], topic))
        topics[topic] = (*divisions[-1], 1)
        topics.append((*divisions[-1], 2))
    return topics, divisions


def _divided(whole: _Judgement, topic: int, other: int, notes: list[Note]) -> tuple[_Judgement, _Judgement]:
    first, second = (replace(whole, name=_part_name(whole.name, part)) for part in (1, 2))
    text = f"Divided topic {topic}. Its larger part keeps that number, and the other is topic {other}."
    if whole.name:
        text += f' They are called "{first.name}" and "{second.name}" until you name them.'
    if whole.theme:
        text += f' Both stay in the theme "{whole.theme}".'
    notes.append(Note("choice", f"{text} --divide none undoes this."))
    return first, second


def _part_name(name: str, part: int) -> str:
    return f"{name} (part {part})" if name else ""


def _joined(first: _Judgement, second: _Judgement, topic: int, notes: list[Note]) -> _Judgement:
    """The whole keeps both names, and only the theme or the setting aside that both parts had."""
    name, whole = first.name, first.name.removesuffix(" (part 1)")
    if (first.name, second.name) == (_part_name(whole, 1), _part_name(whole, 2)):
        name = whole
    elif first.name != second.name:
        name = " + ".join(one.name or "an unnamed part" for one in (first, second))
    notes.append(Note("choice", f"Joined the two parts of topic {topic} again" + (f', as "{name}".' if name else ".")))
    if first.theme != second.theme:
        left = listing(f'"{one.theme}"' for one in (first, second) if one.theme)
        text = f"The two parts of topic {topic} were not in the same theme, so the whole is left out of {left}."
        notes.append(Note("warning", text))
    return _Judgement(name, first.theme if first.theme == second.theme else "", first.aside and second.aside)
