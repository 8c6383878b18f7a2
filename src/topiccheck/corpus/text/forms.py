"""The first cut of a text, which needs no language: into forms such as L'État, corn-laws or a full stop."""

import fnmatch
import html
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import regex

from topiccheck.corpus.text.pieces import PieceTable
from topiccheck.corpus.text.rules import Rules
from topiccheck.corpus.text.unspaced import needs_segmenting, segments
from topiccheck.corpus.types import Tokens
from topiccheck.errors import InputError
from topiccheck.options import Options

STOP, PAUSE = ".", ","  # the forms of the marks that end a sentence and a clause. No phrase runs across them.
GIVEN = " "  # begins the form of a word that the user cut
LINE_END, SPACE = "\x01", "\x02"  # stand for the gap after a hyphen, so that both halves of a word stay in one form
SIGNS = "@#"  # they begin the names of accounts, and hashtags
LETTER = r"[\p{L}\p{M}\p{N}\u200c\u200d]"

_BATCH = 2**21  # characters
_INSIDE = r"[\p{L}\p{M}\p{N}\p{Cf}_]"
_JOINER = rf"(?:['’‘´`·\u0387״׳]|-[{LINE_END}{SPACE}]*|(?<=\p{{Hebrew}})\"(?=\p{{Hebrew}}))"
_FORMS = {  # by whether R&D is a word
    joins: regex.compile(rf"((?:{LETTER}|_){_INSIDE}*+(?:{joiner}{_INSIDE}++)*)|(\p{{STerm}})|[\p{{Term}}()\[\]—]")
    for joins, joiner in ((False, _JOINER), (True, f"(?:{_JOINER}|&)"))
}
_SIGNED = regex.compile(rf"(?<!\w)[{SIGNS}]\w+(?:['’]s\b)?")
# A name in a script without spaces has no end but a space or a colon. An @ after a letter is in an e-mail address.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー"
_NAME = rf"[\w--[{_UNSPACED}]]"
_HANDLE = regex.compile(
    rf"(?V1)@(?<!(?:{_NAME}|\w[.+\-])@)(?:[\w\-]{{1,15}}(?=[\s:：])|{_NAME}+(?:[.\-@][a-z0-9]{_NAME}*)*(?:['’]s\b)?)"
    r"|u/(?<=(?:^|[\s(\[*])/?u/)(?<!\d u/)[\w\-]{3,}(?:['’]s\b)?"
)
_PLAIN = re.compile(r"""["'£$]?([A-Za-z0-9]+(?:['-][A-Za-z0-9]+)*)["']?([,;:.?!]?)["']?""")  # most pieces
_LINK = regex.compile(
    r"(?i:https?:|ftps?:/|mailto:|\bdoi:|\bwww\d?\.)[^<>\"]*"
    r"|\b10\.\d{4,9}/.+"
    r"|(?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)+"
    r"|(?<![\w-]\.?)(?:[\w-]++\.)++[a-z]{2,6}/[^<>\"]*"
    r"|(?<![\w-]\.?)(?:[a-z0-9-]++\.){1,8}(?:com|org|net|edu|gov|(?:co|ac)(?=\.uk))(?:\.[a-z]{2})?\b"
)
_LIKE_A_LINK = re.compile(r"\.\w|:|[wW]{3}")  # a quick test that every link passes
_TAG = re.compile(
    r"</?(?:[abipu]|br|hr|div|span|em|strong|h[1-6]|[ou]l|li|img|su[bp]|font|blockquote|table|t[rdh]|html|body)"
    r"(?:\s[^<>=]*=[^<>]*|\s*/)?>",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&#?\w{1,8};")
# Printers and scanners have several hyphens. A pattern that begins with one letter is searched far faster than a set.
_BREAKS = {mark: re.compile(rf"{mark}(?<=[^\s\d\-]{mark})\s+(?=[^\W\d_])") for mark in "-\u00ad\u2010\u2011¬⸗"}


@dataclass(frozen=True)
class Forms:
    tokens: Tokens  # [row], as ids of forms
    written: list[str]  # [form]
    language: np.ndarray  # int [form]: its place in the rules' languages. In a mixed corpus a form has an id for each.


class Memo(dict):
    """A function's results, so that text is mapped at the speed of a dictionary."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.function = function

    def __missing__(self, key: Any) -> Any:
        if len(self) > 1_000_000:
            self.clear()
        value = self[key] = self.function(key)
        return value


def wildcards(entries: Iterable[str]) -> re.Pattern[str]:
    """Matches what any of them does, where * stands for any letters or none."""
    patterns = (fnmatch.translate(re.sub(r"[?[]", r"[\g<0>]", entry)) for entry in entries)
    return re.compile("|".join(patterns) or "(?!)")


def prepared(text: str, rules: Rules) -> str:
    """Blank out handles and stray HTML, and close the gap in a broken word. Every letter keeps its position."""
    if "<" in text:
        text = _TAG.sub(lambda tag: " " * len(tag[0]), text)
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]).ljust(len(entity[0]), "\u2060"), text)
    if has_handles(text, rules):
        text = _HANDLE.sub(lambda handle: PAUSE.ljust(len(handle[0])), text)
    for mark, pattern in _BREAKS.items() if rules.join_broken else ():
        text = pattern.sub(_closed, text) if mark in text else text
    return text


def has_handles(text: str, rules: Rules) -> bool:
    """Whether it has any that the rules drop."""
    return rules.drop_handles and ("@" in text or ("/" in text and "u/" in text)) and bool(_HANDLE.search(text))


def _closed(gap: re.Match[str]) -> str:
    sure = len(f"{gap[0]}.".splitlines()) == 2 or gap[0][0] in "\u00ad¬"
    return "-".ljust(len(gap[0]), LINE_END if sure else SPACE)


def find_pieces(text: str, segment: bool) -> list[str]:
    """What stands between spaces, or between the words of a script that has none."""
    return (" ".join(segments(text)) if segment and needs_segmenting(text) else text).split()


def find_forms(piece: str, rules: Rules) -> Iterator[tuple[int, int, str]]:
    """The start, the end and the form of each in a piece of text that has no spaces."""
    for found in _FORMS[rules.short_names].finditer(_without_links(piece, rules)):
        yield found.start(), found.end(), found[1] or (STOP if found[2] else PAUSE)


def _without_links(piece: str, rules: Rules) -> str:
    """Blank out links, and the hashtags and handles that the user's stop words match. Positions do not change."""
    if rules.drop_links and _LIKE_A_LINK.search(piece):
        piece = _LINK.sub(lambda link: PAUSE.ljust(len(link[0])), piece)
    if rules.stop_patterns and any(sign in piece for sign in SIGNS):
        unwanted = wildcards(entry.lower() for entry in rules.stop_patterns if entry[0] in SIGNS)
        piece = _SIGNED.sub(
            lambda word: PAUSE.ljust(len(word[0])) if unwanted.fullmatch(word[0].lower()) else word[0], piece
        )
    return piece


class FormReader:
    """Numbers forms as it meets them."""

    def __init__(self, rules: Rules, options: Options) -> None:
        if options.tokenizer is not None and not callable(options.tokenizer):
            raise InputError("tokenizer must be a function from a text to its words. Pass the one used for the audit.")
        self._rules, self._options = rules, options
        self.segmented = False  # whether any text needed it
        self.with_handles = 0  # how many texts lost any
        self._ids: dict[str, int] = {}
        self._stream, self._starts = bytearray(), [0]
        self._waiting, self._n_waiting = list[str](), 0  # texts, and their characters
        self._pieces = PieceTable(self._read_piece)
        self._token_ids = Memo(lambda token: self._id(GIVEN + token))

    def add(self, text: str | list[str]) -> None:
        if isinstance(text, str) and self._options.tokenizer:
            text = _tokenized(text, self._options.tokenizer)
        if self._options.pretokenized or not isinstance(text, str):
            tokens = text.split() if isinstance(text, str) else text
            self._read_waiting()
            self._stream += np.fromiter(map(self._token_ids.__getitem__, tokens), np.int32).data
            self._starts.append(len(self._stream) // 4)
            return
        self.with_handles += has_handles(text, self._rules)
        text = prepared(text, self._rules)
        if self._rules.segmented and needs_segmenting(text):
            text, self.segmented = " ".join(segments(text)), True
        self._waiting.append(text)
        self._n_waiting += len(text) + 1
        if self._n_waiting > _BATCH:
            self._read_waiting()

    def finish(self) -> tuple[Tokens, list[str]]:
        self._read_waiting()
        del self._pieces
        self._token_ids.clear()
        stream, self._stream = self._stream, bytearray()
        return Tokens(np.frombuffer(stream, np.int32), np.array(self._starts, np.int64), len(self._ids)), [*self._ids]

    def _read_waiting(self) -> None:
        if self._waiting:
            read = self._pieces.ids(self._waiting)
            self._starts += (read.starts[1:] + self._starts[-1]).tolist()
            self._stream += read.words.data
            self._waiting, self._n_waiting = [], 0

    def _read_piece(self, piece: str) -> list[int]:
        if plain := _PLAIN.fullmatch(piece):
            return [self._id(plain[1]), *([self._id(STOP if plain[2] in ".?!" else PAUSE)] if plain[2] else ())]
        piece = " ".join([_without_links(part, self._rules) for part in piece.split()])
        forms = _FORMS[self._rules.short_names].findall(piece)  # as find_forms, which is slower for giving places
        return [self._id(word or (STOP if stop else PAUSE)) for word, stop in forms]

    def _id(self, form: str) -> int:
        return self._ids.setdefault(form, len(self._ids))


def _tokenized(text: str, tokenizer: Callable[[str], Any]) -> list[str]:
    words = tokenizer(text)
    if words is None or isinstance(words, str):
        raise InputError(f"tokenizer must return a list of words, but returned a {type(words).__name__}.")
    return list(map(str, words))
