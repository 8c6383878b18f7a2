"""Files, compressed or not, and standard input as streams of text."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import chardet

from topiccheck.errors import InputError

FilePath = str | os.PathLike

_COMPRESSED: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh91AY": bz2.open, b"\xfd7zXZ": lzma.open}
_NON_ASCII = re.compile(rb"[\x80-\xff](?:[\x00-\x7f]{0,40}[\x80-\xff]){0,500}")
_SAMPLE_BYTES = 50_000


class NotText(InputError):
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
    except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile) as error:
        raise InputError(f"{name} is cut short or damaged ({error}). Copy or compress it again.") from error
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror or error}. Give a file that you can open.") from error


def peek(stream: IO[Any], size: int) -> Any:
    """How a stream begins. It is left at its start."""
    start = stream.read(size)
    stream.seek(0)
    return start


@contextmanager
def decoded(stream: IO[bytes], name: str, encoding: str | None) -> Iterator[io.TextIOWrapper]:
    """The stream as text in which every line ends with \\n. The stream is left open."""
    encoding = encoding or _detect(stream)
    try:
        unmarked = "utf-8-sig" if "é".encode(encoding) == "é".encode() else encoding
    except UnicodeError:
        unmarked = encoding
    except (LookupError, ValueError) as error:
        raise InputError(f'--encoding "{encoding}" is not an encoding. Try utf-8, cp1252 or utf-16.') from error
    text = io.TextIOWrapper(stream, unmarked)
    try:
        start = peek(text, 1000)
        if start.count("\0") > len(start) / 10:
            raise NotText(f"{name} is not a text file. Save it as text or CSV, or name its --encoding.")
        yield text
    except UnicodeError as error:
        raise NotText(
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


def _first_bad_line(text: io.TextIOWrapper) -> int:
    text.seek(0)
    text.reconfigure(errors="replace")
    with suppress(UnicodeError):  # UTF-16 without its mark
        return next((number for number, line in enumerate(text, 1) if "\ufffd" in line), 1)
    return 1


def _detect(stream: IO[bytes]) -> str:
    """chardet weighs only the start of what it is given, so it is given the stretches around non-ASCII bytes."""
    sample = bytearray()
    while len(sample) < _SAMPLE_BYTES and (block := stream.read(1 << 16)):
        end = 0
        for match in () if block.isascii() else _NON_ASCII.finditer(block):
            # Cuts at multiples of four keep UTF-16 and UTF-32 in step.
            start, end = max(end, (match.start() - 16) & ~3), (match.end() + 19) & ~3
            sample += block[start:end]
    stream.seek(0)
    opening = peek(stream, 64)
    found = chardet.detect(
        sample or (opening if opening.count(0) > 1 else b""),  # UTF-16 may be all ASCII bytes
        max_bytes=_SAMPLE_BYTES - 1,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
    )
    return found["encoding"] or "cp1252"  # none: control characters, which old text may hold
