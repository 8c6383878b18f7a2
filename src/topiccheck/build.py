"""The three ways to a Corpus: from the user's input, in a fixed vocabulary, and from another tool's tokens."""

import dataclasses
from typing import Any

import numpy as np
import pandas as pd

from topiccheck import limits
from topiccheck.corpus import copies, uncounted
from topiccheck.corpus.columns import counted, listing
from topiccheck.corpus.excerpts import excerpt
from topiccheck.corpus.ids import require_distinct
from topiccheck.corpus.keywords import keyword_phrases
from topiccheck.corpus.scan import Scan, require_few_tokens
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
from topiccheck.questions.suggested import with_suggested
from topiccheck.questions.units import hold_out
from topiccheck.rows import document_table, read_rows

SHORT_DOCUMENT = 5  # tokens; also the shortest document under --cleanup strict


def build_corpus(
    data: Any, options: Options, progress: Progress | None = None, learn_blocks: bool = True
) -> tuple[Corpus, Options]:
    """Read the input and choose its vocabulary. The options come back with every choice filled in."""
    notes: list[Note] = []
    scan, table, options, rules = read_rows(
        data, options, choose.asked_rules(options), notes, progress, choosing=True, learn_blocks=learn_blocks
    )
    options = with_suggested(table, scan.source, options, notes)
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
    on_handles = uncounted.handle_notes(scan.with_handles, bool(scan.parts))
    said = (*corpus.notes, *uncounted.block_notes(corpus, scan.n_words), *on_handles)
    record = choose.for_vocabulary(rules, corpus.vocabulary).record()
    return dataclasses.replace(corpus, notes=said, rules=record), options


def encode_corpus(data: Any, options: Options, vocabulary: list[str], rules: Rules | None = None) -> Corpus:
    """Return new documents as a corpus with this vocabulary. Without `rules`, the vocabulary is another tool's.

    Nothing is learned from these texts. They are cut only if options.split says so, and lose only known blocks.
    """
    notes: list[Note] = []
    rules = rules or choose.matching_rules(options, vocabulary)
    scan, table, options, rules = read_rows(data, options, rules, notes)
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
    """Return the corpus of another tool's model. If its tokens are unknown, empty[row] marks the blank documents.

    An id may be "" where the tool did not record it. Such a row gets no metadata.
    """
    notes: list[Note] = []
    if ids is not None:
        require_distinct(ids, "The model")
    source = np.arange(n_rows)
    table, texts = document_table(ids, pd.DataFrame(index=pd.RangeIndex(n_rows)), options, notes)
    if tokens is not None:
        _require_lengths(tokens, table)
        empty = tokens.lengths == 0
    used = np.ones(n_rows, bool) if empty is None else ~np.asarray(empty, bool)
    if not used.any():
        raise InputError("Every document of the model is empty. Check that it was fitted on the right corpus.")
    table["tokens"] = 0 if tokens is None else tokens.lengths
    table["dropped"] = np.where(used, "", "empty")
    notes += _dropped_notes(table, source)
    rows = np.flatnonzero(used)
    excerpts = None if texts is None else [excerpt(text) for text in texts.iloc[rows]]
    whole = None if texts is None or options.no_texts else keep_texts(texts)
    tokens = tokens and tokens.select(used)
    rules = choose.matching_rules(options, vocabulary).record()
    return Corpus(table, source, rows, tokens, vocabulary, excerpts, notes=tuple(notes), texts=whole, rules=rules)


def _in_words(
    scan: Scan, table: pd.DataFrame, rules: Rules, options: Options, notes: list[Note]
) -> tuple[Scan, Rules, np.ndarray]:
    """Turn the scan's forms into words. Also return the rules that did so, and bool [row]: what is held out."""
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
    """Return bool [row]: whether it is a copy that is not modelled."""
    return (table["dropped"] == copies.REASON).to_numpy()


def _with_choices(options: Options, scan: Scan, rules: Rules, n_tokens: int, notes: list[Note]) -> Options:
    min_count = options.min_count
    if min_count is None:
        min_count = 2 if rules.strict else 1 if scan.form == "counts" else default_min_count(n_tokens)
        kept = "every word, however rare" if min_count == 1 else f"words seen at least {min_count} times"
        notes.append(Note.choice("min-count", f"Kept {kept} (--min-count {min_count}).", f"{kept} (--min-count)"))
    return dataclasses.replace(
        options,
        language=",".join(language.code for language in rules.languages),
        phrases=None if options.phrases is None else tuple(rules.phrases),
        min_count=min_count,
        min_length=options.min_length or (SHORT_DOCUMENT if rules.strict else 1),
        pretokenized=options.pretokenized or scan.form == "word lists",
    )


def _by_column(tokens: Tokens, vocabulary: list[str]) -> Tokens:
    """Match counts that came without a word list to the vocabulary, by the numbers of their columns."""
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
    reasons = {
        copies.REASON: _copied(table),
        "empty": blank,
        uncounted.REASON: np.array(scan.fingerprints or [1]) == hash(""),  # nothing is left outside its blocks
        "no words in the vocabulary": lengths == 0,
        f"fewer than {options.min_length} tokens": lengths < (options.min_length or 1),
    }
    table["tokens"], table["dropped"] = lengths, np.select(list(reasons.values()), list(reasons), "")
    used, source = (table["dropped"] == "").to_numpy(), scan.source
    rows = np.flatnonzero(used & ~held)
    excerpts = None if scan.form == "counts" else [scan.excerpts[row] for row in rows]
    notes += _dropped_notes(table, source) + _short_notes(table, source, used)
    corpus = Corpus(table, source, rows, tokens.select(used & ~held), vocabulary, excerpts, notes=tuple(notes))
    corpus = dataclasses.replace(corpus, texts=scan.texts, uncounted=scan.uncounted)
    if not held.any():
        return corpus
    if not (used & held).any():
        raise InputError("The documents that --holdout set aside share no word with the rest. Raise it, or drop it.")
    return dataclasses.replace(corpus, holdout_rows=np.flatnonzero(used & held), holdout=tokens.select(used & held))


def _dropped_notes(table: pd.DataFrame, source: np.ndarray) -> list[Note]:
    """Say which rows were left out. Only whole texts count towards a warning, since a part may be just a heading."""
    is_lost = pd.Series(~np.isin(source, source[table["dropped"].isin(["", copies.REASON])]), table.index)
    return [
        Note.left_out(
            "documents-dropped",
            f"Left {counted(len(ids), 'document')} out of the model ({reason}): {listing(ids)}. "
            "An audit keeps their rows in documents.csv.",
            0 if str(reason).startswith(("fewer than", uncounted.REASON)) else is_lost[ids.index].sum() / len(table),
            brief=f"{counted(len(ids), 'document')} left out ({reason})",
        )
        for reason, ids in table.groupby("dropped")["id"]
        if reason not in ("", copies.REASON)
    ]


def _short_notes(table: pd.DataFrame, source: np.ndarray, used: np.ndarray) -> list[Note]:
    short = table["id"][used & (np.bincount(source, table["tokens"])[source] < SHORT_DOCUMENT)]
    text = (
        f"Kept {counted(len(short), 'very short document')} (under {SHORT_DOCUMENT} tokens), whose shares say "
        f"little: {listing(short, 3)}. --min-length {SHORT_DOCUMENT} leaves them out."
    )
    brief = f"{counted(len(short), 'very short text')} kept (--min-length)"
    return [Note.choice("short-documents", text, brief)] if len(short) else []
