"""Files that hold documents and are no tables: which reader each needs, and the columns that its name adds."""

import io
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import IO

from topiccheck import limits
from topiccheck.corpus.columns import Record, counted, find_column, listing, plain
from topiccheck.corpus.read import archives, markup, tables
from topiccheck.corpus.read.decoding import decoded, guess_warning
from topiccheck.corpus.read.file_names import name_columns
from topiccheck.corpus.read.files import peek, plain_spaces, suffix
from topiccheck.corpus.read.formats import (
    chats,
    europresse,
    factiva,
    gutenberg,
    mail,
    nexis,
    ocr,
    pdf,
    proquest,
    pubmed,
    subtitles,
    tei,
    telegram,
    transcripts,
    unknown,
    word,
    xml_files,
)
from topiccheck.corpus.read.references import find_field
from topiccheck.corpus.read.text_cells import Turns, asks_for_speaker
from topiccheck.errors import InputError
from topiccheck.notes import Note
from topiccheck.options import Options

_PAGES = (".html", ".htm", ".xhtml")
SUFFIXES = (*_PAGES, ".xml", ".tei", ".vtt", ".srt", ".eml", ".mbox")
START = 2**20  # characters that show a file's format

Parsed = tuple[str, Iterable[Record]]  # what kind of file it was, as a note says it, and its documents

_PROLOGUE = r"\s*+(?:(?:<\?[^>]*>|<!--(?s:.)*?-->)\s*+)*+"
_HTML = re.compile(rf"{_PROLOGUE}(?:<!doctype html|<html[\s>])", re.I)
_XML = re.compile(rf"\s*<\?xml\s|{_PROLOGUE}(?:<!DOCTYPE |<(?P<root>[A-Za-z][\w.:-]*)(?:\s[^<>]*)?>\s*<[A-Za-z])")
# Exports that hold any number of documents, each with its own date.
_EXPORTS: dict[str, tuple[Callable[[str], bool], Callable[[str], Iterable[Record]]]] = {
    "news from Nexis": (nexis.is_nexis, nexis.nexis_records),
    "news from Factiva": (factiva.is_factiva, factiva.factiva_records),
    "the written messages of a WhatsApp chat": (chats.is_whatsapp, chats.whatsapp_messages),
    "the written messages of a Zoom chat": (chats.is_zoom_chat, chats.zoom_messages),
}
_PROQUEST, _EUROPRESSE, _TURNS = "records from ProQuest", "news from Europresse", "speakers taking turns"
_GUTENBERG = "books from Project Gutenberg, without its licence"
_REMEDIES = {
    _TURNS: " If the names are headings, --verbatim keeps them.",
    _GUTENBERG: " A book's number is not its year. Give the years in a table with --meta.",
}


def is_binary_document(stream: IO[bytes], name: str) -> bool:
    """Whether a file is read from its bytes, without being decoded as a whole."""
    archives.require_plain_packing(stream, name)
    return pdf.is_pdf(stream) or word.is_word(stream) or mail.is_mail(peek(stream, 100_000), suffix(name))


def _is_html(start: str, name: str) -> bool:
    return bool(_HTML.match(start[:5000])) or (suffix(name) in _PAGES and bool(re.search(r"</?\w+[\s>/]", start)))


def _is_xml(start: str, name: str) -> bool:
    """Whether a file is XML. One that merely begins with an HTML tag is a text, whose tags are removed later."""
    named = suffix(name) in (".xml", ".tei") and start.lstrip().startswith("<")
    return named or bool((match := _XML.match(start[:5000])) and not markup.is_html_tag(match["root"] or ""))


