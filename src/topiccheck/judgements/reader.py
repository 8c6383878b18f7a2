"""What a language model, the reader, has said of passages and topics. None of it is a coder's work.

The log has these keys for it, each after "reader":

    ("request", checksum)                   what was asked: the model, the day, the prompt and the subjects' definitions
    ("answer", request, id, mark)           the subjects that it gave a passage, or else why its answer is of no use
    ("name", request, fit, *lineage)        what it suggests for a topic, or else why its answer is of no use
    ("draw", checksum)                      the passages that were drawn for it, in their order
    ("model",)                              the model whose codes the figures use

The first three were paid for, so Undo passes over their entries. An answer about a subject holds for as long as
the subject keeps the definition that was sent. No key holds a server's address.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from topiccheck.judgements.codebook import Codebook
from topiccheck.judgements.coding import Coding
from topiccheck.judgements.log import Change, Entry, Log
from topiccheck.judgements.same_passages import Passages, checksum
from topiccheck.judgements.topics import Topics

READER = "reader"
REQUEST, ANSWER, NAME, DRAW, MODEL = "request", "answer", "name", "draw", "model"
ONE_SUBJECT = "one subject"
KINDS = (ONE_SUBJECT, "two subjects", "rhetoric")  # what a model may take a topic for


@dataclass(frozen=True)
class Request:
    """What many questions to a model have in common."""

    model: str
    version: str  # the server's own name for it, if it gave one
    date: str
    prompt: str  # without the subjects
    definitions: dict[str, str] = field(default_factory=dict)  # by the subjects' names at the time

    @property
    def name(self) -> str:
        return checksum(repr(vars(self)))

    @property
    def change(self) -> Change:
        return (READER, REQUEST, self.name), vars(self)


@dataclass(frozen=True)
class Suggestion:
    name: str = ""
    definition: str = ""
    kind: str = ""
    request: Request | None = None


@dataclass(frozen=True)
class ModelCodes:
    """One model's answers about today's subjects, in one corpus. The arrays are [passage, subject]."""

    model: str = ""
    definitions: dict[str, str] = field(default_factory=dict)  # [subject]
    ids: list[str] = field(default_factory=list)  # [passage]
    ticked: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))  # 1 for yes, 0 for no, NaN for not asked
    paid: np.ndarray = field(default_factory=lambda: np.empty((0, 0), bool))  # it answered, even if to no use
    drawn: np.ndarray = field(default_factory=lambda: np.empty((0, 0), bool))  # it answered as part of its own draw
    requests: tuple[Request, ...] = ()


def model_in_use(log: Log) -> str:
    return log.values(READER, MODEL).get((), "")


def was_paid_for(entry: Entry) -> bool:
    return not entry.what and any(key[0] == READER for key, _ in entry.changes)


def model_codes_of(log: Log, passages: Passages, coding: Coding, model: str) -> ModelCodes:
    """Add up a model's answers. A yes for a subject is also one for a broader subject, if that was asked too.

    Otherwise the broader subject would have only yeses, and the model would seem never to miss it.
    """
    if not model:
        return ModelCodes()
    book, requests = Codebook(log), _requests(log, model)
    column = {book.name(one): place for place, one in enumerate(book.ids)}
    asked = {name: _still_defined(request, book) for name, request in requests.items()}
    answers = [
        (request, passage, answer)
        for (request, passage, mark), answer in log.values(READER, ANSWER).items()
        if asked.get(request) and passages.modelled([passage]) and passages.is_unchanged(passage, mark)
    ]
    row = {passage: place for place, passage in enumerate(sorted({passage for _, passage, _ in answers}))}
    ticked, paid = np.full((len(row), len(column)), np.nan), np.zeros((len(row), len(column)), bool)
    for request, passage, answer in answers:
        cells = row[passage], [column[today] for today in asked[request].values()]
        paid[cells] = True
        if isinstance(answer, list):
            ticked[cells] = [name in answer for name in asked[request]]
    drawn = _own_draws(log, passages, coding, row, paid) & ~np.isnan(ticked)
    for one in book.ids:
        for broader in (column[name] for name in map(book.name, book.above(one)) if name in column):
            ticked[(ticked[:, column[book.name(one)]] == 1) & (ticked[:, broader] == 0), broader] = 1
    used = tuple(requests[name] for name in sorted({request for request, _, _ in answers}))
    definitions = {book.name(one): book.definition(one) for one in book.ids}
    return ModelCodes(model, definitions, list(row), ticked, paid, drawn, used)


def suggestions_of(topics: Topics, model: str | None = None) -> dict[int, Suggestion]:
    """Return the latest suggestion for each topic that has one, from any model or from this one.

    If a `model` is named, its unusable answers are included, as suggestions without a name.
    """
    requests, found = _requests(topics.log, model), {}
    for (request, fit, *lineage), answer in topics.log.values(READER, NAME).items():
        usable = isinstance(answer, dict)
        if request in requests and fit == topics.fit and tuple(lineage) in topics.lineages and (usable or model):
            suggestion = Suggestion(**answer if usable else {}, request=requests[request])
            found[topics.lineages.index(tuple(lineage))] = suggestion
    return dict(sorted(found.items()))


def answers_to_pass_on(topics: Topics, passages: Passages) -> list[Change]:
    """Return the changes that give an empty log the answers that the study uses, under today's names of subjects."""
    log, changes, renamed = topics.log, dict[Any, Any](), {}
    book, model = Codebook(log), model_in_use(log)
    for name, request in _requests(log, model).items():
        if today := _still_defined(request, book):
            definitions = {now: request.definitions[then] for then, now in today.items()}
            renamed[name] = replace(request, definitions=definitions), today
    for (name, passage, mark), answer in log.values(READER, ANSWER).items():
        if name in renamed and passages.modelled([passage]) and passages.is_unchanged(passage, mark):
            request, today = renamed[name]
            own = [today[one] for one in answer if one in today] if isinstance(answer, list) else answer
            changes.update([request.change, ((READER, ANSWER, request.name, passage, mark), own)])
    for topic, suggestion in suggestions_of(topics).items():
        said = dict(vars(suggestion))
        request = said.pop("request")
        changes.update([request.change, ((READER, NAME, request.name, topics.fit, *topics.lineages[topic]), said)])
    if model:
        changes |= {(READER, DRAW, *key): passages.modelled(ids) for key, ids in log.values(READER, DRAW).items()}
        changes[READER, MODEL] = model
    return list(changes.items())


