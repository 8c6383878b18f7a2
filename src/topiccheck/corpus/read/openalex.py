"""OpenAlex gives an abstract as a list of positions for each word."""

import json
from collections.abc import Mapping
from contextlib import suppress

from topiccheck.corpus.columns import Record

FIELD = "abstract_inverted_index"


def with_abstract(record: Record) -> Record:
    """The record with the abstract's words back in their order. In a table, the lists are written out as JSON."""
    index = record.get(FIELD)
    with suppress(ValueError, TypeError, OverflowError, RecursionError):  # any other value stays an ordinary cell
        index = json.loads(index) if isinstance(index, str) else index
        if isinstance(index, Mapping):
            placed = [(int(at), word) for word, places in index.items() if places is not None for at in places]
            record[FIELD] = " ".join(word for _, word in sorted(placed))
    return record
