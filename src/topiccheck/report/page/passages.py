"""The passages that a page holds: as many of the most wanted as fit its budget. Topics share them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.checks.study import Study
from topiccheck.checks.topics.passages import choose
from topiccheck.corpus.columns import plain
from topiccheck.corpus.text import locate
from topiccheck.corpus.types import Corpus, Variable
from topiccheck.report.page.passage_priority import best_in_cells, wishes
from topiccheck.report.subjects import Subject

# Bytes of text in UTF-8, before it is compressed, by the number of topics. A very large model's charts need the room.
BUDGET = {30: 9_000_000, 60: 18_000_000, 200: 18_000_000, 500: 9_000_000}
MOST_PASSAGES = 20_000
MOST_MENTIONS = 30_000  # of a passage by a topic
LONGEST = 200_000  # characters of one passage
MARKED_WORDS = 25  # a topic's most frequent, besides its distinctive, early and late ones
MOST_DETAILS, LONGEST_DETAIL = 6, 160  # the input's other columns, which say where a passage is from
BLOCK_CHARACTERS = 200_000
_BATCH = 2000  # texts that are fetched at once, at most
_FAINT = 0.03  # a passage that was kept for another topic is of no use below this share


@dataclass(frozen=True)
class Reading:
    index: dict[str, Any]  # what the page needs to choose among passages without unpacking them
    blocks: list[list[dict[str, Any]]]  # the passages, in the order of their numbers
    mentions: list[list[dict[str, Any]]]  # [subject]: its passages, most typical first
    budget: int  # bytes
    extent: str  # of the texts: "whole", "start" or "none"


def gather_reading(study: Study, variables: Sequence[Variable], subjects: Sequence[Subject]) -> Reading:
    corpus, weights = study.corpus, study.corpus.weights
    dates = next((variable for variable in variables if variable.is_time), None)
    time = dates.fine if dates is not None and len(study.findings.curves) else dates
    groupings = [variable for variable in variables if not variable.is_time]
    wanted = []
    for subject, (documents, shares) in zip(subjects, _columns(study, subjects), strict=True):
        random = np.random.default_rng([study.options.seed, subject["topic"]])
        eras = _eras(subject, dates, documents)
        own = wishes(documents, shares, weights, time, groupings, eras, random).assign(subject=subject["topic"])
        own.loc[own["scope"] != "all", "worth"] *= 1 if subject["verdict"] == "sound" else 0.6
        wanted.append(own)
    ranked = pd.concat(wanted).sort_values("worth", ascending=False, kind="stable")
    budget = int(np.interp(len(study.findings.topics), list(BUDGET), list(BUDGET.values())))
    texts = _fetch(corpus, ranked["document"].unique()[:MOST_PASSAGES], budget)
    held = np.array(sorted(texts), int)
    granted = ranked[ranked["document"].isin(held)]
    if time is not None:
        granted = pd.concat([granted, _stand_ins(study, subjects, time, held, granted)])
    granted = granted[granted.groupby(["subject", "document"], sort=False).ngroup() < MOST_MENTIONS]
    passages = _passages(corpus, held, texts, time, groupings)
    ends = np.cumsum([len(passage["text"]) + 100 for passage in passages]) // BLOCK_CHARACTERS
    starts = np.flatnonzero(np.diff(ends, prepend=-1)).tolist()
    index = {
        "starts": starts,
        "time": time and {"labels": time.labels, "codes": time.codes[held].tolist()},
        "groupings": [{"name": by.name, "labels": by.labels, "codes": by.codes[held].tolist()} for by in groupings],
    }
    blocks = [passages[start:end] for start, end in pairwise([*starts, len(passages)])]
    extent = "none" if not any(texts.values()) else "start" if corpus.texts is None else "whole"
    return Reading(index, blocks, _mentions(study, subjects, granted, held, texts), budget, extent)


def _columns(
    study: Study, subjects: Sequence[Subject], among: np.ndarray | None = None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each subject, the documents that have some of its tokens, and its share of them."""
    doc_topic = study.ensemble.reported.doc_topic
    doc_topic = doc_topic if among is None else doc_topic.take_rows(among)
    columns = doc_topic.observed.tocsc()
    for subject in subjects:
        observed = columns[:, subject["members"]].sum(axis=1)
        at = np.flatnonzero(observed > 0)
        shares = observed[at] + doc_topic.row_weight[at] * doc_topic.prior[subject["members"]].sum()
        yield at if among is None else among[at], shares


def _eras(subject: Subject, time: Variable | None, documents: np.ndarray) -> np.ndarray:
    """[documents]: 0 at the dates of its early words, 1 at those of its late words, and otherwise -1."""
    dates = (time and time.moment_labels) or []
    if time is None or subject["early_until"] not in dates or subject["late_from"] not in dates:
        return np.full(len(documents), -1)
    moment = time.moment[documents]
    early, late = moment <= dates.index(subject["early_until"]), moment >= dates.index(subject["late_from"])
    return np.select([moment < 0, early, late], [-1, 0, 1], -1)


