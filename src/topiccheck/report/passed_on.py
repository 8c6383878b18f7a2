"""What may be passed on: the columns and rows that a study used, and no place on this machine.

The offline report, the coder's page and the replication folder all ask here. The live page and the user's own tables
show everything.
"""

import json
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

import numpy as np

from topiccheck.checks.findings import Findings
from topiccheck.checks.study import Study
from topiccheck.checks.subset import Subset
from topiccheck.corpus import copies
from topiccheck.corpus.columns import RENAMED, find_column, plain, question_column, questions
from topiccheck.corpus.uncounted import without_quotation
from topiccheck.notes import Note
from topiccheck.options import RULES
from topiccheck.questions.conditions import parse_condition
from topiccheck.questions.formula import parse_formula

OURS = ("id", "tokens", "dropped", copies.COLUMN)
# Columns that say where a text was published. An author or a speaker may be a private person, and so needs --cite.
CITING = ("title", "headline", "citation", "url", "doi", "journal", "newspaper", "publication", "volume", "shelfmark")
# Matches the folders of an absolute path. A name may have spaces, but nothing that would end a clause or begin a path.
FOLDERS = re.compile(r"""(?<![^\s("])([A-Za-z]:|~|\.\.|\\)?[/\\](((?![,.:] | \(?[/\\~]| \(?\w:)[^/\\"\n])+[/\\])+""")


def asked_columns(study: Study) -> list[str]:
    """Return the columns that the options name, and that the figures therefore rest on."""
    table, options = study.corpus.table, study.options
    names = [*questions(options), *filter(None, [options.weights])]
    names += [parse_condition(written, "--where").column for written in (*options.where, *options.subset)]
    if options.effects is not None:
        known = [name.removesuffix(RENAMED) for name in table if name not in ("tokens", "dropped")]
        names += [factor.column for term in parse_formula(options.effects, known) for factor in term]
    return [question_column(table, name, "") for name in names if _has(study, name)]


def used_columns(study: Study) -> list[str]:
    """Return our own columns, those that were asked about and those that cite a passage, in the table's order."""
    table = study.corpus.table
    cited = [question_column(table, name, "--cite") for name in study.options.cite if _has(study, name)]
    used = {*OURS, *asked_columns(study), *cited}
    return [name for name in table if name in used or plain(name) in CITING]


def _has(study: Study, name: str) -> bool:
    return any(find_column(study.corpus.table, one) for one in (name, name + RENAMED))


def kept_rows(study: Study) -> np.ndarray:
    """Return, for each row of the corpus, whether it meets the question's conditions."""
    return Subset.of(study.question).rows


@dataclass(frozen=True)
class LocalPaths:
    """The places on this machine that a study names, each with what is passed on in its stead."""

    shortened: dict[str, str]

    @classmethod
    def of(cls, study: Study) -> "LocalPaths":
        """Shorten each file of an option to its name. Cells such as MALLET's ids lose the folder that they share."""
        found, record = {}, study.options.record()
        for value in (record[name] for name, rule in RULES.items() if rule.kind is object):
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, str) and os.path.isabs(item) and len(PurePath(item).parts) > 2:
                    found[item] = PurePath(item).name
        for name in used_columns(study):
            cells = [cell for cell in study.corpus.table[name].tolist() if isinstance(cell, str) and cell]
            folder = re.match(r"(file:)?(.{2,}[/\\])", os.path.commonprefix(cells))  # noqa: RUF071
            if folder and (folder[1] or (os.path.isabs(folder[2]) and os.path.isdir(folder[2]))):
                found[folder[0]] = ""
        found |= {json.dumps(path)[1:-1]: json.dumps(short)[1:-1] for path, short in found.items()}
        return cls({path: found[path] for path in sorted(found, key=len, reverse=True)})

    def removed(self, value: Any) -> Any:
        """Return a text, or lists and dicts with texts in them, without these places."""
        if not self.shortened:
            return value
        if isinstance(value, dict):
            return {key: self.removed(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.removed(item) for item in value]
        for path, short in self.shortened.items() if isinstance(value, str) else ():
            value = value.replace(path, short)
        return value


def findings_to_pass_on(study: Study, paths: LocalPaths) -> Findings:
    """Return the findings without local paths, and without the note that lists speakers unless the study used them."""
    findings = study.findings
    notes = [note for note in findings.notes if note.code != "speakers" or find_column(used_columns(study), "speaker")]
    notes = [without_quotation(note) for note in notes] if study.options.subset else notes
    shortened = notes_to_pass_on(replace(note, text=paths.removed(note.text)) for note in notes)
    return replace(findings, notes=shortened, summary=paths.removed(findings.summary))


def notes_to_pass_on(notes: Iterable[Note]) -> tuple[Note, ...]:
    """Return the notes with each file that they name, such as the input, under its name alone."""
    return tuple(replace(note, text=FOLDERS.sub("", note.text)) for note in notes)
