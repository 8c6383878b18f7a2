"""The commands. Each is a thin call into the library, which loads only when one runs."""

import atexit
import gc
import glob
import io
import os
import re
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import topiccheck as tc
from topiccheck.cli.browser import open_in_browser
from topiccheck.cli.flags import given, with_flags
from topiccheck.cli.summary import print_comparison, print_passages, print_result
from topiccheck.cli.terminal import printable, watched
from topiccheck.options import (
    ASKABLE,
    AUTO,
    INPUT,
    MODEL,
    OF_AN_AUDIT,
    RUNNING,
    Common,
    Fitting,
    GivenModel,
    Judging,
    Reading,
    as_command,
    declared_in,
    in_groups,
)

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

Inputs = Annotated[list[str], typer.Argument(metavar="INPUT", help="Tables, folders of texts, counts, or - for stdin.")]
Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The --out folder of an audit or a check.")]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder for the tables, the report and the store.")]
Quiet = Annotated[bool, typer.Option("--quiet", help="Print only warnings and errors.", rich_help_panel=RUNNING)]


def _several(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel=MODEL, show_default=False)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"topiccheck {tc.__version__}")
        raise typer.Exit


@app.callback()
def topiccheck(
    version: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_show_version)] = False,
) -> None:
    """Find out which topics of a topic model can be trusted, and why. Start with: topiccheck open"""


@app.command("open")
def open_page(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="A result's folder. Without one, you start a study.")
    ] = None,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="Default: the last one, or any.", show_default=False)
    ] = 0,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the page's address.")] = False,
) -> None:
    """Do a whole study in your browser: choose texts, fit, read, name, divide, join, code and ask."""

    def ready(address: str) -> None:
        print(f"topiccheck is open at {address}\nKeep this window open while you work. Ctrl-C ends it.", flush=True)
        if not no_browser:
            open_in_browser(address)

    with watched(quiet=True):
        from topiccheck.live.server import serve

        serve(folder, port, ready)


@app.command()
def demo(out: Out = Path("topiccheck-demo"), quiet: Quiet = False) -> None:
    """Audit the State of the Union messages."""
    with watched(quiet) as progress:
        result = tc.demo(out=out, progress=progress)
    if not quiet:
        print_result(result, out)


@app.command()
@with_flags(OF_AN_AUDIT)
def audit(inputs: Inputs, out: Out, quiet: Quiet = False, **flags: Any) -> None:
    """Fit many runs, check their topics, and write tables and a report.

    If you name no dates, groups, formula or labels, the dates and the groups are those that the table suggests.
    """
    options = given(flags)
    if options.keys().isdisjoint(["time", "by", "effects", "label"]):
        options |= {"time": AUTO, "by": AUTO}
    with watched(quiet) as progress:
        result = tc.audit(_paths(inputs), out=out, progress=progress, **options)
    if not quiet:
        print_result(result, out)


@app.command()
@with_flags([*declared_in(Common, Fitting, GivenModel, Judging), "split"])
def check(
    models: Annotated[
        list[str],
        typer.Argument(metavar="MODEL", help="MALLET states or doc-topics, tomotopy models, or tables of shares."),
    ],
    out: Out,
    corpus: Annotated[
        Path | None, typer.Option(metavar="PATH", help="The documents, if the model lacks them.", rich_help_panel=INPUT)
    ] = None,
    topic_words: Annotated[
        Path | None,
        typer.Option(metavar="TABLE", help="The topics' words, if the model lacks them.", rich_help_panel=INPUT),
    ] = None,
    quiet: Quiet = False,
    **flags: Any,
) -> None:
    """Run the same checks on models that were fitted elsewhere."""
    with watched(quiet) as progress:
        result = tc.check(
            _paths(models), corpus=corpus, topic_words=topic_words, out=out, progress=progress, **given(flags)
        )
    if not quiet:
        print_result(result, out)


@app.command()
@with_flags(declared_in(Common, Reading))
def compare(
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT|DIR", help="Texts as for audit, or a saved result.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The folder to write. Default: the input's name and -compare.")
    ] = None,
    topics: Annotated[str | None, _several("K,...", "Numbers of topics, such as 10,20,50.")] = None,
    model: Annotated[str | None, _several("lda,gap", "Models. Default: lda.")] = None,
    alpha: Annotated[str | None, _several("X,...", "Starting priors of each topic in a document.")] = None,
    beta: Annotated[str | None, _several("X,...", "Starting priors of each word in a topic.")] = None,
    vocabulary: Annotated[str | None, _several("PERCENT,...", "Shares of the words to keep. Default: 100.")] = None,
    documents: Annotated[str | None, _several("PERCENT,...", "Shares of the documents to keep. Default: 100.")] = None,
    holdout: Annotated[str | None, _several("FRACTION", "The share of units set aside. Default: 0.2.")] = None,
    quiet: Quiet = False,
    **flags: Any,
) -> None:
    """Recommend a number of topics for some texts, or test whether a saved result's findings hold in other fits."""
    out = out or Path(f"{_paths(inputs)[0].resolve().stem}-compare")
    flags |= {"topics": topics, "model": model, "alpha": alpha, "beta": beta, "holdout": holdout}
    flags |= {"vocabulary": vocabulary, "documents": documents}
    with watched(quiet) as progress:
        comparison = tc.compare(_paths(inputs), out=out, progress=progress, **given(flags))
    if not quiet:
        print_comparison(comparison, out)


