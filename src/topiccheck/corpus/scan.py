"""One pass over the input, which leaves its forms as ids and keeps no text in memory but excerpts."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any, Literal

import numpy as np
import pandas as pd

from topiccheck import limits
from topiccheck.corpus.columns import TableBuilder, as_text, counted, find_column, listing, questions
from topiccheck.corpus.ids import overlap, take_ids
from topiccheck.corpus.read import references
from topiccheck.corpus.read.cleaning import Cleaning
from topiccheck.corpus.read.counts import name_words
from topiccheck.corpus.read.documents import CountsFound, list_inputs, read_documents
from topiccheck.corpus.read.tables import source_name
from topiccheck.corpus.read.text_cells import Text, Turns, asks_for_speaker
from topiccheck.corpus.text.forms import FormReader
from topiccheck.corpus.text.rules import Rules
from topiccheck.corpus.text.split import split_text
from topiccheck.corpus.text.unspaced import can_segment, is_unspaced
from topiccheck.corpus.texts import Texts, TextWriter
from topiccheck.corpus.types import Tokens
from topiccheck.errors import InputError
from topiccheck.notes import Note, Progress
from topiccheck.options import Options

EXCERPT_LENGTH = 300
_FORMS_PER_TOKEN = 4  # prose has under three, with its stop words and marks


@dataclass(frozen=True)
class Scan:
    """The input before a vocabulary is chosen."""

    tokens: Tokens  # [row]
    words: list[str] | None  # forms, until the rules are applied. None for counts without a word list.
    ids: list[str] | None  # [input document]
    columns: pd.DataFrame  # [input document]
    source: np.ndarray  # int64 [row]
    form: Literal["texts", "word lists", "counts"]
    excerpts: list[str] = field(default_factory=list)  # [row]
    fingerprints: list[int] = field(default_factory=list)  # [row]: equal for equal texts
    texts: Texts | None = None  # [row]
    segmented: bool = False
    speakers: list[str] = field(default_factory=list)  # [row], if any is a turn of a transcript
    records: list[tuple[str, str]] = field(default_factory=list)  # [input document]: a key such as its DOI, its input
    split: str | int | None = None  # the --split in force

    def select(self, keep: np.ndarray) -> "Scan":
        """The rows where keep[row] is true."""
        if keep.all():
            return self
        documents, source = np.unique(self.source[keep], return_inverse=True)
        return replace(
            self,
            tokens=self.tokens.select(keep),
            ids=self.ids and [self.ids[document] for document in documents],
            columns=self.columns.iloc[documents].reset_index(drop=True),
            source=source,
            excerpts=list(compress(self.excerpts, keep)),
            fingerprints=list(compress(self.fingerprints, keep)),
            speakers=list(compress(self.speakers, keep)),
            records=self.records and [self.records[document] for document in documents],
            texts=self.texts and self.texts.select(keep),
        )


def excerpt(text: Text) -> str:
    """How a text begins, cut at a word's end."""
    for length in (EXCERPT_LENGTH + 30, 4 * EXCERPT_LENGTH):  # the first is enough, unless there is much white space
        start = " ".join((text[:length] if isinstance(text, str) else " ".join(text[:length])).split())
        if len(start) > EXCERPT_LENGTH:
            break
    if len(start) > EXCERPT_LENGTH:
        start = start[:EXCERPT_LENGTH].rsplit(" ", 1)[0] + "…"
    return as_text(start)


def read_input(data: Any, options: Options, rules: Rules, notes: list[Note], progress: Progress | None) -> Scan:
    inputs = list_inputs(data, options, notes)
    try:
        return _read_texts(inputs, options, rules, notes, progress)
    except MemoryError:
        raise InputError(
            f"Memory ran out while reading {source_name(inputs[0], 'the input')}. Give a smaller input, or allow the "
            "program more memory. A table in CSV or JSON Lines needs the least, since it is read a row at a time."
        ) from None
    except CountsFound as found:
        if len(inputs) > 1:
            raise InputError("A file of counts must be the only input. Give its words with --word-list.") from None
        if options.split:
            raise InputError("Counts have lost the order of their words. Leave out --split.") from None
        tokens, words = name_words(found.tokens, options.word_list, options.encoding, found.open_ended)
        rows = np.arange(tokens.n_documents)
        return Scan(tokens, words, None, pd.DataFrame(index=pd.RangeIndex(len(rows))), rows, "counts")


