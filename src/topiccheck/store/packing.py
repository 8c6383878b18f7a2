"""Our data types in one .npz file: a JSON tree, and the arrays that it points to. Nothing is pickled.

Strings, numbers, booleans, null and lists stand for themselves. Every other value is an object with one key: "array"
names a .npy member, "float" is "nan", "inf" or "-inf", "tuple" and "dict" hold their items, "csr" is a sparse matrix,
and "table" has a "column" for each name, with a pandas dtype and its values. "again" is the number, from 0, of a table
that stands earlier in the tree. Any other key is a kind in records.py.
"""

import json
import math
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from topiccheck.store.disk import replacing
from topiccheck.store.records import from_record, to_record

Build = Callable[[str, dict[str, Any]], Any]
TREE = "contents.json"

# What zipfile, json, NumPy and our own types raise on a file that is cut short, altered or not ours.
DAMAGE = (zipfile.BadZipFile, OSError, EOFError, LookupError, ValueError, TypeError, RuntimeError)


def pack(value: Any, path: Path) -> None:
    arrays: dict[int, tuple[str, np.ndarray]] = {}
    tree = _encode(value, arrays, {})
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(TREE), json.dumps(tree, allow_nan=False))
        for name, array in arrays.values():
            with archive.open(name, "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def unpack(path: Path, build: Build = from_record) -> Any:
    """Raises one of DAMAGE unless the file is whole. `build` makes a value from a record's kind and its fields."""
    with zipfile.ZipFile(path) as archive:
        # Every checksum comes first: an array with an altered header would not be read far enough to reach its own.
        if any(member.compress_type != zipfile.ZIP_STORED for member in archive.infolist()) or archive.testzip():
            raise zipfile.BadZipFile("a checksum does not match")
        arrays = {
            name: np.lib.format.read_array(archive.open(name), allow_pickle=False)
            for name in archive.namelist()
            if name != TREE
        }
        return _decode(json.loads(archive.read(TREE)), arrays, [], build)


def _encode(value: Any, arrays: dict[int, tuple[str, np.ndarray]], tables: dict[int, int]) -> Any:
    """The value's tree. Its arrays go into `arrays`, once each, however many fields share them."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else {"float": str(value)}
    if isinstance(value, list):
        return [item if type(item) is str else _encode(item, arrays, tables) for item in value]
    if isinstance(value, np.ndarray):
        return {"array": arrays.setdefault(id(value), (f"{len(arrays)}.npy", value))[0]}
    if isinstance(value, tuple):
        return {"tuple": _encode(list(value), arrays, tables)}
    if isinstance(value, pd.DataFrame):
        if id(value) in tables:
            return {"again": tables[id(value)]}
        tables[id(value)] = len(tables)
    kind, fields = _fields(value)
    return {kind: {name: _encode(item, arrays, tables) for name, item in fields.items()}}


def _fields(value: Any) -> tuple[str, dict[str, Any]]:
    if isinstance(value, dict):
        return "dict", value
    if isinstance(value, sparse.csr_array):
        return "csr", {name: getattr(value, name) for name in ("data", "indices", "indptr", "shape")}
    if isinstance(value, pd.DataFrame):
        return "table", dict(value.items())
    if isinstance(value, pd.Series):
        plain = isinstance(value.dtype, np.dtype) and value.dtype != object
        values = value.to_numpy() if plain else value.to_numpy(object, na_value=None).tolist()
        return "column", {"dtype": str(value.dtype), "values": values}
    return to_record(value)


def _decode(node: Any, arrays: dict[str, np.ndarray], tables: list[pd.DataFrame], build: Build) -> Any:
    if isinstance(node, list):
        return [item if type(item) is str else _decode(item, arrays, tables, build) for item in node]
    if not isinstance(node, dict):
        return node
    [(kind, content)] = node.items()
    if kind == "float":
        return float(content)
    if kind == "array":
        return arrays[content]
    if kind == "again":
        return tables[content]
    if kind == "tuple":
        return tuple(_decode(content, arrays, tables, build))
    fields = {name: _decode(item, arrays, tables, build) for name, item in content.items()}
    if kind == "csr":
        return sparse.csr_array((fields["data"], fields["indices"], fields["indptr"]), shape=fields["shape"])
    if kind == "column":
        values, dtype = fields["values"], fields["dtype"]
        return values if isinstance(values, np.ndarray) else pd.Series(values, dtype=dtype)
    if kind == "table":
        tables.append(pd.DataFrame(fields))
        return tables[-1]
    return fields if kind == "dict" else build(kind, fields)
