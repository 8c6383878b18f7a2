"""Remake this study's tables in the folder `remade`, and say whether they match those in `tables`.

    python -m pip install -r requirements.txt
    python replicate.py

If the folder has only checksums of the texts, name the original input: python replicate.py speeches.csv
The exit code is 0 if every table matches, 1 if any differs, and 2 if they could not be made.
"""

import importlib.util
import sys
import tempfile
import zipfile
from pathlib import Path


def is_installed(archive: zipfile.ZipFile) -> bool:
    """Whether this Python has the very topiccheck that made the study."""
    found = importlib.util.find_spec("topiccheck")
    if found is None or found.origin is None:
        return False
    root = Path(found.origin).parent.parent
    names = [name for name in archive.namelist() if name.startswith("topiccheck/")]
    return all((root / name).is_file() and (root / name).read_bytes() == archive.read(name) for name in names)


def run(folder: Path, inputs: list[Path]) -> int:
    try:
        import typer

        from topiccheck.cli.terminal import printable, watched
        from topiccheck.workflows.sharing.remake import remake
    except ImportError as error:
        print(f"{error}. First run: python -m pip install -r requirements.txt", file=sys.stderr)
        return 2
    try:
        with watched(quiet=not sys.stderr.isatty()) as progress:
            matches, lines = remake(folder, inputs, progress)
    except typer.Exit:  # the cause has been printed
        return 2
    print(printable("\n".join(lines)))
    return 0 if matches else 1


if __name__ == "__main__":
    here = Path(__file__).resolve().parent
    with (
        zipfile.ZipFile(here / "topiccheck.zip") as source,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as copy,
    ):
        if not is_installed(source):
            source.extractall(copy)
            sys.path.insert(0, copy)
        sys.exit(run(here, [Path(name) for name in sys.argv[1:]]))
