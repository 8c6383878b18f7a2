"""What a reader does for a study: it suggests names, and it codes passages. It is never asked the same thing twice."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from functools import partial
from itertools import compress
from typing import Any

import numpy as np

from topiccheck.checks.study import Study
from topiccheck.checks.subjects.draw import passage_ids
from topiccheck.checks.topics.passages import choose
from topiccheck.corpus.columns import counted, listing
from topiccheck.errors import InputError
from topiccheck.judgements.codebook import Codebook
from topiccheck.judgements.log import Change, Entry
from topiccheck.judgements.reader import (
    ANSWER,
    DRAW,
    MODEL,
    NAME,
    READER,
    Request,
    model_codes_of,
    model_in_use,
    suggestions_of,
)
from topiccheck.judgements.same_passages import checksum
from topiccheck.notes import Note, Progress, announce
from topiccheck.options import SUGGESTED, Options
from topiccheck.workflows.asking.judge import Step, after_clearing
from topiccheck.workflows.reader import prompts
from topiccheck.workflows.reader.readers import FunctionReader, ModelReader, Reader, open_reader
from topiccheck.workflows.reader.sending import Receipts, send
from topiccheck.workflows.reader.server import LONGEST, MALFORMED, TOO_LONG

OF_A_READER = ("reader", "reader_url", "read")
USUAL_COUNT = 1500  # passages
WORDS, PASSAGES, PASSAGE_LENGTH = 15, 8, 800  # of a topic that is to be named. The length is in characters.


def accepts_names(given: dict[str, Any]) -> bool:
    return isinstance(given.get("names"), str) and given["names"] == SUGGESTED


def reader_of(given: dict[str, Any]) -> Reader | None:
    """Return the reader that a request names. No stored option is ever looked at."""
    options = Options().updated({name: given.get(name) for name in OF_A_READER})
    cleared, reader = after_clearing("reader", options.reader)
    if cleared and options.reader_url is None and options.read is None:
        return None
    return open_reader(reader, options.reader_url)


def consult(
    step: Step, reader: Reader | None, given: dict[str, Any], kept: Receipts, progress: Progress | None
) -> None:
    """Do what the options `reader`, `read` and `names="suggested"` ask."""
    count = Options().updated({"read": given.get("read")}).read
    if reader:
        kept.look_up(step.before.log)
        step.take_in(kept.entries)
        topics = step.study.topics
        if wanted := [topic for topic, name in enumerate(topics.names) if count == 0 or not name]:
            if isinstance(reader, ModelReader):
                step.apply_divisions()
                _say_and_send(Naming.of(step.study, reader, wanted), step, kept, progress)
            elif count == 0:
                raise InputError("A function can only code passages. To get names, give --reader a model's name.")
    elif "reader" in given and (model := model_in_use(step.study.log)):
        step.add(f"Stopped using the codes of {model}", [((READER, MODEL), None)])
    if accepts_names(given):
        step.accept_names([topic for topic, name in enumerate(step.study.topics.names) if not name])
    if reader and count != 0 and not step.study.judgements.subjects:
        text = (
            "No passage was coded, since the study has no subjects yet. Name the topics, accept the model's "
            f"suggestions with --names {SUGGESTED}, or give --codes a table with the columns subject and definition."
        )
        step.remarks.append(Note.warning("reader-has-no-subjects", text))
    elif reader and count != 0:
        drawn = draw_for_reader(step.study, count)
        _say_and_send(Reading.of(step.study, reader, [*drawn, *coded_by_people(step.study)]), step, kept, progress)
        use_codes(step, reader.name, drawn)


def draw_for_reader(study: Study, count: int | None = None) -> list[str]:
    """Return passages that the question keeps, each with the same chance. By default they are as many as before.

    The order comes from the ids alone, so a larger draw, another seed and a new fit all begin with the same passages.
    """
    corpus = study.narrowed.corpus
    count = count or max(map(len, study.log.values(READER, DRAW).values()), default=USUAL_COUNT)
    return sorted(passage_ids(corpus)[corpus.weights > 0], key=checksum)[:count]


def coded_by_people(study: Study) -> list[str]:
    """Return the passages that people have coded or will code, on which the model can be compared with them."""
    return study.narrowed.fit.passages.modelled([*study.coding.queue, *sorted(study.coding.coded)])


def use_codes(step: Step, model: str, drawn: list[str]) -> None:
    """Let the figures use the model's answers about this draw, as far as it has answered."""
    step.add(f"Used the codes of {model}", [*_offering(step.study), *using(step.study, model, drawn)])


