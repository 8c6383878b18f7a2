"""All that a file or folder holds, however it is packed."""

import base64
import gzip
import io
import re
import sqlite3
import zipfile
import zlib
from contextlib import closing, suppress


def opened(content):
    """These bytes, and all that is packed in them."""
    yield content
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for name in archive.namelist():
                yield from opened(archive.read(name))
    elif content.startswith(b"\x93NUMPY"):
        yield content.replace(b"\0", b"")  # NumPy's texts have four bytes to a letter
    elif content.startswith(b"\x1f\x8b"):
        yield gzip.decompress(content)
    elif content[:20].lower().startswith(b"<!doctype"):
        for parcel in re.findall(rb"[A-Za-z0-9+/]{16,}={0,2}", content):
            with suppress(ValueError, zlib.error):
                yield zlib.decompress(base64.b64decode(parcel))


def unpacked(path):
    parts = []
    for file in filter(lambda one: one.is_file(), [path, *path.rglob("*")]):
        parts += opened(file.read_bytes())
        if file.suffix == ".sqlite":
            with closing(sqlite3.connect(file)) as database:
                parts += [line.encode() for line in database.iterdump()]
    return b"\n".join(parts).decode(errors="replace")
