"""Progress, notes and errors on standard error."""

import contextlib
import logging
import os
import re
import sys
from collections.abc import Iterator

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from topiccheck import notes
from topiccheck.errors import InputError

CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Users' text, with nothing in it that a terminal would obey."""
    return CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        print(printable(prefix + record.getMessage()), file=sys.stderr)


@contextlib.contextmanager
def watched(quiet: bool) -> Iterator[notes.Progress]:
    """Show notes and a progress bar while a command works, and turn its failures into a message and an exit code."""
    console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
    bar = Progress(*columns, console=console, transient=True, disable=quiet or not console.is_terminal)
    task = bar.add_task("Starting", total=None)

    def show(stage: str, fraction: float) -> None:
        if stage != bar.tasks[0].description:
            bar.reset(task, total=1, description=stage)
        bar.update(task, completed=fraction)

    handler = _Notes()
    notes.logger.addHandler(handler)
    notes.logger.setLevel(logging.WARNING if quiet else logging.INFO)
    try:
        with contextlib.nullcontext() if bar.disable else bar:
            yield show
    except (InputError, OSError) as error:
        print(printable(f"Error: {error}"), file=sys.stderr)
        raise typer.Exit(2 if isinstance(error, InputError) else 1) from error
    except MemoryError as error:
        print("Error: out of memory. Lower --topics, --runs, --jobs or --max-vocabulary.", file=sys.stderr)
        raise typer.Exit(1) from error
    except KeyboardInterrupt:
        print("Stopped. The same command goes on from the last checkpoint.", file=sys.stderr, flush=True)
        os._exit(130)  # an ordinary exit would wait for threads that are inside a kernel
    finally:
        notes.logger.removeHandler(handler)
