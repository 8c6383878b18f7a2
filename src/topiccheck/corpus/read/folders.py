"""A folder or a zip archive, in which each file is a document, or each is a table."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import IO, Any

from topiccheck.corpus.columns import counted, listing, questions
from topiccheck.corpus.read import archives, pdf, tables, word
from topiccheck.corpus.read.decoding import (
    FilePath,
    NotText,
    WrongEncoding,
    decoded,
    guess_warning,
    open_bytes,
    open_text,
    suffix,
)
from topiccheck.corpus.read.delimited import has_header
from topiccheck.corpus.read.file_names import name_columns
from topiccheck.corpus.read.tables import TABLE_SUFFIXES
from topiccheck.corpus.read.text_cells import Document
from topiccheck.errors import InputError
from topiccheck.notes import Note
from topiccheck.options import Options

Files = dict[str, FilePath]  # by their paths within the folder

LAID_OUT = (".pdf", ".docx")

_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx"}
_ABOUT_THE_DATA = re.compile(
    r"(.*/)?(read_?me|licen[cs]e|codebook|citation|changelog)[^/]*|.*\.(png|jpe?g|gif|svg)", re.IGNORECASE
)


def list_files(path: FilePath) -> Files | None:
    """The files of a folder or a zip archive, in order, or None if the path is neither."""
    if os.path.isdir(path):
        return {file.relative_to(path).as_posix(): file for file in _files_in(Path(path))}
    members = archives.members(path)
    if members is None:
        return None
    members = [member for member in members if all(map(_wanted, member.name.split("/")))]
    if len({member.name for member in members}) < len(members):
        raise InputError(f"{path} holds several files of one name. Unpack it, and give the folder.")
    tops = {member.name.partition("/")[0] + "/" for member in members}
    top = tops.pop() if len(tops) == 1 else ""  # the folder that was compressed
    return {member.name.removeprefix(top): member for member in members}


def tables_among(files: Files, text_column: str) -> list[FilePath]:
    """The files, if all are tables but pictures and notes on the data. Web of Science names its tables .txt."""

    def is_table(file: FilePath) -> bool:
        if suffix(file) == ".txt":
            with suppress(InputError), open_text(file, None) as text:
                return tables.holds_references(text) or has_header(text, text_column)
        return suffix(file) in TABLE_SUFFIXES

    data = [file for name, file in files.items() if not _ABOUT_THE_DATA.fullmatch(name)]
    return data if all(map(is_table, data)) else []


def laid_out_text(stream: IO[bytes], name: str) -> str | None:
    """The text of a PDF or Word file, or None for another kind."""
    if pdf.is_pdf(stream):
        return pdf.read_pdf(stream, name)
    return word.read_word(stream, name) if word.is_word(stream) else None


def file_record(path: str, folder: str, options: Options) -> dict[str, str]:
    """The columns of a file that is a document. Dates are left to --meta, if there is one."""
    return {"id": path, "folder": folder} | name_columns(PurePosixPath(path).name, dated=options.meta is None)


def folder_documents(
    folder: FilePath, files: Files, alone: bool, options: Options, notes: list[Note]
) -> Iterator[Document]:
    """Each file is a document. Its path is its id, and its subfolder is the column `folder`."""
    files = _without_side_files(files, options)
    transcribed = {os.path.splitext(name)[0] for name in files if suffix(name) == ".txt"}
    left_out: dict[str, list[str]] = {}  # by cause
    guesses: list[str] = []
    scans, records = [], []
    for name, file in files.items():
        text, cause = None, "since a .txt file has the same name"
        if suffix(name) not in LAID_OUT or os.path.splitext(name)[0] not in transcribed:
            text, cause = _text_or_cause(file, name, options, guesses)
        if text is None:
            left_out.setdefault(cause, []).append(name)
            continue
        if suffix(name) == ".pdf" and not text.strip():
            scans.append(name)
        path = name if alone else f"{Path(folder).name}/{name}"
        records.append(file_record(path, path.rpartition("/")[0], options))
        yield text, dict(records[-1])
    omissions = [
        f"Left out {counted(len(names), 'file')} in {folder}, {cause}: {listing(names)}."
        for cause, names in left_out.items()
    ]
    if not records:
        raise InputError(" ".join([f"{folder} has no text files.", *omissions, "Save each document as plain text."]))
    if scans:
        omissions.append(
            f"Found no text in {counted(len(scans), 'PDF file')}: {listing(scans)}. A scan needs OCR first."
        )
    notes += [*(Note("warning", text) for text in omissions), *guess_warning(guesses), *_name_notes(records, options)]


def _text_or_cause(file: FilePath, name: str, options: Options, guesses: list[str]) -> tuple[str | None, str]:
    if suffix(file) in TABLE_SUFFIXES:
        return None, "as tables among texts (name one as the input, or as --meta, to use it)"
    if isinstance(file, Path) and not file.is_file():
        return None, "as not plain text"
    with open_bytes(file) as stream:
        try:
            if (text := laid_out_text(stream, name)) is not None:
                return text, ""
        except NotText:
            return None, "as damaged or locked by a password"
        except InputError:
            return None, 'since PDF and Word files need the "documents" extra (pip install ".[documents]")'
        try:
            guessed: list[str] = []
            with decoded(stream, name, options.encoding, guessed) as lines:
                text = lines.read()
        except WrongEncoding:
            if suffix(file) == ".txt" or (options.encoding and not suffix(file)):
                raise
            return None, "as not plain text"
        except NotText:
            return None, "as not plain text"
    guesses += guessed
    return text, ""


def _name_notes(records: list[dict[str, str]], options: Options) -> list[Note]:
    """What the files' names gave, and the names whose parts do not line up with the others'."""
    sizes = [sum(key.startswith("name_") for key in record) for record in records]
    usual = Counter(sizes).most_common(1)[0][0]
    example = records[sizes.index(usual)]
    if len(example) == 2:
        return []
    columns = listing([f"{key} is {value}" for key, value in list(example.items())[2:]], 10)
    notes = [Note("choice", f"Made columns from the files' names. In {listing([example['id']])}, {columns}.")]
    odd = [record["id"] for record, size in zip(records, sizes, strict=True) if size != usual]
    if odd and any(name.lower().startswith("name_") for name in questions(options)):
        text = f"Most names have {usual} parts, so the columns may be wrong for {listing(odd)}. Rename those files."
        notes.append(Note("warning", text))
    return notes


def _without_side_files(files: Files, options: Options) -> Files:
    given: list[Any] = [
        options.meta,
        options.stopwords,
        options.phrases,
        options.names,
        options.themes,
        options.keywords,
    ]
    given += options.more_stopwords if isinstance(options.more_stopwords, list | tuple) else [options.more_stopwords]
    side_files = {os.path.realpath(path) for path in given if tables.is_path(path) and os.path.isfile(path)}
    names = set(map(os.path.basename, side_files))
    return {
        name: file
        for name, file in files.items()
        if not (os.path.basename(name) in names and os.path.realpath(file) in side_files)
    }


def _wanted(name: str) -> bool:
    return not name.startswith((".", "~$")) and name.lower() not in _CLUTTER


def _files_in(folder: Path) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}. Allow access, or move it away.")

    files: list[Path] = []
    seen: set[str] = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        ours = "store" in folders and any(Path(parent, "store").glob("topiccheck.*"))
        if (ours and seen) or os.path.realpath(parent) in seen:  # an earlier result, or a link that leads back
            folders.clear()
            continue
        seen.add(os.path.realpath(parent))
        folders[:] = sorted(filter(_wanted, folders))
        files += [Path(parent, name) for name in names if _wanted(name)]
    return sorted(files, key=Path.as_posix)
