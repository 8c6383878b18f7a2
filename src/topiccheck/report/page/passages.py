"""The passages that the offline page holds: all of them, or as many of the most wanted as fit its budget."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.checks.find_passages import shares_of
from topiccheck.checks.measures import Measure
from topiccheck.checks.study import Study
from topiccheck.checks.subset import Subset
from topiccheck.checks.topics.passages import choose
from topiccheck.corpus.types import Variable
from topiccheck.report.page.passage_priority import best_in_cells, priorities
from topiccheck.report.page.sources import LONGEST, Sources
from topiccheck.report.passed_on import kept_rows

# How many bytes of uncompressed text the page may hold, by number of topics. A very large model's charts need the room.
BUDGET = {30: 9_000_000, 60: 18_000_000, 200: 18_000_000, 500: 9_000_000}
MOST_PASSAGES = 100_000
MOST_DRAWS = 100_000  # over all measures, for each way to cut the documents
BLOCK_CHARACTERS = 200_000
FAINT = 0.05  # below this share, a measure lists a passage only if it was chosen or drawn for that measure
_NEIGHBOUR = 0.01  # what the passage before or after is worth, as a part of the passage's own worth


@dataclass(frozen=True)
class HeldPassages:
    """The passages as scripts/offline/source.js reads them. A passage's place is its position among these."""

    index: dict[str, Any]  # what it needs to choose among passages without unpacking them
    blocks: list[list[dict[str, Any]]]  # the passages, in the order of the corpus


@dataclass(frozen=True)
class Ranking:
    """The documents that have some of a measure's tokens, and the orders in which a reader gets them."""

    documents: np.ndarray
    shares: np.ndarray
    eras: np.ndarray  # 0 at the dates of its early words, 1 at those of its late words, and otherwise -1
    orders: dict[str, np.ndarray]  # "typical" and "ordinary": positions in `documents`


def gather_reading(
    study: Study, sources: Sources, measures: Sequence[Measure], quoted: Iterable[int] = ()
) -> HeldPassages:
    """Choose the page's passages from the rows that the question keeps. The `quoted` rows come before all others."""
    rankings = [rank_passages(study, measure) for measure in measures]
    budget = int(np.interp(len(study.findings.topics), list(BUDGET), list(BUDGET.values())))
    rows, stored = np.arange(len(study.corpus.table)), study.corpus.texts
    size = sum(map(len, sources.corpus.excerpts or [])) if stored is None else stored.size
    complete = size <= budget and len(rows) <= MOST_PASSAGES
    wanted = rows if complete else pd.unique(np.r_[np.fromiter(quoted, int), _most_wanted(sources, measures, rankings)])
    kept = kept_rows(study)
    texts = _fetch(sources, wanted[kept[wanted]], budget)
    held = np.array(sorted(texts), int)
    passages = sources.passages(held, [texts[row] for row in held.tolist()])
    ends = np.cumsum([len(passage["text"]) + 100 for passage in passages]) // BLOCK_CHARACTERS
    starts = np.flatnonzero(np.diff(ends, prepend=-1)).tolist()
    place = np.full(len(rows), -1)
    place[held] = np.arange(len(held))
    cuts = {f"by {by.name}": by for by in sources.groupings} | ({"period": sources.time} if sources.time else {})
    index = {
        "complete": len(held) == int(kept.sum()),
        "steps": np.diff(held, prepend=0).tolist(),  # from each passage's row to the next
        "starts": starts,
        "codes": {name: sources.of_rows(cut.codes, held) for name, cut in cuts.items()},
        "measures": [_mentions(ranking, place[sources.corpus.rows], cuts, len(rankings)) for ranking in rankings],
    }
    return HeldPassages(index, [passages[start:end] for start, end in pairwise([*starts, len(passages)])])


def rank_passages(whole: Study, measure: Measure) -> Ranking:
    """Rank the documents that the question keeps, in the same orders as the command `passages`."""
    study = whole.narrowed
    own, numbers = shares_of(study, measure)
    observed, weights = own.observed.sum(axis=1), study.corpus.weights
    at, random = np.flatnonzero(observed > 0), np.random.default_rng([study.options.seed, *numbers])
    shares = observed[at] + own.row_weight[at] * own.prior.sum()
    single = study.corpus.without_repeats(observed)
    typical = [choose(some, weights, len(at), "typical", random) for some in (single, observed - single)]  # copies last
    orders = {"typical": np.concatenate(typical), "ordinary": choose(observed, weights, len(at), "ordinary", random)}
    position = np.cumsum(observed > 0) - 1
    return Ranking(at, shares, _eras(whole, measure)[at], {kind: position[order] for kind, order in orders.items()})


