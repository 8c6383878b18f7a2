"""What the start page shows before a fit: the first rows, the words that will be counted, the time and the command."""

import re
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.build import build_corpus
from topiccheck.corpus.columns import TableBuilder, find_column
from topiccheck.corpus.read.documents import CountsFound, list_inputs, read_documents
from topiccheck.corpus.read.files import UnknownStructure
from topiccheck.corpus.read.references import find_field
from topiccheck.corpus.read.tables import read_records
from topiccheck.corpus.types import Corpus, Tokens
from topiccheck.corpus.uncounted import block_table
from topiccheck.ensemble.capacity import require_memory
from topiccheck.ensemble.fit import choose_settings
from topiccheck.ensemble.workers import open_workers, usable_cores
from topiccheck.errors import InputError
from topiccheck.models.family import Settings, family, in_blocks
from topiccheck.notes import Progress, announce
from topiccheck.options import RULES, Options, as_command, flag
from topiccheck.questions.question import Question
from topiccheck.workflows.asking.examine import resolve

# None of these names a file, except more_stopwords, which `audit_options` makes a list of words.
CHOICES = [
    *("text", "id", "time", "date_format", "by", "unit", "where", "split", "drop_copies", "cleanup"),
    *("encoding", "verbatim", "period", "decimal", "not_missing", "min_count", "max_vocabulary", "min_length"),
    *("language", "more_stopwords", "lemmas", "find_phrases", "pretokenized", "topics", "runs", "iterations", "seed"),
]
_SCORE = r"-?\d*[.,]\d+"
ROWS_READ, ROWS_SHOWN, LONGEST_CELL, WORDS_SHOWN, BLOCKS_SHOWN, SPEAKERS_SHOWN = 200, 5, 160, 80, 8, 40


def first_rows(source: Path) -> dict[str, Any]:
    """Return the first rows, and the column that seems to hold the texts. `outlook` suggests the dates and groups."""
    table = _beginning(source)
    lengths = pd.Series({name: table[name].str.len().mean() for name in table})
    text = find_field(table.columns, "text") or find_field(table.columns, "abstract") or lengths.idxmax()
    return {
        "name": source.name,
        "columns": list(table.columns),
        "rows": [[_shortened(cell) for cell in row] for row in table.head(ROWS_SHOWN).to_numpy()],
        "suggested": {"text": text},
    }


def _beginning(source: Path, column: str = "text") -> pd.DataFrame:
    """Return the start of the input as the audit would read it, even if its column of texts is not yet known."""
    inputs, options, columns = list_inputs(source, Options(), []), Options(text=column), TableBuilder()
    try:
        documents = (one for item in inputs for one in read_documents(item, len(inputs) == 1, options, [], "all"))
        first = list(islice(documents, ROWS_READ))
        records = [record | {column: str(text)} for text, record in first]
        if not any(record[column] for record in records):  # the reader would miss the column only at the table's end
            raise InputError(f"{source.name} begins with no texts.")
    except CountsFound:
        raise InputError("This file holds counts of words, not texts. The page needs the texts themselves.") from None
    except UnknownStructure as error:
        if error.likely and column == "text":
            return _beginning(source, error.likely)
        raise
    except InputError as error:
        try:
            records = list(islice(read_records(inputs[0], options, column, []), ROWS_READ))
        except InputError:
            raise error from None
    if not records:
        raise InputError(f"{source.name} has no documents. Choose a table with a row for each text, or text files.")
    for record in records:
        columns.add(record)
    return columns.frame()


def _shortened(cell: str) -> str:
    return cell if len(cell) <= LONGEST_CELL else f"{cell[:LONGEST_CELL]}…"


