"""Findings of any size, made up without fitting anything, for the report's tests."""

import numpy as np
import pandas as pd

from topiccheck.checks.catalogue import completed
from topiccheck.checks.findings import Findings
from topiccheck.notes import Note
from topiccheck.options import Options

DRAWS = 100


def made_up_findings(
    topics=6,
    periods=12,
    runs=4,
    time="year",
    by="party",
    groups=("Whig", "Tory", "Radical"),
    dates=None,
    words=True,
    extras=True,
    text="",
    **summary,
):
    """Topic k is sound, caution or unreliable as k % 3 is 0, 1 or 2, and topics 0 and 1 are a handover.

    `dates` is a list of (label, position, step, outlying) in place of `periods` years from 1800. The first period
    has no band. `words=False` is a bare document-by-topic table, and `extras` adds --holdout and --label.
    `text` is appended to every word, name, id, label and excerpt.
    """
    random = np.random.default_rng(0)
    dates = dates or [(str(1800 + step), 1800.0 + step, step, False) for step in range(periods)]
    cuts = {time: dates} if time else {}
    if by:
        cuts[by] = [(group, np.nan, step, False) for step, group in enumerate(groups)]
    tables, arrays = {}, {}
    for variable, rows in cuts.items():
        labels = [row[0] for row in rows]
        own = _shares(random, topics, labels, runs, arrays, variable)
        own["periods"] = pd.DataFrame(rows, columns=["period", "position", "step", "outlying"]).assign(documents=13)
        if words:
            own |= _drift(random, topics, labels, text, arrays, variable)
        if variable == time:
            own |= _over_time(random, topics, labels, by, groups, words, text)
        for name, table in own.items():
            tables.setdefault(name, []).append(table.assign(variable=variable))
    tables = {name: pd.concat(parts, ignore_index=True) for name, parts in tables.items()}
    if words:
        tables |= _contents(topics, runs, dates[0][0] if time else "", text)
    if runs > 1:
        arrays["correlation"] = np.clip(random.normal(0, 0.05, (topics, topics)) + 0.8 * np.eye(topics), -1, 1)

    options = Options(time=time, by=by or (), topics=topics, runs=runs, alpha=0.25, beta=0.01, label=f"kind{text}")
    record = {
        "title": f"speeches{text}.csv",
        "documents": 1300,
        "documents_dropped": 2,
        "tokens": 250_000 if words else None,
        "vocabulary": 4000 if words else None,
        "topics": topics,
        "source": "document-by-topic table",
        "runs": runs,
        "stability": 0.71 if runs > 1 else None,
        "options": options.record() | summary.pop("options", {}),
        "versions": {"topiccheck": "0.1.0"},
        "reported": "given" if not words else "consensus" if runs > 1 else "run",
        "converged": True if words else None,
        "change_carried": dict.fromkeys(cuts, 0.62) if words else {},
    }
    if extras:
        record |= {"documents_holdout": 260, "perplexity": 1234.5, "label_correlation": 0.45, "label_accuracy": 0.66}
    notes = [Note("warning", f"Two documents are empty{text}."), Note("choice", "The period is a year.")]
    if not words:
        notes.append(Note("omitted", "Drift was not checked, since the model came without its words."))
    table = _topics(random, topics, runs, words, extras, text)
    return completed(Findings(tables, arrays, record | summary, tuple(notes), topics=table))


def _word(topic, rank, text):
    return f"w{topic}{'abcdefghijklmnopqrst'[rank]}{text}"


def _words(topic, ranks, text):
    return " ".join(_word(topic, rank, text) for rank in ranks)


def _each(topics, **values):
    """A row for each topic and each position of the equally long values."""
    frame = pd.DataFrame(values)
    rows = frame.iloc[np.tile(np.arange(len(frame)), topics)].reset_index(drop=True)
    return rows.assign(topic=np.repeat(np.arange(topics), len(frame)))


def _topics(random, topics, runs, words, extras, text):
    kind = np.arange(topics) % 3 if runs > 1 else np.ones(topics, int)
    table = pd.DataFrame({"topic": np.arange(topics), "share": random.dirichlet(np.full(topics, 5))}).assign(
        name=[f"Navy{text}"] + [""] * (topics - 1),
        words=[_words(topic, range(10), text) if words else "" for topic in range(topics)],
        stability=0.97 - 0.19 * kind - random.uniform(0, 0.15, topics) if runs > 1 else np.nan,
        stability_level=np.array(["stable", "shaky", "unstable"])[kind] if runs > 1 else "unknown",
        verdict=np.array(["sound", "caution", "unreliable"])[kind],
        reason=[f"The reason for topic {topic}." for topic in range(topics)],
        fate=np.array(["", "", "It vanishes in most runs."])[kind],
        coherence=0.2 if words else np.nan,
        exclusivity=0.6 if words else np.nan,
    )
    return table.assign(stability_holdout=0.7, label=f"sea{text}", label_correlation=0.5) if extras else table


