"""A study cut down to what its replication needs, which still gives the same tables."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.checks.study import Study
from topiccheck.corpus.columns import counted, listing
from topiccheck.corpus.texts import keep_texts
from topiccheck.notes import Note, announce
from topiccheck.questions.units import column_values, group_codes
from topiccheck.report.passed_on import OURS, asked_columns, kept_rows, used_columns

FIRST_NUMBER = 1_000_001  # far from 99 and 999, which would be read as missing values


def withheld_rows(study: Study) -> np.ndarray:
    """Return bool [row]: those that the question leaves out, unless they were coded."""
    return ~kept_rows(study) & ~study.corpus.table["id"].isin(study.coding.coded).to_numpy()


def only_needed(study: Study, withheld: np.ndarray) -> Study:
    """Return the study without unused columns, and without the texts of the rows that are withheld."""
    corpus, units = study.corpus, _units(study)
    needed = {name for name in corpus.table if any(name == unit for _, unit, _ in units)}
    less = _with_columns(study, needed, withheld)
    if _units(less) != units:  # a unit is tested against finer ones, so one that was not chosen can still matter
        needed = set(corpus.table)
        for name in corpus.table:
            if _units(_with_columns(study, needed - {name}, withheld)) == units:
                needed.remove(name)
        less = _with_columns(study, needed, withheld)
    if numbered := [name for name in less.corpus.table if name not in used_columns(study)]:
        text = (
            f"The intervals rest on which texts share a value of {listing(numbered)}, so numbers stand for the values."
        )
        announce([Note.choice("units-numbered", text)])
    if not withheld.any():
        return less
    text = (
        f"The question leaves out {counted(withheld.sum(), 'row')}, and the folder lacks their texts. The topics were "
        "fitted on them too, so it has their counted words and the columns that you asked about. To pass on nothing "
        "of them, give --where to a new audit."
    )
    announce([Note.choice("rows-withheld", text)])
    corpus = less.corpus
    if corpus.excerpts is not None:
        corpus = replace(corpus, excerpts=_blanked(corpus.excerpts, withheld[corpus.rows]))
    if corpus.texts is not None:
        corpus = replace(corpus, texts=keep_texts(_blanked(corpus.texts.take(range(len(withheld))), withheld)))
    return replace(less, fit=replace(less.fit, corpus=corpus))


def _blanked(texts: list[str], which: np.ndarray) -> list[str]:
    return ["" if blank else text for text, blank in zip(texts, which, strict=True)]


def _units(study: Study) -> list[tuple[str, str, Any]]:
    """Return each variable with its unit's name and groups, for all documents and for those that --where keeps."""
    both = (*study.question.units.items(), *study.narrowed.question.units.items())
    return [(variable, unit.name, unit.codes.tolist()) for variable, unit in both]


def _with_columns(study: Study, for_units: Collection[str], withheld: np.ndarray) -> Study:
    corpus, used, whole = study.corpus, used_columns(study), {*OURS, *asked_columns(study), *for_units}
    table = corpus.table[[name for name in corpus.table if name in used or name in for_units]].copy()
    for name in table:
        if name not in used:
            table[name] = _numbered(study, name)
        elif name not in whole:
            table[name] = table[name].mask(withheld, "")
    corpus = replace(corpus, table=table, added=tuple(name for name in corpus.added if name in table))
    return replace(study, fit=replace(study.fit, corpus=corpus))


def _numbered(study: Study, name: str) -> pd.Series:
    """Return a column with numbers for its values, in the same order, since random draws of units follow that."""
    table = study.corpus.table
    codes, _ = group_codes(column_values(table, study.corpus.source, name, "--unit", study.options))
    return pd.Series(np.where(codes < 0, "", (codes + FIRST_NUMBER).astype(str)), table.index, "str")
