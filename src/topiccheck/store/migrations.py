"""Numbered steps from each store format to the next. No other module knows an old format.

A store is migrated in memory each time that it is read, and reaches the newest format on disk when it is next written.
Between the steps, a study is a dict of its stored parts.
"""

import json
import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from topiccheck.checks.catalogue import completed
from topiccheck.checks.findings import Findings
from topiccheck.checks.stored import Stored
from topiccheck.checks.study import Fit, Study, name_of_fit
from topiccheck.corpus.keywords import keyword_names
from topiccheck.corpus.text.choose import plain_rules
from topiccheck.errors import InputError
from topiccheck.fingerprint import fingerprint
from topiccheck.judgements.coding import Coding
from topiccheck.judgements.log import Change, Entry
from topiccheck.judgements.topics import ASIDE, NAME, THEME, YES
from topiccheck.models.run import Run
from topiccheck.options import OF_THE_FIT, OF_THE_QUESTION, Options
from topiccheck.store.coding import read_coding
from topiccheck.store.folder import MODEL_FILE, STORE, STUDY_FILE, read_current
from topiccheck.store.packing import unpack
from topiccheck.store.records import from_record

Parts = dict[str, Any]
# The fields that records gained over time, with what their absence meant.
_ADDED: dict[str, Parts] = {
    "corpus": {"texts": None, "rules": None, "added": (), "uncounted": None},
    "ensemble": {"pooled": None, "divisions": ()},
    "note": {"affects": "", "code": ""},
}
_ABOUT_THE_FIT = ("title", "source", "reported", "words_from", "sampler")
_BEHIND_A_VERDICT = ("time", "unit", "date_format", "stable_threshold", "shaky_threshold")
_TOO_LATE = 0.01  # a chance below which a subject of an old sheet counts as added part-way


def read_old_study(folder: Path, version: int) -> Study:
    read = partial(unpack, build=_old_record)
    parts = read_current(folder, STUDY_FILE, read)
    if "corpus" not in parts:  # format 3 kept the fit in a file of its own
        model = read_current(folder, MODEL_FILE, read)
        if parts["name"] != model["name"]:
            raise ValueError("its files are of two results")
        parts |= model
    for number in range(version + 1, NEWEST + 1):
        parts = _STEPS[number](parts, folder)
    return Study(**parts)


def _old_record(kind: str, content: Parts) -> Any:
    if kind in ("study", "options", "answer"):
        return content
    if kind == "findings":  # its tables stood beside its other fields
        own = {name: content.pop(name) for name in ("arrays", "summary", "notes")}
        return Findings(content, **own)
    if kind == "note" and content.get("affects") == "intervals":  # a warning that some column's unit is too fine
        content = content | {"affects": "differences"}
    return from_record(kind, _ADDED.get(kind, {}) | content)


def _to_format_2(parts: Parts, folder: Path) -> Parts:
    """Format 1 kept only the starts of four typical passages, and chose its periods by another rule."""
    findings = parts["findings"]
    tables = {name: table for name, table in findings.tables.items() if name != "excerpts"}
    findings = replace(findings, tables=tables | {"passages": findings.excerpts.assign(kind="typical")})
    options = parts["options"] | {"period": findings.summary["options"]["period"]}
    return parts | {"findings": findings, "options": options}


def _to_format_3(parts: Parts, folder: Path) -> Parts:
    """Formats 1 and 2 had other rules for a verdict, and mixed the notes on the question with those on the fit."""
    corpus, findings = parts["corpus"], parts["findings"]
    summary = findings.summary | {"stored_rule": True}
    if corpus.rules is None:  # it was fitted under format 1, which kept no rules for words
        corpus = replace(corpus, rules=plain_rules(_options(parts["options"])).record())
    if "verdict_rule" not in summary:
        summary["verdict_rule"] = "A topic is sound if it is stable between runs, and unreliable if it is unstable."
        if parts["options"]["time"] and len(findings.drift):
            summary["verdict_rule"] += (
                " It must also keep its words over time, and is unreliable if it drifts strongly."
            )
    return parts | {"corpus": corpus, "findings": replace(findings, summary=summary), "input_notes": ()}


