"""The few lines that a finished command leaves on standard output."""

from pathlib import Path
from typing import TYPE_CHECKING

from topiccheck.cli.terminal import printable

if TYPE_CHECKING:
    import pandas as pd

    from topiccheck.workflows.comparison import Comparison
    from topiccheck.workflows.result import Result

LISTED = 12


def print_result(result: "Result", out: Path) -> None:
    summary, topics = result.summary, result.topics
    counts = topics["verdict"].value_counts()
    size = f"{summary['documents']:,} documents" + (f", {summary['tokens']:,} tokens" if summary["tokens"] else "")
    lines = [f"{size}, {summary['runs']} {'run' if summary['runs'] == 1 else 'runs'}."]
    if summary["stability"] is not None:
        lines[0] += f" Stability {summary['stability']:.2f}."
    if summary["converged"] is False:
        lines.append("The runs had not converged, so these verdicts may change with more --iterations.")
    lines.append(
        f"Of {len(topics):,} topics: {counts.get('sound', 0)} sound, {counts.get('caution', 0)} to use with caution, "
        f"{counts.get('unreliable', 0)} unreliable."
    )
    for verdict in ("sound" if counts.get("sound") else "caution", "unreliable"):
        chosen = topics[topics["verdict"] == verdict]
        lines += _listed(f"{verdict.capitalize()}:", [_topic_line(topic) for _, topic in chosen.iterrows()])
    lines += _listed("Themes:", [f"  {row.theme} ({row.topics}): {row.verdict}" for row in result.themes.itertuples()])
    worth = result.suggested_themes.query("verdict == 'sound' and not_sound != ''")
    if result.themes.empty and len(worth):
        sums = ", ".join(worth["topics"].str.replace(" ", "+").head(LISTED))
        lines.append(f"Some weak topics would be sound as sums: {sums}. See suggested_themes.csv and --themes.")
    lines.append(f"Open {out / 'report.html'} to see why. The tables are beside it.")
    print(printable("\n".join(lines)))


def _listed(title: str, lines: list[str]) -> list[str]:
    rest = [f"        and {len(lines) - LISTED} more"] * (len(lines) > LISTED)
    return [title, *lines[:LISTED], *rest] if lines else []


def _topic_line(topic: "pd.Series") -> str:
    said = ": ".join(filter(None, (topic["name"], " ".join(topic["words"].split()[:7]))))
    moves = topic.get("direction", "")
    return f"{topic['topic']:>6}  {said}".rstrip() + f"  ({moves})" * (moves.startswith(("rises", "falls")))


def print_passages(table: "pd.DataFrame", out: Path | None) -> None:
    lines = []
    for _, row in table.iterrows() if out is None else ():
        where = [str(value) for value in row.drop(["share", "text"]) if value]
        lines += [" | ".join([*where, f"{row['share']:.0%} of it is the topic"]), row["text"].replace("\r\n", "\n"), ""]
    done = f"Wrote {len(table):,} passages to {out}." if out else "No passage there has any of this topic."
    print(printable("\n".join(lines).replace("\t", " ") or done))


def print_comparison(comparison: "Comparison", out: Path) -> None:
    columns = ["model", "topics", "vocabulary", "documents", "sound_topics", "sound_share", "stability", "perplexity"]
    table = comparison.table[columns]
    lines = [
        table.to_string(index=False, float_format=lambda value: f"{value:.{0 if value > 100 else 2}f}", na_rep=""),
        comparison.recommendation,
    ]
    print(printable("\n".join([*lines, f"Open {out / 'report.html'} for the charts. compare.csv is beside it."])))
