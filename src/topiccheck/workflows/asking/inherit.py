"""What a study takes over from the one that was there before it: all of its log, and the judgements of its topics.

Codes speak of passages, so they hold for any fit of the same texts. Names, themes, divisions and the setting aside
speak of one fit's topics, so a new fit gets them only for the topics that it clearly has too.
"""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from topiccheck.checks.study import Fit, Study
from topiccheck.corpus.columns import listing
from topiccheck.ensemble.align import compare_columns
from topiccheck.ensemble.divide import with_divisions
from topiccheck.ensemble.workers import Workers
from topiccheck.judgements.coding import unused_codes
from topiccheck.judgements.kept import carrying, kept_findings
from topiccheck.judgements.log import Entry, Log
from topiccheck.judgements.other_fit import SHOWN, topic_with
from topiccheck.judgements.topics import ASIDE, NAME, THEME, UNPLACED, YES
from topiccheck.notes import Note, announce
from topiccheck.options import flag
from topiccheck.workflows.asking.examine import as_divided
from topiccheck.workflows.asking.judge import Step, replaced_names

ALIKE, LEAD = 0.8, 0.2  # two topics match if their shares correlate this well, and by this much better than any rival


def inherit(study: Study, log: Log, earlier: Study | None, workers: Workers) -> Study:
    """Return the study with the earlier `log` put before its own entries, so that its own win where they differ."""
    own, notes = study.log.entries, list[Note]()
    if undone := [step for step in study.log.undone_in(log) if step.changes]:
        text = f"These steps were undone in the folder, and stay undone: {listing(step.what for step in undone)}."
        announce([Note.warning("stays-undone", f"{text} To take them again, load the folder and ask for them.")])
    study = replace(study, log=log)
    if earlier is not None and earlier.fit.name != study.fit.name:
        step = Step(study, workers)
        notes = _carry(as_divided(earlier, workers), step)
        step.said = ["Took over the judgements of the earlier fit"] if step.said else []
        study = step.study
    before, study = study.topics, study.with_entries(*own)
    if before.divided == study.topics.divided:
        announce(replaced_names(before, study.topics))
    announce(
        notes := [note for note in (*notes, *unused_codes(study.log, study.coding)) if note not in study.fit.notes]
    )
    return replace(study, fit=replace(study.fit, notes=(*study.fit.notes, *notes))) if notes else study


def replacing_question(study: Study, earlier: Study | None) -> Study:
    """Return a study that is to be saved over `earlier`, whose question may have changed since the study was loaded.

    A folder has one question, and the saved tables must be the study's. So its question wins, in a step that Undo can
    take back.
    """
    if earlier is None or earlier.fit.name != study.fit.name:
        return study
    if lost := [name for name in earlier.corpus.added if name not in study.corpus.table]:
        text = f"This result lacks columns that were added in the folder: {listing(lost, 20)}. --meta adds them again."
        announce([Note.warning("columns-replaced", text)])

    def changed(one: Log, other: Log) -> set[str]:
        return {name for entry in one.entries if entry.id not in other.ids for name in entry.asked_before}

    only_theirs = sorted(changed(earlier.log, study.log) - changed(study.log, earlier.log))
    if not (before := {name: earlier.asked[name] for name in only_theirs if earlier.asked[name] != study.asked[name]}):
        return study
    which = ", ".join(flag("where" if name == "subset" else name) for name in before)
    text = f"These settings had been changed in the folder, and are now as this result has them: {which}."
    announce([Note.warning("question-replaced", f"{text} topiccheck undo takes that back.")])
    return study.with_entries(Entry((), "Saved a result that had other settings", study.fit.name, before))