def _to_format_4(parts: Parts, folder: Path) -> Parts:
    """Until then the options held the question and the judgements of topics, and the codes had files of their own."""
    old, findings, ensemble = parts["options"], parts["findings"], parts["ensemble"]
    options, summary = _options(old), dict(findings.summary)
    retired = ("trends", "group_trends", "movement")
    stored = Stored({name: table for name, table in findings.tables.items() if name in retired})
    if summary.pop("stored_rule", None) or ensemble.divided:  # a division once moved the other topics' figures
        verdicts = findings.topics.sort_values("topic")[["verdict", "reason"]].to_dict("list")
        asked = {name: getattr(options, name) for name in _BEHIND_A_VERDICT}
        stored = Stored(stored.tables, verdicts, summary["verdict_rule"], asked)
    if ensemble.divided:
        themes = completed(findings).themes[["topics", "verdict", "reason"]].to_dict("list")
        stored = replace(stored, themes=themes, divided=ensemble.divided)
    n_fitted = ensemble.reported.n_topics - len(ensemble.divisions)
    fit = Fit(
        name_of_fit(ensemble),
        {name: getattr(options, name) for name in OF_THE_FIT},
        parts["corpus"],
        ensemble,
        [*keyword_names(options.keywords or []), *[""] * n_fitted][:n_fitted],
        {key: summary[key] for key in _ABOUT_THE_FIT if key in summary} | _fitted_with(summary, options),
        parts["input_notes"],
        parts["holdout_shares"],
        parts.get("embeddings", {}),
        stored,
    )
    study = Study(fit, {name: getattr(options, name) for name in OF_THE_QUESTION})
    for topic in ensemble.divided:
        study = _with(study, study.topics.dividing(topic)[0])
    given = {
        NAME: {topic: name for topic, name in enumerate(old.get("names") or ()) if name},
        THEME: dict(old.get("themes") or ()),
        ASIDE: dict.fromkeys(old.get("set_aside") or (), YES),
    }
    study = _with(study, [change for kind, values in given.items() for change in study.topics.setting(kind, values)])
    study = _with_coding(study, folder, needed=not {"validation", "intrusion"}.isdisjoint(summary))
    tables = {name: table for name, table in findings.tables.items() if name not in retired}
    findings = completed(replace(findings, tables=tables, arrays=_with_rivals(findings.arrays), summary=summary))
    return {"fit": fit, "asked": study.asked, "log": study.log, "findings": findings, "seen": study.log.ids}


def _fitted_with(summary: Parts, options: Options) -> Parts:
    """A store named only the release that last wrote its tables, which may have taken the fit from an earlier one."""
    if summary.get("reported") == "given" or options.model not in ("lda", "gap"):
        return {}
    last = summary["versions"]["topiccheck"]
    return {"fitted_with": last if last == "0.1.0" else f"{last} or earlier"}


