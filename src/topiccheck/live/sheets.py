"""Coding in the live page. The coder's work is kept at each key, and joins the result when they ask for that."""

import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from topiccheck.checks.study import Study
from topiccheck.corpus.columns import counted
from topiccheck.errors import InputError
from topiccheck.judgements.same_passages import checksum
from topiccheck.live.folders import read_json, write_json
from topiccheck.notes import Progress
from topiccheck.workflows.asking.ask import ask
from topiccheck.workflows.result import Result

WORK_FILES = "store/coder-{}.json"
COUNT, COUNT_FOR_A_TOPIC = 400, 100
_COLUMNS = ["id", "text", "subjects", "coder", "kind"]
_LOCK = threading.Lock()


class Sheet:
    """The work on one draw. Sheets are numbered from 1, in the order drawn."""

    def __init__(self, folder: Path, study: Study, number: int) -> None:
        if not 0 < number <= len(study.coding.draws):
            raise InputError(f"This result has no sheet {number}.")
        self.number, self.draw = number, study.coding.draws[number - 1]
        self._path = folder / WORK_FILES.format(checksum(repr(self.draw.ids)))

    def kept(self) -> dict[str, Any]:
        """`record` is the page's own, and `used` says what of it joined the result last."""
        return read_json(self._path, {"revision": 0, "record": None, "used": None})

    def keep(self, revision: int, record: dict[str, Any]) -> dict[str, Any]:
        """A tab that has not seen the latest work gets it back, and replaces nothing."""
        with _LOCK:
            if (kept := self.kept())["revision"] != revision:
                return kept
            write_json(self._path, kept | {"revision": revision + 1, "record": record})
        return {"revision": revision + 1}

    def describe(self, study: Study) -> dict[str, Any]:
        record = self.kept()["record"] or {"codes": [], "coder": ""}
        own, stored = dict(record["codes"]), study.coding.codes.get(record["coder"], {})
        return {
            "number": self.number,
            "topics": self.draw.topics,
            "size": len(self.draw.ids),
            "coded": len(own.keys() | study.coding.coded.intersection(self.draw.ids)),
            "unused": sum(_spelt(subjects) != _spelt(stored.get(passage, ["?"])) for passage, subjects in own.items()),
        }

    def use(self, study: Study, rows: list[list[str]], progress: Progress) -> tuple[Study, str]:
        """They take the place of this sheet's last use, so that a renamed coder or subject is not counted twice."""
        table, coding = pd.DataFrame(rows, columns=_COLUMNS), study.coding
        if used := self.kept()["used"]:
            ids, coder = set(self.draw.ids), used["coder"]
            rest = {passage: own for passage, own in coding.codes.get(coder, {}).items() if passage not in ids}
            codes = {name: own for name, own in (coding.codes | {coder: rest}).items() if own}
            gone = set(used["subjects"]).difference(*(own for one in codes.values() for own in one.values()))
            definitions = {name: text for name, text in coding.definitions.items() if name not in gone}
            words = {name: own for name, own in coding.odd_words.items() if name != coder or not used["words"]}
            study = replace(study, coding=replace(coding, codes=codes, definitions=definitions, odd_words=words))
        new, kind = ask(study, {"codes": table}, progress), table["kind"]
        used = {"coder": table["coder"][0], "subjects": table["subjects"][kind == "subject"].tolist()}
        with _LOCK:
            write_json(self._path, self.kept() | {"used": used | {"words": bool((kind == "words").any())}})
        return new, f"Used the codes of {counted(((kind == '') & (table['subjects'] != '')).sum(), 'passage')}"


def sheets_of(folder: Path, study: Study) -> list[dict[str, Any]]:
    return [Sheet(folder, study, number + 1).describe(study) for number in range(len(study.coding.draws))]


def sheet_for(folder: Path, study: Study, topic: int | None) -> int:
    """The number of an unfinished sheet with this aim, or of a new one. It takes at most half of a small corpus."""
    aim = () if topic is None else (topic,)
    for sheet in reversed(sheets_of(folder, study)):
        if sheet["topics"] == aim and sheet["coded"] < sheet["size"]:
            return sheet["number"]
    result = Result(study, folder)
    result.sample(min(COUNT_FOR_A_TOPIC if aim else COUNT, max(30, len(study.corpus.rows) // 2)), topic=topic)
    return len(result._study.coding.draws)


def _spelt(subjects: list[str]) -> set[str]:
    return {subject.casefold() for subject in subjects}
