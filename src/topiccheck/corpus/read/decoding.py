"""Files, compressed or not, and standard input as streams of text."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import chardet

from topiccheck.corpus.columns import listing
from topiccheck.corpus.read.archives import Member
from topiccheck.errors import InputError
from topiccheck.notes import Note

FilePath = str | os.PathLike

_COMPRESSED: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh91AY": bz2.open, b"\xfd7zXZ": lzma.open}
_DETECTED_BYTES = 1 << 25  # what is held in memory to tell the encoding
_CONTROL = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f]")
_MARKUP = re.compile(r"\{\\rtf|%!PS|%PDF-|(<\?xml[^>]*>\s*)?(<!DOCTYPE svg|<svg\b)")  # pictures and layouts in ASCII


class NotText(InputError):
    """A file holds no text that can be read."""


class WrongEncoding(NotText):
    """The bytes of a file are not text in its encoding."""


def display_name(path: FilePath) -> str:
    return "standard input" if os.fspath(path) == "-" else os.fspath(path)


def suffix(path: FilePath) -> str:
    """The extension that tells the format: ".csv" for Speeches.CSV.gz."""
    return Path(re.sub(r"\.(gz|bz2|xz)$", "", os.fspath(path).lower())).suffix


@contextmanager
def open_bytes(path: FilePath) -> Iterator[IO[bytes]]:
    """The decompressed bytes, which can be read again after seek(0). "-" is standard input."""
    name = display_name(path)
    try:
        with ExitStack() as stack:
            stream: IO[bytes]
            if os.fspath(path) == "-":
                stream = io.BytesIO(sys.stdin.buffer.read())
            elif isinstance(path, Member):
                stream = stack.enter_context(path.open())
            else:
                stream = stack.enter_context(open(os.path.expanduser(path), "rb"))
                stream = stream if stream.seekable() else io.BytesIO(stream.read())
            start = peek(stream, 8)
            for magic, decompress in _COMPRESSED.items():
                if start.startswith(magic):
                    stream = stack.enter_context(decompress(stream))
            yield stream
    except FileNotFoundError as error:
        raise InputError(f"{name} does not exist. Check its spelling and its folder.") from error
    except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        raise InputError(f"{name} is cut short or damaged ({error}). Copy or compress it again.") from error
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror or error}. Give a file that you can open.") from error


def plain_spaces(text: str) -> str:
    """Word and web pages put unbreakable spaces in names and labels, and French puts one before a colon."""
    return text.replace("\xa0", " ").replace("\u202f", " ")


def peek(stream: IO[Any], size: int) -> Any:
    """How a stream begins. It is left at its start."""
    start = stream.read(size)
    stream.seek(0)
    return start


def codec(encoding: str) -> str:
    """The name under which Python reads this encoding, without its byte order mark."""
    try:
        return "utf-8-sig" if "é".encode(encoding) == "é".encode() else encoding
    except UnicodeError:
        return encoding
    except (LookupError, ValueError) as error:
        raise InputError(f'--encoding "{encoding}" is not an encoding. Try utf-8, cp1252 or utf-16.') from error


@contextmanager
def decoded(
    stream: IO[bytes], name: str, encoding: str | None, guesses: list[str] | None = None
) -> Iterator[io.TextIOWrapper]:
    """The stream as text in which every line ends with \\n. The stream is left open.

    An encoding that could only be guessed is described in `guesses`.
    """
    detected, sample = _detect(peek(stream, 2000 if encoding else _DETECTED_BYTES), name)
    encoding, sample = (encoding, "") if encoding else (detected, sample)
    text = io.TextIOWrapper(stream, codec(encoding))
    try:
        start = peek(stream, 2000).decode(text.encoding, "replace")
        if len(_CONTROL.findall(start)) > len(start) / 10 or _MARKUP.match(start):
            raise _not_text(name)
        if sample and guesses is not None:
            guesses.append(f"{name} as {encoding}, which gives: {sample}")
        yield text
    except UnicodeError as error:
        raise WrongEncoding(
            f"{name}, line {_first_bad_line(text)}, is not valid {encoding} text. "
            "Save the file as UTF-8, or name its encoding with --encoding, such as cp1252."
        ) from error
    finally:
        with suppress(ValueError):  # already detached or closed
            text.detach()


@contextmanager
def open_text(path: FilePath, encoding: str | None) -> Iterator[io.TextIOWrapper]:
    with open_bytes(path) as stream, decoded(stream, display_name(path), encoding) as text:
        yield text


def guess_warning(guesses: list[str]) -> list[Note]:
    if not guesses:
        return []
    more = f" So were {len(guesses) - 3:,} more files." if len(guesses) > 3 else ""
    remedy = "If those words look wrong, name the encoding with --encoding, such as cp1252, or save as UTF-8."
    return [
        Note.warning("encoding-guessed", f"The encoding was guessed. Read {'; '.join(guesses[:3])}.{more} {remedy}")
    ]


def _not_text(name: str) -> NotText:
    return NotText(
        f"{name} is not a text file. Save it as text, CSV, xlsx, docx or PDF, or unpack an archive other than zip. "
        "If it is text after all, name its --encoding."
    )


def _first_bad_line(text: io.TextIOWrapper) -> int:
    text.seek(0)
    text.reconfigure(errors="replace")
    with suppress(UnicodeError):  # UTF-16 without its mark
        return next((number for number, line in enumerate(text, 1) if "\ufffd" in line), 1)
    return 1


def _detect(data: bytes, name: str) -> tuple[str, str]:
    """The encoding, and some words that are not ASCII if it is an older one, which can only be guessed.

    chardet also knows pictures and archives by their first bytes.
    """
    if data.isascii() and b"\0" not in data and b"\x1b" not in data:  # nothing to tell, as in most files of a folder
        return "utf-8", ""
    found = chardet.detect(
        data, max_bytes=len(data) or 1, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True
    )
    if not found["encoding"] and b"\0" in data[:2000] and found["mime_type"] != "application/octet-stream":
        raise _not_text(name)
    # A few words, or old text with control characters, tell chardet nothing.
    encoding = found["encoding"] if found["encoding"] and found["confidence"] >= 0.05 else "Windows-1252"
    if encoding.lower().startswith("utf") or data.isascii():
        return encoding, ""
    start = max(0, len(data) - len(data.lstrip(bytes(range(128)))) - 30)
    words = data[start : start + 100_000].decode(encoding, "replace").split()
    pieces = (piece.strip('".:()') for word in words if not word.isascii() for piece in re.split("[,;|]", word))
    return encoding, listing(list(dict.fromkeys(piece for piece in pieces if not piece.isascii()))[:6], 6)