@dataclass
class FileReader:
    """Turns an input's files into records, and remembers what they were."""

    options: Options
    typed: bool  # whether a name and a colon may begin a speaker's turn
    _kinds: dict[str, list[str]] = field(default_factory=dict)  # the names of each kind's files
    _columns: dict[str, dict[str, None]] = field(default_factory=dict)
    _guesses: list[str] = field(default_factory=list)  # of encodings
    _headings: dict[str, None] = field(default_factory=dict)  # labels that were not taken for speakers
    _dated_by_name: bool = False

    def knows(self, start: str, name: str) -> bool:
        """Whether a text file that begins so is more than lines of prose or a table."""
        tests = [subtitles.is_subtitles, proquest.is_proquest, gutenberg.is_gutenberg]
        start = plain_spaces(start)
        marked = suffix(name) in SUFFIXES or _is_html(start, name) or _is_xml(start, name)
        exported = any(test(start) for test in [*tests, *(test for test, _ in _EXPORTS.values())])
        return marked or exported or mail.is_mail(start[:100_000].encode(errors="replace"), "")

    def turns(self, text: str) -> Turns | None:
        if not self.typed:
            return None
        text = plain_spaces(text)
        labels = transcripts.recurring_labels(text, self._wants_speakers)
        if not (turns := transcripts.typed_turns(text, labels, self._wants_speakers)):
            self._headings |= dict.fromkeys(label[1] for label in labels)
        return turns

    def records(self, stream: IO[bytes], name: str, folder: str) -> list[Record]:
        """Return a file's documents, with the columns id and folder and any that its name gives."""
        kind, parsed = self._parsed(stream, name)
        records, column = list(parsed), self.options.text_columns[0]
        named = name_columns(PurePosixPath(name).name, dated=self.options.meta is None)
        exported = kind in (*_EXPORTS, _PROQUEST, _EUROPRESSE)
        several = exported or len(records) > 1
        for number, own in enumerate(records, 1):
            if kind == _GUTENBERG and named.get("year") == (own.pop("number") or PurePosixPath(name).stem):
                named.pop("year")
            if not exported and "text" in own and not find_column(own, column):
                own[column] = own.pop("text")
            own = {key: self._cell(cell) for key, cell in own.items() if plain(key) not in self.of_meta}
            own_id = own.pop(find_column(own, "id") or "id", "")
            if (several or kind == "mail") and (own.get("date") or own.get("year")):
                named = {key: value for key, value in named.items() if key not in ("year", "date")}
            self._dated_by_name |= "year" in named
            identity = {"id": f"{name}:{own_id or number}" if several else name, "folder": folder}
            records[number - 1] = identity | own | named
            if kind:
                found = [key for key in own if own[key] and not find_column([*self.options.text_columns, "text"], key)]
                self._columns.setdefault(kind, {}).update(dict.fromkeys(found))
        if kind:
            self._kinds.setdefault(kind, []).append(name)
        return records or [{"id": name, "folder": folder, column: ""}]

    def notes(self) -> list[Note]:
        notes = guess_warning(self._guesses)
        for kind, names in self._kinds.items():
            files = names[0] if len(names) == 1 else f"{counted(len(names), 'file')} ({listing(names, 2)})"
            columns = list(self._columns.get(kind, ()))
            text = f"Read {files} as {kind}" + (f", with the columns {listing(columns, 8)}." if columns else ".")
            brief = "" if kind in _REMEDIES else f"{counted(len(names), 'file')} read as {kind}"
            notes.append(Note.choice("file-format", text + _REMEDIES.get(kind, ""), brief))
        if self._dated_by_name:
            text = "Took the column year from the files' names. If those numbers are no years, give dates with --meta."
            notes.append(Note.choice("year-from-name", text, "years from the files' names"))
        if self._headings:
            text = f"Kept the labels that begin paragraphs as words: {listing(self._headings)}."
            notes.append(Note.choice("labels-kept", f"{text} If they are speakers, add --by speaker."))
        return notes

    @cached_property
    def of_meta(self) -> set[str]:
        """The columns of --meta, which take the place of a file's own."""
        if self.options.meta is None:
            return set()
        first = next(tables.read_records(self.options.meta, self.options, self.options.id or "id", []), {})
        return set(map(plain, first)) - {"id", "text", *map(plain, self.options.text_columns)}

    @cached_property
    def _wants_speakers(self) -> bool:
        return asks_for_speaker(self.options) and "speaker" not in self.of_meta

    def _cell(self, cell: str | Turns) -> str | Turns:
        return str(cell) if isinstance(cell, Turns) and "speaker" in self.of_meta else cell

    def _parsed(self, stream: IO[bytes], name: str) -> Parsed:
        if is_binary_document(stream, name):
            if pdf.is_pdf(stream):
                return self._prose(pdf.read_pdf(stream, name))
            if word.is_word(stream):
                return self._prose(word.read_word(stream, name))
            return "mail", mail.mail_records(stream, name, self.options.encoding, self._guesses)
        guesses: list[str] = []
        with decoded(stream, name, self.options.encoding, guesses) as lines:
            text = self._whole(lines, name)
        start = text[:START]
        unknown.refuse_pictures(start, name)
        if _is_xml(start, name) and not _is_html(start, name):
            stream.seek(0)  # where we could only guess the encoding, the parser reads the one that the file declares
            return self._xml(markup.parse_xml(stream.read() if guesses else text, name), name)
        if mail.is_mail(start[:100_000].encode(errors="replace"), suffix(name)):  # saved again, as UTF-16
            return "mail", mail.mail_records(io.BytesIO(text.encode(errors="replace")), name, None, self._guesses)
        parsed = self._page(markup.parse_html(text, name)) if _is_html(start, name) else self._prose(text)
        if not parsed[0]:
            unknown.refuse_structure(start, name, self.options.verbatim)
        self._guesses += guesses
        return parsed

    def _whole(self, text: IO[str], name: str) -> str:
        """All of a file. One that can only be a single document is refused before it is read to its end."""
        start = text.read(limits.MAX_DOCUMENT_CHARACTERS)
        stays_whole = self.options.split == "none"
        if stays_whole and len(start) == limits.MAX_DOCUMENT_CHARACTERS and not self.knows(start[:START], name):
            raise InputError(
                f"{name} has more than {limits.MAX_DOCUMENT_CHARACTERS:,} characters, the limit for one document. "
                "Leave out --split none, so that it is cut into passages."
            )
        return start + text.read()

    def _xml(self, root: markup.Element, name: str) -> Parsed:
        columns, kind = self.options.text_columns, markup.tag(root)
        if tei.is_tei(root):
            return "TEI", tei.tei_records(root)
        if kind in ("alto", "PcGts"):
            return "scanned pages", [{"text": ocr.alto_text(root) if kind == "alto" else ocr.page_text(root)}]
        if kind == "PPSResponse" and find_column(columns, "text"):
            return "news from Factiva", factiva.factiva_xml_records(root)
        if kind == "PubmedArticleSet" and all(find_field(["text", *pubmed.COLUMNS], one) for one in columns):
            return "references from PubMed", pubmed.pubmed_records(root, columns)
        if records := list(xml_files.xml_records(root, columns)):
            return "XML", records
        raise unknown.xml_question(root, name, columns[0])

    def _page(self, root: markup.Element) -> Parsed:
        if europresse.europresse_articles(root):
            return _EUROPRESSE, europresse.europresse_records(root)
        if factiva.factiva_articles(root) and markup.with_class(root, "articleParagraph"):
            return "news from Factiva", factiva.factiva_page_records(root)
        if telegram.is_telegram_page(root):
            return "the written messages of a Telegram chat", telegram.telegram_page_messages(root)
        own = xml_files.page_record(root)
        kind, records = self._prose(own.pop("text"))
        return kind or "HTML", (record | own for record in records) if kind in ("", _TURNS) else records

    def _prose(self, text: str) -> Parsed:
        spaced = plain_spaces(text)
        start = spaced[:START]
        if subtitles.is_subtitles(start):
            return "subtitles", [{"text": subtitles.subtitle_text(spaced, self.typed, self._wants_speakers)}]
        if proquest.is_proquest(start):
            return _PROQUEST, proquest.proquest_records(spaced, self.options.text_columns)
        for kind, (recognises, records) in _EXPORTS.items():
            if recognises(start):
                return kind, records(spaced)
        if gutenberg.is_gutenberg(start):
            return _GUTENBERG, gutenberg.gutenberg_records(spaced)
        if turns := self.turns(text):
            return _TURNS, [{"text": turns}]
        return "", [{"text": text}]
