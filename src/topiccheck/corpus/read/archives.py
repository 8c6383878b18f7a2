"""The files in a zip archive, as paths that can be opened without unpacking it."""

import os
import zipfile
from dataclasses import dataclass
from typing import IO

from topiccheck.errors import InputError

_OFFICE_MARKS = {"[Content_Types].xml", "mimetype"}  # workbooks and Word files are zip archives too


@dataclass(frozen=True)
class Member(os.PathLike[str]):
    archive: zipfile.ZipFile
    info: zipfile.ZipInfo

    def __fspath__(self) -> str:
        return f"{self.archive.filename}/{self.name}"

    @property
    def name(self) -> str:
        return self.info.filename.replace("\\", "/").strip("/")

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
    return sorted((Member(archive, info) for info in archive.infolist() if not info.is_dir()), key=os.fspath)
