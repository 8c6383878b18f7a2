"""The few lines that a finished command leaves on standard output."""

from pathlib import Path
from typing import TYPE_CHECKING

from topiccheck.cli.terminal import printable

if TYPE_CHECKING:
    import pandas as pd

    from topiccheck.checks.measures import Measure
    from topiccheck.workflows.comparing.comparison import Comparison
    from topiccheck.workflows.result import Result

LISTED = 12


def print_result(result: "Result", out: Path) -> None:
    from topiccheck.report.prose.overview import build_overview

    summary, overview = result.summary, build_overview(result._presentable.findings)
    size = f"{summary['documents']:,} documents" + (f", {summary['tokens']:,} tokens" if summary["tokens"] else "")
    lines = [f"{size}, {summary['runs']} {'run' if summary['runs'] == 1 else 'runs'}."]
    if summary["stability"] is not None:
        lines[0] += f" Stability {summary['stability']:.2f}."
    if overview.provisional:
        lines.append("The runs had not converged, so these verdicts may change with more --iterations.")
    lines += [f"Warning: {note.text}" for note in overview.pressing[overview.provisional :]]
    sound, caution, unreliable = overview.by_verdict.values()
    counts = f"{len(sound)} sound, {len(caution)} to use with caution, {len(unreliable)} unreliable"
    counts += f", {len(overview.aside)} set aside" if overview.aside else ""
    lines += [f"Of {len(overview.topics):,} topics: {counts}.", f"{overview.meaning} {overview.reading}"]
    for title, rows in {
        "Confirmed by reading:": overview.confirmed,
        "Sound, and not yet read:": overview.unread,
        "Not confirmed by reading:": overview.refuted,
        "Caution:": [] if sound else caution,
        "Unreliable:": unreliable,
    }.items():
        lines += _listed(title, [_topic_line(row) for row in rows])
    lines += _listed("Themes:", [f"  {row['name']} ({row['topics']}): {row['verdict']}" for row in overview.themes])
    worth = result._presentable.findings.suggested_themes.query("verdict == 'sound' and not_sound != ''")
    if result.themes.empty and len(worth):
        sums = ", ".join(worth["topics"].str.replace(" ", "+").head(LISTED))
        lines.append(f"Some weak topics would be sound as sums: {sums}. See suggested_themes.csv and --themes.")
    lines.append(f"Open {out / 'report.html'} to see why. The tables are beside it.")
    print(printable("\n".join(lines)))


def _listed(title: str, lines: list[str]) -> list[str]:
    rest = [f"        and {len(lines) - LISTED} more"] if len(lines) > LISTED else []
    return [title, *lines[:LISTED], *rest] if lines else []


def _topic_line(row: "Measure") -> str:
    said = ": ".join(filter(None, (row["name"], " ".join(row["words"].split()[:7]))))
    remarks = [row["direction"]] if row["direction"].startswith(("rises", "falls")) else []
    remarks += [f"{'may hold' if row.get('in_turn') else 'holds'} two subjects"] if row.get("hides") else []
    line = f"{'theme' if row['kind'] == 'theme' else row['topic']:>6}  {said}".rstrip()
    return f"{line}  ({'; '.join(remarks)})" if remarks else line


def print_passages(table: "pd.DataFrame", out: Path | None) -> None:
    lines = []
    for _, row in table.iterrows() if out is None else ():
        where = [str(value) for value in row.drop(["share", "text"]) if value]
        lines += [" | ".join([*where, f"{row['share']:.0%} of it is the topic"]), row["text"].replace("\r\n", "\n"), ""]
    done = f"Wrote {len(table):,} passages to {out}." if out else "No passage there has any of this topic."
    print(printable("\n".join(lines).replace("\t", " ") or done))


def print_comparison(comparison: "Comparison", out: Path) -> None:
    columns = ["model", "topics", "vocabulary", "documents", "sound_topics", "sound_share", "score"]
    columns += ["stability", "perplexity"]
    table = comparison.table[["fit", "topics_found", "findings_held"] if "fit" in comparison.table else columns]
    lines = [
        table.to_string(index=False, float_format=lambda value: f"{value:.{0 if value > 100 else 2}f}", na_rep=""),
        comparison.recommendation,
    ]
    lines += [f"Open {out / 'report.html'} for the charts. The tables are beside it."]
    print(printable("\n".join(lines)))
