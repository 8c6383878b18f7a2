"""Files that hold documents and are no tables: news exports, web pages, XML, transcripts and plain text."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import IO

from topiccheck import limits
from topiccheck.corpus.columns import Record, counted, find_column, listing, plain
from topiccheck.corpus.read import markup, nexis, proquest, tables, tei, transcripts, xml_files
from topiccheck.corpus.read.decoding import plain_spaces, suffix
from topiccheck.corpus.read.file_names import name_columns
from topiccheck.corpus.read.text_cells import Turns, asks_for_speaker
from topiccheck.errors import InputError
from topiccheck.notes import Note
from topiccheck.options import Options

SUFFIXES = (".html", ".htm", ".xhtml", ".xml", ".tei", ".vtt", ".srt")

_PROLOGUE = r"\s*+(?:(?:<\?[^>]*>|<!--(?s:.)*?-->)\s*+)*+"
_HTML = re.compile(rf"{_PROLOGUE}(?:<!doctype html|<html[\s>])", re.I)
_XML = re.compile(rf"\s*<\?xml\s|{_PROLOGUE}<(?:!DOCTYPE )?(?:TEI|teiCorpus)\b")
_NEWS = ("news from Nexis", "records from ProQuest")


@dataclass
class FileReader:
    """Turns the texts of an input's files into records, and remembers what they were."""

    options: Options
    typed: bool  # whether a name and a colon may begin a speaker's turn
    _kinds: dict[str, list[str]] = field(default_factory=dict)  # the names of each kind's files
    _columns: dict[str, dict[str, None]] = field(default_factory=dict)
    hint: str = ""  # how else the last file could be read

    def knows(self, start: str, name: str) -> bool:
        """Whether a text file that begins so is more than lines of prose or a table."""
        tests = (_HTML.match, _XML.match, transcripts.is_subtitles, nexis.is_nexis, proquest.is_proquest)
        start = plain_spaces(start)
        return suffix(name) in SUFFIXES or any(test(start) for test in tests)

    def turns(self, text: str) -> Turns | None:
        sure = asks_for_speaker(self.options) and "speaker" not in self.of_meta
        return transcripts.typed_turns(plain_spaces(text), sure) if self.typed else None

    def whole(self, text: IO[str], name: str) -> str:
        """All of a file. One that can only be a single document is refused before it is read to its end."""
        start = text.read(limits.MAX_DOCUMENT_CHARACTERS)
        if len(start) == limits.MAX_DOCUMENT_CHARACTERS and not (
            self.options.split or self.knows(start[: 2**20], name)
        ):
            raise InputError(
                f"{name} has more than {limits.MAX_DOCUMENT_CHARACTERS:,} characters, the limit for one document. "
                "Cut long texts into parts with --split sentences."
            )
        return start + text.read()

    def records(self, text: str, name: str, folder: str) -> list[Record]:
        """With the columns id and folder, and those of the file's name. The dates in a name are left to --meta."""
        kind, records = self._parsed(text, name)
        named = name_columns(PurePosixPath(name).name, dated=self.options.meta is None)
        several = kind in _NEWS or len(records) > 1
        column = self.options.text_columns[0]
        for number, own in enumerate(records, 1):
            if kind not in _NEWS and "text" in own and not find_column(own, column):
                own[column] = own.pop("text")
            own = {key: self._cell(cell) for key, cell in own.items() if plain(key) not in self.of_meta}
            own_id = own.pop(find_column(own, "id") or "id", "")
            if several and own.get("date"):
                named = {key: value for key, value in named.items() if key not in ("year", "date")}
            identity = {"id": f"{name}:{own_id or number}" if several else name, "folder": folder}
            records[number - 1] = identity | own | named
            if kind:
                found = [key for key in own if own[key] and not find_column([*self.options.text_columns, "text"], key)]
                self._columns.setdefault(kind, {}).update(dict.fromkeys(found))
        if kind:
            self._kinds.setdefault(kind, []).append(name)
        return records or [{"id": name, "folder": folder, column: ""}]

    def notes(self) -> list[Note]:
        notes = []
        for kind, names in self._kinds.items():
            files = names[0] if len(names) == 1 else f"{counted(len(names), 'file')} ({listing(names, 2)})"
            columns = list(self._columns.get(kind, ()))
            text = f"Read {files} as {kind}" + (f", with the columns {listing(columns, 8)}." if columns else ".")
            notes.append(Note.choice("file-format", text))
        return notes

    @cached_property
    def of_meta(self) -> set[str]:
        """The columns of --meta, which take the place of a file's own."""
        if self.options.meta is None:
            return set()
        first = next(tables.read_records(self.options.meta, self.options, self.options.id or "id", []), {})
        return set(map(plain, first)) - {"id", "text", *map(plain, self.options.text_columns)}

    def _cell(self, cell: str | Turns) -> str | Turns:
        return str(cell) if isinstance(cell, Turns) and "speaker" in self.of_meta else cell

    def _parsed(self, text: str, name: str) -> tuple[str, list[Record]]:
        start, columns, kind, own = text[:5000], self.options.text_columns, "", {}
        if _HTML.match(start) or (suffix(name) in (".html", ".htm", ".xhtml") and "<" in text):
            kind, own = "HTML", xml_files.page_record(markup.parse_html(text, name))
            text = own.pop("text")
        elif _XML.match(start) or (suffix(name) in (".xml", ".tei") and start.lstrip().startswith("<")):
            root = markup.parse_xml(text, name)
            if tei.is_tei(root):
                return "TEI", list(tei.tei_records(root))
            if records := list(xml_files.xml_records(root, columns)):
                return "XML", records
            if likely := xml_files.likely_records(root):
                self.hint = f" Or name an element that holds a document, as in --text {listing([likely])}."
            if len(columns) > 1 or columns[0] != Options.text:
                raise InputError(f'{name} has no element "{columns[0]}". Leave out --text to read it all.{self.hint}')
            return "XML", [{"text": xml_files.xml_text(root)}]
        elif transcripts.is_subtitles(plain_spaces(start)):
            return "subtitles", [{"text": transcripts.subtitle_text(plain_spaces(text))}]
        spaced = plain_spaces(text)
        if proquest.is_proquest(spaced[: 2**20]):
            return _NEWS[1], list(proquest.proquest_records(spaced, columns))
        if nexis.is_nexis(spaced[: 2**20]):
            return _NEWS[0], list(nexis.nexis_records(spaced))
        if turns := self.turns(text):
            return "speakers taking turns", [{"text": turns} | own]
        return kind, [{"text": text} | own]
