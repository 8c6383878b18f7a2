"""Interviews and debates that are typed with a name before each turn."""

import re
from collections import Counter

import regex

from topiccheck.corpus.read.text_cells import Turns

_TIME = r"[\[(#]?\d{1,2}:\d\d(?::\d\d)?(?:[.,-]\d{1,3})?[\])#]?"
_FEW_WORDS = r"\p{L}[\p{L}\p{M}\d.'’_-]{0,30}(?:,? [\p{L}\p{M}\d.'’_()/-]{1,30}){0,4}?"
_CAPITALISED = r"(?:[dl]['’]|[ae]l-)?\p{Lu}[\p{L}\p{M}.'’-]{0,30}"
_PARTICLE = r"(?:d[aeiou]s?|de[lnr]|della|l[ae]|v[ao]n|te[nr]|zu|bint?|ibn|y|and|&)"
_LONG_NAME = rf"{_CAPITALISED}(?:,? (?:{_PARTICLE} ){{0,3}}{_CAPITALISED}){{1,6}}"  # Mrs Anna van der Berg
_REMARK = r" ?[(\[][^()\[\]\n:]{1,100}[)\]]"  # (her son, aged 40)
_NAME = rf"(?:{_FEW_WORDS}|{_LONG_NAME})(?:{_REMARK})?"
_LABEL = regex.compile(
    r"^(?=[^\n:：]*+[:：])"  # most lines have no colon, and are passed over quickly
    rf"[ \t]{{0,8}}(?:{_TIME}[ \t-]+)?(?:\*\*|>> ?)?({_NAME})"
    rf"(?:(?:[ \t]+{_TIME})? ?(?::(?:\*\*)?(?=\s|\p{{Lu}}\p{{Ll}}+ )|\*\*:|：)|[ \t]+{_TIME}[ \t]*$)",
    regex.M,
)
# The fields of a letter, a form or an abstract.
_NO_SPEAKER = re.compile(
    r"(?i)from|to|cc|re|sent|subject|date|time|title|authors?|source|notes?|nb|ps|url|tel|phone|fax|e-?mail|address|"
    r"location|place|duration|organization|keywords|summary|lines|abstract|background|methods?|results?|conclusions?|"
    r"(?:reply|message|in-reply)-\w+|(?:chapter|section|part|step|table|figure|article|page|example)\b.*"
)
_ROLE = re.compile(
    r"(?i)(?:interview|entrevistad|intervist|enquêt|befragte|moderat|facilitat|respond[ae]nt|participant|informant|"
    r"researcher|speaker|sprecher|chairman|chairwoman)\w*(?: ?\w{1,3})?|[IPRQ]\d{0,3}|(?:mrs?|ms|dr|prof)\.? .+"
)

Labels = list[regex.Match[str]]


def recurring_labels(text: str, sure: bool) -> Labels:
    """Return the labels, such as "Ann:", that begin lines. Unless `sure`, two must recur through most of the text."""
    if not sure and text.count(":") + text.count("：") < 4:
        return []
    labels = [label for label in _LABEL.finditer(text) if not _NO_SPEAKER.fullmatch(label[1])]
    counts = Counter(label[1].casefold() for label in labels)
    # Where nearly every line or paragraph has one, "iPhone" or "jane doe" is a name too. Else it may begin a sentence.
    paragraphs = {0, *(gap.end() for gap in re.finditer(r"\n(?:[^\S\n]*+\n)+", text.rstrip()))}
    opening = paragraphs.intersection(label.start() for label in labels)
    if len(labels) < 0.9 * len(re.findall(r"\S.*", text)):
        trusted = opening if len(opening) >= 0.9 * len(paragraphs) else set()
        labels = [one for one in labels if counts[one[1].casefold()] > 1 or _is_name(one[1]) or one.start() in trusted]
    regular = [count for count in counts.values() if count > 1]
    if sure or not labels:
        return labels
    throughout = labels[0].start() < len(text) / 3 and sum(regular) >= max(0.6 * len(labels), len(paragraphs) / 5)
    return labels if len(regular) > 1 and throughout else []


def typed_turns(text: str, labels: Labels, sure: bool) -> Turns | None:
    """Unless we are sure of a transcript, its labels must be plainly those of people. Else they may be headings."""
    if not labels:
        return None
    ends = [label.start() for label in labels[1:]] + [len(text)]
    turns = [(label[1], text[label.end() : end]) for label, end in zip(labels, ends, strict=True)]
    if not (sure or _are_speakers(labels, [words for _, words in turns])):
        return None
    pairs = [("", text[: labels[0].start()]), *turns]
    return Turns.of((speaker, re.sub(r"[\[(#]\d\d?:\d\d[\d:.,-]*[\])#]", "", words)) for speaker, words in pairs)


def _is_name(label: str) -> bool:
    """Whether a label that occurs once is a speaker's name, and not the start of a sentence like "The point is:"."""
    name = regex.sub(_REMARK, "", label)
    words = name.split()
    short = len(words) <= 3 and not (words[0][0].islower() or words[-1][0].islower())
    return short or bool(regex.fullmatch(_LONG_NAME, name))


def _are_speakers(labels: Labels, turns: list[str]) -> bool:
    """Whether labels are people: they have times, or roles such as Interviewer, or ask questions, or are full names."""
    names = [name for name, count in Counter(label[1] for label in labels).items() if count > 1]
    timed = sum(bool(re.search(_TIME, label[0])) for label in labels)
    asking = sum(turn.rstrip(' \n"”').endswith(("?", "？", "؟")) for turn in turns)
    return (
        timed > len(labels) / 2
        or any(map(_ROLE.fullmatch, names))
        or asking >= max(2, len(turns) / 10)
        or sum(map(_is_full_name, names)) > len(names) / 2
    )


def _is_full_name(label: str) -> bool:
    """Ann Lee is one. Climate Change is not, since the dictionary has both of its words in small letters."""
    import simplemma

    words = re.findall(r"[^\W\d]+", label.partition(" (")[0])
    common = (
        simplemma.is_known(one, "en") and simplemma.lemmatize(one, "en").islower() for one in map(str.lower, words)
    )
    return len(words) > 1 and all(word[0].isupper() for word in words) and not all(common)
