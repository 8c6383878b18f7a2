"""Interviews and debates, typed with a name before each turn or saved as WebVTT or SRT subtitles."""

import html
import re
from collections import Counter
from itertools import groupby

import regex

from topiccheck.corpus.read.text_cells import Turns

_TIME = r"[\[(#]?\d{1,2}:\d\d(?::\d\d)?(?:[.,-]\d{1,3})?[\])#]?"
_NAME = r"[\p{Lu}\p{Lo}][\p{L}\p{M}\d.'’_-]{0,30}(?:,? [\p{L}\p{M}\d.'’_()-]{1,30}){0,4}?"
_LABEL = regex.compile(
    rf"^[ \t]{{0,8}}(?:{_TIME}[ \t-]+)?(?:\*\*|>> ?)?({_NAME})"
    rf"(?:(?:[ \t]+{_TIME})? ?(?::(?:\*\*)?(?=\s|\p{{Lu}}\p{{Ll}}+ )|\*\*:|：)|[ \t]+{_TIME}[ \t]*$)",
    regex.M,
)
# The fields of a letter, a form or an abstract.
_NO_SPEAKER = re.compile(
    r"(?i)from|to|cc|re|sent|subject|date|time|title|authors?|source|notes?|nb|ps|url|tel|phone|fax|e-?mail|address|"
    r"location|place|duration|organization|keywords|summary|lines|abstract|background|methods?|results?|conclusions?|"
    r"(?:reply|message|in-reply)-\w+|(?:chapter|section|part|step|table|figure|article|page|example)\b.*"
)
_SPAN = r"[ \t]*+(?:\d+:)?\d\d?:\d\d?(?:[.,]\d+)?[ \t]*-->[^\n]*"
_CUE = re.compile(rf"(?:^[ \t]*+\d++[ \t]*+\n\s*+|(?<=\n\n)(?![^\n]*-->)[^\n]+\n)?^{_SPAN}\n?", re.M)
_COMMENT = re.compile(r"\n\n(?:NOTE|STYLE|REGION)(?=\s)(?:(?!\n\n)(?s:.))*")
_VOICE = re.compile(r"<v(?:\.[\w.-]+)?[ \t]+([^<>\n]+)>")
_STYLE = re.compile(r"</?(?:[bciuv]|font|lang|ruby|rt)(?:[ .][^<>]*)?>|<\d[\d:.]+>|\{\\[^{}]*\}", re.I)


def is_subtitles(start: str) -> bool:
    return bool(re.match(rf"\s*(?:WEBVTT\b|(?:\d+\s+)?{_SPAN})", start[:1000]))


def subtitle_text(text: str) -> str | Turns:
    """The cues of one speaker are joined. A cue that names nobody goes on with the last speaker."""
    cues = [_COMMENT.sub("", cue) for cue in _CUE.split(f"\n\n{text}")[1:]]
    spoken = "\n".join(cues)
    if re.search(r"<\d[\d:.]+><c>", spoken):  # automatic captions show each line again as the next rolls in
        lines = filter(None, map(str.strip, _STYLE.sub("", spoken).split("\n")))
        spoken = "\n".join(line for line, _ in groupby(lines))
    first, *voiced = _VOICE.split(spoken)
    if voiced:
        pairs = [("", first), *zip(map(html.unescape, voiced[::2]), voiced[1::2], strict=True)]
        pairs = [(speaker.strip(), _unstyled(words)) for speaker, words in pairs]
    else:
        whole = _unstyled(spoken)
        turns = typed_turns(whole, sure=len(_LABEL.findall(whole)) > len(cues) / 2)
        if turns is None:
            return " ".join(whole.split())
        pairs = list(zip(turns.speakers, turns.texts, strict=True))
    runs = groupby((pair for pair in pairs if pair[1].strip()), lambda pair: pair[0])
    return Turns.of((speaker, " ".join(" ".join(words for _, words in run).split())) for speaker, run in runs)


def _unstyled(text: str) -> str:
    return html.unescape(_STYLE.sub("", text))


def typed_turns(text: str, sure: bool) -> Turns | None:
    """Unless we are sure of a transcript, two names must each begin several turns, and turns must fill most of it."""
    if not sure and text.count(":") + text.count("：") < 4:
        return None
    labels = [label for label in _LABEL.finditer(text) if not _NO_SPEAKER.fullmatch(label[1])]
    counts = Counter(label[1].casefold() for label in labels)
    labels = [label for label in labels if counts[label[1].casefold()] > 1 or _is_name(label[1])]
    regular = [count for count in counts.values() if count > 1]
    if not labels or not (sure or (len(regular) > 1 and _are_turns(text, labels, sum(regular)))):
        return None
    ends = [label.start() for label in labels[1:]] + [len(text)]
    turns = [(label[1], text[label.end() : end]) for label, end in zip(labels, ends, strict=True)]
    pairs = [("", text[: labels[0].start()]), *turns]
    return Turns.of((speaker, re.sub(r"[\[(#]\d\d?:\d\d[\d:.,-]*[\])#]", "", words)) for speaker, words in pairs)


def _is_name(label: str) -> bool:
    """A speaker who has one turn, and not a sentence such as "The point is:"."""
    return len(words := label.split()) <= 3 and not words[-1][0].islower()


def _are_turns(text: str, labels: list[regex.Match[str]], n_regular: int) -> bool:
    n_paragraphs = len(re.findall(r"\n[^\S\n]*+\n\s*", text)) + 1
    return labels[0].start() < len(text) / 3 and n_regular >= max(0.6 * len(labels), n_paragraphs / 5)
