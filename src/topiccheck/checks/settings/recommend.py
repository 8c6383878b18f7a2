"""Which number of topics to use, among settings that differ in nothing else.

More topics are worth having only if they bring two things: a better prediction of unseen text, and more topics that
come back in every run. Perplexity alone keeps falling on real text, and mean stability alone favours very few topics.
So we recommend the smallest K that no larger K beats on both counts.
"""

import pandas as pd

MARGIN = 0.01  # a smaller fall in perplexity, as a share of it, is no gain


def recommend(series: pd.DataFrame) -> tuple[int | None, str]:
    """The K and the reason. `series` has topics, perplexity and stable_topics. An unknown count is left out."""
    series = series.sort_values("topics")
    has_perplexity, has_stability = (series[name].notna().all() for name in ("perplexity", "stable_topics"))
    if len(series) == 1:
        return None, "Only one number of topics was tried. For a recommendation, list several, as in --topics 10,20,50."
    if not (has_perplexity or has_stability):
        return None, "No number of topics can be recommended from one run and no held-out text. Raise --runs."

    def beats(row: pd.Series, other: pd.Series) -> bool:
        predicts_better = not has_perplexity or row["perplexity"] < (1 - MARGIN) * other["perplexity"]
        return predicts_better and (not has_stability or row["stable_topics"] > other["stable_topics"])

    rows = [row for _, row in series.iterrows()]
    place = next(place for place, row in enumerate(rows) if not any(beats(later, row) for later in rows[place + 1 :]))
    best, topics = rows[place], int(rows[place]["topics"])

    facts, gains = [], []
    if has_stability:
        facts.append(f"{best['stable_topics']:,.0f} stable topic{'s' * (int(best['stable_topics']) != 1)}")
        gains.append("more stable topics")
    if has_perplexity:
        facts.append(f"a held-out perplexity of {best['perplexity']:,.0f}")
        gains.append(f"a perplexity over {MARGIN:.0%} lower")
    gain = ("both " if len(gains) == 2 else "") + " and ".join(gains)
    text = f"Use {topics:,} topic{'s' * (topics != 1)}. That gives {' and '.join(facts)}."
    if place == len(rows) - 1:
        text += f" For each smaller number, a larger one gives {gain}. This is the largest tried, so try more too."
    else:
        text += f" No larger number that was tried gives {gain}."
    if has_stability and best["stable_topics"] == 0:
        text += " But no topic is stable there, so this is weak advice. Try more --iterations, or more text."
    elif place == 0 and topics > 2:
        text += " This is the smallest tried, so try fewer too."
    return topics, text