def _eras(whole: Study, measure: Measure) -> np.ndarray:
    """Return each kept document's era. The eras were cut from all the texts, so only those have their end dates."""
    time, kept = whole.question.time and whole.question.time.fine, Subset.of(whole.question).kept
    dates = (time and time.moment_labels) or []
    if time is None or measure["early_until"] not in dates or measure["late_from"] not in dates:
        return np.full(kept.sum(), -1)
    moment = time.moment[kept]
    early, late = moment <= dates.index(measure["early_until"]), moment >= dates.index(measure["late_from"])
    return np.select([moment < 0, early, late], [-1, 0, 1], -1)


def _most_wanted(sources: Sources, measures: Sequence[Measure], rankings: Sequence[Ranking]) -> np.ndarray:
    """Rows of the corpus, the most wanted first. Topics that are not sound or are set aside get fewer."""
    corpus, weights, wanted = sources.corpus, sources.corpus.weights, []
    for measure, own in zip(measures, rankings, strict=True):
        table = priorities(own.documents, own.shares, own.orders, own.eras, weights, sources.time, sources.groupings)
        if measure["verdict"] in ("caution", "unreliable") or measure["set_aside"]:
            table.loc[~table["overall"], "worth"] *= 0.6
        wanted.append(table)
    table = pd.concat(wanted)
    rows, worth, overall = corpus.rows[table["document"]], table["worth"].to_numpy(), table["overall"].to_numpy()
    own = rows[overall]
    rows = np.concatenate([rows, np.maximum(own - 1, sources.first[own]), np.minimum(own + 1, sources.last[own])])
    worth = np.concatenate([worth, np.tile(_NEIGHBOUR * worth[overall], 2)])
    return pd.unique(rows[np.argsort(-worth, kind="stable")])[:MOST_PASSAGES]


def _fetch(sources: Sources, rows: np.ndarray, budget: int) -> dict[int, str]:
    """Return the texts of the first rows, up to the budget. They are read in batches that should just about fit."""
    texts: dict[int, str] = {}
    tokens = np.append(sources.corpus.weights, 1)[sources.document]
    while len(rows):
        size = max(1, int(np.searchsorted(np.cumsum(tokens[rows] + 1), max(budget, 100_000) / 8)))
        batch, rows = rows[:size], rows[size:]
        for row, text in zip(batch.tolist(), sources.texts(batch), strict=True):
            if (budget := budget - len(text[:LONGEST].encode(errors="replace"))) < 0:
                return texts
            texts[row] = text[: LONGEST + 1]
    return texts


def _mentions(ranking: Ranking, place: np.ndarray, cuts: dict[str, Variable], n_measures: int) -> dict[str, Any]:
    """Return a measure's passages, the most typical first, with lists of the drawn, early and late ones.

    Each is given by its place in the page. place[document] is -1 if the page does not hold that document.
    """
    place, typical = place[ranking.documents], ranking.orders["typical"]
    typical = typical[place[typical] >= 0]
    cells = {"all": np.zeros(len(place), int)} | {name: cut.codes[ranking.documents] for name, cut in cuts.items()}
    drawn, bests = {}, []
    for name, cell in cells.items():
        most = np.clip(MOST_DRAWS // (n_measures * (max(cell.max(initial=0), 0) + 1)), 2, 100 if name == "all" else 12)
        drawn[name] = _firsts(ranking.orders["ordinary"], cell, place >= 0, most)
        bests.append(_firsts(ranking.orders["typical"], cell, place >= 0, 2))
    clear = ranking.shares >= FAINT
    eras = {name: typical[ranking.eras[typical] == era][:2] for era, name in enumerate(("early", "late"))}
    clear[np.concatenate([typical[:5], *bests, *drawn.values(), *eras.values()])] = True
    typical = typical[clear[typical]]
    return {
        "places": place[typical].tolist(),
        "percents": np.round(100 * ranking.shares[typical]).astype(int).tolist(),
        "lists": {name: place[chosen].tolist() for name, chosen in (drawn | eras).items()},
    }


def _firsts(order: np.ndarray, cell: np.ndarray, held: np.ndarray, most: int) -> np.ndarray:
    """Return the first `most` of `order` in each cell, stopping at the first document that the page does not hold.

    If the page holds a later one, that was probably kept for being typical, and would flatter the measure.
    """
    at, rank = best_in_cells(order, cell, most)
    first_gap = np.full(cell.max(initial=0) + 1, most)
    np.minimum.at(first_gap, cell[at[~held[at]]], rank[~held[at]])
    kept = np.zeros(len(cell), bool)
    kept[at[rank < first_gap[cell[at]]]] = True
    return order[kept[order]]