def using(study: Study, model: str, drawn: list[str]) -> list[Change]:
    """Return the changes that make the figures use this model and this draw, or none if they do already."""
    wanted = {(READER, MODEL): model, (READER, DRAW, checksum(repr(drawn))): drawn}
    return [(key, new) for key, new in wanted.items() if study.log.values(*key).get(()) != new]


@dataclass(frozen=True)
class Reading:
    """The questions about passages that a reader has not yet answered."""

    study: Study
    reader: Reader
    texts: dict[str, str]  # [id]
    batches: list[tuple[list[str], dict[str, str]]]  # passages, with the subjects that they lack

    @classmethod
    def of(cls, study: Study, reader: Reader, ids: list[str]) -> "Reading":
        _require_texts(study)
        study = with_subjects(study)
        known = model_codes_of(study.log, study.fit.passages, study.coding, reader.name)
        paid, batches = dict(zip(known.ids, known.paid, strict=True)), list[tuple[list[str], dict[str, str]]]()
        for passage in dict.fromkeys(ids):
            done = paid.get(passage, [False] * len(known.definitions))
            if lacking := dict(compress(known.definitions.items(), np.logical_not(done))):
                if not batches or batches[-1][1] != lacking or len(batches[-1][0]) == reader.batch:
                    batches.append(([], lacking))
                batches[-1][0].append(passage)
        left = [passage for passages, _ in batches for passage in passages]
        texts = study.corpus.passages(passage_ids(study.corpus).get_indexer(left))
        return cls(study, reader, dict(zip(left, texts, strict=True)), batches)

    @property
    def notice(self) -> str:
        """What would be sent, and where, or "" if that is nothing."""
        if not self.texts:
            return ""
        subjects = counted(len({name for _, asked in self.batches for name in asked}), "subject")
        tokens = sum(prompts.to_code(self.texts[one], asked).tokens for ids, asked in self.batches for one in ids)
        return _notice(f"{counted(len(self.texts), 'passage')} and the definitions of {subjects}", tokens, self.reader)

    def send(self, kept: Receipts, progress: Progress | None) -> None:
        if self.batches:
            tasks = [partial(self._ask, ids, definitions, kept) for ids, definitions in self.batches]
            announce(_unanswered(send(tasks, self.reader.at_once, "The model is coding", progress), "passage"))

    def _ask(self, ids: list[str], definitions: dict[str, str], kept: Receipts) -> list[str]:
        reader, marks, answers, outcomes = self.reader, self.study.fit.passages.marks(ids), dict[Any, Any](), []
        replies = reader.code([self.texts[one] for one in ids], definitions)
        request = Request(reader.name, replies[0].version, date.today().isoformat(), reader.prompt, definitions)
        for passage, reply in zip(ids, replies, strict=True):
            subjects = prompts.subjects_in(reply.value, definitions, self.study.coding.definitions)
            outcomes.append(reply.unusable or (MALFORMED if subjects is None else ""))
            if reply.paid:
                answers[READER, ANSWER, request.name, passage, marks.get(passage, "")] = outcomes[-1] or subjects
        if answers:
            kept.keep(request, answers)
        return outcomes


