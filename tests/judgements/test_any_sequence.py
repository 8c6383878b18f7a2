"""Judgements in any order, through the library, the command and the server, against a plain model of what they mean.

Some steps meet a full disk or a kill. One that was not acknowledged may count or not, but only as a whole.
"""

import copy
import errno
import itertools
import os
import random
import shutil
import sqlite3
from contextlib import contextmanager
from dataclasses import dataclass, field

import pandas as pd
import pytest
from typer.testing import CliRunner

import topiccheck as tc
from topiccheck.cli.commands import app
from topiccheck.judgements.coding import Coding
from topiccheck.live.saved import Saved
from topiccheck.store.coding import write_coding

from support.live import InProcess, Refused
from support.studies import speeches, table_files

TEXTS = speeches(90)
FIT = {"topics": 3, "runs": 2, "iterations": 60, "jobs": 1, "by": "party"}
WORDS = ("ship", "corn", "opéra")
DOORS = ("library", "command", "server")


@dataclass
class Model:
    """What the user has been told is saved."""

    names: list = field(default_factory=lambda: [""] * 3)
    themes: list = field(default_factory=lambda: [""] * 3)
    aside: list = field(default_factory=lambda: [False] * 3)
    divided: list = field(default_factory=list)
    codes: dict = field(default_factory=dict)  # [coder, id]: the subjects that it has, and those that were not asked
    broader: dict = field(default_factory=dict)  # [subject], or "". It lists the whole codebook.
    answers: dict = field(default_factory=dict, compare=False)  # [coder, id][subject]: what `codes` is worked out from

    def above(self, subject):
        return [broader, *self.above(broader)] if (broader := self.broader[subject]) else []

    def add_up(self):
        self.codes = {}
        for key, answers in self.answers.items():
            yes = {one for subject, answer in answers.items() if answer for one in (subject, *self.above(subject))}
            self.codes[key] = yes, self.broader.keys() - answers.keys() - yes

    def merge(self, parts, name):
        """One part alone is renamed."""
        needed = [part for part in parts if not set(self.above(part)) & set(parts)]
        outside = [one for part in parts for one in self.above(part) if not {one, *self.above(one)} & set(parts)]
        for answers in self.answers.values():
            given = {part: answers.pop(part, None) for part in parts}
            if any(given.values()) or all(given[part] is False for part in needed):
                answers[name] = any(given.values())
        kept = {one: name if broader in parts else broader for one, broader in self.broader.items() if one not in parts}
        self.broader = kept | {name: [*outside, ""][0]}


def ours(subjects):
    """The topics' names are offered as subjects too, and nobody ticks them."""
    return {subject for subject in subjects if not subject.startswith("label")}


def observed(folder):
    result = tc.load(folder)
    theme_of = {int(topic): row.theme for row in result.themes.itertuples() for topic in row.topics.split()}
    coded = (coding := result._study.coding).codes
    assert result.summary.get("validation", {}).get("coders", {}) == {coder: len(own) for coder, own in coded.items()}
    return Model(
        result.topics["name"].tolist(),
        [theme_of.get(topic, "") for topic in result.topics["topic"]],
        result.topics["set_aside"].tolist(),
        result.summary["options"]["divide"] or [],
        {
            (coder, passage): (set(subjects), ours(coding.unasked.get(coder, {}).get(passage, ())))
            for coder, own in coded.items()
            for passage, subjects in own.items()
        },
        {subject: coding.parents.get(subject, "") for subject in ours(coding.definitions)},
    )