def _typical_first(shares: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return choose(shares, weights, len(shares), "typical", np.random.default_rng(0))


def _fetch(corpus: Corpus, documents: np.ndarray, budget: int) -> dict[int, str]:
    """The texts of the first documents, up to the budget. A batch has no more tokens than there are bytes left."""
    texts: dict[int, str] = {}
    weights = corpus.weights
    while len(documents):
        size = max(1, int(np.searchsorted(np.cumsum(weights[documents[:_BATCH]]), budget / 4)))
        batch, documents = documents[:size], documents[size:]
        for document, text in zip(batch.tolist(), corpus.passages(batch), strict=True):
            if (budget := budget - len(text[:LONGEST].encode(errors="replace"))) < 0:
                return texts
            texts[document] = text[: LONGEST + 1]
    return texts


def _stand_ins(
    study: Study, subjects: Sequence[Subject], time: Variable, held: np.ndarray, granted: pd.DataFrame
) -> pd.DataFrame:
    """Where a period's most typical passage did not fit, the best that the page holds for some other reason."""
    served = granted.query("scope == 'period' and kind == 'typical'").groupby("subject")["cell"].unique()
    parts, weights = [], study.corpus.weights
    for subject, (documents, shares) in zip(subjects, _columns(study, subjects, held), strict=True):
        period = time.codes[documents]
        period = np.where(np.isin(period, served.get(subject["topic"], [])) | (shares < _FAINT), -1, period)
        at, _ = best_in_cells(_typical_first(shares, weights[documents]), period, 1)
        parts.append(pd.DataFrame({"subject": subject["topic"], "document": documents[at], "share": shares[at]}))
    return pd.concat(parts).assign(kind="typical", scope="stand-in", cell=0).sort_values("share", ascending=False)


def _passages(
    corpus: Corpus, held: np.ndarray, texts: dict[int, str], time: Variable | None, groupings: Sequence[Variable]
) -> list[dict[str, Any]]:
    asked = {plain(variable.name) for variable in [time, *groupings] if variable}
    table = corpus.table.iloc[corpus.rows[held]]
    others = [name for name in table if name not in ("id", "tokens", "dropped") and plain(name) not in asked]
    details = table[others].astype("str").fillna("")
    details = details.loc[:, (details.map(len).mean() <= LONGEST_DETAIL).to_numpy()].iloc[:, :MOST_DETAILS]
    dates = [*((time and time.moment_labels) or []), ""]
    return [
        {
            "id": str(identifier),
            "date": dates[time.moment[document] if time else -1],
            "details": [[name, text[:LONGEST_DETAIL]] for name, text in zip(details, values, strict=True) if text],
            "text": texts[document][:LONGEST],
        }
        | ({"cut": True} if len(texts[document]) > LONGEST else {})
        for document, identifier, values in zip(held.tolist(), table["id"], details.to_numpy(), strict=True)
    ]


def _mentions(
    study: Study, subjects: Sequence[Subject], granted: pd.DataFrame, held: np.ndarray, texts: dict[int, str]
) -> list[list[dict[str, Any]]]:
    """Each has the passage's number, the subject's share, the reasons why it is here, and the words to mark.

    `marks` counts characters: those before a word since the last one, then those of the word, and so on.
    """
    words = _marked_words(study, subjects)
    reasons: dict[int, dict[int, tuple[float, list[str]]]] = {}
    for row in granted.itertuples():
        reason = ("early", "late")[row.cell] if row.scope == "era" else f"{row.kind} {row.scope}"
        reasons.setdefault(row.document, {}).setdefault(row.subject, (row.share, []))[1].append(reason)
    mentions: list[list[dict[str, Any]]] = [[] for _ in subjects]
    for document, readers in reasons.items():
        number, wanted = int(np.searchsorted(held, document)), set().union(*(words[subject] for subject in readers))
        found = locate(texts[document][:LONGEST], study.corpus.rules, wanted)
        for subject, (share, why) in readers.items():
            edges = [edge for start, end, word in found if word in words[subject] for edge in (start, end)]
            marks = [after - before for before, after in pairwise([0, *edges])]
            mentions[subject].append({"passage": number, "share": float(f"{share:.3g}"), "why": why, "marks": marks})
    weights = study.corpus.weights[held]
    orders = (
        _typical_first(np.array([one["share"] for one in own]), weights[[one["passage"] for one in own]])
        for own in mentions
    )
    return [[own[at] for at in order] for own, order in zip(mentions, orders, strict=True)]


def _marked_words(study: Study, subjects: Sequence[Subject]) -> list[set[str]]:
    frequent = study.findings.topic_words.groupby("topic").head(MARKED_WORDS).groupby("topic")["word"].agg(list)
    lists = ("words", "distinctive_words", "early_words", "late_words", "keywords")
    spelling = {word.replace(" ", "_"): word for word in study.corpus.vocabulary if " " in word}
    return [
        {word for topic in subject["members"] for word in frequent.get(topic, [])}
        | {spelling.get(word, word) for name in lists for word in subject[name].split()}
        for subject in subjects
    ]
