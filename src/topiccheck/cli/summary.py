"""The few lines that a finished command leaves on standard output."""

from pathlib import Path
from typing import TYPE_CHECKING

from topiccheck.cli.terminal import printable

if TYPE_CHECKING:
    from topiccheck.workflows.comparison import Comparison
    from topiccheck.workflows.result import Result

LISTED = 8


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
        if len(chosen):
            lines.append(f"{verdict.capitalize()}:")
        for _, topic in chosen.head(LISTED).iterrows():
            lines.append(f"{topic['topic']:>6}  {topic.get('name') or ' '.join(topic['words'].split()[:7])}".rstrip())
        if len(chosen) > LISTED:
            lines.append(f"        and {len(chosen) - LISTED} more")
    lines.append(f"Open {out / 'report.html'} to see why. The tables are beside it.")
    print(printable("\n".join(lines)))


def print_comparison(comparison: "Comparison", out: Path) -> None:
    table = comparison.table[["model", "topics", "vocabulary", "documents", "stability", "perplexity"]]
    lines = [table.to_string(index=False, float_format="{:.5g}".format, na_rep=""), comparison.recommendation]
    print(printable("\n".join([*lines, f"Open {out / 'report.html'} for the charts. compare.csv is beside it."])))