def _requests(log: Log, model: str | None) -> dict[str, Request]:
    every = {name: Request(**record) for (name,), record in log.values(READER, REQUEST).items()}
    return {name: request for name, request in every.items() if model in (None, request.model)}


def _still_defined(request: Request, book: Codebook) -> dict[str, str]:
    """Return today's name for each subject of the request that still means the same.

    A subject with a definition may have been renamed since, and another may have taken its name.
    One without was asked by its name alone.
    """
    found, today = {}, book.ids
    for name, definition in request.definitions.items():
        earlier = [book.current(one) for one in reversed(book.all_ids) if definition and book.was_named(one, name)]
        same = (
            one for one in (book.named(name), *earlier) if one in today and book.definition(one or "") == definition
        )
        if one := next(same, None):
            found[name] = book.name(one)
    return found


def _own_draws(log: Log, passages: Passages, coding: Coding, row: dict[str, int], paid: np.ndarray) -> np.ndarray:
    """Return bool [passage, subject]: whether the model reached it in a draw of its own.

    The model also reads the passages that people code. If those answers went into the predictions, a person's sample
    would be predicted better than the other passages, and the correction would understate the model's errors. So a
    draw that was stopped counts only as far as the model had got in it.
    """
    reached, of_people = np.zeros(paid.shape, bool), coding.drawn | coding.coded
    for ids in map(passages.modelled, log.values(READER, DRAW).values()):
        rows = np.array([row.get(passage, -1) for passage in ids], int)
        answered = np.pad(paid, ((0, 1), (0, 0)))[rows]
        for_the_draw = answered & np.array([passage not in of_people for passage in ids], bool)[:, None]
        went_further = np.logical_or.accumulate(for_the_draw[::-1])[::-1]
        stopped = np.logical_or.accumulate(~answered & ~went_further)
        reached[rows[rows >= 0]] |= (answered & ~stopped)[rows >= 0]
    return reached
