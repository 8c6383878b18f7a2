"""One field of a reference under the names that different databases give it."""

from collections.abc import Iterable

import pandas as pd

from topiccheck.corpus.columns import counted, find_column, listing, plain, questions
from topiccheck.notes import Note
from topiccheck.options import Options

_FIELDS = {
    "abstract": ("abstract", "ab", "n2", "abstract note", "abstract_inverted_index"),
    "title": ("title", "ti", "t1", "article title", "document title"),
    "year": ("year", "py", "publication year", "pubyear", "publication_year"),
    "doi": ("doi", "di", "do"),
    "authors": ("authors", "author", "au"),
    "source": ("source title", "journal", "publication title", "jt", "jf", "t2", "jo", "so"),
    "keywords": ("author keywords", "keywords", "de", "kw", "ot"),
}
_FIELD_OF = {name: field for field, names in _FIELDS.items() for name in names}
_DATES = ("ea", "early access date", "c6", "da", "dp")  # they hold the year of a record that has no other


def other_names(name: str) -> tuple[str, ...]:
    return _FIELDS.get(_FIELD_OF.get(plain(name), ""), (name,))


def find_field(columns: Iterable[str], name: str) -> str | None:
    """The column of this name, or else the same field under another."""
    found = {plain(column): column for column in reversed(list(columns))}
    return next((found[one] for one in map(plain, (name, *other_names(name))) if one in found), None)


def are_references(table: pd.DataFrame, options: Options) -> bool:
    fields = {_FIELD_OF.get(plain(name)) for name in (*options.text_columns, *table.columns)} - {None}
    return "abstract" in fields and len(fields) >= 3


def join_fields(table: pd.DataFrame, several: bool, options: Options, notes: list[Note]) -> None:
    """Each name of a field gets the values that the others have, so that any of them serves for all references.

    Unless there are several inputs, only the year is filled in.
    """
    for name in questions(options):
        if not find_column(table.columns, name) and (same := find_field(table.columns, name)):
            table[name] = table[same]
    joined = []
    for field, names in _FIELDS.items():
        columns = [column for name in names if (column := find_column(table.columns, name))]
        if not columns or field == "abstract" or not (several or field == "year"):
            continue
        others = [table[column] for column in columns]
        if field == "year":
            dates = filter(None, (find_column(table.columns, name) for name in _DATES))
            others += [table[date].str.extract(r"\b((?:1[5-9]|20)\d\d)\b")[0].fillna("") for date in dates]
        for column in columns:
            n_empty = int((table[column] == "").sum())
            for other in others:
                table[column] = table[column].where(table[column] != "", other)
            if n_filled := n_empty - int((table[column] == "").sum()):
                joined.append(f"{column} ({counted(n_filled, 'row')})")
    if joined:
        text = f"Filled empty cells of the references from the same field under another name: {listing(joined, 8)}."
        notes.append(Note.choice("reference-fields-joined", text))
