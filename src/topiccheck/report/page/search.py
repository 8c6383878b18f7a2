"""What the page knows of words: the topics that use each, and how a measure's own may be written in a passage."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.checks.measures import Measure
from topiccheck.checks.study import Study

MOST_WORDS = 60_000  # the most frequent, besides each topic's own list
TOPICS_A_WORD, LEAST_PART = 3, 0.1
MARKED_WORDS = 25  # a topic's most frequent, besides its distinctive, early and late ones


def search_index(study: Study) -> list[list[Any]]:
    """A row per word: the word, then by turns a topic and the percentage of the word's uses that it has.

    A word leads to the topics that list it in topic_words.csv, and to the few that have the most of it.
    """
    topic_word, listed = study.ensemble.reported.topic_word, study.findings.topic_words
    if topic_word is None:
        return []
    cells, vocabulary = topic_word.observed.tocoo(), pd.Index(study.corpus.vocabulary)
    uses = cells.data * study.findings.topics["share"].to_numpy(float)[cells.row]
    totals = np.bincount(cells.col, uses, len(vocabulary))
    part = uses / np.maximum(totals[cells.col], 1e-300)
    keys = cells.row.astype(np.int64) * len(vocabulary) + cells.col
    own = np.isin(keys, listed["topic"].to_numpy(np.int64) * len(vocabulary) + vocabulary.get_indexer(listed["word"]))
    common = totals >= np.sort(totals)[-MOST_WORDS:][0]
    table = pd.DataFrame({"word": cells.col, "topic": cells.row, "part": part, "own": own})
    table = table[(own & (uses > 0)) | (common[cells.col] & (part >= LEAST_PART))]
    table = table.sort_values(["word", "part"], ascending=[True, False])
    table = table[table["own"] | (table.groupby("word").cumcount() < TOPICS_A_WORD)]
    rows: dict[int, list[Any]] = {}
    for word, topic, percent in zip(*(table[name].tolist() for name in ("word", "topic", "part")), strict=True):
        rows.setdefault(word, [study.corpus.vocabulary[word]]).extend([topic, round(100 * percent)])
    return list(rows.values())


def marked_words(study: Study, measures: Sequence[Measure]) -> list[list[str]]:
    """Return, for each measure, the words that the browser marks in its passages, in all their forms and spellings."""
    frequent = study.findings.topic_words.groupby("topic").head(MARKED_WORDS).groupby("topic")["word"].agg(list)
    forms: dict[str, list[str]] = {}
    for language in (study.corpus.rules or {}).get("languages", []):
        for form, word in [*language["lemmas"].items(), *language["spellings"].items()]:
            forms.setdefault(word, []).append(form)
    marked = []
    for measure in measures:
        words = {word for topic in measure["members"] for word in frequent.get(topic, [])}
        for name in ("title", "words", "distinctive_words", "early_words", "late_words", "keywords"):
            words.update(measure[name].split())
        marked.append(sorted(words.union(*(forms.get(word, []) for word in words))))
    return marked
