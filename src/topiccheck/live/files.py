"""What the menu Files offers: each of a result's files with what it is, and zip files of many."""

import io
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from topiccheck.checks.catalogue import TABLES
from topiccheck.checks.study import Study
from topiccheck.report.prose.advice import in_plain_words
from topiccheck.store.disk import explain_disk
from topiccheck.store.documents import LONG_FILE, TEXTS_FILE, THEMES_FILE, WIDE_FILE
from topiccheck.workflows.output import RESULT_FILES
from topiccheck.workflows.result import Result

# The most wanted come first. Any other table says what it is itself.
_ABOUT = {
    "report.html": "One file that opens in any browser. It has only the columns that the study used.",
    "topics.csv": "Each topic, with its words, your name for it, its share and its verdict.",
    WIDE_FILE: "Each passage, with the columns of your file and its share of each topic.",
    LONG_FILE: "Each passage’s shares of the topics, a row for each.",
    "curves.csv": "Each topic’s share in each period, with its smooth curve and band.",
    "effects.csv": "How each topic’s share differs between groups, with intervals.",
    "passages.csv": "Typical and ordinary passages of each topic, to quote.",
    "topic_words.csv": "Each topic’s 100 most probable words.",
    TEXTS_FILE: "Each whole text’s share of each topic.",
    THEMES_FILE: "Each passage’s share of each theme.",
    "drift.csv": "Whether each topic’s wording changes over time or differs between groups.",
    "drift_words.csv": "The words in which it does.",
    "summary.json": "The settings, the main figures and the warnings, for a program to read.",
}


def described_files(folder: Path) -> list[tuple[str, str]]:
    """Return the name of each of the result's own files, and what it holds."""
    about = {f"{name}.csv": in_plain_words(table.doc) for name, table in TABLES.items()} | _ABOUT
    names = (name for name in dict.fromkeys([*_ABOUT, *RESULT_FILES]) if name in RESULT_FILES)
    return [
        (name, about.get(name, "From the comparison with other fits."))
        for name in names
        if (folder / name).is_file() and not (folder / name).is_symlink()
    ]


def results_zip(folder: Path, further: dict[str, bytes]) -> io.BytesIO:
    """Return a zip of the result's files. `further` has the names and contents of files to add to them."""
    return _zipped(folder, (folder / name for name, _ in described_files(folder)), further)


def replication_zip(study: Study, folder: Path) -> io.BytesIO:
    with scratch_in(folder) as scratch:
        Result(study, folder).export("replication", made := scratch / "replication")
        return _zipped(scratch, (path for path in sorted(made.rglob("*")) if path.is_file()), {})


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """Give a temporary folder inside the study's own, so that no text leaves that."""
    with explain_disk(folder, "Then try again."), tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
        yield Path(scratch)


def _zipped(folder: Path, paths: Iterable[Path], further: dict[str, bytes]) -> io.BytesIO:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=3, strict_timestamps=False) as archive:
        for path in paths:
            archive.write(path, path.relative_to(folder))
        for name, data in further.items():
            archive.writestr(name, data)
    content.seek(0)
    return content
