"""The figure that answers a question from the menus. It is a row of its formula's tables, and nothing is estimated."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.corpus.columns import plain
from topiccheck.questions.menus import AFTER, CHANGE, GAP, GROUPS, NUMBER, Inquiry

_FIGURES = ["estimate", "low", "high", "fdr"]


@dataclass(frozen=True)
class Effect:
    """A difference in share, a slope, or the change of a gap. NaN stands for a figure that is withheld."""

    estimate: float = np.nan
    low: float = np.nan
    high: float = np.nan
    fdr: float = np.nan

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0

    def times(self, factor: float) -> "Effect":
        low, high = sorted([self.low * factor, self.high * factor])
        return Effect(self.estimate * factor, low, high, self.fdr)


def rows_of(table: pd.DataFrame, measure: int, column: str) -> pd.DataFrame:
    own = table[table["topic"] == measure]
    return own[own["column"].map(plain) == plain(column)] if len(own) else own


def compared_groups(findings: Findings, inquiry: Inquiry) -> list[str]:
    """Return the groups that were large enough to compare, the largest first."""
    if inquiry.kind == GAP:
        rows = findings.group_predictions.query("topic == 0")
        sizes = rows[rows["by"].map(plain) == plain(inquiry.column)].groupby("group")["documents"].sum()
    else:
        sizes = rows_of(findings.predictions, 0, inquiry.column).groupby("value")["documents"].sum()
    return sizes.sort_values(ascending=False, kind="stable").index.tolist()


def with_pair(findings: Findings, inquiry: Inquiry) -> Inquiry:
    """Return the inquiry with two different groups. The largest stand in for any that the user did not choose."""
    if inquiry.kind not in (GROUPS, GAP):
        return inquiry
    largest = compared_groups(findings, inquiry)
    group = inquiry.group or next((one for one in largest if one != inquiry.reference), "")
    others = [one for one in (inquiry.reference, *largest) if one not in ("", group)]
    return replace(inquiry, group=group, reference=next(iter(others), ""))


def pair_rows(table: pd.DataFrame, measure: int, inquiry: Inquiry) -> tuple[pd.DataFrame, int]:
    """Return the pair's rows of the contrasts or the gaps, and -1 if the table has the pair the other way round."""
    rows = rows_of(table, measure, inquiry.column)
    same = (rows["group"] == inquiry.group) & (rows["reference"] == inquiry.reference)
    turned = (rows["group"] == inquiry.reference) & (rows["reference"] == inquiry.group)
    return (rows[same], 1) if same.any() else (rows[turned], -1)


def effect_of(findings: Findings, measure: int, inquiry: Inquiry, time: str) -> Effect:
    """`findings` are those of the inquiry's formula. A slope is for one year, or for one more of the number."""
    sign, names = 1, _FIGURES
    if inquiry.kind in (CHANGE, NUMBER):
        rows = rows_of(findings.effects, measure, inquiry.column or time)
    elif inquiry.kind == AFTER:
        rows = rows_of(findings.contrasts, measure, time)
    elif inquiry.kind == GROUPS:
        rows, sign = pair_rows(findings.contrasts, measure, inquiry)
    else:
        rows, sign = pair_rows(findings.gaps, measure, inquiry)
        names = ["change", "change_low", "change_high", "change_fdr"]
    return Effect(*map(float, rows[names].iloc[-1])).times(sign) if len(rows) else Effect()
