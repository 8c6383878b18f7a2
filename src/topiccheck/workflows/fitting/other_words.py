"""A saved result's texts and rules for words, for cutting them into words again."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.build import build_corpus, encode_corpus
from topiccheck.checks.study import Study
from topiccheck.corpus import copies
from topiccheck.corpus.excerpts import excerpt
from topiccheck.corpus.text.description import CLEANED
from topiccheck.corpus.text.rules import Rules
from topiccheck.corpus.text.stopwords import more_stopwords
from topiccheck.corpus.types import Corpus
from topiccheck.corpus.uncounted import counted_texts
from topiccheck.errors import InputError
from topiccheck.options import WORDS, Options, in_groups

WORD_OPTIONS = [name for name in in_groups(WORDS) if name != "split"]


def word_options(options: Options, corpus: Corpus) -> dict[str, Any]:
    """The result's options for words, with the lists themselves in place of their files."""
    values = {name: getattr(options, name) for name in WORD_OPTIONS}
    if corpus.rules is not None and (rules := Rules.of(corpus.rules)).origin != "model":
        values["stopwords"] = rules.own_stopwords
        values |= {"more_stopwords": rules.more_stopwords or None, "phrases": rules.phrases or None}
        values["cleanup"] = options.cleanup or (None if rules.drop_handles else "none")  # as in the earlier releases
    return values


def why_no_other_words(study: Study) -> str:
    """What keeps the result's texts from being cut again, or ""."""
    corpus = study.corpus
    if corpus.texts is None or corpus.rules is None:
        return "it does not hold its whole texts"
    if corpus.rules["origin"] != "texts":
        return "its words were chosen by another tool"
    if isinstance(study.options.tokenizer, str):
        return "it was cut by a tokenizer of your own, which a store cannot hold"
    return ""


def with_other_words(study: Study, changes: dict[str, Any]) -> Corpus:
    """The same documents under other rules for words. Further stop words add to those that the result had."""
    if (obstacle := why_no_other_words(study)) and not (changes.get("tokenizer") and study.corpus.texts):
        raise InputError(f"This result cannot be fitted with other rules for words, since {obstacle}.")
    saved, corpus = word_options(study.options, study.corpus), study.corpus
    assert corpus.texts is not None
    if saved["drop_copies"] and changes.get("drop_copies") is False:
        raise InputError("This result counts repeated texts once. To count them all, give --keep-copies its input.")
    newly_dropped = bool(changes.get("drop_copies")) and not saved["drop_copies"]
    options = Options(no_texts=True, split="none", verbatim=study.options.verbatim).updated(
        saved | changes | {"drop_copies": newly_dropped}
    )
    if "more_stopwords" in changes:
        options = replace(options, more_stopwords=[*(saved["more_stopwords"] or ()), *more_stopwords(options)])
    # The blocks were found in the whole texts, so they stay as they are, unless they are put back.
    uncounted = None if options.cleanup else corpus.uncounted
    every = range(len(corpus.table))
    texts = np.array(counted_texts(corpus.texts.take(every), every, uncounted), object)
    documents = pd.DataFrame({"id": corpus.table["id"].to_numpy()[corpus.rows], "text": texts[corpus.rows]})
    cut = build_corpus(documents, options, learn_blocks=False)[0]
    assert cut.rules is not None
    parts, held = [(corpus.rows, cut)], {}
    if corpus.holdout_rows is not None:
        other = cut_texts(texts[corpus.holdout_rows].tolist(), cut.vocabulary, cut.rules)
        parts.append((corpus.holdout_rows, other))
        held = {"holdout": other.tokens, "holdout_rows": corpus.holdout_rows[other.rows]}
    table = corpus.table.copy()
    for rows, part in parts:
        for name in ("tokens", "dropped"):
            table.iloc[rows, table.columns.get_loc(name)] = part.table[name].to_numpy()
    if newly_dropped and copies.COLUMN in cut.table:
        table[copies.COLUMN] = table["id"].map(cut.table.set_index("id")[copies.COLUMN]).fillna("")
    known = Rules.of(cut.rules if options.cleanup else corpus.rules or cut.rules)
    return replace(
        corpus,
        table=table,
        rows=corpus.rows[cut.rows],
        tokens=cut.tokens,
        vocabulary=cut.vocabulary,
        excerpts=corpus.excerpts and [corpus.excerpts[document] for document in cut.rows],
        rules=cut.rules | {"blocks": known.blocks, "drop_quotations": known.drop_quotations},
        uncounted=uncounted,
        notes=tuple(note for note in corpus.notes if note.code in CLEANED)
        + tuple(note for note in cut.notes if note.code == "handles-removed"),
        **held,
    )


def cut_texts(
    texts: list[str], vocabulary: list[str], rules: dict[str, Any], uncounted: np.ndarray | None = None
) -> Corpus:
    """The texts of a corpus's rows in its vocabulary. `uncounted` says where their blocks stand."""
    own = counted_texts(texts, range(len(texts)), uncounted)
    for_rows = replace(Rules.of(rules), blocks=None, drop_quotations=False)
    cut = encode_corpus(pd.DataFrame({"text": own}), Options(no_texts=True), vocabulary, for_rows)
    return replace(cut, excerpts=[excerpt(texts[row]) for row in cut.rows])