def _with_rivals(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Add the arrays that describe the old learner, which split a passage among all the subjects and "none"."""
    if "subjects/base" not in arrays:
        return arrays
    scores = len(arrays["subjects/base"])
    rivals = np.vstack([np.ones((scores, scores - 1)), np.zeros(scores - 1)])
    every = np.ones(scores - 1, bool)
    return arrays | {"subjects/rivals": rivals, "subjects/usable": every, "subjects/applies": every}


def _with_coding(study: Study, folder: Path, needed: bool) -> Study:
    """The codes were in coding.json, and the work on each sheet of the live page in a file of its own."""
    if not (path := folder / STORE / "coding.json").exists():
        if needed:
            raise InputError(f"The store in {folder} is damaged: {path} held its codes, and is missing. Copy it again.")
        return study
    coding, listed = read_coding(path), dict[tuple[str, int], set[str]]()
    codes = {coder: dict(own) for coder, own in coding.codes.items()}
    words, definitions = dict(coding.odd_words), dict(coding.definitions)
    for number, draw in enumerate(coding.draws):
        path = folder / STORE / f"coder-{draw.name}.json"
        if not (record := (kept := json.loads(path.read_bytes()) if path.exists() else {}).get("record")):
            continue
        coder = record["coder"] or "me"
        for passage, subjects in record["codes"]:
            # What "Use my codes" had copied from the sheet, perhaps under an earlier name, must not count twice.
            codes.get((kept["used"] or {}).get("coder", ""), {}).pop(passage, None)
            codes.setdefault(coder, {})[passage] = subjects
        words[coder] = words.get(coder, {}) | dict(record["words"])
        definitions |= {
            one["name"]: one["definition"] or definitions.get(one["name"], "") for one in record["subjects"]
        }
        listed[coder, number] = {one["name"] for one in record["subjects"]}
    marks = study.fit.passages.marks({passage for own in codes.values() for passage in own}) | coding.marks
    coding = replace(coding, codes=codes, odd_words=words, definitions=definitions, marks=marks)
    return _with(study, replace(coding, unasked=_unasked(coding, listed)).as_changes())


def _unasked(coding: Coding, listed: dict[tuple[str, int], set[str]]) -> dict[str, dict[str, list[str]]]:
    """Infer which subjects each coder was not asked about in each passage, which format 3 did not record.

    A draw's sheet counts as asking a subject if the live page listed it (`listed`, by coder and draw), if its coder
    ticked it there, or if anyone did on an earlier sheet. But if a new subject's first tick comes much too late for how
    often it is ticked afterwards, it counts as added at that row.
    """
    unasked, earlier = dict[str, dict[str, list[str]]](), set[str]()
    subjects = {name for own in coding.codes.values() for names in own.values() for name in names}
    for number, draw in enumerate(coding.draws):
        new, used = sorted(subjects.union(coding.definitions) - earlier), set[str]()
        for coder, own in coding.codes.items():
            rows = [passage for passage in draw.ids if passage in own]
            for name in new:
                if ticks := [at for at, passage in enumerate(rows) if name in own[passage]]:
                    used.add(name)
                    # The chance that all its ticks would lie so late, if it had been asked from the top.
                    chance = math.comb(len(rows) - ticks[0], len(ticks)) / math.comb(len(rows), len(ticks))
                    start = ticks[0] if chance < _TOO_LATE else 0
                else:
                    start = 0 if name in listed.get((coder, number), ()) else len(rows)
                for passage in rows[:start]:
                    unasked.setdefault(coder, {}).setdefault(passage, []).append(name)
        earlier |= used
    return unasked


def _with(study: Study, changes: list[Change]) -> Study:
    """Log the changes under an id made from their content, so that reading a store twice gives the same entry."""
    entry = Entry(tuple(changes), who="", when="", id=fingerprint(json.dumps(changes)))
    return study.with_entries(entry) if changes else study


def _options(stored: Parts) -> Options:
    stored = {"drop_copies": False} | stored  # the first release modelled every copy
    return Options(**{name: value for name, value in stored.items() if name in (*OF_THE_FIT, *OF_THE_QUESTION)})


_STEPS: dict[int, Callable[[Parts, Path], Parts]] = {2: _to_format_2, 3: _to_format_3, 4: _to_format_4}
NEWEST = max(_STEPS)


def transformer_state(state: Parts) -> Parts:
    """Bring a pickled TopicTransformer up to date. The first release had one sampler, and another name for a field."""
    if "model" in vars(run := state.get("_run", Run)):
        state = state | {"_run": replace(run, family=run.model)}
    return {"exact": True} | state
