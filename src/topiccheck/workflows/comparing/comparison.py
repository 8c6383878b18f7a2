"""What tc.compare returns."""

import json
import os
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from topiccheck.notes import Note
from topiccheck.report.charts.compare import comparison_chart
from topiccheck.report.page.compare import render_comparison, render_comparison_summary
from topiccheck.report.passed_on import notes_to_pass_on
from topiccheck.store.spreadsheet import UNENCODABLE, write_csv
from topiccheck.workflows.output import open_output


@dataclass(frozen=True, eq=False)
class Comparison:
    """Several settings, scored side by side."""

    recommendation: str  # how many topics to use, and why
    table: pd.DataFrame = field(repr=False)  # compare.csv: a row per setting
    topics: pd.DataFrame = field(repr=False)  # compare_topics.csv: a row per setting and topic
    summary: dict[str, Any] = field(repr=False)  # the corpus's size, the options and the versions
    notes: tuple[Note, ...] = field(repr=False)  # choices made for the user, and warnings

    def chart(self, name: str, *, plain: bool = False) -> Any:
        """One of the report's charts, as Altair: it shows in a notebook, and has .save("figure.svg").

        name: score, coherence_exclusivity, sound_topics, stability, stable_topics, perplexity, persistence, agreement,
            label_correlation or drift.
        plain: leave out the title and key, for a paper.
        """
        return comparison_chart(self.table, self.topics, self.summary, name, plain)

    def save(self, out: str | os.PathLike[str]) -> None:
        """Write the tables and the report to a folder."""
        with open_output(out, comparing=True) as output:
            output.publish_files(partial(write_comparison, self))

    def _repr_html_(self) -> str:
        return render_comparison_summary(self.recommendation, self.table, self.summary, self.notes)

    def _tables(self) -> dict[str, pd.DataFrame]:
        return {"compare": self.table, "compare_topics": self.topics}

    def _page(self) -> str:
        return render_comparison(
            self.recommendation, self.table, self.topics, self.summary, notes_to_pass_on(self.notes)
        )


def write_comparison(comparison: Comparison, folder: Path) -> None:
    for stem, table in comparison._tables().items():
        write_csv(table, folder / f"{stem}.csv")
    notes = [note.record() for note in comparison.notes]
    record = {"recommendation": comparison.recommendation, **comparison.summary, "notes": notes}
    (folder / "compare.json").write_text(json.dumps(record, indent=2, allow_nan=False), "ascii")
    (folder / "report.html").write_text(comparison._page(), "utf-8", UNENCODABLE)
