"""Two steps from the input to rows of forms: reading its texts, and cutting them. Only excerpts stay in memory."""

from bisect import bisect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from typing import Any, Literal, NamedTuple, cast

import numpy as np
import pandas as pd

from topiccheck import limits
from topiccheck.corpus.columns import TableBuilder, counted, find_column, questions
from topiccheck.corpus.excerpts import excerpt
from topiccheck.corpus.ids import overlap, take_ids
from topiccheck.corpus.read import references
from topiccheck.corpus.read.cleaning import Cleaning, notice_warnings
from topiccheck.corpus.read.counts import name_words
from topiccheck.corpus.read.documents import CountsFound, list_inputs, read_documents
from topiccheck.corpus.read.tables import source_name
from topiccheck.corpus.read.text_cells import Text, Turns
from topiccheck.corpus.spans import Span, blanked
from topiccheck.corpus.text.blocks import Blocks
from topiccheck.corpus.text.forms import FormReader
from topiccheck.corpus.text.repeats import in_words, word_codes
from topiccheck.corpus.text.rules import Rules
from topiccheck.corpus.text.split import find_parts
from topiccheck.corpus.text.unspaced import can_segment, is_unspaced
from topiccheck.corpus.texts import Texts, TextWriter, Waiting
from topiccheck.corpus.types import Tokens
from topiccheck.errors import InputError
from topiccheck.notes import Note, Progress
from topiccheck.options import Options, is_split

_SEARCHED_FOR_NOTICES = 1000  # texts
_CHARACTERS_PER_TOKEN = 24  # prose has under fifteen, with its stop words and marks

Form = Literal["texts", "word lists", "counts"]


@dataclass(frozen=True)
class Input:
    """The input as it was read. A transcript has a turn for each speaker's words, and any other text is one turn."""

    form: Form
    ids: list[str] | None  # [input document]
    columns: pd.DataFrame  # [input document]
    source: np.ndarray  # int64 [turn]: its input document
    speakers: list[str]  # [turn], or "" where there is none
    turns: Waiting = field(default_factory=Waiting)
    n_transcripts: int = 0
    records: list[tuple[str, str]] = field(default_factory=list)  # [input document]: a key such as its DOI, its input
    counts: tuple[Tokens, list[str] | None] | None = None  # with their words, in place of the turns


@dataclass(frozen=True)
class Scan:
    """The rows that are kept, before a vocabulary is chosen."""

    form: Form
    tokens: Tokens  # [row]
    words: list[str] | None  # forms, until the rules are applied. None for counts without a word list.
    documents: np.ndarray  # int64 [row]: its input document
    parts: list[int] = field(default_factory=list)  # [row], if texts are cut: its number in its text, from 1
    speakers: list[str] = field(default_factory=list)  # [row]
    excerpts: list[str] = field(default_factory=list)  # [row]
    fingerprints: list[int] = field(default_factory=list)  # [row]: equal for texts that are equal but for their blocks
    records: list[tuple[str, str]] = field(default_factory=list)  # [source], as in Input
    texts: Texts | None = None  # [row]
    uncounted: np.ndarray | None = None  # as in Corpus
    n_words: float = 0  # outside the blocks, if those were looked for
    with_handles: int = 0  # the rows that lost any
    segmented: bool = False

    @property
    def source(self) -> np.ndarray:
        """int64 [row]: its input document, among those that are kept."""
        return np.cumsum(np.diff(self.documents, prepend=-1) != 0) - 1


class _Part(NamedTuple):
    """A turn, or a part of one, or a whole text."""

    document: int
    speaker: str
    kept: bool
    text: Text
    spans: list[Span]


def read_input(data: Any, options: Options, rules: Rules, notes: list[Note], progress: Progress | None) -> Input:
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
        counts = name_words(found.tokens, options.word_list, options.encoding, found.open_ended)
        rows = np.arange(found.tokens.n_documents)
        return Input("counts", None, pd.DataFrame(index=pd.RangeIndex(len(rows))), rows, [], counts=counts)


