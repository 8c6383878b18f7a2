"""The coder's page as a view of the log, and each thing that is done there as an entry.

scripts/coder/work.js describes the edits that the page sends. Each has an id, which becomes its entry's. So an edit
that is sent twice, as after a lost answer, counts once and never takes the place of a later one.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from topiccheck.errors import InputError
from topiccheck.judgements.codebook import CODE, DEFINITION, REMOVED, SAME, Codebook
from topiccheck.judgements.coding import WORD, Coding, Work, given_codes
from topiccheck.judgements.log import Entry, Log
from topiccheck.judgements.register import CODER, Register
from topiccheck.judgements.same_passages import Passages
from topiccheck.judgements.ties import rename_topics
from topiccheck.judgements.topics import Topics


def subjects_for_page(book: Codebook) -> list[dict[str, Any]]:
    also = book.made_up_ids()
    return [
        {
            "id": one,
            "also": [made_up for made_up, same in also.items() if same == one],
            "name": book.name(one),
            "definition": book.definition(one),
            "broader": [*book.above(one), ""][0],
        }
        for one in book.ids
    ]


def work_for_page(log: Log, passages: Passages, coding: Coding, coder: str) -> dict[str, Any]:
    """Return the codebook and one coder's work. Nothing in it shows what another coder said of a passage."""
    book, coders = Codebook(log), Register(log, CODER)
    coder = coders.name(one) if (one := coders.find(coder)) else coder
    given = given_codes(log, passages).get(coder, {})
    return {
        "coder": coder,
        "coders": list(coding.codes | coding.odd_words),
        "subjects": subjects_for_page(book),
        "codes": list(zip(given, book.answers(given.values()), strict=True)),
        "words": list(coding.odd_words.get(coder, {}).items()),
    }


def entries_of(edits: list[dict[str, Any]], topics: Topics, offered: Iterable[str]) -> tuple[list[Entry], list[str]]:
    """Return the entries, and why any edit was refused. The names that are `offered` join the codebook first."""
    work, entries, refusals = Work(topics.log), list[Entry](), []
    work.book.offer(offered)
    entries += [Entry(tuple(changes))] if (changes := work.take_changes()) else []
    for edit in (edit for edit in edits if edit["id"] not in topics.log.ids):
        log = topics.log.extended(entries)
        try:
            what = _edit_codebook(edit, work.book) if "subject" in edit else _answer(edit, work, log)
        except InputError as refusal:
            refusals.append(str(refusal))
            continue
        followed = rename_topics(replace(topics, log=log), Codebook(log), work.book) if what else []
        if changes := [*work.take_changes(), *followed]:
            entries.append(Entry(tuple(changes), what, topics.fit if followed else "", id=edit["id"]))
    return entries, refusals


def _answer(edit: dict[str, Any], work: Work, log: Log) -> str:
    if not (coder := edit["coder"].strip()):
        raise InputError("Give your name first, so that your codes can be told from another coder's.")
    if edit["kind"] == "word":
        work.set(WORD, coder, (edit["shown"],), edit["picked"])
    elif edit["kind"] == "coder":
        one, name = work.coders.find(coder) or work.coders.new(coder), edit["name"]
        if work.coders.named(name) not in (None, one):
            raise InputError(f"“{name}” is another coder, so your codes stay under “{coder}”.")
        work.coders.rename(one, name)
    elif edit["answers"] is None:
        for key in log.values(CODE, work.coders.find(coder), edit["passage"], edit["mark"]):
            work.set(CODE, coder, (edit["passage"], edit["mark"], *key), None)
    else:
        answers = {}
        for given, answer in edit["answers"].items():
            # An Undo may have taken a subject away meanwhile. A tick brings it back.
            ticked = answer and edit.get("names", {}).get(given)
            if subject := work.book.by_id(given) or (ticked and work.book.add(ticked)):
                answers[subject] = answer
        work.code(coder, edit["passage"], edit["mark"], answers)
    return ""


def _edit_codebook(edit: dict[str, Any], book: Codebook) -> str:
    """Return what was done, if it is a step that the study's Undo should take back."""
    value = edit["value"]
    if edit["kind"] == "add":
        book.set(edit["subject"], SAME, book.add(value))
        return ""
    one = _subject(edit["subject"], book)
    name = book.name(one)
    match edit["kind"]:
        case "definition":
            book.set(one, DEFINITION, value)
        case "name":
            if book.listed(value) not in (None, one):
                raise InputError(f"There is already a subject “{value}”, so “{name}” keeps its name.")
            book.rename(one, value)
            return f"Renamed the subject “{name}” to “{value}”"
        case "broader":
            book.nest(one, broader := _subject(value, book) if value else None)
            return f"Made “{name}” a part of “{book.name(broader)}”" if broader else f"Made “{name}” stand alone"
        case "merge" if (other := _subject(value, book)) != one:
            book.merge([other, one], book.name(other))
            return f"Merged the subject “{name}” into “{book.name(other)}”"
        case "remove":
            if one in book.ticked:
                raise InputError(f"“{name}” stays, since a coder has ticked it. You can merge it into another subject.")
            book.set(one, REMOVED, True)
    return ""


def _subject(given: str, book: Codebook) -> str:
    if not (one := book.by_id(given)):
        raise InputError("A subject was not changed, since it is no longer in the codebook.")
    return book.current(one)
