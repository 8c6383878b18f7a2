"""The few lines that a finished command leaves on standard output."""

from pathlib import Path
from typing import TYPE_CHECKING

from topiccheck.cli.terminal import SAID, printable
from topiccheck.options import as_command

if TYPE_CHECKING:
    import pandas as pd

    from topiccheck.checks.measures import Measure
    from topiccheck.report.prose.overview import Overview
    from topiccheck.workflows.comparing.comparison import Comparison
    from topiccheck.workflows.result import Result

LISTED = 8


def print_result(result: "Result", out: Path) -> None:
    """Print the best topics and one next step. The report has the rest."""
    from topiccheck.corpus.columns import listing
    from topiccheck.report.prose.overview import build_overview

    overview = build_overview(result._presentable.findings)
    lines = [f"Warning: {note.text}" for note in overview.pressing if note.text not in SAID]
    sound, caution, unreliable = overview.by_verdict.values()
    counts = f"{len(sound)} sound, {len(caution)} to use with caution, {len(unreliable)} unreliable"
    counts += f", {len(overview.aside)} set aside" if overview.aside else ""
    lines += [f"Of {len(overview.topics):,} topics: {counts}. {overview.meaning}"]
    for title, rows in {
        "Confirmed by reading:": overview.confirmed,
        "Not confirmed by reading:": overview.refuted,
        "Sound, and named by you:": overview.named,
        "Sound, and not yet read, with the most specific first:": overview.unread,
        "To use with caution:": [] if sound else caution,
    }.items():
        lines += _listed(title, [_topic_line(row) for row in rows])
    if overview.general:
        general = (f"{row['topic']} ({row['title']})" for row in overview.general)
        lines.append(f"Sound, but like rhetoric or procedure: {listing(general, 2)}.")
    themes = [f"  {row['name']} ({row['topics']}): {row['verdict']}" for row in overview.themes]
    lines += _listed("Themes:", themes)
    lines += _listed("Corrected shares of the coded subjects, with 95% intervals:", _subject_lines(overview))
    lines.append(f"Wrote {out / 'report.html'}, with the tables beside it.")
    if step := _next_step(overview, result.summary["options"].get("no_texts", False)):
        lines.append(f"Next, {step}: {as_command('topiccheck', 'open', str(out))}")
    print(printable("\n".join(lines)))


def _next_step(overview: "Overview", no_texts: bool) -> str:
    """A name has a reading once anything is coded, and needs more codes if that reading could not settle it."""
    if no_texts:  # such a result is for passing on, and has little left to read
        return ""
    if unsettled := [row for row in overview.named if row["codes_needed"]]:
        return f"code more passages to settle {len(unsettled)} {'names' if unsettled[1:] else 'name'}"
    if overview.named and not any(row["reading"] for row in overview.measures):
        return "test the names by coding a sample"
    if overview.unread or overview.general or not overview.by_verdict["sound"]:
        return "read the topics and name them"
    return ""


def _subject_lines(overview: "Overview") -> list[str]:
    """Return a line for each subject that has a corrected share, the largest first."""
    from topiccheck.report.prose.wording import is_known, percent

    rows = [row["learned"] for row in overview.measures if row["kind"] == "subject" and is_known(row["corrected"])]
    return [
        f"{percent(row['corrected']):>6}  {row['subject']} ({percent(row['low'])} to {percent(row['high'])})"
        for row in sorted(rows, key=lambda row: -row["corrected"])
    ]


def _listed(title: str, lines: list[str]) -> list[str]:
    if len(lines) > LISTED + 1:
        lines = [*lines[:LISTED], f"        and {len(lines) - LISTED} more"]
    return [title, *lines] if lines else []


def _topic_line(row: "Measure") -> str:
    """Return a line with the topic's name or title, and then a few more of its words."""
    heading = row["name"] or row["title"]
    words = [word for word in row["words"].split() if row["name"] or word not in heading.split()]
    remarks = [row["direction"]] if row["direction"].startswith(("rises", "falls")) else []
    remarks += [f"{'may hold' if row.get('in_turn') else 'holds'} two subjects"] if row.get("hides") else []
    said = ": ".join(filter(None, (heading, " ".join(words[:4]))))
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