def _carry(earlier: Study, step: Step) -> list[Note]:
    old, theirs = earlier.topics, earlier.topics.given_names
    judged = any(theirs) or old.themes or old.set_aside or old.divided or kept_findings(old)
    if not (judged or earlier.log.values(UNPLACED)):
        return []
    new = step.apply_divisions()
    # A fit that was in this folder before already has its own divisions.
    for done, topic in enumerate(() if new.ensemble.divided else old.divided):
        whole = with_divisions(earlier.ensemble, earlier.corpus.tokens, old.divided[:done], 0, step.workers)
        match = _matches(replace(earlier.fit, ensemble=whole), new).get(topic)
        if match is not None and new.corpus.tokens is not None:
            step.divide(match)
            new = step.apply_divisions()
    matches = _matches(earlier.fit, new)
    for topic, match in list(matches.items()):  # a topic that was just named by its keywords keeps that name
        label = new.labels[new.ensemble.origins[match]]
        if theirs[topic] and label not in ("", old.labels[earlier.ensemble.origins[topic]]):
            del matches[topic]
    names = {matches[topic]: name for topic, name in enumerate(theirs) if name and topic in matches}
    # A name that found no topic waits in the log with its words, and each later fit is searched for them.
    waiting = {name: words for (name,), words in earlier.log.values(UNPLACED).items() if name not in theirs}
    for name, words in waiting.items():
        if (match := topic_with(words, new.words or [])) is not None and not step.study.topics.names[match]:
            names.setdefault(match, name)
    for topic, name in enumerate(theirs):
        waiting |= {name: earlier.fit.words[topic][:SHOWN] if earlier.fit.words else []} if name else {}
    themes = {theme: topics for theme, topics in old.themes.items() if matches.keys() >= set(topics)}
    step.label(NAME, names)
    step.label(THEME, {matches[topic]: theme for theme, topics in themes.items() for topic in topics})
    step.add("Set aside", step.study.topics.setting(ASIDE, {matches[at]: YES for at in old.set_aside if at in matches}))
    step.add("Kept findings", carrying(old, step.study.topics, matches))
    lost = {name: words for name, words in waiting.items() if name not in step.study.topics.names}
    step.add("Kept names", [*earlier.log.clearing(UNPLACED), *(((UNPLACED, name), own) for name, own in lost.items())])
    left = [f'"{name}" ({" ".join(words[:3])})' if words else f'"{name}"' for name, words in lost.items()]
    left += [f'the theme "{theme}"' for theme in old.themes if theme not in themes]
    left += [f"the setting aside of topic {topic}" for topic in old.set_aside if topic not in matches]
    return _notes(names, list(themes), left)


def _matches(old: Fit, new: Fit) -> dict[int, int]:
    """Return the new fit's topic for each old one that it has too. Texts that were cut otherwise match by words."""
    by_text = all(fit.corpus.excerpts and any(fit.corpus.excerpts) for fit in (old, new))
    first, second = (_documents(fit, by_text) for fit in (old, new))
    common = first.index.intersection(second.index)
    if len(common) >= min(len(first), len(second)) / 2 > 1:
        shares = (fit.ensemble.reported.doc_topic for fit in (old, new))
        rows = (documents[common].to_numpy() for documents in (first, second))
        correlation = compare_columns(*(own.take_rows(at) for own, at in zip(shares, rows, strict=True)))[1]
        close = np.argwhere(correlation >= ALIKE).tolist()
        return {
            topic: match
            for topic, match in close
            if (np.append(correlation[topic], correlation[:, match]) > correlation[topic, match] - LEAD).sum() == 2
        }
    found = {topic: topic_with(words[:SHOWN], new.words or []) for topic, words in enumerate(old.words or ())}
    claims = Counter(found.values())
    return {topic: match for topic, match in found.items() if match is not None and claims[match] == 1}


def _documents(fit: Fit, by_text: bool) -> pd.Series:
    """Return the documents' numbers, indexed by how their texts begin, or else by their ids."""
    keys = fit.corpus.excerpts if by_text else fit.corpus.table["id"].iloc[fit.corpus.rows].tolist()
    documents = pd.Series(np.arange(len(fit.corpus.rows)), keys)
    return documents[~documents.index.duplicated()]


def _notes(names: dict[int, str], themes: list[str], left: list[str]) -> list[Note]:
    notes = []
    if carried := [
        *(f'"{name}" to topic {at}' for at, name in names.items()),
        *(f'the theme "{one}"' for one in themes),
    ]:
        text = f"This is a new fit. These were carried over to the topics that match: {listing(carried, 50)}."
        notes.append(Note.choice("judgements-carried", text))
    if left:
        text = (
            f"No single topic of this fit matches what you named or judged in an earlier one: "
            f"{listing(left, 200)}. They are kept in the store, and return with a fit that has their topics."
        )
        notes.append(Note.warning("judgements-unmatched", text))
    return notes