@app.command()
@with_flags([*in_groups(INPUT), "split"])
def apply(
    folder: Folder,
    inputs: Inputs,
    out: Annotated[Path, typer.Option(metavar="FILE.csv", help="The table to write.")],
    whole_texts: Annotated[bool, typer.Option("--whole-texts", help="A row per text, not per split part.")] = False,
    quiet: Quiet = False,
    **flags: Any,
) -> None:
    """Give new documents their topic shares."""
    with watched(quiet):
        table = tc.load(folder).apply(_paths(inputs), out=out, whole_texts=whole_texts, **given(flags))
    if not quiet:
        print(printable(f"Wrote the shares of {len(table):,} documents to {out}."))


@app.command()
@with_flags(name for name in ASKABLE if name != "scheduler")
def report(
    folder: Folder,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write to this folder instead.")] = None,
    quiet: Quiet = False,
    **flags: Any,
) -> None:
    """Write the tables and the report again from the store. Flags ask a new question of the same runs.

    Here --where narrows only the curves and effects. The value "none" clears a stored option, as in --effects none.
    """
    with watched(quiet) as progress:
        from topiccheck.workflows.result import rewrite

        asked = given(flags)
        result = rewrite(
            folder, out or folder, lambda old: old.ask(progress=progress, **asked) if asked else old, **asked
        )
    if not quiet:
        print_result(result, out or folder)


@app.command()
def undo(folder: Folder, quiet: Quiet = False) -> None:
    """Take back the last judgement or change of the question, whether it was made here or in the page."""
    with watched(quiet) as progress:
        from topiccheck.workflows.result import rewrite

        rewrite(folder, folder, lambda old: old.undo(progress=progress))


@app.command()
def passages(
    folder: Folder,
    topic: Annotated[str, typer.Option(metavar="N|NAME", help="A topic's number or name, or a theme's name.")],
    period: Annotated[
        str | None, typer.Option(metavar="WHEN", help="Such as 1994, 1994-03, 1990-1999 or ..1972.")
    ] = None,
    group: Annotated[list[str] | None, typer.Option(metavar="COL=VALUE", help="Such as party=lab.")] = None,
    count: Annotated[int, typer.Option(metavar="N", help="How many passages.")] = 10,
    ordinary: Annotated[bool, typer.Option("--ordinary", help="A fair sample, in place of the most typical.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Write a table instead of printing.")] = None,
) -> None:
    """Read the passages behind a topic or a theme."""
    with watched(quiet=True):
        from topiccheck.workflows.result import write_passages

        table = tc.load(folder).read(topic, period=period, group=group, count=count, ordinary=ordinary)
        if out is not None:
            write_passages(table, out)
    print_passages(table, out)


@app.command()
def sample(
    folder: Folder,
    out: Annotated[Path, typer.Option(metavar="SHEET.csv", help="The sheet. A page to code in is written beside it.")],
    count: Annotated[int, typer.Option(metavar="N", help="How many passages.")] = 400,
    topic: Annotated[
        list[str] | None, typer.Option(metavar="N|NAME", help="Aim at this topic or theme. May be repeated.")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="The same seed gives the same draw.")] = None,
    quiet: Quiet = False,
) -> None:
    """Draw passages for you to read and code."""
    with watched(quiet):
        sheet = tc.load(folder).sample(count, out=out, topic=topic or None, seed=seed)
    if not quiet:
        print(printable(f"Wrote {len(sheet):,} passages to {out}. Code them there, or in {out.with_suffix('.html')}."))
        print(printable("Then run: " + as_command("topiccheck", "report", str(folder), "--codes", str(out))))


@app.command()
def export(
    folder: Folder,
    format: Annotated[str, typer.Option(metavar="mallet|pyldavis|replication", help="What to write.")],
    out: Annotated[Path, typer.Option(metavar="PATH", help="Where to write.")],
    quiet: Quiet = False,
) -> None:
    """Hand the model to another tool, or write a folder from which anyone can remake the result."""
    with watched(quiet):
        tc.load(folder).export(format, out)
    if not quiet:
        print(printable(f"Wrote {out}."))


def _paths(inputs: list[str]) -> list[Path]:
    """Return paths, so that a mistyped name is never taken for a text. Windows' shells leave *.txt for us to expand."""
    matches = ([name] if os.path.exists(name) else sorted(glob.glob(name, recursive=True)) or [name] for name in inputs)
    return [Path(name) for names in matches for name in names]


def main() -> None:
    # The libraries make a million objects that last. Searching them for garbage, as they load and again at the exit,
    # would take a good part of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # on Windows a pipe has a code page, which lacks most scripts
            chosen = stream.isatty() or "PYTHONIOENCODING" in os.environ
            stream.reconfigure(encoding=None if chosen else "utf-8", errors="backslashreplace")
    # Typer's own expansion on Windows would take the tilde of "~ party + year" for a user's folder.
    arguments = [os.path.expanduser(one) if re.match(r"~([/\\]|$)", one) else one for one in sys.argv[1:]]
    app(arguments, prog_name="topiccheck")
