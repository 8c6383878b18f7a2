"""The three ways to a Corpus: from the user's input, in a fixed vocabulary, and from another tool's tokens."""

import dataclasses
from typing import Any

import numpy as np
import pandas as pd

from topiccheck import limits
from topiccheck.corpus import copies
from topiccheck.corpus.columns import RENAMED, clear_of_ours, counted, find_column, listing
from topiccheck.corpus.ids import filled, require_distinct
from topiccheck.corpus.keywords import keyword_phrases
from topiccheck.corpus.metadata import join_meta
from topiccheck.corpus.scan import Scan, excerpt, read_input, require_few_tokens
from topiccheck.corpus.text import choose
from topiccheck.corpus.text.detect_language import by_language
from topiccheck.corpus.text.phrases import LEAST_COUNT
from topiccheck.corpus.text.rules import Rules
from topiccheck.corpus.text.words import cut, unwanted
from topiccheck.corpus.texts import keep_texts
from topiccheck.corpus.types import Corpus, Tokens
from topiccheck.corpus.vocabulary import by_frequency, count_words, default_min_count, keep_words, renumber
from topiccheck.errors import InputError
from topiccheck.notes import Note, Progress
from topiccheck.options import Options
from topiccheck.questions.units import hold_out
from topiccheck.questions.where import parse_conditions, rows_to_keep

SHORT_DOCUMENT = 5  # tokens; also the shortest document under --cleanup strict
_LONG_TEXT = 500  # words and marks: far more than a paragraph


def build_corpus(data: Any, options: Options, progress: Progress | None = None) -> tuple[Corpus, Options]:
    """Read the input and choose its vocabulary. The options come back with every choice filled in."""
    notes: list[Note] = []
    rules = choose.asked_rules(options)
    scan, table = _read(data, options, rules, notes, progress)
    options = dataclasses.replace(options, split=scan.split)
    if scan.form == "counts":
        rules = choose.counts_rules(rules, options)
        notes += copies.mark_copies(table, copies.originals_of_words(scan.tokens), options.drop_copies)
        held = hold_out(table, scan.source, (scan.tokens.lengths > 0) & ~_copied(table), options, notes)
    else:
        scan, rules, held = _in_words(scan, table, rules, options, notes)
    words = scan.words or [f"word_{number}" for number in range(scan.tokens.n_words)]
    counts = count_words(scan.tokens, ~held & ~_copied(table))
    if scan.form == "counts":
        counts[unwanted(words, rules)] = 0
    options = _with_choices(options, scan, rules, int(counts.sum()), notes)
    kept = by_frequency(words, counts, options.min_count or 1)
    if len(kept) > options.max_vocabulary:
        text = f"Kept the {options.max_vocabulary:,} most frequent of {len(kept):,} words (--max-vocabulary)."
        notes.append(Note.choice("vocabulary-limited", text))
        del kept[options.max_vocabulary :]
    tokens = keep_words(scan.tokens, kept)
    fitted = ~held & ~_copied(table) & (tokens.lengths >= (options.min_length or 1))
    _require_text(scan, tokens, fitted, options)
    if tokens.lengths[~held & ~fitted].any():  # some words may occur only in documents that are left out
        used = np.flatnonzero(count_words(tokens, fitted))
        tokens, kept = keep_words(tokens, used), [kept[word] for word in used]
    corpus = _assemble(scan, table, tokens, [words[word] for word in kept], held, options, notes)
    return dataclasses.replace(corpus, rules=choose.for_vocabulary(rules, corpus.vocabulary).record()), options


