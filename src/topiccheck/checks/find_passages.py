"""Finding the passages of any topic or theme, in any period and group."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.checks.study import Study
from topiccheck.checks.topics.passages import choose, period_of
from topiccheck.corpus.columns import as_text, listing, plain
from topiccheck.corpus.types import Variable
from topiccheck.errors import InputError
from topiccheck.questions.units import column_values
from topiccheck.questions.variables import read_variables

_YEARS = re.compile(r"(\d{1,4})(?:(s)|\s*(?:-|–|to)\s*(\d{3,4}))?")


def read_passages(study: Study, topic: Any, period: Any, group: Any, count: int, ordinary: bool) -> pd.DataFrame:
    """A row per passage: its id, period, groups, share and text."""
    if not isinstance(count, int | np.integer) or count < 1:
        raise InputError(f"--count must be a whole number of at least 1, but is {count!r}.")
    corpus, options = study.corpus, study.options
    time = read_variables(corpus, options)[0][0] if options.time else None
    topics = _topics(study, topic)
    own = study.ensemble.reported.doc_topic.take_columns(topics)
    inside = _in_period(time, period) & _in_groups(study, group)
    random, kind = np.random.default_rng([options.seed, *topics]), "ordinary" if ordinary else "typical"
    documents = choose(own.observed.sum(axis=1) * inside, corpus.weights, count, kind, random)
    rows = corpus.rows[documents]
    columns = {
        "id": corpus.table["id"].to_numpy()[rows],
        "period": [period_of(time and time.fine, document) for document in documents],
        **{by: column_values(corpus.table, corpus.source, by, "--by").to_numpy()[rows] for by in options.by},
    }
    return pd.DataFrame(columns | {"share": own.dense(documents).sum(axis=1), "text": corpus.passages(documents)})


def _topics(study: Study, wanted: Any) -> np.ndarray:
    """The topic of this number or name, or the topics of this theme."""
    topics, themes, key = study.findings.topics, study.findings.themes, plain(as_text(wanted))
    known = {plain(name): [topic] for topic, name in zip(topics["topic"], topics["name"], strict=True) if name}
    known |= {plain(theme): members.split() for theme, members in zip(themes["theme"], themes["topics"], strict=True)}
    if key.isdecimal() and int(key) < len(topics):
        return np.array([int(key)])
    if key not in known:
        names = f", or one of these names: {listing(known, 20)}" * bool(known)
        raise InputError(f"--topic must be a number from 0 to {len(topics) - 1}{names}. It is {wanted!r}.")
    return np.array(known[key], int)


def _in_period(time: Variable | None, period: Any) -> np.ndarray | np.bool_:
    """A period or a date as our tables write it, a year, a decade, or a span such as 1990-1999, ..1972 or 2000.."""
    if period is None:
        return np.True_
    if time is None or time.fine is None or time.moment_labels is None or time.moment_positions is None:
        raise InputError("This result has no dates. Name their column with: topiccheck report DIR --time COL")
    wanted = as_text(period)
    first, is_span, last = wanted.partition("..")
    if is_span:
        low, high = (time.moment[(time.moment >= 0) & _in_period(time, end or None)] for end in (first, last))
        return (time.moment >= low.min()) & (time.moment <= high.max())
    for labels, codes in (
        (time.fine.labels, time.fine.codes),
        (time.labels, time.codes),
        (time.moment_labels, time.moment),
    ):
        if wanted in labels:
            return codes == labels.index(wanted)
    moments = np.array([label.startswith((f"{wanted}-", f"{wanted} ")) for label in time.moment_labels])
    if years := _YEARS.fullmatch(wanted):
        final = int(years[3] or years[1]) + 9 * bool(years[2])
        moments = (time.moment_positions >= int(years[1])) & (time.moment_positions < final + 1)
    if not moments.any():
        span = f"{time.fine.labels[0]} to {time.fine.labels[-1]}"
        raise InputError(f'No document is of the period "{listing([wanted])}". The periods run from {span}.')
    return np.append(moments, False)[time.moment]


def _in_groups(study: Study, group: Any) -> np.ndarray:
    """Conditions such as "party=lab", a value of a --by column alone, or a dict."""
    corpus = study.corpus
    if isinstance(group, Mapping):
        group = [f"{column}={as_text(value)}" for column, value in group.items()]
    inside = np.ones(len(corpus.rows), bool)
    for condition in group if isinstance(group, list | tuple) else [] if group is None else [group]:
        column, _, value = as_text(condition).rpartition("=")
        columns: Sequence[str] = [column.strip("= ")] if column else study.options.by
        values = [column_values(corpus.table, corpus.source, name, "--group").iloc[corpus.rows] for name in columns]
        found = np.any([cells.map(plain) == plain(value) for cells in values], axis=0)
        if not found.any():
            groups = "".join(f" {cells.name} has: {listing(cells.unique(), 12)}." for cells in values)
            raise InputError(f'No document is in the group "{listing([condition])}".{groups} Write --group COL=VALUE.')
        inside &= found
    return inside
