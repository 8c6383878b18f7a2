"""The store's own names for our types and their fields. Renaming a field in the code changes only this file."""

import dataclasses
from collections.abc import Collection
from typing import Any

import pandas as pd

from topiccheck.checks.findings import Answer, Findings
from topiccheck.checks.study import Study
from topiccheck.corpus.texts import Texts
from topiccheck.corpus.types import Corpus, Tokens
from topiccheck.ensemble.types import Division, Ensemble
from topiccheck.models.distributions import Distributions
from topiccheck.models.family import State
from topiccheck.models.run import Run
from topiccheck.notes import Note
from topiccheck.options import RULES, Options
from topiccheck.store.migrations import upgrade_record

# "stored=field" where the two differ. A name that ends in ? may be absent, since an older format lacks it.
_RECORDS: dict[str, tuple[Any, str]] = {
    "study": (Study, "options corpus ensemble findings holdout_shares input_notes answers?"),
    "answer": (Answer, "key findings inner"),
    "options": (Options, " ".join(f"{name}?" for name in RULES)),  # their names are public already
    "corpus": (Corpus, "table source rows tokens vocabulary excerpts holdout_rows holdout notes texts? rules? added?"),
    "texts": (Texts, "starts checksums"),  # the texts themselves have a file of their own
    "tokens": (Tokens, "words starts n_words"),
    "ensemble": (Ensemble, "model=reported runs matches anchored pooled? divisions?"),
    "division": (Division, "topic separation agreement matches pooled members words"),
    "run": (Run, "doc_topic topic_word assignments alpha beta model=family trace"),
    "state": (State, "run sweep arrays"),
    "shares": (Distributions, "observed row_weight prior"),
    "findings": (Findings, "arrays summary notes"),
    "note": (Note, "kind text affects? code?"),
}
_KINDS = {record: kind for kind, (record, _) in _RECORDS.items()}


def to_record(value: Any) -> tuple[str, dict[str, Any]]:
    kind = _KINDS[type(value)]
    if isinstance(value, Findings):
        return kind, {"arrays": value.arrays, "summary": value.summary, "notes": value.notes} | value.tables
    fields, own = _fields(kind), [one.name for one in dataclasses.fields(value) if one.compare]
    assert set(own) <= set(fields.values()), f"the store has no name for a field of {kind}"
    return kind, {stored: getattr(value, field) for stored, field in fields.items()}


def from_record(kind: str, content: dict[str, Any]) -> Any:
    """Raises unless every stored field finds its place, and none is missing."""
    content = upgrade_record(kind, content)
    (record, names), fields = _RECORDS[kind], _fields(kind)
    if record is Findings:  # any table is kept under its name, whether or not a check still makes it
        fields |= {name: name for name, item in content.items() if isinstance(item, pd.DataFrame)}
    _refuse(kind, "has the unknown", content.keys() - fields.keys())
    _refuse(kind, "lacks the", {name.split("=")[0] for name in names.split() if name[-1] != "?"} - content.keys())
    return record(**{fields[stored]: item for stored, item in content.items()})


def _fields(kind: str) -> dict[str, str]:
    names = (name.rstrip("?").split("=") for name in _RECORDS[kind][1].split())
    return {name[0]: name[-1] for name in names}


def _refuse(kind: str, fault: str, names: Collection[str]) -> None:
    if names:
        raise ValueError(f"its {kind} {fault} field {min(names)}")