@dataclass(frozen=True)
class Naming:
    """The topics that a model has not yet been asked to name."""

    study: Study
    reader: ModelReader
    questions: dict[int, prompts.Prompt]  # [topic]
    passages: int  # in all of those

    @classmethod
    def of(cls, study: Study, reader: ModelReader, topics: list[int]) -> "Naming":
        """Prepare the questions. A topic is shown by ordinary passages, since its most typical ones flatter it."""
        _require_texts(study)
        done, narrowed, questions, total = suggestions_of(study.topics, reader.name), study.narrowed, {}, 0
        for topic in (topic for topic in topics if topic not in done):
            shares = narrowed.ensemble.reported.doc_topic.take_columns(np.array([topic])).dense()[:, 0]
            random = np.random.default_rng([study.options.seed, topic])
            clear = shares * (shares >= shares.max() / 4)
            chosen = choose(clear, narrowed.corpus.weights, PASSAGES, "ordinary", random)
            texts = [text[:PASSAGE_LENGTH] for text in narrowed.corpus.passages(chosen)]
            questions[topic] = prompts.to_name(study.fit.words[topic][:WORDS] if study.fit.words else [], texts)
            total += len(texts)
        return cls(study, reader, questions, total)

    @property
    def notice(self) -> str:
        """What would be sent, and where, or "" if that is nothing."""
        what = f"the words of {counted(len(self.questions), 'topic')} and {counted(self.passages, 'passage')} of them"
        return _notice(what, sum(one.tokens for one in self.questions.values()), self.reader) if self.questions else ""

    def send(self, kept: Receipts, progress: Progress | None) -> None:
        if self.questions:
            tasks = [partial(self._ask, topic, kept) for topic in self.questions]
            announce(_unanswered(send(tasks, self.reader.at_once, "The model is naming", progress), "topic"))

    def _ask(self, topic: int, kept: Receipts) -> list[str]:
        reply, topics = self.reader.ask(self.questions[topic]), self.study.topics
        suggestion = None if reply.unusable else prompts.suggestion_in(reply.value)
        outcome = reply.unusable or ("" if suggestion else MALFORMED)
        if reply.paid:
            request = Request(self.reader.name, reply.version, date.today().isoformat(), prompts.NAMING)
            key = (READER, NAME, request.name, topics.fit, *topics.lineages[topic])
            kept.keep(request, {key: outcome or suggestion}, topics.fit)
        return [outcome]


def _say_and_send(work: Naming | Reading, step: Step, kept: Receipts, progress: Progress | None) -> None:
    """Say what will be sent, and send it. For a server that is a warning, so that --quiet and notebooks show it."""
    if notice := work.notice:
        announce([Note("warning" if isinstance(work.reader, ModelReader) else "choice", notice, code="reader-sending")])
    work.send(kept, progress)
    step.take_in(kept.entries)


def with_subjects(study: Study) -> Study:
    """Return the study as it will be once the names of its topics and themes are in the codebook."""
    return study.with_entries(Entry(tuple(changes))) if (changes := _offering(study)) else study


def _offering(study: Study) -> list[Change]:
    """Return the changes that put the names of topics and themes into the codebook, as a coder's sheet does."""
    (book := Codebook(study.log)).offer(study.judgements.subjects)
    return book.changes


def _require_texts(study: Study) -> None:
    if study.corpus.texts is None:
        raise InputError("A language model needs the whole texts, which this result does not hold.")


def _notice(what: str, tokens: int, reader: Reader) -> str:
    if isinstance(reader, FunctionReader):
        return f"This gives {what} to {reader.place}."
    return f"This sends {what} to {reader.place}. That is about {float(f'{tokens:.2g}'):,.0f} tokens."


def _unanswered(outcomes: Counter[str], noun: str) -> list[Note]:
    text = (
        f"The model gave no usable answer about {counted(outcomes.total(), noun)} "
        f"({listing(f'{count:,} {why}' for why, count in outcomes.items())}). They count as not asked."
    )
    if outcomes[TOO_LONG]:
        text += f" A passage must fit the model, and have at most {LONGEST:,} characters. --split cuts longer texts."
    return [Note.warning("reader-unanswered", text)] if outcomes else []
