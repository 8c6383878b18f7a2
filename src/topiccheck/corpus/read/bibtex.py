"""BibTeX files, with their LaTeX turned into plain text."""

import re
from collections.abc import Iterator
from typing import IO

from topiccheck.corpus.read.files import peek
from topiccheck.errors import InputError

_ENTRY = re.compile(r"^\s*@[a-z][a-z -]*[{(][^\n,=]*,\s*[\w-]+ *=", re.IGNORECASE | re.MULTILINE)
# Databases write types such as "Conference Paper" and "book-chapter", which the parser would take for comments.
_TYPE = re.compile(r"^[ \t]*@[A-Za-z][\w -]*?(?=\s*[{(][^\n,=]*,\s*[\w-]+\s*=)", re.MULTILINE)
_UNPARSED = re.compile(r"^\s*@.*[{(]|^\s*(title|abstract)\s*=", re.IGNORECASE | re.MULTILINE)
# A command that only says how its words look. pylatexenc drops the words of those that it does not know.
_WRAPPER = re.compile(r"\\(?!begin|end|frac|sqrt|[hv]space|foot)[A-Za-z]{4,}\*?(?=\{[^}])")


def is_bibtex(text: IO[str]) -> bool:
    return bool(_ENTRY.search(peek(text, 2000)))


def bibtex_records(text: IO[str], name: str) -> Iterator[dict[str, str]]:
    """A column for each field, and the columns key and entry_type. Databases repeat keys, so they are not ids."""
    import bibtexparser
    from bibtexparser import model
    from pylatexenc.latex2text import LatexNodes2Text

    latex = LatexNodes2Text()

    def plain(value: str, line: int) -> str:
        if "\\" not in value:
            return re.sub("[{}]", "", value)
        value = re.sub(r"\\(href|url|cite[a-z]*|(?:eq)?ref|label)\{[^}]*\}", "", value)
        value = re.sub(r"(?<!\\)\$(?=\d[\d.,]* [a-z]{3})", r"\\$", _WRAPPER.sub("", value))  # $6 million
        try:
            return latex.latex_to_text(re.sub(r"(?<!\\)([%&#])", r"\\\1", value))  # exports leave 5% unescaped
        except (LookupError, ValueError, TypeError, AttributeError, RecursionError) as error:
            raise _unreadable(name, line) from error

    source = _TYPE.sub(lambda kind: re.sub("[ -]+", "_", kind[0].strip()), text.read())
    for block in bibtexparser.parse_string(source).blocks:
        entry, line = block, (block.start_line or 0) + 1
        if isinstance(block, model.DuplicateBlockKeyBlock | model.DuplicateFieldKeyBlock):
            entry = block.ignore_error_block or block
        if isinstance(entry, model.Entry):
            fields = {field.key.lower(): plain(str(field.value), line).strip('"') for field in entry.fields}
            yield {"key": entry.key, "entry_type": entry.entry_type.lower()} | fields
        elif isinstance(entry, model.ParsingFailedBlock):
            raise _unreadable(name, line)
        if isinstance(entry, model.ImplicitComment) and _UNPARSED.search(entry.comment):
            raise _unreadable(name, line)


def _unreadable(name: str, line: int) -> InputError:
    return InputError(
        f"{name}, line {line}: this BibTeX entry cannot be read. "
        "Check its braces, commas and LaTeX commands, or export the references as RIS."
    )
