"""Bytes as text, in the encoding that the user names or that chardet finds."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

import chardet

from topiccheck.corpus.columns import listing
from topiccheck.corpus.read.files import NotText, peek
from topiccheck.errors import InputError
from topiccheck.notes import Note

_DETECTED_BYTES = 1 << 25  # what is held in memory to tell the encoding
_CUT_EMOJI = re.compile(rb"\xf0\x9f[\x80-\xbf]?(?![\x80-\xbf])")  # as a limit on a post's length leaves it


def _skip_cut_emoji(error: UnicodeError) -> tuple[str, int]:
    """Half an emoji is no letter, so nothing is lost with it. Any other bad byte might be one."""
    if isinstance(error, UnicodeDecodeError) and _CUT_EMOJI.fullmatch(error.object[error.start : error.end]):
        return " ", error.end
    raise error


codecs.register_error("skip-cut-emoji", _skip_cut_emoji)


class WrongEncoding(NotText):
    """The bytes of a file are not text in its encoding."""


def detect(data: bytes) -> str | None:
    """The encoding, or None for a picture or the like."""
    return chardet.detect(data, max_bytes=len(data) or 1, encoding_era=chardet.EncodingEra.MODERN_WEB)["encoding"]


def is_guess(encoding: str) -> bool:
    """Unicode can be recognised, but the same bytes are text in many older encodings."""
    return not encoding.lower().startswith(("utf", "ascii"))


def codec(encoding: str) -> str:
    """The name under which Python reads this encoding, without its byte order mark."""
    try:
        return "utf-8-sig" if encoding == "ascii" or "é".encode(encoding) == "é".encode() else encoding
    except UnicodeError:
        return encoding
    except (LookupError, ValueError) as error:
        raise InputError(f'--encoding "{encoding}" is not an encoding. Try utf-8, cp1252 or utf-16.') from error


@contextmanager
def decoded(
    stream: IO[bytes], name: str, encoding: str | None, guesses: list[str] | None = None
) -> Iterator[io.TextIOWrapper]:
    """The stream as text in which every line ends with \\n. An encoding that was guessed is described in `guesses`."""
    start = _CUT_EMOJI.sub(lambda cut: b" " * len(cut[0]), peek(stream, 2000 if encoding else _DETECTED_BYTES))
    found = detect(start)
    used = encoding or found or "utf-8"
    if found is None and "\0" in start[:2000].decode(codec(used), "replace"):
        raise NotText(f"{name} is not a text file. Save it as text, CSV, xlsx, docx or PDF, or unpack it.")
    if not encoding and is_guess(used):
        _refuse_damaged_utf_8(start, name)
        if guesses is not None:
            guesses.append(described_guess(start, name, used))
    text = io.TextIOWrapper(stream, codec(used), "skip-cut-emoji")
    try:
        yield text
    except UnicodeError as error:
        raise _wrong_encoding(text, name, used) from error
    finally:
        with suppress(ValueError):  # the stream stays open, unless it is closed already
            text.detach()


def guess_warning(guesses: list[str]) -> list[Note]:
    more = f" So were {len(guesses) - 3:,} more files." if len(guesses) > 3 else ""
    remedy = "If those words look wrong, name the encoding with --encoding, such as cp1252, or save as UTF-8."
    text = f"The encoding was guessed. Read {'; '.join(guesses[:3])}.{more} {remedy}"
    return [Note.warning("encoding-guessed", text)] if guesses else []


def described_guess(data: bytes, name: str, encoding: str) -> str:
    """Describe a guessed encoding with the first words that are not ASCII, so that the user can judge it."""
    start = max(0, len(data) - len(data.lstrip(bytes(range(128)))) - 30)
    words = re.split(r'[\s,;|".:()]+', data[start : start + 100_000].decode(encoding, "replace"))
    examples = list(dict.fromkeys(word for word in words if not word.isascii()))[:6]
    return f"{name} as {encoding}, which gives: {listing(examples, 6)}"


def _refuse_damaged_utf_8(data: bytes, name: str) -> None:
    """One stray byte makes UTF-8 look like an older encoding, in which every other accent would be garbled."""
    letters = re.sub("[\0-\x7f]+", "", data.decode(errors="replace"))
    if 0 < letters.count("\ufffd") <= len(letters) / 2:
        raise _wrong_encoding(io.TextIOWrapper(io.BytesIO(data), "utf-8"), name, "UTF-8")


def _wrong_encoding(text: io.TextIOWrapper, name: str, encoding: str) -> WrongEncoding:
    text.seek(0)
    text.reconfigure(errors="replace")
    line = 1
    with suppress(UnicodeError):  # UTF-16 without its mark
        line = next((number for number, line in enumerate(text, 1) if "\ufffd" in line), 1)
    return WrongEncoding(
        f"{name}, line {line}, is not valid {encoding} text. Mend that line or, if the whole file is in another "
        "encoding, name it with --encoding, such as cp1252."
    )
