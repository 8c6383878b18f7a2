"""Our data types in one .npz file: a JSON tree, and the arrays that it points to. Nothing is pickled.

In the tree, every object has one key, which says what kind of value it holds. docs/outputs.md lists them.
"""

import dataclasses
import io
import json
import math
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from topiccheck.checks.findings import Findings
from topiccheck.checks.study import Study
from topiccheck.corpus.types import Corpus, Tokens
from topiccheck.ensemble.types import Ensemble
from topiccheck.models.family import State
from topiccheck.models.run import Run
from topiccheck.models.shares import Shares
from topiccheck.notes import Note
from topiccheck.options import Options
from topiccheck.store.disk import replacing

TREE = "contents.json"

# These keys and the types' field names are the stored format. A new field needs a default, for older files.
RECORDS: dict[str, Any] = {
    "study": Study,
    "options": Options,
    "corpus": Corpus,
    "tokens": Tokens,
    "ensemble": Ensemble,
    "run": Run,
    "state": State,
    "shares": Shares,
    "findings": Findings,
    "note": Note,
}
_KINDS = {record: kind for kind, record in RECORDS.items()}

# What zipfile, json, NumPy and our own types raise on a file that is cut short, altered or not ours.
DAMAGE = (zipfile.BadZipFile, OSError, EOFError, LookupError, ValueError, TypeError, RuntimeError)


def pack(value: Any, path: Path) -> None:
    arrays: dict[int, tuple[str, np.ndarray]] = {}
    tree = _encode(value, arrays)
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        with io.TextIOWrapper(archive.open(TREE, "w", force_zip64=True), "ascii") as text:
            json.dump(tree, text, allow_nan=False)
        for name, array in arrays.values():
            with archive.open(name, "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def unpack(path: Path) -> Any:
    """Raises one of DAMAGE unless the file is whole."""
    with zipfile.ZipFile(path) as archive:
        # Every checksum comes first: an array with an altered header would not be read far enough to reach its own.
        if any(member.compress_type != zipfile.ZIP_STORED for member in archive.infolist()) or archive.testzip():
            raise zipfile.BadZipFile("a checksum does not match")
        arrays = {
            name: np.lib.format.read_array(archive.open(name), allow_pickle=False)
            for name in archive.namelist()
            if name != TREE
        }
        return _decode(json.loads(archive.read(TREE)), arrays)


def _encode(value: Any, arrays: dict[int, tuple[str, np.ndarray]]) -> Any:
    """The value's tree. Its arrays go into `arrays`, once each, however many fields share them."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else {"float": str(value)}
    if isinstance(value, list):
        return [_encode(item, arrays) for item in value]
    if isinstance(value, np.ndarray):
        return {"array": arrays.setdefault(id(value), (f"{len(arrays)}.npy", value))[0]}
    if isinstance(value, tuple):
        return {"tuple": _encode(list(value), arrays)}
    kind, fields = _fields(value)
    return {kind: {name: _encode(item, arrays) for name, item in fields.items()}}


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
    return _KINDS[type(value)], {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}


def _decode(node: Any, arrays: dict[str, np.ndarray]) -> Any:
    if isinstance(node, list):
        return [_decode(item, arrays) for item in node]
    if not isinstance(node, dict):
        return node
    [(kind, content)] = node.items()
    if kind == "float":
        return float(content)
    if kind == "array":
        return arrays[content]
    if kind == "tuple":
        return tuple(_decode(content, arrays))
    if kind in RECORDS:
        known = [field.name for field in dataclasses.fields(RECORDS[kind]) if field.name in content]
        return RECORDS[kind](**{name: _decode(content[name], arrays) for name in known})
    fields = {name: _decode(item, arrays) for name, item in content.items()}
    if kind == "csr":
        return sparse.csr_array((fields["data"], fields["indices"], fields["indptr"]), shape=fields["shape"])
    if kind == "column":
        return pd.Series(fields["values"], dtype=fields["dtype"])
    return {"dict": dict, "table": pd.DataFrame}[kind](fields)
