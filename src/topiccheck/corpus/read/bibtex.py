"""BibTeX files, with their LaTeX turned into plain text."""

import re
from collections.abc import Iterator
from typing import IO

from topiccheck.corpus.read.decoding import peek
from topiccheck.errors import InputError

_ENTRY = re.compile(r"^\s*@[a-z]+ *[{(][^\n,=]*,\s*[\w-]+ *=", re.IGNORECASE | re.MULTILINE)


def is_bibtex(text: IO[str]) -> bool:
    return bool(_ENTRY.search(peek(text, 2000)))


def bibtex_records(text: IO[str], name: str) -> Iterator[dict[str, str]]:
    """A column for each field, and the columns key and entry_type. Databases repeat keys, so they are not ids."""
    import bibtexparser
    from bibtexparser import model
    from pylatexenc.latex2text import LatexNodes2Text

    latex = LatexNodes2Text()

    def plain(value: str) -> str:
        if "\\" not in value:
            return re.sub("[{}]", "", value)
        return latex.latex_to_text(re.sub(r"(?<!\\)([%&#])", r"\\\1", value))  # exports leave 5% unescaped

    for block in bibtexparser.parse_string(text.read()).blocks:
        entry = block
        if isinstance(block, model.DuplicateBlockKeyBlock | model.DuplicateFieldKeyBlock):
            entry = block.ignore_error_block or block
        if isinstance(entry, model.Entry):
            fields = {field.key.lower(): plain(str(field.value)).strip('"') for field in entry.fields}
            yield {"key": entry.key, "entry_type": entry.entry_type.lower()} | fields
        elif isinstance(entry, model.ParsingFailedBlock):
            raise InputError(
                f"{name}, line {(block.start_line or 0) + 1}: this BibTeX entry cannot be read. "
                "Check that its braces pair up and that commas part its fields, or export the references as RIS."
            )
