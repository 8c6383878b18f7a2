"""From the input to its rows: which of them --where keeps, which blocks they lose, and how long texts are cut."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.corpus.columns import RENAMED, clear_of_ours, counted, find_column, listing
from topiccheck.corpus.ids import filled
from topiccheck.corpus.metadata import join_meta
from topiccheck.corpus.read.text_cells import asks_for_speaker
from topiccheck.corpus.scan import Input, Scan, read_input, scan_rows
from topiccheck.corpus.text.blocks import find_blocks
from topiccheck.corpus.text.rules import Rules
from topiccheck.corpus.text.split import LONG_TEXT, PASSAGES, default_split
from topiccheck.errors import InputError
from topiccheck.notes import Note, Progress
from topiccheck.options import Options, is_split
from topiccheck.questions.where import parse_conditions, rows_to_keep

_LONG_PARAGRAPH = 500  # words and marks


def read_rows(
    data: Any,
    options: Options,
    rules: Rules,
    notes: list[Note],
    progress: Progress | None = None,
    choosing: bool = False,
    learn_blocks: bool = False,
) -> tuple[Scan, pd.DataFrame, Options, Rules]:
    """Read the rows that --where keeps, and make their table. They keep the ids that they have in the whole input.

    With `choosing`, the texts decide how they are cut, unless --split is given. With `learn_blocks`, repeated blocks
    are looked for, unless --cleanup is given. The options and the rules come back with those choices.
    """
    parse_conditions(options)
    read = read_input(data, options, rules, notes, progress)
    if read.form == "counts" and choosing and is_split(options.split):
        raise InputError("Counts have lost the order of their words. Leave out --split.")
    documents = document_table(read.ids, read.columns, options, notes)[0]
    keep = _kept_turns(read, documents, options, notes)
    choosing = choosing and options.split is None and read.form == "texts"
    teaching = keep if learn_blocks and options.cleanup is None and read.form == "texts" else None
    blocks, split = None, options.split
    if choosing or teaching is not None or (read.form == "texts" and (rules.blocks or rules.drop_quotations)):
        blocks, rules = find_blocks(read.turns, rules, teaching)
    by_speaker = bool(read.n_transcripts) and asks_for_speaker(options)
    if blocks and choosing:
        split = default_split(blocks.lengths[keep], by_speaker or read.n_transcripts > len(documents) / 2)
    elif read.form == "counts":
        split = None  # although the texts that a result was fitted on may have been cut
    elif split is None and by_speaker:
        split = "paragraph"
    scan = scan_rows(read, keep, blocks, replace(options, split=split), rules, notes)
    table = _row_table(documents, scan.documents, scan.parts, scan.speakers)
    notes += _cutting_notes(read, scan, table, options.split, split)
    if progress and read.form != "counts":
        progress("Reading", 1.0)
    return scan, table, replace(options, split=split), rules


def document_table(
    ids: list[str] | None, columns: pd.DataFrame, options: Options, notes: list[Note]
) -> tuple[pd.DataFrame, pd.Series | None]:
    """Return a row for each document, and the texts if --meta has them. The caller fills `tokens` and `dropped`."""
    ids, columns = join_meta(ids, columns, options, notes)
    text_column = find_column(columns.columns, options.text_columns[0])
    texts = None if text_column is None else columns.pop(text_column)
    cleared = clear_of_ours(columns)
    if renamed := [old for old, new in zip(columns.columns, cleared.columns, strict=True) if old != new]:
        text = f"The output has its own {listing(renamed)}, so the input's column of that name ends in {RENAMED}."
        notes.append(Note.choice("column-renamed", text))
    ours = pd.DataFrame({"id": filled(ids, len(columns)), "tokens": 0, "dropped": ""})
    return pd.concat([ours, cleared.reset_index(drop=True)], axis=1), texts


def _row_table(documents: pd.DataFrame, source: np.ndarray, parts: list[int], speakers: list[str]) -> pd.DataFrame:
    """Give each row its document's columns. A part of a text gets an id such as "speech#3"."""
    table = documents.iloc[source].reset_index(drop=True)
    if parts:
        table["id"] = [f"{name}#{part}" for name, part in zip(table["id"].tolist(), parts, strict=True)]
    if any(speakers):
        column = find_column(table.columns, "speaker") or "speaker"
        table[column] = np.where(np.array(speakers) != "", speakers, table.get(column, ""))
    return table


def _kept_turns(read: Input, documents: pd.DataFrame, options: Options, notes: list[Note]) -> np.ndarray:
    """Return bool [turn]: whether --where keeps it. A text that is no transcript is a single turn."""
    if not options.where:
        return np.ones(len(read.source), bool)
    numbers = [1] * len(read.source) if len(read.source) > len(documents) else []  # a condition sees the text's id
    table = _row_table(documents, read.source, numbers, [] if options.split == "none" else read.speakers)
    return rows_to_keep(table, read.source, options, notes)


def _cutting_notes(
    read: Input, scan: Scan, table: pd.DataFrame, asked: str | int | None, split: str | int | None
) -> list[Note]:
    notes, texts = [], counted(scan.source[-1] + 1, "text")
    whole = "text_shares.csv has each whole text's shares, and --split none keeps texts whole."
    if asked is None and split == PASSAGES:
        text = (
            f"Cut {texts} into {counted(len(table), 'passage')} of about {PASSAGES.partition(':')[2]} words, since "
            f"most of the words are in texts of over {LONG_TEXT:,}."
        )
        message = f"{text} {whole}"
        notes.append(Note.choice("texts-cut", message, "long texts cut, and added up in text_shares.csv (--split)"))
    elif asked is None and split:
        text = f"Cut {texts} into {counted(len(table), 'passage')}, at each speaker's turn and each paragraph."
        notes.append(Note.choice("texts-cut", f"{text} {whole}"))
    if is_split(split) and any(read.speakers):
        turns = listing((f"{name or 'nobody'} ({n:,})" for name, n in Counter(read.speakers).most_common()), 8)
        notes.append(Note.choice("speakers", f'The speakers are {turns}. --where "speaker!=NAME" leaves one out.'))
    elif asked == "paragraph":
        notes += _uncut_notes(scan, table)
    elif split is None and read.n_transcripts > len(read.columns) / 10:
        text = (
            "Each transcript is one document, with every speaker's words. An interviewer's questions can make a "
            'topic. --split paragraph gives a row for each turn, and --where "speaker!=NAME" then leaves one out.'
        )
        notes.append(Note.warning("transcripts-whole", text))
    return notes


def _uncut_notes(scan: Scan, table: pd.DataFrame) -> list[Note]:
    """--split paragraph needs blank lines, which some texts lack, or have only below a title."""
    source, lengths = scan.source, scan.tokens.lengths
    if source[-1] + 1 == len(source):
        text = "No text has a blank line, so --split paragraph cut none. Try --split sentences."
        return [Note.warning("no-paragraphs", text)]
    whole = (lengths >= _LONG_PARAGRAPH) & (lengths >= 0.8 * np.bincount(source, lengths)[source])
    text = (
        f"--split paragraph left {counted(whole.sum(), 'long text')} whole or nearly so, for want of blank lines "
        f"({lengths[whole].sum() / max(lengths.sum(), 1):.0%} of all words): {listing(table['id'][whole])}. "
        "--split sentences cuts every text into parts of about one size."
    )
    return [Note.warning("uncut-texts", text)] if whole.any() else []