def _contents(topics, runs, period, text):
    topic_words = _each(topics, rank=range(20), probability=0.1 / np.arange(1, 21))
    ranks = topic_words.pop("rank")
    topic_words["word"] = [_word(topic, rank, text) for topic, rank in zip(topic_words["topic"], ranks, strict=True)]
    sweeps = np.arange(10, 201, 10)
    traces = _each(runs, sweep=sweeps, log_likelihood=-8 - 5 / sweeps).rename(columns={"topic": "run"})
    ids = [f"speech-{number}{text}" for number in range(4)]
    excerpts = _each(topics, id=ids, period=period, share=0.9, text=f"The member rose to speak{text}. " * 12)
    return {"topic_words": topic_words, "traces": traces, "excerpts": excerpts}


def _trends(random, topics, labels):
    share = np.exp(random.normal(0, 0.15, (topics, len(labels))).cumsum(axis=1))
    table = _each(topics, period=labels, documents=13, units=13).assign(share=(share / share.sum(axis=0)).ravel())
    banded = table["share"].where(table["period"] != labels[0])
    low, high = random.uniform(0.7, 0.9, len(table)), random.uniform(1.1, 1.3, len(table))
    return table.assign(low=low * banded, high=np.minimum(high * banded, 1))


def _shares(random, topics, labels, runs, arrays, variable):
    trends = _trends(random, topics, labels)
    shares = trends["share"].to_numpy().reshape(topics, -1)
    arrays[f"run_trends/{variable}"] = (shares * random.lognormal(0, 0.15, (runs, *shares.shape))).astype(np.float32)
    movement = _each(topics, mi=[0.01], excess=0.005, p_value=0.001, fdr=0.01, moves=True, shape_agreement=0.9)
    return {"trends": trends, "movement": movement}


def _over_time(random, topics, labels, by, groups, words, text):
    tables = {}
    if by:
        parts = [_trends(random, topics, labels).assign(by=by, group=group) for group in groups]
        tables["group_trends"] = pd.concat(parts, ignore_index=True)
    if words and topics > 1:
        pair = {"early_topic": 0, "late_topic": 1}
        shared = {"overlap": 0.4, "turn": labels[len(labels) // 2], "shared_words": _words(0, range(3), text)}
        tables["handovers"] = pd.DataFrame([pair | shared])
        tables["handover_trends"] = _trends(random, 2, labels).query("topic == 0").drop(columns="topic").assign(**pair)
    return tables


def _drift(random, topics, labels, text, arrays, variable):
    excess = np.array([0.005, 0.035, 0.085])[np.arange(topics) % 3] + random.uniform(0, 0.02, topics)
    drift = pd.DataFrame({"topic": np.arange(topics), "tokens": 5000, "units": 90, "excess": excess})
    drift = drift.assign(p_value=0.001, fdr=0.004, level=np.resize(["steady", "drifts", "strong"], topics))
    for name, draws, size in [("mi", "mi_rep", 0.5), ("q", "q_rep", 40_000), ("era_mi", "era_mi_perm", 0.1)]:
        values = size * random.uniform(0.5, 1, (topics, 1)) * random.normal(1, 0.02, (topics, DRAWS))
        arrays[f"{draws}/{variable}"] = values
        drift[f"{draws}_mean"], drift[f"{draws}_sd"] = values.mean(axis=1), values.std(axis=1)
        drift[name] = values.mean(axis=1) + excess * size / 0.1
    drift_words = _each(topics, rank=range(15), mi=0.01, excess=0.01 / np.arange(1, 16), peak=np.resize(labels, 15))
    ranks = drift_words.pop("rank")
    drift_words["word"] = [_word(topic, rank, text) for topic, rank in zip(drift_words["topic"], ranks, strict=True)]
    eras = _each(topics, era=[0, 1], first=[labels[0], labels[-1]], last=[labels[0], labels[-1]], tokens=2500)
    eras["words"] = [_words(row.topic, range(3 * row.era, 3 * row.era + 10), text) for row in eras.itertuples()]
    change = pd.DataFrame({"level": ["words", "words", "topics", "topics"], "statistic": ["mi", "q"] * 2})
    change = change.assign(observed=[0.4, 9e6, 0.3, 2e6], rep_mean=[0.1, 3e6, 0.001, 4e3], rep_sd=0.001)
    return {"drift": drift.assign(mi_p=0.0, q_p=0.0), "drift_words": drift_words, "eras": eras, "corpus_change": change}
