"""The whole texts, kept out of memory: in a temporary file while a result is new, and compressed in its store."""

import io
import json
import pickle
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from threading import Lock
from typing import IO, Any

import numpy as np

from topiccheck.errors import InputError

BLOCK_CHARACTERS = 2**16
IN_MEMORY = 2**23  # bytes that are not worth a temporary file
_ESCAPES = [(b"\\", b"\\\\"), (b'"', b'\\"'), (b"\n", b"\\n"), (b"\0", b'","')]  # other control characters stay raw
_READING = Lock()  # a temporary file has one position


@dataclass(frozen=True)
class Texts:
    """A text for each row. They lie in a zip file, whose member "N.json" lists those of block N."""

    starts: np.ndarray  # int64 [block + 1]: its first row
    checksums: np.ndarray  # uint32 [block]: they tell these texts from others that may have replaced the file
    open_zip: Callable[[], zipfile.ZipFile] | None = field(default=None, compare=False)

    @property
    def size(self) -> int:
        """About how many bytes they take in UTF-8."""
        with self._opened() as archive:
            return sum(member.file_size for member in archive.infolist())

    def take(self, rows: Iterable[int]) -> list[str]:
        wanted = np.fromiter(rows, np.int64)
        found, blocks = [""] * len(wanted), np.searchsorted(self.starts, wanted, "right") - 1
        held, texts = -1, []
        with self._opened() as archive:
            for place in np.argsort(wanted, kind="stable"):
                if held != blocks[place]:
                    held, texts = blocks[place], json.loads(archive.read(f"{blocks[place]}.json"), strict=False)
                found[place] = texts[wanted[place] - self.starts[held]]
        return found

    def write(self, file: IO[bytes]) -> None:
        with self._opened() as archive, zipfile.ZipFile(file, "w") as copy:
            for member in archive.infolist():
                copy.writestr(zipfile.ZipInfo(member.filename), archive.read(member), zipfile.ZIP_DEFLATED, 3)

    def __reduce__(self) -> tuple[Any, ...]:
        self.write(copy := io.BytesIO())
        return Texts, (self.starts, self.checksums, partial(zipfile.ZipFile, copy))

    @contextmanager
    def _opened(self) -> Iterator[zipfile.ZipFile]:
        assert self.open_zip is not None
        try:
            with _READING, self.open_zip() as archive:
                if [member.CRC for member in archive.infolist()] != self.checksums.tolist():
                    raise zipfile.BadZipFile("they are another result's")
                yield archive
        except (zipfile.BadZipFile, zlib.error, FileNotFoundError) as error:
            raise InputError(
                f"The result's texts, in store/texts.zip, are missing, damaged or replaced ({error}). Copy the store "
                "again and load it, or go on without them: topiccheck report --no-texts."
            ) from error


class _Spool(tempfile.SpooledTemporaryFile[bytes]):
    """A temporary file that lasts as long as the texts in it, and then goes without a warning."""

    def __del__(self) -> None:
        self.close()


class Waiting:
    """Texts as they were read, which wait in a temporary file until it is known how to cut them."""

    def __init__(self) -> None:
        self._file, self._n_blocks = _Spool(IN_MEMORY), 0
        self._block, self._size = list[Any](), 0

    def add(self, text: str | list[str]) -> None:
        self._block.append(text)
        self._size += len(text) + 1
        if self._size >= BLOCK_CHARACTERS:
            pickle.dump(self._block, self._file)
            self._block, self._size, self._n_blocks = [], 0, self._n_blocks + 1

    def __iter__(self) -> Iterator[str | list[str]]:
        self._file.seek(0)
        for _ in range(self._n_blocks):
            yield from pickle.load(self._file)
        yield from self._block


class TextWriter:
    def __init__(self) -> None:
        self._file = _Spool(IN_MEMORY)
        self._archive = zipfile.ZipFile(self._file, "w")
        self._starts, self._block, self._size = [0], list[bytes](), 0

    def __del__(self) -> None:
        self._archive.close()  # before its file, if reading was cut short

    def add(self, text: str) -> None:
        self._block.append(text.replace("\0", "").encode(errors="replace"))
        self._size += len(text) + 1
        if self._size >= BLOCK_CHARACTERS:
            self._flush()

    def finish(self) -> Texts:
        self._flush()
        checksums = np.array([member.CRC for member in self._archive.infolist()], np.uint32)
        self._archive.close()
        return Texts(np.array(self._starts), checksums, partial(zipfile.ZipFile, self._file))

    def _flush(self) -> None:
        if self._block:
            content = b"\0".join(self._block)  # json.dumps would take a tenth of the time of reading a corpus
            for plain, escaped in _ESCAPES:
                content = content.replace(plain, escaped)
            self._archive.writestr(f"{len(self._starts) - 1}.json", b'["%b"]' % content)
            self._starts.append(self._starts[-1] + len(self._block))
            self._block, self._size = [], 0


def keep_texts(texts: Iterable[str]) -> Texts:
    writer = TextWriter()
    for text in texts:
        writer.add(text)
    return writer.finish()
