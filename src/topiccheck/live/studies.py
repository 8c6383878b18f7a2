"""The start page's list of studies. A study's title, and whether it was removed, are kept in a small file of its own.

So renaming or removing a study does not move its folder, and bookmarks and a coder's open tab go on working.
"""

import json
import shutil
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from topiccheck.corpus.columns import counted
from topiccheck.errors import InputError
from topiccheck.live.folders import PLAN_FILE, write_json
from topiccheck.store.disk import explain_disk
from topiccheck.store.folder import FORMAT_FILE
from topiccheck.store.log import LOG_FILE

ENTRY_FILE = "topiccheck-entry.json"
LONGEST_TITLE = 120


def read_entry(study: Path) -> dict[str, Any]:
    """Return a study's title, its start and whether it was removed. One made by a command gets them from its folder."""
    entry = {"title": study.name, "started": min(_times(study), default=time.time()), "removed": False}
    with suppress(OSError, ValueError, TypeError):
        return entry | json.loads((study / ENTRY_FILE).read_bytes())
    return entry


def change_entry(study: Path, **changes: Any) -> None:
    if "title" in changes:
        changes["title"] = " ".join(str(changes["title"]).split())
        if not 0 < len(changes["title"]) <= LONGEST_TITLE:
            raise InputError(f"Give the study a name of up to {LONGEST_TITLE} characters.")
    write_json(study / ENTRY_FILE, read_entry(study) | changes)


def describe_study(study: Path) -> dict[str, Any]:
    entry = read_entry(study)
    started, changed = _day(entry["started"]), _day(max(_times(study), default=entry["started"]))
    facts = [f"started {started}, {datetime.fromtimestamp(entry['started']):%H:%M}"]
    facts += [f"last changed {changed}"] if changed != started else []
    with suppress(OSError, ValueError, LookupError, TypeError):
        summary = json.loads((study / "summary.json").read_bytes())
        span = " to ".join(dict.fromkeys(summary.get("span", ())))
        facts.insert(0, counted(summary["topics"], "topic") + (f" in texts of {span}" if span else ""))
    return entry | {"facts": facts, "ours": is_deletable(study)}


def is_deletable(study: Path) -> bool:
    """Return whether the page made this folder. Any other may hold the only copy of someone's files."""
    return (study / PLAN_FILE).exists()


def delete_study(study: Path) -> None:
    if not (read_entry(study)["removed"] and is_deletable(study)):
        raise InputError("Only a study that was started on this page, and then removed, can be deleted from it.")
    with explain_disk(study, "Then try again."):
        shutil.rmtree(study)


def _times(study: Path) -> list[float]:
    paths = (study / name for name in (PLAN_FILE, FORMAT_FILE, LOG_FILE, "summary.json"))
    return [path.stat().st_mtime for path in paths if path.exists()]


def _day(seconds: float) -> str:
    moment = datetime.fromtimestamp(seconds)
    return f"{moment.day} {moment:%B %Y}"
