"""The log of judgements on disk: a SQLite file to which rows are only ever added.

SQLite keeps its usual rollback journal, so the file is whole by itself between writes and a synced folder can copy it.
Its own lock lets several programs add to it at once.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from topiccheck.errors import InputError
from topiccheck.judgements.codebook import CODE, SUBJECT
from topiccheck.judgements.log import Entry, Log

LOG_FILE = "store/judgements.sqlite"
PATIENCE = 30  # seconds to wait for another program's write
SMALLEST_PAGE = 512  # bytes, of which a whole SQLite file has a multiple
_TABLE = "entries (number INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, entry TEXT NOT NULL, checksum INTEGER NOT NULL)"
_REFUSALS = tuple(f"SQLITE_{name}" for name in ("FULL", "IOERR", "BUSY", "LOCKED", "READONLY", "CANTOPEN", "PERM"))


def read_log(folder: Path, known: Log | None = None) -> Log:
    """Return the folder's log, which is empty if there is none. Entries that are `known` are not read again."""
    if not (folder / LOG_FILE).exists():
        return Log()
    entries = {entry.id: entry for entry in known.entries} if known else {}
    with _opened(folder) as database:
        if not database.execute("SELECT name FROM sqlite_master").fetchall():
            return Log()  # its first write was cut short
        ids = [name for (name,) in database.execute("SELECT id FROM entries ORDER BY number")]
        for name in set(ids) - entries.keys():
            row = database.execute("SELECT entry, checksum FROM entries WHERE id = ?", [name]).fetchone()
            if row is None or zlib.crc32(str(row[0]).encode()) != row[1]:
                raise damaged_log(folder, "an entry has been altered")
            record = json.loads(row[0])
            entries[name] = Entry(**record | {"changes": tuple((tuple(key), new) for key, new in record["changes"])})
    return Log(tuple(entries[name] for name in ids))


def append_log(folder: Path, log: Log) -> None:
    """Add the entries that the folder's log lacks, either all of them or none."""
    with _opened(folder) as database:
        database.execute("BEGIN IMMEDIATE")
        database.execute(f"CREATE TABLE IF NOT EXISTS {_TABLE}")
        stored = {name for (name,) in database.execute("SELECT id FROM entries")}
        texts = {entry.id: json.dumps(vars(entry)) for entry in log.entries if entry.id not in stored}
        rows = [(name, text, zlib.crc32(text.encode())) for name, text in texts.items()]
        database.executemany("INSERT INTO entries (id, entry, checksum) VALUES (?, ?, ?)", rows)
        database.execute("COMMIT")


def share_codes(folder: Path, others: list[Path], known: Log) -> None:
    """Copy the entries that hold for any fit, such as codes, between the logs of several fits of one study."""
    others = [other for other in others if (other / LOG_FILE).exists()]
    logs = {one: read_log(one, known) for one in (folder, *others)} if others else {}
    for one, log in logs.items():
        shared = log
        for theirs in logs.values():
            shared = shared.extended(entry for entry in theirs.entries if _is_shared(entry))
        if shared is not log:
            append_log(one, shared)


def _is_shared(entry: Entry) -> bool:
    """Whether an entry also belongs in other fits' logs. They ignore whatever it says about this fit's topics."""
    return not entry.fit or bool(entry.undoes) or any(key[0] in (SUBJECT, CODE) for key, _ in entry.changes)


def damaged_log(folder: Path, cause: str) -> InputError:
    return InputError(
        f"The store in {folder} is damaged: {LOG_FILE} should hold your names and codes, but {cause}. If the folder is "
        "being synced, wait for that to end. Otherwise copy the file from a backup, or audit again into another folder."
    )


@contextmanager
def _opened(folder: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(folder / LOG_FILE, PATIENCE, isolation_level=None)) as database:
            yield database
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        if not getattr(error, "sqlite_errorname", "").startswith(_REFUSALS):
            raise damaged_log(folder, f"it cannot be read ({error})") from error
        raise InputError(
            f"Cannot use {folder / LOG_FILE} ({error}), so this was not saved. See that the disk has room and that "
            "the folder can be written, and then try again."
        ) from error
