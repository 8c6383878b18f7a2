"""The store's own names for our types and their fields. Renaming a field in the code changes only this file."""

import dataclasses
from typing import Any

from topiccheck.checks.findings import CheckAnswer, Findings
from topiccheck.checks.stored import Stored
from topiccheck.checks.study import Fit
from topiccheck.corpus.texts import Texts
from topiccheck.corpus.types import Corpus, Tokens
from topiccheck.ensemble.types import Division, Ensemble
from topiccheck.models.distributions import Distributions
from topiccheck.models.family import State
from topiccheck.models.run import Run
from topiccheck.notes import Note

# A field is written "stored=field" where its two names differ.
_RECORDS: dict[str, tuple[Any, str]] = {
    "fit": (Fit, "name settings corpus ensemble labels about notes holdout_shares embeddings stored"),
    "stored": (Stored, "tables verdicts rule asked divided themes"),
    "answer": (CheckAnswer, "key findings inner"),
    "corpus": (
        Corpus,
        "table source rows tokens vocabulary excerpts holdout_rows holdout notes texts rules added uncounted",
    ),
    "texts": (Texts, "starts checksums"),  # the texts themselves have a file of their own
    "tokens": (Tokens, "words starts n_words"),
    "ensemble": (Ensemble, "model=reported runs matches anchored pooled divisions"),
    "division": (Division, "topic separation agreement matches pooled members words"),
    "run": (Run, "doc_topic topic_word assignments alpha beta model=family trace"),
    "state": (State, "run sweep arrays"),
    "shares": (Distributions, "observed row_weight prior"),
    "findings": (Findings, "tables arrays summary notes"),
    "note": (Note, "kind text affects code"),
}
_KINDS = {record: kind for kind, (record, _) in _RECORDS.items()}


def to_record(value: Any) -> tuple[str, dict[str, Any]]:
    kind = _KINDS[type(value)]
    fields = _fields(kind)
    own = {one.name for one in dataclasses.fields(value) if one.compare}
    assert own <= set(fields.values()), f"the store has no name for a field of {kind}"
    return kind, {stored: getattr(value, field) for stored, field in fields.items()}


def from_record(kind: str, content: dict[str, Any]) -> Any:
    """Raises unless every stored field finds its place, and none is missing."""
    fields = _fields(kind)
    if odd := content.keys() ^ fields.keys():
        raise ValueError(f"its {kind} {'lacks the' if min(odd) in fields else 'has the unknown'} field {min(odd)}")
    return _RECORDS[kind][0](**{fields[stored]: item for stored, item in content.items()})


def _fields(kind: str) -> dict[str, str]:
    names = (name.split("=") for name in _RECORDS[kind][1].split())
    return {name[0]: name[-1] for name in names}