def audit_options(choices: dict[str, Any]) -> dict[str, Any]:
    """What the form holds, as options of the audit."""
    options = {name: value for name, value in choices.items() if value}
    if options.pop("drop_copies", None) is None and "drop_copies" in choices:  # it is on by default
        options["drop_copies"] = False
    if options.get("cleanup"):  # a tick box that puts the blocks back
        options["cleanup"] = "none"
    if "more_stopwords" in options:
        options["more_stopwords"] = word_list(options["more_stopwords"])
    for name in options.keys() & {"where", "not_missing"}:
        options[name] = [part.strip() for part in str(options[name]).split(";") if part.strip()]
    if silent := options.pop("without_speakers", None):
        options["where"] = [*options.get("where", ()), *(f'speaker!="{name}"' for name in silent)]
    Options().updated(options, CHOICES)
    return options


def word_list(typed: str) -> str:
    """Return the words with a comma after each, so that even a single word is not taken for the name of a file."""
    return "".join(f"{word}," for word in re.findall(r"[^\s,;/\\]+", typed))


def outlook(source: Path, out: Path, choices: dict[str, Any], progress: Progress) -> dict[str, Any]:
    """Say what a fit with these choices would be like. It reads all the input, so a wrong choice shows at once."""
    given = audit_options(choices)
    corpus, options = build_corpus(source, Options().updated(given), progress)
    question = Question(corpus, options)
    announce([*corpus.notes, *resolve(question)])
    columns = {"time": options.time or "", "by": list(options.by)}
    settings, _, notes = choose_settings(corpus, options)
    require_room(corpus, settings, options)
    announce(note for note in notes if note.kind == "warning")
    units = sorted({unit.name for unit in question.units.values()} & set(corpus.table) - {options.time})
    assert corpus.tokens is not None
    counts = np.bincount(corpus.tokens.words)
    frequent = np.argsort(-counts, kind="stable")[:WORDS_SHOWN]
    return {
        "documents": len(corpus.rows),
        "tokens": len(corpus.tokens.words),
        "vocabulary": len(corpus.vocabulary),
        "topics": settings.topics,
        "runs": settings.runs,
        "words": [[corpus.vocabulary[word], int(counts[word])] for word in frequent],
        "blocks": block_table(corpus).head(BLOCKS_SHOWN).to_dict("records"),
        "seconds": expected_seconds(corpus.tokens, settings, usable_cores()),
        "columns": columns,
        "units": units,
        # Texts may hang together by a score or an age, but those are no speakers.
        "speakers": [name for name in units if not corpus.table[name].astype("str").str.fullmatch(_SCORE).any()],
        "voices": _voices(corpus),
        # Without --time none, the command would choose a column of dates by itself.
        "command": command(source, out, given | columns | {"time": options.time or "none"}),
    }


def _voices(corpus: Corpus) -> list[tuple[str, int]]:
    """Return those who speak most, each with the number of their passages."""
    column = find_column(corpus.table.columns, "speaker")
    counts = Counter(corpus.table[column].iloc[corpus.rows].dropna().astype("str") if column else ())
    return [(name, count) for name, count in counts.most_common(SPEAKERS_SHOWN) if name and '"' not in name]


def require_room(corpus: Corpus, settings: Settings, options: Options) -> None:
    with open_workers(options) as workers:
        require_memory(corpus, settings, workers)


def expected_seconds(tokens: Tokens, settings: Settings, cores: int) -> tuple[float, float]:
    """Return a low and a high estimate, from the cost per token on a slow machine. Cores past two help less."""
    base, slope = (7, 0.15) if in_blocks(tokens, settings) else (9, 0.25)
    nanoseconds = min(base + slope * settings.topics, 100)
    sweep = 1e-9 * nanoseconds * len(tokens.words) * max(settings.runs, 8) / min(cores, (2 * min(cores, 16)) ** 0.5)
    seconds = 10 + 1e-5 * len(tokens.words) + sweep * family(settings.model).pace(tokens, settings)[1][-1]
    return 0.6 * seconds, 1.5 * seconds


def command(source: Path, out: Path, options: dict[str, Any]) -> str:
    words = ["topiccheck", "audit", str(source)]
    for name, value in options.items():
        for one in value if isinstance(value, list) else [value]:
            words += [RULES[name].opposite or flag(name)] if RULES[name].kind is bool else [flag(name), str(one)]
    return as_command(*words, "--out", str(out))