def _read_texts(
    inputs: list[Any], options: Options, rules: Rules, notes: list[Note], progress: Progress | None
) -> Scan:
    forms, columns, texts, token_lists = FormReader(rules, options), TableBuilder(), TextWriter(), False
    source, excerpts, fingerprints, origins, speakers = [], [], [], [], []
    as_written = rules.origin == "model" or options.verbatim
    cleaning: Cleaning = "none" if as_written else "all" if rules.drop_markup else "notices"
    split, by_turn, n_transcripts = options.split, bool(options.split) or asks_for_speaker(options), 0
    for number, item in enumerate(inputs):
        if progress:
            progress("Reading", number / len(inputs))
        name = source_name(item, f"input {number + 1}")
        for text, record in read_documents(item, len(inputs) == 1, options, notes, cleaning):
            token_lists |= isinstance(text, list)
            if isinstance(text, Turns):
                n_transcripts += 1
                split = split or ("paragraph" if by_turn else None)
            for speaker, part in _parts(text, split if isinstance(text, Turns) else options.split, rules):
                forms.add(part)
                speakers.append(speaker)
                source.append(columns.n_rows)
                excerpts.append(excerpt(part))
                whole = part.strip() if isinstance(part, str) else " ".join(part)
                if not options.no_texts:
                    texts.add(whole)
                fingerprints.append(hash(whole))
            require_few_tokens(len(forms) // _FORMS_PER_TOKEN)
            columns.add(record)
            origins.append(name)
    if not source:
        raise InputError(f"{source_name(inputs[0], 'The input')} has no documents. Give at least one text.")
    if not (options.pretokenized or options.tokenizer or token_lists or rules.segmented):
        _check_spacing(excerpts, rules, notes)
    table = columns.frame()
    if len(inputs) > 1 and find_column(questions(options), "file") and not find_column(table.columns, "file"):
        table["file"] = origins
    are_references = references.are_references(table, options)
    if are_references:
        references.join_fields(table, len(inputs) > 1, options, notes)
    doi = references.find_field(table.columns, "doi") if are_references and len(inputs) > 1 else None
    if any(speakers) or n_transcripts > columns.n_rows / 10:
        notes.append(_speaker_note(speakers, options))
    first_parts = np.searchsorted(source, np.arange(columns.n_rows))
    beginnings = [fingerprints[row] for row in first_parts]
    keys = table[doi].tolist() if doi else overlap(table, origins, beginnings, options)
    records = list(zip(keys, origins, strict=True)) if keys else []
    ids = take_ids(table, origins, beginnings, are_references, options, notes)
    if progress:
        progress("Reading", 1.0)
    form: Any = "word lists" if token_lists else "texts"
    kept = None if options.no_texts else texts.finish()
    scan = Scan(*forms.finish(), ids, table, np.array(source), form, excerpts, fingerprints, kept, forms.segmented)
    return replace(scan, speakers=speakers if any(speakers) else [], records=records, split=split)


def _parts(text: Any, split: str | int | None, rules: Rules) -> list[tuple[str, Text]]:
    """Each with its speaker. No part runs from one turn into the next."""
    if not split:
        return [("", str(text) if isinstance(text, Turns) else text)]
    turns = zip(text.speakers, text.texts, strict=True) if isinstance(text, Turns) else [("", text)]
    return [(who, part) for who, turn in turns for part in split_text(turn, split, rules.segmented)] or [("", "")]


def _speaker_note(speakers: list[str], options: Options) -> Note:
    if not any(speakers):
        return Note.warning(
            "transcripts-whole",
            "Each transcript is one document, with every speaker's words. An interviewer's questions can make a "
            'topic. --split paragraph gives a row for each turn, and --where "speaker!=NAME" then leaves one out.',
        )
    counts = listing((f"{name or 'nobody'} ({n:,})" for name, n in Counter(speakers).most_common()), 8)
    cut = "" if options.split else "Cut the transcripts into turns (--split paragraph). "
    return Note.choice("speakers", f'{cut}The speakers are {counts}. --where "speaker!=NAME" leaves one out.')


def require_few_tokens(n_tokens: int) -> None:
    if n_tokens > limits.MAX_TOKENS:
        raise InputError(f"The input has more than {limits.MAX_TOKENS:,} tokens, the limit. Use a sample.")


def _check_spacing(excerpts: list[str], rules: Rules, notes: list[Note]) -> None:
    n_unspaced = sum(map(is_unspaced, excerpts))
    if rules.origin == "model" or can_segment():
        remedy = "Cut them as the model's texts were cut: put"
    else:
        remedy = 'To have them cut into words, run this in your copy of topiccheck: pip install ".[cjk]". Or put'
    text = (
        f"Found {counted(n_unspaced, 'document')} in a script without spaces between words, such as Chinese, Japanese "
        f"or Thai. {remedy} spaces between the words and use --pretokenized, or in Python a tokenizer= function."
    )
    if n_unspaced > sum(map(bool, excerpts)) / 2:
        raise InputError(text)
    if n_unspaced:
        notes.append(Note.warning("unspaced-script", text))
