"""Files, compressed or not, and standard input as streams of bytes."""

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
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from topiccheck.corpus.read.archives import Member
from topiccheck.errors import InputError

FilePath = str | os.PathLike

_COMPRESSED: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh91AY": bz2.open, b"\xfd7zXZ": lzma.open}


class NotText(InputError):
    """A file holds no text that can be read."""


class Damaged(NotText):
    """A file of a kind that we read is broken or locked."""


class UnknownStructure(NotText):
    """A file has fields or columns, and we cannot tell which of them hold its text."""

    def __init__(self, message: str, likely: str | None = None) -> None:
        super().__init__(message)
        self.likely = likely  # the value of --text that the message advises


def display_name(path: FilePath) -> str:
    return "standard input" if os.fspath(path) == "-" else os.fspath(path)


def suffix(path: FilePath) -> str:
    """The extension that tells the format: ".csv" for Speeches.CSV.gz."""
    return os.path.splitext(re.sub(r"\.(gz|bz2|xz)$", "", os.fspath(path).lower()))[1]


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


def beside(path: FilePath, name: str) -> FilePath | None:
    """The file of this name in the same folder, which may lie in an archive."""
    if not isinstance(path, Member):
        return other if (other := Path(path).expanduser().with_name(name)).is_file() else None
    info = path.archive.NameToInfo.get(path.info.filename.removesuffix(os.path.basename(path)) + name)
    return Member(path.archive, info) if info else None