def _read_texts(
    inputs: list[Any], options: Options, rules: Rules, notes: list[Note], progress: Progress | None
) -> Input:
    columns, waiting, form = TableBuilder(), Waiting(), "texts"
    source, speakers, fingerprints, origins, n_transcripts, size = [], [], [], [], 0, 0
    as_written = rules.origin == "model" or options.verbatim
    cleaning: Cleaning = "none" if as_written else "all" if rules.drop_markup else "notices"
    for number, item in enumerate(inputs):
        if progress:
            progress("Reading", number / len(inputs))
        name = source_name(item, f"input {number + 1}")
        for text, record in read_documents(item, len(inputs) == 1, options, notes, cleaning):
            assert not isinstance(text, tuple)
            form = "word lists" if isinstance(text, list) else form
            n_transcripts += isinstance(text, Turns)
            turns = [*zip(text.speakers, text.texts, strict=True)] if isinstance(text, Turns) else [("", text)]
            for speaker, turn in turns or [("", "")]:
                waiting.add(turn)
                speakers.append(speaker)
                source.append(columns.n_rows)
                size += len(turn)
            require_few_tokens(size // _CHARACTERS_PER_TOKEN)
            fingerprints.append(hash(str(text).strip()))
            columns.add(record)
            origins.append(name)
    if not source:
        raise InputError(f"{source_name(inputs[0], 'The input')} has no documents. Give at least one text.")
    table = columns.frame()
    if len(inputs) > 1 and find_column(questions(options), "file") and not find_column(table.columns, "file"):
        table["file"] = origins
    are_references = references.are_references(table, options)
    if are_references:
        references.join_fields(table, len(inputs) > 1, options, notes)
    doi = references.find_field(table.columns, "doi") if are_references and len(inputs) > 1 else None
    keys = table[doi].tolist() if doi else overlap(table, origins, fingerprints, options)
    records = list(zip(keys, origins, strict=True)) if keys else []
    ids = take_ids(table, origins, fingerprints, are_references, options, notes)
    return Input(cast(Form, form), ids, table, np.array(source), speakers, waiting, n_transcripts, records)


def scan_rows(
    read: Input, keep: np.ndarray, blocks: Blocks | None, options: Options, rules: Rules, notes: list[Note]
) -> Scan:
    """Cut the turns where keep[turn] is true into rows, as options.split says, and the rows into forms."""
    if read.counts:
        return Scan("counts", read.counts[0].select(keep), read.counts[1], read.source[keep])
    forms, texts, last_parts = FormReader(rules, options), TextWriter(), dict[int, str]()
    documents, numbers, speakers, excerpts, fingerprints, uncounted = list[int](), [], [], [], [], list[list[int]]()
    split = options.split if is_split(options.split) else None
    for number, part in _rows(read, keep, blocks, split, rules):
        text = own = part.text.strip() if isinstance(part.text, str) else " ".join(part.text)
        if part.spans:
            text, own = text.replace("\0", " "), blanked(text, part.spans).strip()  # a stored text loses its nulls
            for start, end, block in part.spans:
                uncounted.append([len(documents), start, end, block, round(in_words(word_codes(text[start:end])[0]))])
        forms.add(own if isinstance(part.text, str) else part.text)
        fingerprints.append(hash(own))
        if own and len(last_parts) < _SEARCHED_FOR_NOTICES:
            last_parts[part.document] = own
        documents.append(part.document)
        numbers.append(number)
        speakers.append(part.speaker)
        excerpts.append(excerpt(text))
        if not options.no_texts:
            texts.add(text)
    if not (options.pretokenized or options.tokenizer or read.form == "word lists" or rules.segmented):
        _check_spacing(excerpts, rules, notes)
    notes += notice_warnings(last_parts.values())
    return Scan(
        read.form,
        *forms.finish(),
        np.array(documents),
        numbers if split else [],
        speakers,
        excerpts,
        fingerprints,
        read.records and [read.records[document] for document in dict.fromkeys(documents)],
        None if options.no_texts else texts.finish(),
        np.array(uncounted, np.int64) if uncounted else None,
        blocks.lengths[keep].sum() if blocks else 0,
        forms.with_handles,
        forms.segmented,
    )


def _rows(
    read: Input, keep: np.ndarray, blocks: Blocks | None, split: str | int | None, rules: Rules
) -> Iterator[tuple[int, _Part]]:
    """Yield each kept part with its number in its text. Parts that --where leaves out are numbered too."""
    wanted = np.isin(read.source, read.source[keep]).tolist()
    every = zip(read.source.tolist(), read.speakers, keep.tolist(), read.turns, strict=True)
    turns = (
        _Part(document, speaker, kept, text, blocks.spans(turn, text) if blocks and isinstance(text, str) else [])
        for turn, (document, speaker, kept, text) in enumerate(every)
        if wanted[turn]
    )
    for _, group in groupby(turns, attrgetter("document")):
        own = list(group)
        parts = [part for turn in own for part in _cut(turn, split, rules)] if split else [_whole(own)]
        yield from ((number, part) for number, part in enumerate(parts, 1) if part.kept)


def _cut(turn: _Part, split: str | int, rules: Rules) -> list[_Part]:
    """Blocks take up no room in a passage, so a text is cut in the same places with or without its menu."""
    if not turn.spans or not isinstance(turn.text, str):
        return [_Part(*turn[:3], turn.text[place], []) for place in find_parts(turn.text, split, rules.segmented)]
    text, parts = turn.text if split == "paragraph" else blanked(turn.text, turn.spans), []
    starts, ends = [span[0] for span in turn.spans], [span[1] for span in turn.spans]
    for place in find_parts(text, split, rules.segmented):
        part, spans = turn.text[place], turn.spans[bisect(ends, place.start) : bisect(starts, place.stop)]
        parts.append(turn._replace(text=part, spans=_within(part, place.start, spans)))
    return parts


def _whole(turns: Iterable[_Part]) -> _Part:
    first, *later = turns
    text, spans, length = first.text, [*first.spans], len(first.text)
    for turn in later:
        spans += [(start + length + 2, end + length + 2, block) for start, end, block in turn.spans]
        length += 2 + len(turn.text)
    text = "\n\n".join(str(turn.text) for turn in (first, *later)) if later else text
    return _Part(first.document, "", first.kept, text, _within(text, 0, spans))


def _within(part: Text, place: int, spans: list[Span]) -> list[Span]:
    """The spans as places in a part that begins at `place`, once it has lost the spaces at its ends."""
    if not spans or not isinstance(part, str):
        return []
    place, length = place + len(part) - len(part.lstrip()), len(part.strip())
    clipped = ((max(start - place, 0), min(end - place, length), block) for start, end, block in spans)
    return [span for span in clipped if span[0] < span[1]]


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