class User:
    """Each action changes the model, and returns what does the same to the study."""

    def __init__(self, folder, seed):
        self.folder, self.random, self.seed = folder, random.Random(seed), 1
        self.model, self.earlier, self.labels = Model(), [], (f"label {number}" for number in itertools.count())
        self.subjects = (f"subject {number}" for number in itertools.count())
        self.drawn = tc.audit(TEXTS, out=folder, **FIT).sample(60)["id"].tolist()
        self.reopen()

    def reopen(self, door=None):
        """A notebook keeps its result from now on, and so knows nothing of later steps."""
        self.server, self.notebook, self.numbering = InProcess(self.folder), tc.load(self.folder), self.model.divided[:]

    def name(self, door):
        topic = self.random.randrange(len(self.model.names))
        self.model.names[topic] = name = next(self.labels)
        if door == "server":
            return lambda: self.server.step("name", topic=topic, value=name)
        return self.asking(door, names={topic: name})

    def theme(self, door):
        topics, theme = self.random.sample(range(len(self.model.names)), 2), next(self.labels)
        self.model.themes = [theme if topic in topics else own for topic, own in enumerate(self.model.themes)]
        if door == "server":
            return lambda: self.server.step("join", topics=topics, value=theme)
        return self.asking(door, themes=dict.fromkeys(topics, theme))

    def divide(self, door):
        model, topic = (
            self.model,
            self.random.choice(tc.load(self.folder).topics.query("share > 0.1")["topic"].tolist()),
        )
        name, self.numbering = model.names[topic], None  # so that no notebook names a topic that has since changed
        model.names[topic] = name and f"{name} (part 1)"
        model.names.append(name and f"{name} (part 2)")
        model.themes.append(model.themes[topic])
        model.aside.append(model.aside[topic])
        model.divided.append(topic)
        return (
            (lambda: self.server.step("divide", topic=topic)) if door == "server" else self.asking(door, divide=topic)
        )

    def set_aside(self, door):
        if not (left := [topic for topic, aside in enumerate(self.model.aside) if not aside]):
            return None
        self.model.aside[topic := self.random.choice(left)], self.numbering = True, None
        if door == "server":
            return lambda: self.server.step("set-aside", topic=topic)
        return self.asking(door, set_aside=topic)

    def clear(self, door):
        if door == "server" or not (self.model.codes and any(self.model.names)):
            return None
        self.model.names, self.numbering = [""] * len(self.model.names), None
        self.model.answers, self.model.broader = {}, {}
        return self.asking(door, names="none", codes="none")

    def import_codes(self, door):
        coder, self.numbering = self.random.choice(["Ann", "Ben"]), None
        codes = self.new_codes(coder, 35)
        sheet = pd.DataFrame({"id": list(codes), "subjects": [own[0] for own in codes.values()], "coder": coder})
        sheet["asked"] = "; ".join(self.model.broader)
        if door == "server":
            return lambda: self.server.job("sheet", sheet.to_csv(index=False).encode(), name="sheet.csv")
        return self.asking(door, codes=sheet)

    def code(self, door):
        """Ann codes in the page, whatever the door. Undo does not reach a keystroke, so the model forgets its past."""
        if not self.model.broader:
            return None
        codes, self.numbering = self.new_codes("Ann", 1), None
        same_subjects = itertools.takewhile(
            lambda one: one.broader.keys() == self.model.broader.keys(), self.earlier[::-1]
        )
        self.earlier = list(same_subjects)[::-1]
        for earlier, passage in itertools.product(self.earlier, codes):
            earlier.answers["Ann", passage] = dict(self.model.answers["Ann", passage])
        return lambda: self.server.code("Ann", codes)

    def add_subject(self, door):
        self.model.broader[name := next(self.subjects)] = ""
        if door == "server":  # which is no step for Undo
            self.earlier = []
        return self.editing(door, ("add", name, name), {"subject": name})

    def rename(self, door):
        if not self.model.broader:
            return None
        old, new = self.random.choice(sorted(self.model.broader)), next(self.subjects)
        self.model.merge([old], new)
        return self.editing(door, ("name", old, new), {"subject": new, "former": old})

    def merge(self, door):
        if len(self.model.broader) < 3:
            return None
        kept, gone = self.random.sample(sorted(self.model.broader), 2)
        self.model.merge([kept, gone], kept)
        return self.editing(door, ("merge", gone, kept), {"subject": kept, "former": gone})

    def nest(self, door):
        model, pairs = self.model, itertools.permutations(sorted(self.model.broader), 2)
        if not (free := [(one, to) for one, to in pairs if one not in model.above(to) and model.broader[one] != to]):
            return None
        narrow, model.broader[narrow] = self.random.choice(free)
        return self.editing(
            door, ("broader", narrow, model.broader[narrow]), {"subject": narrow, "broader": model.broader[narrow]}
        )

    def editing(self, door, edit, row):
        self.numbering = None
        if door == "server":
            return lambda: self.server.edit_subject(*edit)
        return self.asking(door, codes=pd.DataFrame([row | {"definition": ""}]))

    def undo(self, door):
        if not self.earlier:
            return None
        self.model, self.numbering = self.earlier.pop(), None
        return {
            "library": lambda: tc.load(self.folder).undo().save(self.folder),
            "command": lambda: run("undo", self.folder),
            "server": lambda: self.server.job("undo", {"id": self.server.ask("state")["undo"]["id"]}),
        }[door]

    def audit_again(self, door):
        return lambda: tc.audit(TEXTS, out=self.folder, seed=self.seed, **FIT)

    def refit(self):
        """Another seed finds the same three subjects. A part's name is either carried over or listed."""
        old, before = tc.load(self.folder), self.model
        self.seed += 1
        new = tc.audit(TEXTS, out=self.folder, seed=self.seed, **FIT)
        self.model, self.earlier, self.numbering = observed(self.folder), [], None
        said = " ".join(note["text"] for note in new.summary["notes"])
        assert (self.model.codes, self.model.broader) == (before.codes, before.broader)
        self.model.answers = before.answers
        assert all(f'"{label}"' in said for label in before.names + before.themes if label)
        for word in WORDS:
            was, now = (one.word_probabilities[word].idxmax() for one in (old, new))
            if was < 3 and was not in before.divided:
                assert before.names[was] in (self.model.names[now], "")
                assert self.model.aside[now] == before.aside[was]

    def new_codes(self, coder, count):
        subjects = self.model.broader = self.model.broader or {next(self.subjects): "" for _ in range(4)}
        codes = {one: [self.random.choice(sorted(subjects))] for one in self.random.sample(self.drawn, count)}
        self.model.answers |= {(coder, one): {name: name in own for name in subjects} for one, own in codes.items()}
        return codes

    def asking(self, door, **options):
        if door == "library":
            result = self.notebook if self.numbering == self.model.divided else tc.load(self.folder)
            return lambda: result.ask(**options).save(self.folder)
        flags = []
        for option, value in options.items():
            if isinstance(value, dict | pd.DataFrame):
                rows = value.items() if isinstance(value, dict) else None
                table = value if rows is None else pd.DataFrame(rows, columns=["topic", option[:-1]])
                table.to_csv(value := self.folder.parent / f"{option}.csv", index=False)
            flags += [f"--{option.replace('_', '-')}", value]
        return lambda: run("report", self.folder, *flags)


