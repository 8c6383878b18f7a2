"""A topic or a theme is tested against the subject of its name. So when one of them is renamed, the other follows."""

from topiccheck.judgements.codebook import Codebook
from topiccheck.judgements.log import Change
from topiccheck.judgements.spellings import NONE, subject_key
from topiccheck.judgements.topics import NAME, THEME, Topics


def rename_subjects(book: Codebook, before: Topics, after: Topics) -> dict[str, str]:
    """Rename the subjects whose topics were renamed, and return their new names by the old ones.

    A topic that takes the name of another subject is tested against that one, and nothing is renamed. Nor is a subject
    whose name another topic keeps, or whose topics go different ways.
    """
    old, new = ([*topics.names, *topics.theme_of] for topics in (before, after))
    became, renamed = dict[str, set[str]](), {}
    for was, now in zip(old, new, strict=True):
        became.setdefault(was, set()).update([now] if now else [])
    for was, (now, *others) in ((was, names) for was, names in became.items() if names):
        one, taken = book.listed(was), book.listed(now)
        if one and not others and was not in new and taken in (None, one) and subject_key(now) != NONE:
            book.rename(one, now)
            renamed[was] = now
    return renamed


def rename_topics(topics: Topics, before: Codebook, after: Codebook) -> list[Change]:
    """Return the changes that give topics and themes the names which their subjects have now."""

    def followed(name: str) -> str:
        one = before.named(name) or (None if before.find(name) else after.find(name))
        now = after.name(after.current(one)) if one and one in after else name
        return name if subject_key(now) == subject_key(name) else now

    labels = {NAME: topics.names, THEME: topics.theme_of}
    return [change for kind in labels for change in topics.setting(kind, dict(enumerate(map(followed, labels[kind]))))]
