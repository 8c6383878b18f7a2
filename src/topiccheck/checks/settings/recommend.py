"""Which number of topics to use, among settings that differ in nothing else.

A user can build only on the sound topics. Their number alone would favour a large model that is mostly unusable, and
the share of the text that they hold would favour a very small one. So the two are multiplied.
"""

import pandas as pd

from topiccheck.corpus.columns import counted

NEARLY = 0.85  # of the best product: audits differ by as much, so the smallest model that reaches it is as good
MARGIN = 0.01  # a smaller fall in perplexity, as a share of it, is no gain
RULE = (
    "A setting's score is its number of sound topics times the share of the text that they hold, and the smallest "
    f"model within {1 - NEARLY:.0%} of the best score is recommended."
)


def score(table: pd.DataFrame) -> pd.Series:
    return table["sound_topics"] * table["sound_share"]


def recommend(series: pd.DataFrame) -> tuple[int | None, str]:
    """The K, the case for it and the case against. `series` has the columns of compare.csv."""
    series = series.sort_values("topics")
    if len(series) == 1:
        return None, "Only one number of topics was tried. For a recommendation, list several, as in --topics 10,20,50."
    usable = score(series)
    if usable.max() > 0:
        best = series[usable >= NEARLY * usable.max()].iloc[0]
        text = f"That gives {_usable(best)}. {RULE} {_margin(best, series)}{_against(best, series)}"
    else:
        lack = "One run gives no verdicts. Raise --runs." if usable.isna().all() else _NONE_SOUND
        if series["perplexity"].isna().any():
            return None, f"No number of topics can be recommended. {lack}"
        best = series[(1 - MARGIN) * series["perplexity"] <= series["perplexity"].min()].iloc[0]
        text = f"This is weak advice, from its held-out perplexity ({best['perplexity']:,.0f}) alone. {lack}"
    topics = int(best["topics"])
    if topics == series["topics"].max():
        text += " This is the largest number tried, so try more too."
    elif topics == series["topics"].min() > 2:
        text += " This is the smallest number tried, so try fewer too."
    return topics, f"Use {counted(topics, 'topic')}. {text}"


_NONE_SOUND = "No setting has a sound topic. Try more --runs or --iterations, or an audit to see the reasons."


def _usable(row: pd.Series) -> str:
    return f"{counted(int(row['sound_topics']), 'sound topic')}, holding {row['sound_share']:.0%} of the text"


def _margin(best: pd.Series, series: pd.DataFrame) -> str:
    """How far the choice stands from the others. All that come near the best score are tied."""
    scores = score(series)
    own, others = scores[best.name], scores.drop(best.name)
    tied = others[others >= NEARLY * scores.max()]
    rivals = " and ".join(
        f"{others[row]:.2f} with {series['topics'][row]:,} topics"
        for row in (tied.index if len(tied) else [others.idxmax()])
    )
    if tied.empty:
        return f"It scores {own:.2f}, clearly ahead of {rivals}."
    return f"It scores {own:.2f} against {rivals}. That is a near tie, so read the topics of each before you choose."


def _against(best: pd.Series, series: pd.DataFrame) -> str:
    points = []
    if rest := int(best["topics"] - best["sound_topics"]):
        unreliable = f", and {best['unreliable_topics']:,.0f} of those unreliable" if best["unreliable_topics"] else ""
        points.append(f"It leaves {counted(rest, 'topic')} not sound{unreliable}.")
    rivals = {series[name].idxmax() for name in ("sound_topics", "sound_share") if series[name].max() > best[name]}
    points += [f"With {series['topics'][row]:,} topics you get {_usable(series.loc[row])}." for row in sorted(rivals)]
    if series["perplexity"].min() < (1 - MARGIN) * best["perplexity"]:
        other = series.loc[series["perplexity"].idxmin()]
        figures = f"{other['perplexity']:,.0f} against {best['perplexity']:,.0f}"
        points.append(f"With {other['topics']:,.0f}, unseen text is predicted better (a perplexity of {figures}).")
    if series["converged"].eq(False)[best.name]:
        points.append("Its runs had not settled, so raise --iterations.")
    return " Against this choice: " + " ".join(points) if points else ""
