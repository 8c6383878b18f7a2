"""A checksum of a value's content, which shows whether the inputs of some work have changed since it was done."""

import dataclasses
import hashlib
import weakref
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

_KNOWN: dict[int, str] = {}  # by id, for as long as a frozen dataclass lives: a model is read through only once


def fingerprint(value: Any) -> str:
    """Return the checksum of plain values, arrays, tables and dataclasses. Any other object counts by its repr."""
    if id(value) in _KNOWN:
        return _KNOWN[id(value)]
    digest = hashlib.sha256()
    if isinstance(value, np.ndarray) and value.dtype != object:
        digest.update(f"{value.dtype}{value.shape}".encode())
        digest.update(np.ascontiguousarray(value).data)
    else:
        digest.update(repr(_parts(value)).encode(errors="backslashreplace"))
    found = digest.hexdigest()[:32]
    if dataclasses.is_dataclass(value):
        _KNOWN[id(value)] = found
        weakref.finalize(value, _KNOWN.pop, id(value), None)
    return found


def _parts(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        value = [getattr(value, field.name) for field in dataclasses.fields(value) if field.compare]
    elif isinstance(value, sparse.csr_array):
        value = [
            np.array(value.shape),
            value.data,
            value.indices.astype(np.int32, copy=False),
            np.diff(value.indptr).astype(int),
        ]
    elif isinstance(value, pd.DataFrame):
        value = [(name, column.to_numpy()) for name, column in value.items()]
    elif isinstance(value, Mapping):
        value = list(value.items())
    elif isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [item if item is None or isinstance(item, str | int) else fingerprint(item) for item in value]
    return value