def encode_corpus(data: Any, options: Options, vocabulary: list[str], rules: Rules | None = None) -> Corpus:
    """New documents in a fixed vocabulary, which without rules is another tool's. Other words are ignored."""
    notes: list[Note] = []
    rules = rules or choose.matching_rules(options, vocabulary)
    scan, table = _read(data, options, rules, notes, None)
    if scan.form != "counts":
        forms = by_language(scan.tokens, scan.words or [], rules.languages)
        scan = dataclasses.replace(scan, tokens=cut(forms, rules, vocabulary)[0])
        require_few_tokens(len(scan.tokens.words))
        copies.mark_copies(table, _originals(scan, scan.tokens), drop=False)
    tokens = scan.tokens
    if scan.form == "counts" and scan.words is not None:
        known = {word: number for number, word in enumerate(vocabulary)}
        new_ids = np.array([known.get(word, -1) for word in scan.words], np.int32)
        tokens = renumber(scan.tokens, new_ids, len(vocabulary))
    elif scan.form == "counts":
        tokens = _by_column(scan.tokens, vocabulary)
    return _assemble(scan, table, tokens, vocabulary, np.zeros(len(table), bool), options, notes)


def corpus_from_tokens(
    tokens: Tokens | None,
    vocabulary: list[str],
    ids: list[str] | None,
    n_rows: int,
    options: Options,
    empty: np.ndarray | None = None,
) -> Corpus:
    """The corpus of another tool's model. `tokens` has all n_rows documents; without it, `empty` is bool [row].

    An id may be "" where the tool did not record it. Such a row gets no metadata.
    """
    notes: list[Note] = []
    if ids is not None:
        require_distinct(ids, "The model")
    source = np.arange(n_rows)
    options = dataclasses.replace(options, split=None)
    table, texts = _row_table(ids, pd.DataFrame(index=pd.RangeIndex(n_rows)), source, options, notes)
    if tokens is not None:
        _require_lengths(tokens, table)
        empty = tokens.lengths == 0
    used = np.ones(n_rows, bool) if empty is None else ~np.asarray(empty, bool)
    if not used.any():
        raise InputError("Every document of the model is empty. Check that it was fitted on the right corpus.")
    table["tokens"] = 0 if tokens is None else tokens.lengths
    table["dropped"] = np.where(used, "", "empty")
    notes += _dropped_notes(table)
    rows = np.flatnonzero(used)
    excerpts = None if texts is None else [excerpt(text) for text in texts.iloc[rows]]
    whole = None if texts is None or options.no_texts else keep_texts(texts)
    tokens = tokens and tokens.select(used)
    rules = choose.matching_rules(options, vocabulary).record()
    return Corpus(table, source, rows, tokens, vocabulary, excerpts, notes=tuple(notes), texts=whole, rules=rules)


def _read(
    data: Any, options: Options, rules: Rules, notes: list[Note], progress: Progress | None
) -> tuple[Scan, pd.DataFrame]:
    """The rows that --where keeps, under the ids that they have in the whole input."""
    parse_conditions(options)
    scan = read_input(data, options, rules, notes, progress)
    options = dataclasses.replace(options, split=scan.split)
    table, _ = _row_table(scan.ids, scan.columns, scan.source, options, notes)
    if scan.speakers:
        column = find_column(table.columns, "speaker") or "speaker"
        table[column] = np.where(np.array(scan.speakers) != "", scan.speakers, table.get(column, ""))
    if options.where:
        keep = rows_to_keep(table, scan.source, options, notes)
        scan, table = scan.select(keep), table[keep].reset_index(drop=True)
    if options.split == "paragraph" and not scan.speakers:
        notes += _uncut_notes(scan, table)
    return scan, table


def _in_words(
    scan: Scan, table: pd.DataFrame, rules: Rules, options: Options, notes: list[Note]
) -> tuple[Scan, Rules, np.ndarray]:
    """The scan with words for its forms, the rules that did that, and bool [row]: what --holdout sets aside."""
    pretokenized = rules.pretokenized or scan.form == "word lists"
    phrases = list(dict.fromkeys([*rules.phrases, *keyword_phrases(options.keywords or [])]))
    rules = dataclasses.replace(rules, segmented=scan.segmented, pretokenized=pretokenized, phrases=phrases)
    forms, rules = choose.learn_rules(scan.tokens, scan.words or [], rules, notes)
    tokens, words = cut(forms, rules)
    require_few_tokens(len(tokens.words))
    notes += copies.mark_copies(table, _originals(scan, tokens), options.drop_copies)
    copied = _copied(table)
    held = hold_out(table, scan.source, (tokens.lengths > 0) & ~copied, options, notes)
    if options.find_phrases:
        least = max(LEAST_COUNT, options.min_count or default_min_count(int(tokens.lengths[~copied].sum())))
        rules = choose.with_found_phrases(forms, rules, ~held & ~copied, least, notes)
        tokens, words = cut(forms, rules)
    return dataclasses.replace(scan, tokens=tokens, words=words), rules, held


