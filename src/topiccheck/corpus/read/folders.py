"""A folder or a zip archive, in which each file is a document, or each is a table."""

import os
import random
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePosixPath

from topiccheck.corpus.columns import Record, counted, listing, questions
from topiccheck.corpus.read import archives, parlamint, tables
from topiccheck.corpus.read.decoding import WrongEncoding, decoded
from topiccheck.corpus.read.delimited import has_header
from topiccheck.corpus.read.file_names import name_columns
from topiccheck.corpus.read.files import Damaged, FilePath, NotText, UnknownStructure, open_bytes, peek, suffix
from topiccheck.corpus.read.formats import unknown
from topiccheck.corpus.read.formats.reader import FileReader
from topiccheck.corpus.read.references import find_field, other_names
from topiccheck.corpus.read.tables import TABLE_SUFFIXES
from topiccheck.errors import InputError
from topiccheck.notes import Note
from topiccheck.options import Options

Files = dict[str, FilePath]  # by their paths within the folder

LAID_OUT = (".pdf", ".docx")

_CAUSES: dict[type, str] = {Damaged: "as damaged or locked by a password", UnknownStructure: "as not plain text"}
_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx", ".ds_store"}
_PROBED = 100  # files. If none of them is a table, tables do not outnumber the others.
_ABOUT_THE_DATA = re.compile(
    r"(.*/)?(\d*read_?me|licen[cs]e|codebook|citation|changelog)[^/]*|.*\.(png|jpe?g|gif|svg)", re.IGNORECASE
)
_SCANNED_PAGE = re.compile(r"(.*/)?(page|alto)/[^/]+\.xml", re.IGNORECASE)
_ABOUT_THE_SCANS = re.compile(r"(.*/)?(log\.txt|(metadata|doc|([^/]*[-_.])?mets)\.xml)", re.IGNORECASE)


def list_files(path: FilePath, notes: list[Note]) -> Files | None:
    """The files of a folder or a zip archive, in order, or None if the path is neither."""
    hidden: list[str] = []
    if os.path.isdir(path):
        files: Files = {file.relative_to(path).as_posix(): file for file in _files_in(Path(path), hidden)}
    elif (members := archives.members(path)) is None:
        return None
    else:
        members = [member for member in members if all(_wanted(part, hidden) for part in member.name.split("/"))]
        if len({member.name for member in members}) < len(members):
            raise InputError(f"{path} holds several files of one name. Unpack it, and give the folder.")
        tops = {member.name.partition("/")[0] + "/" for member in members}
        top = tops.pop() if len(tops) == 1 else ""  # the folder that was compressed
        files = {member.name.removeprefix(top): member for member in members}
    if hidden:
        text = f"Passed over what is hidden or an earlier result in {path}: {listing(dict.fromkeys(hidden))}."
        notes.append(Note.choice("hidden-files", text))
    return files


def tables_in(path: FilePath, options: Options, notes: list[Note]) -> list[FilePath]:
    """The tables of a folder or an archive, if they outnumber its other files, or have the column that --text names.

    Web of Science and ParlaMint name their tables .txt.
    """
    column, said = options.text_columns[0], list[Note]()
    headers, reader = [*other_names(column), "AB"], FileReader(options, typed=True)

    def is_table(file: FilePath) -> bool:
        if suffix(file) == ".txt":
            with suppress(InputError), open_bytes(file) as stream, decoded(stream, "", options.encoding) as text:
                start = peek(text, 100_000)
                tabbed = unknown.is_tabbed(start) and not (
                    options.verbatim or reader.knows(start, "") or reader.turns(start)
                )
                listed = tabbed or parlamint.table_of(text, file) or tables.holds_references(text)
                return bool(listed) or any(has_header(text, name) for name in headers)
        return suffix(file) in TABLE_SUFFIXES

    def has_texts(file: FilePath) -> bool:
        with suppress(InputError):
            return any(find_field(one, column) for one in islice(tables.read_records(file, options, column, []), 100))
        return False

    files = _without_side_files(list_files(path, said) or {}, options, said)
    described = {name: match[1] for name in files if (match := parlamint.SIDE_TABLE.fullmatch(name))}
    files = {name: file for name, file in files.items() if f"{described.get(name)}.txt" not in files}
    is_large = options.text == Options.text and len(files) > _PROBED  # then its texts are spared a second reading
    if is_large and not any(map(is_table, random.Random(0).sample(list(files.values()), _PROBED))):
        return []
    about = {name for name in files if _ABOUT_THE_DATA.fullmatch(name)}
    data = {name: file for name, file in files.items() if is_table(file) and (name not in about or has_texts(file))}
    rest = [name for name in files if name not in data]
    texts = {os.path.splitext(name)[0] for name in set(rest) - about}
    outnumbered = sum(os.path.splitext(name)[0] not in texts for name in data) > len(texts)
    if not (outnumbered or (options.text != Options.text and any(map(has_texts, data.values())))):
        return []
    if rest:
        text = f"Left out {counted(len(rest), 'file')} in {path}, as not tables of texts: {listing(rest, 20)}."
        said.append((Note.warning if set(rest) - about else Note.choice)("files-not-tables", text))
    notes += said
    return list(data.values())


