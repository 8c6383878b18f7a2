"""WebVTT and SRT subtitles, and the captions that Zoom saves as text."""

import html
import re
from itertools import groupby, pairwise

from topiccheck.corpus.read.formats.transcripts import recurring_labels, typed_turns
from topiccheck.corpus.read.text_cells import Turns

_TIMING = re.compile(r"^[ \t]*+(?:\d+:)?\d\d?:\d\d?(?:[.,]\d+)?[ \t]*-->.*", re.M)
_NUMBER = re.compile(r"^[ \t]*+\d++\s*+\Z", re.M)
_IDENTIFIER = re.compile(r"\n\n.+\n\Z")
_COMMENT = re.compile(r"\n\n(?:NOTE|STYLE|REGION)(?=\s)(?:(?!\n\n)(?s:.))*")
_VOICE = re.compile(r"<v(?:\.[\w.-]+)?[ \t]+([^<>\n]+)>")
_STYLE = re.compile(
    r"<rt[^<>]*>[^<>]*|</?(?:[bciuv]|font|lang|ruby|rt)(?:[ .][^<>]*)?>|<\d[\d:.]+>|\{\\[^{}]*\}", re.IGNORECASE
)
_NAMED = re.compile(r"\s*(?:>> ?)?([^\n:?!]{1,80}?) ?:(?:\s|\Z)")  # a meeting's guests choose any name for themselves
_ZOOM = re.compile(r"^\[([^\n]{1,100})\] \d\d:\d\d:\d\d *$", re.M)
_PARAGRAPH = 50  # the fewest words in a paragraph of subtitles that name no speakers

Cue = tuple[str | None, str]  # its speaker, if it names one, and its words


def is_subtitles(start: str) -> bool:
    start = start[:1000].lstrip()
    return bool(start.startswith("WEBVTT") or _TIMING.match(re.sub(r"\A\d+\s+", "", start)) or _ZOOM.match(start))


def subtitle_text(text: str, guess: bool, sure: bool) -> str | Turns:
    """If we may `guess`, a name and a colon begin a speaker's words. With `sure`, the user has asked for speakers."""
    if _ZOOM.match(text.lstrip()):
        _, *parts = _ZOOM.split(text.lstrip())
        return _turns(list(zip(parts[::2], parts[1::2], strict=True)))
    cues: list[Cue] = []
    for cue in _cue_texts(text):
        first, *voiced = _VOICE.split(cue)
        pairs = [(None, first), *zip(map(html.unescape, voiced[::2]), voiced[1::2], strict=True)]
        cues += [(voice, html.unescape(_STYLE.sub("", words))) for voice, words in pairs if words.strip()]
    if any(voice for voice, _ in cues):
        return _turns(cues)
    whole, names = "\n".join(words.strip() for _, words in cues), [_NAMED.match(words) for _, words in cues]
    if guess and sum(map(bool, names)) > max(1, len(cues) / 2):
        return _turns([(m[1], cue[1][m.end() :]) if m else cue for m, cue in zip(names, cues, strict=True)])
    if guess and (turns := typed_turns(whole, recurring_labels(whole, sure), sure)):
        return _turns(list(zip(turns.speakers, turns.texts, strict=True)))
    return _paragraphs([words for _, words in cues])


def _paragraphs(cues: list[str]) -> str:
    """A cue is too short to have a topic, so cues are joined until there are enough words and a sentence ends."""
    paragraphs: list[list[str]] = [[]]
    for cue in cues:
        words = paragraphs[-1]
        if len(words) >= 3 * _PARAGRAPH or (len(words) >= _PARAGRAPH and words[-1].endswith(tuple('.!?"”'))):
            paragraphs.append([])
        paragraphs[-1] += cue.split()
    return "\n\n".join(map(" ".join, paragraphs))


def _cue_texts(text: str) -> list[str]:
    """What stands between the timings, without the number or name of the next cue."""
    head, *cues = _TIMING.split(text)
    numbered = bool(_NUMBER.search(head))  # else a last line such as 1984 is text
    for at, cue in enumerate(cues[:-1]):
        cues[at] = _NUMBER.sub("", cue) if numbered and not _IDENTIFIER.search(cue) else _IDENTIFIER.sub("", cue)
    cues = [_COMMENT.sub("", cue) for cue in cues]
    if not re.search(r"<\d[\d:.]+><c>", text):
        return cues
    # Automatic captions show each line again as the next rolls in.
    return [line for line, _ in groupby(filter(None, map(str.strip, _STYLE.sub("", "\n".join(cues)).split("\n"))))]


def _turns(cues: list[Cue]) -> Turns:
    """Join each speaker's cues. A cue with no name continues the last speaker, unless this file repeats names."""
    always = any(first and first == second for (first, _), (second, _) in pairwise(cues))
    speaker, named = "", []
    for name, words in cues:
        speaker = name.strip() if name else "" if always else speaker
        named.append((speaker, words))
    runs = groupby(named, lambda cue: cue[0])
    return Turns.of((speaker, " ".join(" ".join(words for _, words in run).split())) for speaker, run in runs)