def _originals(scan: Scan, words: Tokens) -> np.ndarray:
    return copies.originals(words, scan.fingerprints, scan.source, scan.records)


def _copied(table: pd.DataFrame) -> np.ndarray:
    """bool [row]: the copies that are not modelled."""
    return (table["dropped"] == copies.REASON).to_numpy()


def _uncut_notes(scan: Scan, table: pd.DataFrame) -> list[Note]:
    """--split paragraph needs blank lines, which some texts lack, or have only below a title."""
    if scan.source[-1] + 1 == len(scan.source):
        return [
            Note.warning(
                "no-paragraphs", "No text has a blank line, so --split paragraph cut none. Try --split sentences."
            )
        ]
    lengths = scan.tokens.lengths
    whole = (lengths >= _LONG_TEXT) & (lengths >= 0.8 * np.bincount(scan.source, lengths)[scan.source])
    text = (
        f"--split paragraph left {counted(whole.sum(), 'long text')} whole or nearly so, for want of blank lines "
        f"({lengths[whole].sum() / max(lengths.sum(), 1):.0%} of all words): {listing(table['id'][whole])}. "
        "--split sentences cuts every text into parts of about one size."
    )
    return [Note.warning("uncut-texts", text)] if whole.any() else []


def _with_choices(options: Options, scan: Scan, rules: Rules, n_tokens: int, notes: list[Note]) -> Options:
    min_count = options.min_count
    if min_count is None:
        min_count = 2 if options.cleanup else 1 if scan.form == "counts" else default_min_count(n_tokens)
        kept = "every word, however rare" if min_count == 1 else f"words seen at least {min_count} times"
        notes.append(Note.choice("min-count", f"Kept {kept} (--min-count {min_count})."))
    return dataclasses.replace(
        options,
        language=",".join(language.code for language in rules.languages),
        phrases=None if options.phrases is None else tuple(rules.phrases),
        min_count=min_count,
        min_length=options.min_length or (SHORT_DOCUMENT if options.cleanup else 1),
        pretokenized=options.pretokenized or scan.form == "word lists",
    )


def _by_column(tokens: Tokens, vocabulary: list[str]) -> Tokens:
    """Counts without a word list. A vocabulary that was made from such counts names their columns."""
    if all(word.startswith("word_") and word[5:].isdecimal() for word in vocabulary):
        known = {word: number for number, word in enumerate(vocabulary)}
        new_ids = np.array([known.get(f"word_{column}", -1) for column in range(tokens.n_words)], np.int32)
        return renumber(tokens, new_ids, len(vocabulary))
    if tokens.n_words != len(vocabulary):
        raise InputError(
            f"The counts have {tokens.n_words:,} words and the model has {len(vocabulary):,}. "
            "Give the words of the counts with --word-list."
        )
    return tokens


def _row_table(
    ids: list[str] | None, columns: pd.DataFrame, source: np.ndarray, options: Options, notes: list[Note]
) -> tuple[pd.DataFrame, pd.Series | None]:
    """A row for each document or part, and the texts if --meta has them. `tokens` and `dropped` are yet to fill."""
    ids, columns = join_meta(ids, columns, options, notes)
    text_column = find_column(columns.columns, options.text_columns[0])
    texts = None if text_column is None else columns.pop(text_column)
    cleared = clear_of_ours(columns)
    if renamed := [old for old, new in zip(columns.columns, cleared.columns, strict=True) if old != new]:
        text = f"The output has its own {listing(renamed)}, so the input's column of that name ends in {RENAMED}."
        notes.append(Note.choice("column-renamed", text))
    names = filled(ids, len(columns))
    if options.split:
        parts = np.arange(len(source)) - np.searchsorted(source, source) + 1
        names = [f"{names[document]}#{part}" for document, part in zip(source.tolist(), parts.tolist(), strict=True)]
    ours = pd.DataFrame({"id": names, "tokens": 0, "dropped": ""})
    return pd.concat([ours, cleared.iloc[source].reset_index(drop=True)], axis=1), texts