def folder_records(
    folder: FilePath, files: Files, alone: bool, reader: FileReader, notes: list[Note]
) -> Iterator[Record]:
    """Each file is a document, or holds several. Its path is its id, and its subfolder is the column `folder`."""
    options = reader.options
    files = _without_side_files(files, options, notes)
    transcribed = {os.path.splitext(name)[0] for name in files if suffix(name) == ".txt"}
    left_out: dict[str, list[str]] = {}  # by cause
    unread: dict[str, NotText] = {}  # files that may well hold documents
    scans, records, n_documents = [], [], 0
    for name, file in files.items():
        path = name if alone else f"{Path(folder).name}/{name}"
        beside_text = suffix(name) != ".txt" and os.path.splitext(name)[0] in transcribed
        if suffix(name) in LAID_OUT and beside_text:
            left_out.setdefault("since a .txt file has the same name", []).append(name)
            continue
        try:
            found = _file_records(file, path, reader)
        except NotText as error:
            if isinstance(error, WrongEncoding) and (suffix(file) == ".txt" or (options.encoding and not suffix(file))):
                raise
            left_out.setdefault(_CAUSES.get(type(error), "as not plain text"), []).append(name)
            if type(error) in _CAUSES and not beside_text:
                unread[name] = error
            continue
        if suffix(name) == ".pdf" and not str(found[0].get(options.text_columns[0], "")).strip():
            scans.append(name)
        named = name_columns(PurePosixPath(path).name, dated=options.meta is None)
        records.append({"id": path} | {key: value for key, value in named.items() if key in found[0]})
        n_documents += len(found)
        yield from found
    if len(unread) > n_documents:  # what was read is then no more than a note beside the real texts
        others = f" Nor can {counted(len(unread) - 1, 'other file')} in {folder} be read as a text." * (len(unread) > 1)
        first = next(iter(unread.values()))
        raise UnknownStructure(f"{first}{others}", getattr(first, "likely", None))
    omissions = [
        f"Left out {counted(len(names), 'file')} in {folder}, {cause}: {listing(names, 20)}."
        for cause, names in left_out.items()
    ]
    if not records:
        raise InputError(" ".join([f"{folder} has no text files.", *omissions, "Save each document as plain text."]))
    if scans:
        text = f"Found no text in {counted(len(scans), 'PDF file')}: {listing(scans)}. A scan needs OCR first."
        notes.append(Note.warning("no-text-in-file", text))
    if omissions:
        example = f" For example, {next(iter(unread.values()))}" if unread else ""
        notes.append(Note.warning("files-left-out", " ".join(omissions) + example))
    notes += _name_notes(records, options)


def _file_records(file: FilePath, name: str, reader: FileReader) -> list[Record]:
    if suffix(file) in TABLE_SUFFIXES:
        raise UnknownStructure(f"{name} is a table among texts. Name it as the input, or as --meta, to use it.")
    if isinstance(file, Path) and not file.is_file():
        raise NotText(name)
    with open_bytes(file) as stream:
        return reader.records(stream, name, name.rpartition("/")[0])


def _name_notes(records: list[dict[str, str]], options: Options) -> list[Note]:
    """What the files' names gave, and the names whose parts do not line up with the others'."""
    sizes = [sum(key.startswith("name_") for key in record) for record in records]
    usual = Counter(sizes).most_common(1)[0][0]
    example = records[sizes.index(usual)]
    if len(example) == 1:
        return []
    columns = listing([f"{key} is {value}" for key, value in list(example.items())[1:] if value], 10)
    notes = [
        Note.choice("name-columns", f"Made columns from the files' names. In {listing([example['id']])}, {columns}.")
    ]
    odd = [record["id"] for record, size in zip(records, sizes, strict=True) if size != usual]
    if odd and any(name.lower().startswith("name_") for name in questions(options)):
        raise InputError(
            f"Most files' names have {usual} parts, so the columns name_1 and so on may be wrong for {listing(odd)}. "
            "Rename those files, or give the columns in a table with --meta."
        )
    return notes


def _without_side_files(files: Files, options: Options, notes: list[Note]) -> Files:
    given = [getattr(options, name) for name in ("meta", "stopwords", "phrases", "names", "themes", "keywords")]
    given += options.more_stopwords if isinstance(options.more_stopwords, list | tuple) else [options.more_stopwords]
    side_files = {os.path.realpath(path) for path in given if tables.is_path(path) and os.path.isfile(path)}
    names = set(map(os.path.basename, side_files))
    side = [
        name for name, file in files.items() if os.path.basename(name) in names and os.path.realpath(file) in side_files
    ]
    if side:
        notes.append(Note.choice("side-files", f"Took no documents from the files that options name: {listing(side)}."))
    if any(map(_SCANNED_PAGE.fullmatch, files)) and (about := list(filter(_ABOUT_THE_SCANS.fullmatch, files))):
        text = f"Passed over the files that only describe the export of the scanned pages: {listing(about)}."
        notes.append(Note.choice("export-files", text))
        side += about
    return {name: file for name, file in files.items() if name not in side}


def _wanted(name: str, hidden: list[str]) -> bool:
    """Whether a file may be a document. A hidden one is listed in `hidden`, unless the system made it."""
    if name.startswith(("._", "~$")) or name.lower() in _CLUTTER:
        return False
    if name.startswith("."):
        hidden.append(name)
    return not name.startswith(".")


def _files_in(folder: Path, hidden: list[str]) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}. Allow access, or move it away.")

    files: list[Path] = []
    seen: set[str] = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        ours = "store" in folders and any(Path(parent, "store").glob("topiccheck.*"))
        if (ours and seen) or os.path.realpath(parent) in seen:  # an earlier result, or a link that leads back
            hidden += [Path(parent).name] if ours else []
            folders.clear()
            continue
        seen.add(os.path.realpath(parent))
        folders[:] = sorted(name for name in folders if _wanted(name, hidden))
        files += [Path(parent, name) for name in names if _wanted(name, hidden)]
    return sorted(files, key=Path.as_posix)
