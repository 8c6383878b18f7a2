"""The files in a zip archive, as paths that can be opened without unpacking it."""

import os
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

from topiccheck import limits
from topiccheck.corpus.columns import listing
from topiccheck.errors import InputError

_UTF_8 = 0x800
_OFFICE_MARKS = {"[Content_Types].xml", "mimetype"}  # workbooks and Word files are zip archives too


@dataclass(frozen=True)
class Member(os.PathLike[str]):
    archive: zipfile.ZipFile
    info: zipfile.ZipInfo

    def __fspath__(self) -> str:
        return f"{self.archive.filename}/{self.name}"

    @property
    def name(self) -> str:
        """macOS writes names in UTF-8 without the flag that says so."""
        name = self.info.filename
        if not self.info.flag_bits & _UTF_8:
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        return "/".join(part for part in name.replace("\\", "/").split("/") if part not in ("", ".", ".."))

    def open(self) -> IO[bytes]:
        try:
            return self.archive.open(self.info)
        except RuntimeError as error:  # a password, or a rare kind of compression
            raise InputError(f"{os.fspath(self)} cannot be unpacked here. Unpack it, and give the folder.") from error


def members(path: str | os.PathLike) -> list[Member] | None:
    """The files of a zip archive in the order of their names, or None if the path is anything else."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return None
    named = os.fspath(path).lower().endswith(".zip")
    with open(path, "rb") as stream:
        if not named and stream.read(4) != b"PK\3\4":
            return None
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
        if named:
            raise InputError(f"{path} is cut short or damaged ({error}). Download or compress it again.") from error
        return None
    if not _OFFICE_MARKS.isdisjoint(archive.namelist()):
        return None
    _require_plain_sizes(archive, os.fspath(path))
    return sorted((Member(archive, info) for info in archive.infolist() if not info.is_dir()), key=os.fspath)


def require_plain_packing(stream: IO[bytes], name: str) -> None:
    """For Word files and workbooks, whose readers unpack them whole."""
    if stream.read(4) == b"PK\3\4":
        with (
            suppress(zipfile.BadZipFile, OSError, NotImplementedError, UnicodeError),
            zipfile.ZipFile(stream) as archive,
        ):
            _require_plain_sizes(archive, name)
    stream.seek(0)


def _require_plain_sizes(archive: zipfile.ZipFile, name: str) -> None:
    """Writing packs to a fifth of its size. What packs a hundredfold is filler, and would only fill the memory."""
    dense = [one for one in archive.infolist() if one.file_size > limits.MAX_PACKING * one.compress_size]
    if (size := sum(one.file_size for one in dense)) > limits.LARGE_MEMBER:
        largest = listing([max(dense, key=lambda one: one.file_size).filename])
        raise InputError(
            f"{name} would unpack to {size / 1e6:,.0f} MB, in {largest}. That is over {limits.MAX_PACKING} times its "
            "packed size, the limit, which no ordinary text reaches. Check that file. If it is sound, unpack it and "
            "give the folder."
        )
