"""Findings and studies of any size, made up without fitting anything, for the report's tests."""

import numpy as np
import pandas as pd
from scipy import sparse

from topiccheck.checks.catalogue import completed
from topiccheck.checks.findings import Findings
from topiccheck.corpus.text.rules import Rules
from topiccheck.corpus.texts import keep_texts
from topiccheck.corpus.types import Corpus, Tokens
from topiccheck.ensemble.types import Ensemble
from topiccheck.models.distributions import Distributions
from topiccheck.models.run import Run
from topiccheck.notes import Note
from topiccheck.options import Options

from support.studies import study_of

DRAWS = 100
GROUPS = ("Whig", "Tory", "Radical")


def made_up_study(topics=6, periods=12, time="year", by="party", groups=GROUPS, text="", each=12, length=5, **settings):
    """made_up_findings with `each` documents a period. Document d is "speech-d", and mostly of topic d % topics.

    Its text has `length` sentences with that topic's words, and ends with "The end of speech-d".
    """
    findings = made_up_findings(topics, periods, time=time, by=by, groups=groups, text=text, **settings)
    random, number = np.random.default_rng(0), np.arange(periods * each)
    table = {"id": [f"speech-{d}{text}" for d in number], "tokens": 50, "dropped": "", "speaker": f"Mr Fox{text}"}
    table |= {time: (1800 + number // each).astype(str)} if time else {}
    table |= {by: np.array(groups)[(number + number // topics) % len(groups)]} if by else {}
    main = random.uniform(0.5, 0.9, len(number))
    cells = (np.tile(number, 2), np.concatenate([number, number + 1]) % topics)
    doc_topic = Distributions.from_matrix(sparse.coo_array((np.append(main, 1 - main), cells), (len(number), topics)))
    corpus, run = Corpus(pd.DataFrame(table), number, number, None, []), Run(doc_topic)
    if len(listed := findings.topic_words):
        vocabulary = [*listed["word"], "Médicaid"]  # too rare for any topic's list
        cells = (np.append(listed["topic"], topics - 1), np.arange(len(vocabulary)))
        run = Run(
            doc_topic, Distributions.from_matrix(sparse.coo_array((np.append(listed["probability"], 1e-4), cells)))
        )
        tokens = Tokens(np.zeros(50 * len(number), np.int32), 50 * np.arange(len(number) + 1), len(vocabulary))
        filler = np.array(["".join(random.choice(list("etaoinshrdlucm"), 2 + rank % 7)) for rank in range(5000)])

        def speech(d):
            said = (" ".join(filler[random.zipf(1.15, 9) % len(filler)]) for _ in range(length))
            own = (f"{one} {_word(d % topics, at % 10, '').upper()}." for at, one in enumerate(said))
            return f"🙂 Sir{text}, {' '.join(own)} The end of speech-{d}"

        texts, rules = keep_texts(map(speech, number)), Rules([]).record()
        corpus = Corpus(pd.DataFrame(table), number, number, tokens, vocabulary, texts=texts, rules=rules)
    ensemble = Ensemble(run, (run,), np.arange(topics)[None], anchored=True)
    return study_of(Options(time=time, by=by or (), cite="speaker", iterations=1000), corpus, ensemble, findings)


def made_up_findings(
    topics=6,
    periods=12,
    runs=4,
    time="year",
    by="party",
    groups=GROUPS,
    dates=None,
    words=True,
    extras=True,
    text="",
    **summary,
):
    """Topic k is sound, caution or unreliable as k % 3 is 0, 1 or 2, and topics 0 and 1 are a handover.

    `dates` is a list of (label, position, step, outlying) in place of `periods` years from 1800.
    `words=False` is a bare document-by-topic table, and `extras` adds --holdout and --label.
    `text` is appended to every word, name, id, label and excerpt. Topic 0 changes its wording, and topics 0
    and 1 are the theme "War".
    """
    random = np.random.default_rng(0)
    dates = dates or [(str(1800 + step), 1800.0 + step, step, False) for step in range(periods)]
    years = 1 if dates[0][0].isdigit() else 1 / 365  # the length of a period
    years = (dates[-1][1] - dates[0][1]) / (dates[-1][2] - dates[0][2]) if len(dates) > 1 else years
    cuts = {time: dates} if time else {}
    if by:
        cuts[by] = [(group, np.nan, step, False) for step, group in enumerate(groups)]
    tables, arrays = {}, {}
    for variable, rows in cuts.items():
        labels = [row[0] for row in rows]
        periods = pd.DataFrame(rows, columns=["period", "start", "step", "outlying"]).drop(columns="step")
        own = {"periods": periods.assign(documents=13, end=periods["start"] + years)}
        if words:
            own |= _drift(random, topics, labels, text, arrays, variable)
        if variable == time and words and topics > 1:
            shared = {"overlap": 0.4, "turn": labels[len(labels) // 2], "shared_words": _words(0, range(3), text)}
            own["handovers"] = pd.DataFrame([{"early_topic": 0, "late_topic": 1} | shared])
        for name, table in own.items():
            tables.setdefault(name, []).append(table.assign(variable=variable))
    tables = {name: pd.concat(parts, ignore_index=True) for name, parts in tables.items()}
    if words:
        tables |= _contents(topics, runs, dates[0][0] if time else "", text)
    if runs > 1:
        arrays["correlation"] = np.clip(random.normal(0, 0.05, (topics, topics)) + 0.8 * np.eye(topics), -1, 1)

    fit = {"topics": topics, "runs": runs, "iterations": 1000, "alpha": 0.25, "beta": 0.01}
    options = Options(time=time, by=by or (), label=f"kind{text}", **fit)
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
        record["label_accuracy_baseline"] = 0.4
    notes = [Note.warning("empty", f"Two documents are empty{text}."), Note.choice("period", "The period is a year.")]
    if not words:
        notes.append(Note.omitted("no-drift", "Drift was not checked, since the model came without its words."))
    table = _judged(_topics(random, topics, runs, words, extras, text), words, time, text)
    limits = {"reproducibility": [0.7, 0.9], "continuity": [0.6, 0.85], "focus": [None, 0.2]}
    record |= {"thresholds": limits, "consensus": "pooled", "verdict_rule": "A topic is sound if it passes."}
    if time:
        usual = tables["periods"].query("variable == @time and not outlying")
        tables["curves"] = _curves(random, topics, usual)
        smooth = tables["curves"]["smooth"].to_numpy().reshape(topics, 1, -1)
        arrays |= {"run_curves": smooth * random.lognormal(0, 0.15, (topics, runs, 1))} if runs > 1 else {}
        record |= {"span": [dates[0][0], dates[-1][0]], "curves_method": "We smoothed the shares."}
    if time and by:
        each = [_curves(random, topics, usual).assign(by=by, group=group) for group in groups]
        tables["group_curves"] = pd.concat(each, ignore_index=True)
    if by:
        tables |= _differences(topics, by, groups)
        record["effects"] = {"formula": by, "units": 90, "method": "We regressed the shares."}
    if topics > 2:
        tables |= _theme(tables, table, text)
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
        title=[_words(topic, range(3), text) if words else "" for topic in range(topics)],
        stability=0.97 - 0.19 * kind - random.uniform(0, 0.15, topics) if runs > 1 else np.nan,
        verdict=np.array(["sound", "caution", "unreliable"])[kind],
        reason=[f"The reason for topic {topic}." for topic in range(topics)],
        fate=np.array(["", "", "It vanishes in most runs."])[kind],
        coherence=0.2 if words else np.nan,
        exclusivity=0.6 if words else np.nan,
    )
    return table.assign(stability_holdout=0.7, label=f"sea{text}", label_correlation=0.5) if extras else table


def _judged(table, words, time, text):
    topic = table["topic"]
    table = table.assign(
        reproducibility=table["stability"] ** 0.3, focus=0.4, continuity=np.nan, close_call=topic == 1, next_step=""
    )
    if time:
        table = table.assign(peak="1805", direction="rises", change=0.02, change_low=0.01, change_high=0.03)
    if time and words:
        early, late = ([_words(one, ranks, text) for one in topic] for ranks in (range(5), range(3, 8)))
        table = table.assign(continuity=0.99 - 0.15 * (topic % 3), wording_changes=topic == 0)
        table = table.assign(early_words=early, late_words=late, early_until="1802", late_from="1809")
    return table


def _differences(topics, by, groups):
    effects = _each(topics, term=[f"{by}[T.{group}]" for group in groups[1:]], column=by, reference=groups[0])
    estimate = 0.01 * np.sin(1 + np.arange(len(effects)))
    figures = {"low": estimate - 0.005, "high": estimate + 0.005, "fdr": np.where(abs(estimate) > 0.005, 0.01, 0.4)}
    return {
        "effects": effects.assign(estimate=estimate, p_value=0.01, **figures),
        "predictions": _each(topics, value=groups, column=by, estimate=0.1, low=0.08, high=0.12, documents=13),
        "joint_tests": _each(topics, term=[by], fdr=0.01),
    }


def _theme(tables, topics, text):
    made = {}
    for name in tables.keys() & {"curves", "group_curves", "effects", "predictions", "joint_tests"}:
        own = tables[name].query("topic == 1").assign(topic=len(topics))
        made[name] = pd.concat([tables[name], own], ignore_index=True)
    made["themes"] = topics[:1].drop(columns=["topic", "name"]).assign(theme=f"War{text}", topics="0 1")
    offer = {"topics": "1 2", "why": "Runs merge them.", "words": "", "share": 0.2, "verdict": "sound"}
    return made | {"suggested_themes": pd.DataFrame([offer])}


def _contents(topics, runs, period, text):
    topic_words = _each(topics, rank=range(20), probability=0.1 / np.arange(1, 21))
    ranks = topic_words.pop("rank")
    topic_words["word"] = [_word(topic, rank, text) for topic, rank in zip(topic_words["topic"], ranks, strict=True)]
    sweeps = np.arange(10, 201, 10)
    traces = _each(runs, sweep=sweeps, log_likelihood=-8 - 5 / sweeps).rename(columns={"topic": "run"})
    ids = [f"speech-{number}{text}" for number in range(4)]
    excerpts = _each(topics, id=ids, period=period, share=0.9, text=f"The member rose to speak{text}. " * 12)
    return {"topic_words": topic_words, "traces": traces, "passages": excerpts.assign(kind="typical")}


def _curves(random, topics, periods):
    share = np.exp(random.normal(0, 0.15, (topics, len(periods))).cumsum(axis=1))
    table = _each(topics, **periods[["period", "start", "end", "documents"]], units=13, no_topic=0.0, event="")
    table = table.assign(share=(share / share.sum(axis=0)).ravel(), position=(table["start"] + table["end"]) / 2)
    smooth = (table["share"] + table["share"].rolling(9, 1, center=True).mean()) / 2
    return table.assign(smooth=smooth, low=0.8 * smooth, high=1.2 * smooth)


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
