"""The chats that WhatsApp and Zoom save as text: a time and a name begin each message."""

import re
from collections import Counter
from collections.abc import Iterator

from topiccheck.corpus.columns import Record
from topiccheck.corpus.dates.hours import hour_of_day

_WHATSAPP = re.compile(
    r"^(?P<iphone>\[)?(?P<day>\d{1,4}[./-] ?\d\d?[./-] ?\d{2,4})\.?,? (?P<before>(?:[^\W\d]{1,6} ?){0,2})"
    r"(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.]\d\d)?(?P<after> ?[^\W\d][^\d\n\]:-]{0,16}?)?"
    r'(?:\]:? | [-–] )(?:(?P<speaker>[^\n:"“]{1,80}):(?!//))?',
    re.M,
)
# Byte order marks, and the marks of writing direction in a line's date.
_INVISIBLE = re.compile(r"\ufeff|(?:^|(?<=[\[\d/,\ufeff]))[\u200e\u200f\u202a-\u202e]+(?=[\[\d/ ]|\ufeff)", re.M)
# An iPhone puts an invisible mark before whatever the app itself writes, which is never a question or an exclamation.
# People's own messages can begin with that mark too.
_MARKED = re.compile(r"\u200e[^?!\n]*$", re.M)
# What the app writes in place of a picture, a place or a call.
_NO_WORDS = re.compile(
    r"\A\u200e?(?i:(?:image|video|audio|sticker|gif|document|contact card|bild) (?:omitted|weggelassen)"
    r"|live location shared|live-standort wird geteilt|\w+ ?: https://maps\.google\.com/\?q=\S+)\.?\Z"
    r"|\A<[^<>\n]+>$|\A(?:\u200e.+|\S+)\.\w{3,4} \([\w ]+\)$|\u200e?<[^\W\d]+(?: [^\W\d]+){2,}\.?>\Z|\u200e<[^<>\n]+>"
    r"|\u200e\w+ omitted$|\A(?:null|This message was deleted|You deleted this message|Missed \w+ call)\.?\Z",
    re.M,
)
_ZOOM = re.compile(
    r"^(?:(?P<day>\d{4}-\d\d-\d\d) )?(?P<time>\d\d:\d\d:\d\d)[ \t]+(?:From|Von|De|Da|Van)[ \t]+"
    r"(?P<speaker>[^\n]{1,200}?)(?: +(?:[Tt]o|[Aa]n|Aan|[aAàÀ]|[Pp]ara) +[^\n:]{1,200}?)? ?:(?=\s)",
    re.M,
)
_ZOOM_QUOTE = re.compile(r'\A(?:Replying to ".*"$|(?:Reacted to|Removed a .* reaction from) ".*".*$)', re.M)


def is_whatsapp(start: str) -> bool:
    """Whether the text begins as a chat does, and most dated lines name someone, which a diary's do not."""
    if not _WHATSAPP.match(_INVISIBLE.sub("", start[:1000]).lstrip()):
        return False
    named = [bool(stamp["speaker"]) for stamp in _WHATSAPP.finditer(_INVISIBLE.sub("", start))]
    return sum(named) >= len(named) / 2


def whatsapp_messages(text: str) -> Iterator[Record]:
    """A dated line that names nobody is the app's own notice. Dates are written as the phone's country has them."""
    messages = list(_messages(_WHATSAPP, _INVISIBLE.sub("", text).lstrip()))
    days = [re.findall(r"\d+", stamp["day"]) for stamp, _ in messages]
    day_first, month_first = (any(12 < int(day[at]) < 32 for day in days) for at in (0, 1))
    notices = _iphone_notices(messages)
    for (stamp, words), (first, second, year) in zip(messages, days, strict=True):
        if len(first) == 4:
            date = f"{first}-{second:0>2}-{year:0>2}"
        elif day_first != month_first:
            month, day = (second, first) if day_first else (first, second)
            date = f"{year:0>4}-{month:0>2}-{day:0>2}".replace("00", "20", len(year) == 2)
        else:  # --time asks which comes first
            date = f"{first}/{second}/{'20' * (len(year) == 2)}{year}"
        hour = hour_of_day(int(stamp["hour"]), stamp["after"] or stamp["before"])
        words = words.partition("\n")[2] if stamp.start() in notices else words
        if stamp["speaker"] and (words := _NO_WORDS.sub("", words).strip("\u200e \t\n")):
            speaker = stamp["speaker"].strip("~ \u200e\u202a\u202c")
            yield {"text": words, "date": f"{date} {hour:02}:{stamp['minute']}", "speaker": speaker}


def _iphone_notices(messages: list[tuple[re.Match[str], str]]) -> set[int]:
    """Return the positions of the messages whose first line was written by the app, in whatever language.

    Such a line begins with an invisible mark. It is also the chat's first, or recurs, or has a second mark, or names
    its own sender ("Ann left"), or comes from someone who never writes. Any other line stays, so a rare notice may.
    """
    marked = {stamp: line[0] for stamp, words in messages if stamp["iphone"] and (line := _MARKED.match(words))}
    writers = {stamp["speaker"] for stamp, _ in messages if stamp not in marked}
    times = Counter(re.sub(r"\d+", "", line) for line in marked.values())
    return {
        stamp.start()
        for stamp, line in marked.items()
        if stamp is messages[0][0]
        or times[re.sub(r"\d+", "", line)] > 1
        or stamp["speaker"] not in writers
        or (stamp["speaker"] or "").strip("~ \u200e\u202a\u202c") in line
        or "\u200e" in line[1:].lstrip("\u200e")
    }


def is_zoom_chat(start: str) -> bool:
    return bool(_ZOOM.match(start.lstrip()))


def zoom_messages(text: str) -> Iterator[Record]:
    for stamp, words in _messages(_ZOOM, text.lstrip()):
        if words := _ZOOM_QUOTE.sub("", words).strip():
            date = f"{stamp['day']} {stamp['time']}" if stamp["day"] else ""
            yield {"text": words, "date": date, "speaker": stamp["speaker"].strip()}


def _messages(beginning: re.Pattern[str], text: str) -> Iterator[tuple[re.Match[str], str]]:
    stamps = list(beginning.finditer(text))
    for stamp, end in zip(stamps, [*(one.start() for one in stamps[1:]), len(text)], strict=True):
        yield stamp, text[stamp.end() : end].strip()