def run(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    if done.exit_code:
        raise tc.InputError(done.output)


@contextmanager
def mishap(kind, folder, writes):
    """Strike before one of the next writes. A copy of the folder as it is then is what a kill would leave."""
    count, left = itertools.count(), folder.parent / "left"

    def before(real):
        def write(*arguments, **keywords):
            if kind == "kill" and next(count) == writes:
                shutil.copytree(folder, left)
            if kind == "full disk" and next(count) >= writes:
                raise OSError(errno.ENOSPC, "No space left on device")
            return real(*arguments, **keywords)

        return write

    def connect(*arguments, real=sqlite3.connect, **keywords):
        database = real(*arguments, **keywords)
        database.execute("PRAGMA query_only = 1")
        return database

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", before(os.fsync))
        if kind == "kill":
            patch.setattr(os, "replace", before(os.replace))
        if kind == "log refuses":
            patch.setattr(sqlite3, "connect", connect)
        yield
    if left.exists():
        shutil.rmtree(folder)
        left.rename(folder)


def assert_tables_of_a_fresh_study(user, scratch):
    model, folder = user.model, user.folder
    run("report", folder)
    write_coding(Coding().with_draws(tc.load(folder)._study.coding), draws := scratch / "all.draw.json")
    codebook = pd.DataFrame(model.broader.items(), columns=["subject", "broader"])
    rows = [
        {
            "id": one,
            "subjects": "; ".join(yes) or "none",
            "asked": "; ".join(model.broader.keys() - left) or "none",
            "coder": coder,
        }
        for (coder, one), (yes, left) in model.codes.items()
    ]
    tc.audit(
        TEXTS,
        out=scratch / "fresh",
        seed=user.seed,
        divide=model.divided,
        names=model.names,
        themes=dict(enumerate(model.themes)),
        set_aside=[topic for topic, aside in enumerate(model.aside) if aside],
        codes=[draws, *(table for table in (codebook, pd.DataFrame(rows)) if len(table))],
        **FIT,
    )
    assert table_files(folder) == table_files(scratch / "fresh")
    shutil.rmtree(scratch / "fresh")


@pytest.mark.parametrize("seed", [1, 2])
def test_no_acknowledged_judgement_is_lost_and_the_tables_are_a_fresh_studys(seed, tmp_path, monkeypatch):
    monkeypatch.setattr("topiccheck.report.page.audit.render_report", lambda study: "A page")
    monkeypatch.setattr(Saved, "_write_after", lambda saved, seconds: None)
    user = User(tmp_path / "study", seed)
    actions = ["name", "theme", "divide", "import_codes", "undo", "code"]
    deck = [*itertools.product(actions, DOORS), *itertools.product(["name", "undo", "reopen"], DOORS)]
    deck += [
        (action, user.random.choice(DOORS[:2])) for action in ("set_aside", "clear", "audit_again", "refit", "refit")
    ]
    for action in ("add_subject", "rename", "merge", "nest"):
        deck += [(action, "server"), (action, user.random.choice(DOORS[:2]))]
    mishaps = ["kill", "full disk", "log refuses"] * 3 + [None] * (len(deck) - 9)
    user.import_codes("library")()
    user.model.add_up()
    for step, ((action, door), trouble) in enumerate(
        zip(*(user.random.sample(one, len(deck)) for one in (deck, mishaps)), strict=True)
    ):
        before, history = copy.deepcopy((user.model, user.earlier))
        if action == "refit":
            user.refit()
        elif act := getattr(user, action)(door):
            user.model.add_up()
            if action not in ("undo", "code", "audit_again") and (action, door) != ("add_subject", "server"):
                user.earlier.append(copy.deepcopy(before))
            try:
                with mishap(trouble, user.folder, user.random.randrange(25)):
                    act()
                acknowledged = trouble != "kill"
            except (tc.InputError, Refused):
                assert trouble, (step, action, door)
                acknowledged = False
            if not acknowledged and observed(user.folder) == before != user.model:
                user.model, user.earlier, user.numbering = before, history, None
            if trouble == "kill":
                user.reopen()
        assert observed(user.folder) == user.model, (step, action, door, trouble)
        if step % 20 == 19:
            assert_tables_of_a_fresh_study(user, tmp_path)
