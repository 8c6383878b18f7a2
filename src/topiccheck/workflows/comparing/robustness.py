"""What tc.compare returns for a saved result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.checks.measures import topics_and_themes
from topiccheck.checks.settings.conclusions import HOLDS, SAVED, Followed, conclude, judge
from topiccheck.checks.settings.persistence import PERSISTS
from topiccheck.errors import InputError
from topiccheck.notes import Note
from topiccheck.report.charts.effects import effect_table
from topiccheck.report.charts.robustness import Refits, robustness_chart
from topiccheck.report.page.robustness import render_robustness, render_robustness_summary
from topiccheck.report.passed_on import notes_to_pass_on
from topiccheck.report.prose.robustness import answer
from topiccheck.workflows.comparing.comparison import Comparison


@dataclass(frozen=True, eq=False)
class Robustness(Comparison):
    """A saved result's topics and findings, followed through other fits of its texts.

    `recommendation` says which findings hold. `table` has a row per fit, and `topics` one per topic or theme and fit.
    """

    _fits: Refits = field(repr=False)

    @classmethod
    def of(
        cls,
        findings: Findings,
        table: pd.DataFrame,
        others: Mapping[str, Findings],
        summary: dict[str, Any],
        notes: Sequence[Note],
    ) -> "Robustness":
        every = pd.DataFrame(topics_and_themes(findings))
        every = every.assign(counterparts=[" ".join(map(str, own)) for own in every["members"]], correlation=1.0)
        lines = findings.curves
        saved = Followed.of(every, lines, effect_table(findings), lines)
        followed = {name: Followed.of(one.topics, one.curves, effect_table(one), lines) for name, one in others.items()}
        estimates = judge(saved, followed, summary["options"]["fdr_threshold"])
        aside = findings.summary["options"]["set_aside"] or ()
        topics, curves = (
            pd.concat(
                getattr(one, name).assign(fit=fit) for fit, one in {SAVED: saved, **followed}.items()
            ).sort_values("topic", kind="stable", ignore_index=True)
            for name in ("topics", "curves")
        )
        fits = Refits(findings, topics, conclude(estimates, aside), estimates, curves)
        found = topics[(topics["correlation"] >= PERSISTS) & (topics["topic"] < len(findings.topics))]
        counts = {
            "topics_found": found,
            "findings_held": estimates[(estimates["outcome"] == HOLDS) & ~estimates["topic"].isin(aside)],
        }
        table = table.assign(
            **{name: [(rows["fit"] == fit).sum() for fit in table["fit"]] for name, rows in counts.items()}
        )
        if unsettled := table["fit"][table["converged"].eq(False)].tolist():
            text = f"The runs were still improving when they ended, in these fits: {'; '.join(unsettled)}."
            notes = [
                *notes,
                Note.warning("fits-unsettled", f"{text} More iterations may change which findings hold."),
            ]
        return cls(answer(fits), table, _public(topics, findings), summary, tuple(notes), fits)

    @property
    def findings(self) -> pd.DataFrame:
        """robustness.csv: a row per topic or theme and finding, with the conclusion."""
        return _public(self._fits.conclusions, self._fits.saved)

    @property
    def estimates(self) -> pd.DataFrame:
        """robustness_estimates.csv: each finding in each fit."""
        return _public(self._fits.estimates, self._fits.saved)

    @property
    def curves(self) -> pd.DataFrame:
        """robustness_curves.csv: each curve in each fit."""
        return _public(self._fits.curves, self._fits.saved)

    def chart(self, name: str = "robustness", *, topic: int | str | None = None, plain: bool = False) -> Any:
        """A topic's or a theme's curve and effects in every fit, as one Altair chart.

        topic: a number, or a topic's or a theme's name. plain: leave out the title and key, for a paper.
        """
        if name != "robustness" or topic is None:
            raise InputError('A comparison of a saved result has one chart, as in chart("robustness", topic=0).')
        return robustness_chart(self._fits, topic, plain)

    def _repr_html_(self) -> str:
        return render_robustness_summary(self.recommendation, self._fits, self.notes)

    def _tables(self) -> dict[str, pd.DataFrame]:
        own = {"robustness": self.findings, "robustness_estimates": self.estimates, "robustness_curves": self.curves}
        return super()._tables() | {stem: table for stem, table in own.items() if len(table)}

    def _page(self) -> str:
        return render_robustness(
            self.recommendation, self.table, self._fits, self.summary, notes_to_pass_on(self.notes)
        )


def _public(table: pd.DataFrame, findings: Findings) -> pd.DataFrame:
    """Return the table with the user's names. A theme has its name and no number."""
    number = table["topic"].astype("Int64")
    names = {measure["topic"]: measure["name"] for measure in topics_and_themes(findings)}
    table = table.assign(topic=number.mask(number >= len(findings.topics)), name=table["topic"].map(names))
    first = [column for column in ("topic", "name", "finding", "fit") if column in table]
    return table[list(dict.fromkeys([*first, *table.columns]))]
