"""The rows that meet conditions: those of --where, and the --period and --group of passages."""

import difflib
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.corpus.columns import as_text, counted, listing, plain
from topiccheck.corpus.dates.column import is_blank
from topiccheck.errors import InputError
from topiccheck.notes import Note
from topiccheck.options import Options
from topiccheck.questions.conditions import SIGN, Condition, contents, meets, parse_condition
from topiccheck.questions.question import Question
from topiccheck.questions.units import column_values


def parse_conditions(options: Options) -> list[Condition]:
    return [parse_condition(written, "--where") for written in options.where]


def rows_to_keep(table: pd.DataFrame, source: np.ndarray, options: Options, notes: list[Note]) -> np.ndarray:
    """bool [row]: whether every condition of --where holds. table and source are a Corpus's, saved or being built."""
    conditions = parse_conditions(options)
    columns = [_cells(table, source, condition, options, notes) for condition in conditions]
    # The parts of a split text count as one row, as far as they agree in these columns.
    begins = np.any([np.diff(source, prepend=-1) != 0, *(cells != cells.shift() for cells in columns)], axis=0)
    keep = np.ones(begins.sum(), bool)
    for condition, column in zip(conditions, columns, strict=True):
        cells, name = column[begins], condition.column
        holds = meets(cells, condition, options, notes)
        if not (holds == 1).any():
            raise InputError(f'{condition.asked} keeps no row. "{name}" holds {contents(cells)}.')
        if (unknown := np.isnan(holds)).any():
            odd = [cell for cell in cells[unknown].unique() if not is_blank(cell)]
            examples = f" (such as {listing(odd, 3)})" if odd else ""
            text = f'{condition.asked} left out {counted(unknown.sum(), "row")} whose "{name}" is missing'
            notes.append(Note.choice("where-cannot-compare", f"{text}, unreadable or too vague to compare{examples}."))
        keep &= holds == 1
    asked = " ".join(condition.asked for condition in conditions)
    if not keep.any():
        raise InputError(
            f"No row meets all of {asked}. To keep either of two values, list them in one condition, as in "
            '--where "party=lab,con".'
        )
    notes.append(Note.choice("where", f"Kept {keep.sum():,} of {counted(len(keep), 'row')} ({asked})."))
    return keep[np.cumsum(begins) - 1]


def _cells(
    table: pd.DataFrame, source: np.ndarray, condition: Condition, options: Options, notes: list[Note]
) -> pd.Series:
    table, name = table.drop(columns=["tokens", "dropped"]), condition.column
    if plain(name) in map(plain, options.text_columns):
        raise InputError(f"{condition.asked} names the column of texts. It can test any other column.")
    if condition.sign in ("=", "!="):  # party!=NA asks about that very code
        named = [value.strip(" '\"") for value in re.split("[,|]", condition.value)]
        options = replace(options, not_missing=(*options.not_missing, *named))
    with suppress(InputError):
        return column_values(table, source, name, "--where", options, notes)
    close = difflib.get_close_matches(name, list(table.columns), 1)
    remedy = f'Did you mean "{listing(close)}"?' if close else "--meta can add one."
    has = listing(table.columns, 20)
    raise InputError(f'{condition.asked}: the input has no column "{name}". It has: {has}. {remedy}')


def in_period(question: Question, period: Any) -> np.ndarray:
    """Return bool [document]: it is in the period, which is a label of our tables or any date that --where takes."""
    if period is None:
        return np.ones(len(question.corpus.rows), bool)
    if (time := question.time) is None:
        raise InputError("This result has no dates. Name their column with: topiccheck report DIR --time COL")
    wanted = as_text(period)
    for cut in (time.fine or time, time):
        if wanted in cut.labels:
            return cut.codes == cut.labels.index(wanted)
    with suppress(InputError):
        return _documents(question, Condition("--period", time.name, "=", wanted))
    labels = (time.fine or time).labels
    span = f"The periods run from {labels[0]} to {labels[-1]}."
    raise InputError(f'No document is of the period "{listing([wanted])}". {span}')


def in_groups(question: Question, groups: Any) -> np.ndarray:
    """Return bool [document]: it is in all the groups, given as "party=lab", as values of --by, or as a dict."""
    if isinstance(groups, Mapping):
        groups = [f'"{column}"="{as_text(value)}"' for column, value in groups.items()]
    inside = np.ones(len(question.corpus.rows), bool)
    for group in map(as_text, groups if isinstance(groups, list | tuple) else [] if groups is None else [groups]):
        found = np.zeros(len(inside), bool)
        for name in question.options.by:
            with suppress(InputError):
                found |= _documents(question, Condition("--group", name, "=", group))
        if not found.any() and not SIGN.search(group):
            known = "".join(f" {by.name} has: {listing(by.labels, 12)}." for by in question.groupings)
            raise InputError(f'No document is in the group "{listing([group])}".{known} Write --group COL=VALUE.')
        inside &= found if found.any() else _documents(question, parse_condition(group, "--group"))
    return inside


def _documents(question: Question, condition: Condition) -> np.ndarray:
    corpus, options = question.corpus, question.options
    return meets(_cells(corpus.table, corpus.source, condition, options, []), condition, options, [])[corpus.rows] == 1
