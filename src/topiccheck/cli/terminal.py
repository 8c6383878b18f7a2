"""Progress, notes and errors on standard error."""

import contextlib
import logging
import os
import re
import sys
from collections.abc import Iterator

import typer
from rich.console import Console, RenderableType
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.text import Text

from topiccheck import notes
from topiccheck.errors import InputError

CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
PROVISIONAL = 5  # topics of the first look, where the output is no terminal and so cannot be erased
SAID: set[str] = set()  # the notes that the latest command has shown, which its summary does not repeat


def printable(text: str) -> str:
    """Return the text with its control characters escaped, so that a terminal obeys none of them."""
    return CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


class _Bar(Progress):
    """The progress bar. What stands `above` it leaves the screen when it does."""

    above = ""

    def get_renderables(self) -> Iterator[RenderableType]:
        if self.above:
            yield Text(self.above, no_wrap=True, overflow="ellipsis")
        yield from super().get_renderables()


class _Notes(logging.Handler):
    """Shows each note once. Routine choices share one paragraph."""

    def __init__(self, bar: _Bar) -> None:
        super().__init__()
        self._bar, self._choices = bar, list[str]()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) in SAID:
            return
        SAID.add(message)
        if brief := getattr(record, "brief", ""):
            self._choices.append(brief)
        elif hasattr(record, "topics"):
            self._show_provisional(*printable(message).split("\n"))
        else:
            print(printable(("Warning: " if record.levelno >= logging.WARNING else "") + message), file=sys.stderr)

    def flush(self) -> None:
        if self._choices:
            print(printable(f"Chosen for you: {'; '.join(self._choices)}."), file=sys.stderr)
            self._choices = []

    def _show_provisional(self, heading: str, *lines: str) -> None:
        *topics, advice = lines
        self.flush()
        if self._bar.disable:
            print(heading, *topics[:PROVISIONAL], advice, sep="\n", file=sys.stderr)
        else:
            self._bar.above = "\n".join([heading, *topics[: max(self._bar.console.height - 6, PROVISIONAL)], advice])


@contextlib.contextmanager
def watched(quiet: bool) -> Iterator[notes.Progress]:
    """Show notes and a progress bar while a command works, and turn its failures into a message and an exit code."""
    console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
    bar = _Bar(*columns, console=console, transient=True, disable=quiet or not console.is_terminal)
    task, handler = bar.add_task("Starting", total=None), _Notes(bar)

    def show(stage: str, fraction: float) -> None:
        handler.flush()
        if stage != bar.tasks[0].description:
            bar.reset(task, total=1, description=stage)
        bar.update(task, completed=fraction)

    SAID.clear()
    notes.logger.addHandler(handler)
    notes.logger.setLevel(logging.WARNING if quiet else logging.INFO)
    try:
        with contextlib.nullcontext() if bar.disable else bar:
            yield show
        handler.flush()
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
