"""A topic or a theme is tested against the subject of its name, so a change to either name concerns the other.

A topic always follows its subject. A subject follows its topic only until anyone may have been asked about it, since
a topic is often renamed because it turned out to be about something else, and the codes are not about that.
"""

from topiccheck.judgements.codebook import CODE, Codebook
from topiccheck.judgements.coding import DRAW
from topiccheck.judgements.log import Change, Log
from topiccheck.judgements.reader import READER, REQUEST
from topiccheck.judgements.spellings import NONE, subject_key
from topiccheck.judgements.topics import NAME, THEME, Topics


def follow_topics(book: Codebook, before: Topics, after: Topics) -> tuple[dict[str, str], list[str]]:
    """Change the codebook for the new names of topics and themes.

    Return the renamed subjects' new names by the old ones, and the subjects that stay because they are in use.
    A topic that takes the name of another subject is tested against that one, and nothing is renamed. Nor is a subject
    whose name another topic keeps, or whose topics go different ways.
    """
    old, new = ([*topics.names, *topics.theme_of] for topics in (before, after))
    became, renamed, kept = dict[str, set[str]](), {}, []
    for was, now in zip(old, new, strict=True):
        became.setdefault(was, set()).update([now] if now else [])
    for was, (now, *others) in ((was, names) for was, names in became.items() if names):
        one, taken = book.listed(was), book.listed(now)
        if one and not others and was not in new and taken in (None, one) and subject_key(now) != NONE:
            if taken is None and _is_in_use(one, book, before.log):
                kept.append(book.name(one))
            else:
                book.rename(one, now)
                renamed[was] = now
    book.ask_again(now for was, now in zip(old, new, strict=True) if now != was)
    return renamed, kept


def _is_in_use(one: str, book: Codebook, log: Log) -> bool:
    """Return whether a coder or a model may have answered about it. After a draw, a sheet may be out with a coder."""
    asked = (name for request in log.values(READER, REQUEST).values() for name in request["definitions"])
    return bool(log.values(DRAW) or log.values(CODE)) or any(book.was_named(one, name) for name in asked)


def rename_topics(topics: Topics, before: Codebook, after: Codebook) -> list[Change]:
    """Return the changes that give topics and themes the names which their subjects have now.

    The topics of merged subjects also become a theme, since only their sum can measure the merged subject. That is
    left to the user if one of them is in another theme.
    """

    def followed(name: str) -> str:
        one = before.named(name) or (None if before.find(name) else after.find(name))
        now = after.name(after.current(one)) if one and one in after else name
        return name if subject_key(now) == subject_key(name) else now

    names, themes = (dict(enumerate(map(followed, labels))) for labels in (topics.names, topics.theme_of))
    bearers = dict[str, dict[str, list[int]]]()  # [name now][name before]: the topics that had it, or whose theme did
    for topic, was in (*enumerate(topics.names), *enumerate(topics.theme_of)):
        if was:
            bearers.setdefault(subject_key(followed(was)), {}).setdefault(subject_key(was), []).append(topic)
    for key, parts in bearers.items():
        members = {topic for own in parts.values() for topic in own}
        is_free = all(subject_key(themes[topic]) in ("", key) for topic in members)
        if len(parts) > 1 and len(members) > 1 and is_free and (one := after.named(key)):
            themes |= dict.fromkeys(members, after.name(one))
    return [*topics.setting(NAME, names), *topics.setting(THEME, themes)]
