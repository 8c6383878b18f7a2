"""What becomes of a topic's name, theme and place among those set aside when it is divided, or joined again."""

from dataclasses import dataclass, replace
from itertools import takewhile

from topiccheck.corpus.columns import listing
from topiccheck.notes import Note
from topiccheck.options import Options


@dataclass(frozen=True)
class _Judgement:
    name: str
    theme: str
    aside: bool


def follow_divisions(
    options: Options, before: tuple[int, ...], after: tuple[int, ...], n_fitted: int
) -> tuple[Options, list[Note]]:
    """Stored options for the topics after the divisions `before`, made over for those after the divisions `after`.

    A name was given to the whole, so each part says that it is only a part of it. Both parts stay in its theme, whose
    figures therefore do not change.
    """
    if before == after:
        return options, []
    n_topics, themes, aside = n_fitted + len(before), dict(options.themes or ()), set(options.set_aside or ())
    names, notes = options.names or [""] * n_topics, list[Note]()
    topics = [_Judgement(names[topic], themes.get(topic, ""), topic in aside) for topic in range(n_topics)]
    common = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(before, after, strict=False))))
    for topic in reversed(before[common:]):
        second = topics.pop()
        topics[topic] = _joined(topics[topic], second, topic, notes)
    for topic in after[common:]:
        whole = topics[topic]
        topics[topic], second = (replace(whole, name=_part_name(whole.name, part)) for part in (1, 2))
        text = f"Divided topic {topic}. Its larger part keeps that number, and the other is topic {len(topics)}."
        if whole.name:
            text += f' They are called "{topics[topic].name}" and "{second.name}" until you name them.'
        if whole.theme:
            text += f' Both stay in the theme "{whole.theme}".'
        notes.append(Note("choice", text))
        topics.append(second)
    return replace(
        options,
        names=[one.name for one in topics] if any(one.name for one in topics) else None,
        themes=[[topic, one.theme] for topic, one in enumerate(topics) if one.theme] or None,
        set_aside=tuple(topic for topic, one in enumerate(topics) if one.aside),
    ), notes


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
