"""The user's lists: stop words, phrases and the words of counts."""

import csv
import re
from collections.abc import Iterable
from typing import Any

from topiccheck.corpus.columns import as_text, plain
from topiccheck.corpus.read.decoding import decoded
from topiccheck.corpus.read.files import FilePath, display_name, open_bytes
from topiccheck.corpus.read.tables import is_binary_table, is_path
from topiccheck.corpus.read.workbooks import read_sheets
from topiccheck.errors import InputError

_HEADER = re.compile(r"(stop[ _-]?)?words?|phrases?|terms?")


def read_entries(path: FilePath, encoding: str | None) -> list[str]:
    """The lines of a file or the rows of a workbook, without blank ones or the quotes that a spreadsheet adds."""
    name = display_name(path)
    with open_bytes(path) as stream:
        if is_binary_table(stream):
            rows = next(iter(read_sheets(stream, name).values()), [])
            lines = ["\t".join(row) for row in rows]
        else:
            with decoded(stream, name, encoding) as text:
                lines = list(text)
    entries = filter(None, map(str.strip, lines))
    return [next(csv.reader([entry]))[0] if re.fullmatch(r'"([^"]|"")+"', entry) else entry for entry in entries]


def read_items(source: Any, encoding: str | None, flag: str) -> list[str]:
    """Items from a list, or from a file in which lines, commas, semicolons or tabs part them and # starts a comment."""
    if not is_path(source):
        if not isinstance(source, Iterable):
            raise InputError(f"{flag} must be a file or a list, but is {source!r}.")
        return list(map(as_text, source))
    lines = [re.sub(r"(^|\s)(#(\s|$)|\|).*", "", line) for line in read_entries(source, encoding)]
    items = [item for line in lines for cell in re.split(r"[,;\t]", line) if (item := cell.strip(' "[]'))]
    return items[1:] if items and _HEADER.fullmatch(plain(items[0])) else items
