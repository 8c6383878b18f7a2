"""The data frames of Stata, SPSS and R, with labels in place of codes, and without what is declared missing."""

import io
import re
import warnings
from collections.abc import Mapping
from typing import IO, Any

import numpy as np
import pandas as pd

from topiccheck.corpus.columns import as_text, listing
from topiccheck.corpus.read.files import Damaged, peek
from topiccheck.corpus.read.nested import from_bytes
from topiccheck.errors import InputError

_PROGRAMS = re.compile(
    rb"(?P<Stata><stata_dta>|[f-s][\x01\x02]\x01\0)|(?P<SPSS>\$FL[23])|(?P<R>RD[XA][23]\n|X\n\0\0\0[\x02\x03])"
)
_STATA_PERIODS = {"%tm": "M", "%tq": "Q"}  # counted from the start of 1960


def program_of(stream: IO[bytes]) -> str | None:
    match = _PROGRAMS.match(peek(stream, 20))
    return match and match.lastgroup


def read_frames(stream: IO[bytes], name: str, encoding: str | None) -> dict[str, list[list[str]]]:
    """The header and rows of each data frame, by its name. Only R's files can hold several."""
    program, data = program_of(stream), stream.read()
    try:
        with warnings.catch_warnings(action="ignore"):  # about classes and formats that are read as plain values
            objects = _r_objects(data, encoding) if program == "R" else {name: _frame(data, program, encoding)}
    except Exception as error:  # the libraries fail on a damaged file in many ways
        raise Damaged(f"{name} cannot be read as data from {program} ({listing([error])}). Save it as CSV.") from error
    frames = {key: value for key, value in objects.items() if isinstance(value, pd.DataFrame)}
    if not frames:
        raise InputError(f"{name} holds no data frame, only: {listing(objects, 20)}. Save one with saveRDS.")
    return {
        key: [[as_text(from_bytes(cell, encoding, name)) for cell in row] for row in [frame, *frame.to_numpy(object)]]
        for key, frame in frames.items()
    }


def _labelled(values: Any, labels: Mapping[Any, str]) -> list[Any]:
    """Put labels in place of codes. A scale with labels at only some points keeps its numbers, apart from a 99."""
    cells = pd.Series(values)
    bare = cells[cells.notna() & ~cells.isin(list(labels))]
    if pd.api.types.is_numeric_dtype(cells) and bare.nunique():
        scale = cells[cells.between(bare.min() - 1, bare.max() + 1)].unique()
        anchored = min(scale) in labels and max(scale) in labels and len(scale) > cells.nunique() / 2
        if bare.nunique() > cells.nunique() / 2 or (anchored and bare.nunique() >= max(2, 0.4 * len(scale))):
            labels = {code: label for code, label in labels.items() if code not in scale}
    return [labels.get(cell, cell) for cell in cells]


def _frame(data: bytes, program: str | None, encoding: str | None) -> pd.DataFrame:
    import pyreadstat

    read: Any = pyreadstat.read_dta if program == "Stata" else pyreadstat.read_sav
    frame, about = read(io.BytesIO(data), encoding=encoding)
    for column in frame:
        if labels := about.variable_value_labels.get(column):
            frame[column] = _labelled(frame[column], labels)
        elif period := _STATA_PERIODS.get((about.original_variable_types[column] or "")[:3]):
            frame[column] = ["" if pd.isna(n) else str(pd.Period("1960-01", period) + int(n)) for n in frame[column]]
    return frame


def _r_objects(data: bytes, encoding: str | None) -> dict[str, Any]:
    import rdata

    classes = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "Date": lambda days, _: _r_times(86_400 * _floats(days), {}),
        "POSIXct": _r_times,
        "haven_labelled": _r_labelled,
        "labelled": _r_labelled,
    }
    several = data.startswith(b"RD")
    parsed = rdata.parser.parse_data(data, extension=".rda" if several else ".rds")
    value = rdata.conversion.convert(parsed, classes, default_encoding=encoding)
    return value if isinstance(value, dict) else {"one object": value}


def _floats(values: Any) -> np.ndarray:
    return np.ma.filled(np.ma.asarray(values).astype(float), np.nan)


def _r_times(seconds: Any, attributes: Mapping[str, Any]) -> np.ndarray:
    """As R shows them, in the zone that was saved with them."""
    zone = str(next(iter(attributes.get("tzone", ())), "")) or "UTC"
    moments = pd.DatetimeIndex(_floats(seconds).astype("datetime64[s]"), tz="UTC").tz_convert(zone).tz_localize(None)
    return np.array(list(map(as_text, moments)), str)


def _r_labelled(values: Any, attributes: Mapping[str, Any]) -> np.ndarray:
    """A column that the package haven has read from Stata or SPSS."""
    cells = pd.Series(np.asarray(values) if values.dtype.kind in "UO" else _floats(values))
    missing = cells.isin(list(attributes.get("na_values", ())))
    if "na_range" in attributes:
        missing |= cells.between(*attributes["na_range"])
    codes = attributes.get("labels")
    labels = {} if codes is None else dict(zip(codes.values.tolist(), codes[codes.dims[0]].values, strict=True))
    return np.array(list(map(as_text, _labelled(cells.mask(missing), labels))), str)