def _require_text(scan: Scan, tokens: Tokens, fitted: np.ndarray, options: Options) -> None:
    if fitted.any():
        return
    if scan.form != "counts" and not any(scan.excerpts):
        column = listing(options.text_columns)
        cause = f'every text is empty. Check that "{column}" is the right column, or name another with --text'
    elif not len(scan.tokens.words):
        cause = "it holds only stop words, numbers and single letters. Check --text, or try --stopwords none"
    elif not len(tokens.words):
        cause = f"no word occurs {options.min_count} times. Lower --min-count"
    else:
        cause = f"no document has {options.min_length} tokens. Lower --min-length"
    raise InputError(f"The input has no usable text: {cause}.")


def _require_lengths(tokens: Tokens, table: pd.DataFrame) -> None:
    long = tokens.lengths > limits.MAX_DOCUMENT_TOKENS
    if long.any():
        raise InputError(
            f"Document {listing(table['id'][long])} has more than {limits.MAX_DOCUMENT_TOKENS:,} tokens, the limit. "
            "Cut long texts into parts, such as with --split sentences."
        )


def _assemble(
    scan: Scan,
    table: pd.DataFrame,
    tokens: Tokens,
    vocabulary: list[str],
    held: np.ndarray,
    options: Options,
    notes: list[Note],
) -> Corpus:
    _require_lengths(tokens, table)
    lengths = tokens.lengths
    blank = scan.tokens.lengths == 0 if scan.form == "counts" else [not text for text in scan.excerpts]
    reasons = [copies.REASON, "empty", "no words in the vocabulary", f"fewer than {options.min_length} tokens"]
    table["tokens"] = lengths
    table["dropped"] = np.select(
        [_copied(table), blank, lengths == 0, lengths < (options.min_length or 1)], reasons, ""
    )
    used = (table["dropped"] == "").to_numpy()
    notes += _dropped_notes(table) + _short_notes(table, used)
    rows = np.flatnonzero(used & ~held)
    excerpts = None if scan.form == "counts" else [scan.excerpts[row] for row in rows]
    corpus = Corpus(table, scan.source, rows, tokens.select(used & ~held), vocabulary, excerpts, notes=tuple(notes))
    corpus = dataclasses.replace(corpus, texts=scan.texts)
    if not held.any():
        return corpus
    if not (used & held).any():
        raise InputError("The documents that --holdout set aside share no word with the rest. Raise it, or drop it.")
    return dataclasses.replace(corpus, holdout_rows=np.flatnonzero(used & held), holdout=tokens.select(used & held))


def _dropped_notes(table: pd.DataFrame) -> list[Note]:
    return [
        Note.left_out(
            "documents-dropped",
            f"Left {counted(len(ids), 'document')} out of the model ({reason}): {listing(ids)}. "
            "An audit keeps their rows in documents.csv.",
            0 if str(reason).startswith("fewer than") else len(ids) / len(table),  # --min-length asked for those
        )
        for reason, ids in table.groupby("dropped")["id"]
        if reason not in ("", copies.REASON)
    ]


def _short_notes(table: pd.DataFrame, used: np.ndarray) -> list[Note]:
    short = table["id"][used & (table["tokens"] < SHORT_DOCUMENT)]
    text = (
        f"Kept {counted(len(short), 'very short document')} (under {SHORT_DOCUMENT} tokens), whose shares say "
        f"little: {listing(short, 3)}. --min-length {SHORT_DOCUMENT} leaves them out."
    )
    return [Note.warning("short-documents", text)] if len(short) else []
