"""Data frames of any library, and lists or dicts that make one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import narwhals as nw
import pandas as pd

from topiccheck.corpus.columns import Record, distinct_names
from topiccheck.errors import InputError


def frame_records(source: Any, name: str, needed: Sequence[str | None]) -> Iterator[Record]:
    if isinstance(source, Mapping | list):
        try:
            source = pd.DataFrame(source, dtype=object)
        except ValueError as error:
            raise InputError(f"The columns do not make a table ({error}). Give lists of one length.") from error
    if isinstance(source, pd.Series):
        source = source.to_frame()
    rows: Iterable[tuple[Any, ...]]
    if isinstance(source, pd.DataFrame):
        if any(level is not None and level not in source.columns for level in source.index.names):
            source = source.reset_index(allow_duplicates=True)
        header, rows = list(source.columns), source.itertuples(index=False, name=None)
    else:
        frame = nw.from_native(source, pass_through=True)
        frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
        if not isinstance(frame, nw.DataFrame):
            raise InputError(f"A {type(source).__name__} is not a table. Give a data frame or the path of a file.")
        header, rows = frame.columns, frame.iter_rows()
    names = distinct_names(header, name, needed)
    return (dict(zip(names, row, strict=True)) for row in rows)
