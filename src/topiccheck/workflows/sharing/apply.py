"""The shares of new documents, under a result's reported topics, its themes and its learned subjects."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from topiccheck.build import encode_corpus
from topiccheck.checks.study import Study
from topiccheck.checks.subjects.learned import with_subjects
from topiccheck.corpus.text.rules import Rules
from topiccheck.errors import InputError
from topiccheck.models.family import infer
from topiccheck.notes import announce
from topiccheck.options import INPUT, QUESTIONS, in_groups, is_split
from topiccheck.store.disk import require_ours
from topiccheck.store.folder import FORMAT_FILE
from topiccheck.store.panel import Panel, beside
from topiccheck.store.spreadsheet import rewrite_csv
from topiccheck.store.tables import documents_frame
from topiccheck.workflows.output import RESULT_FILES
from topiccheck.workflows.sharing.export import whole_model

ALLOWED = [*in_groups(INPUT), "split", "pretokenized", "tokenizer", "min_length", "seed", "embeddings"]
ALLOWED += ["decimal", "not_missing"]  # for --where
_OF_THE_OLD_INPUT = [*in_groups(QUESTIONS), "meta", "encoding", "date_format", "word_list", "holdout", "where"]
_MARK = re.compile(rb"\xef\xbb\xbfid,tokens,(dropped|topic_0),")


def apply(
    study: Study, data: Any, *, out: str | os.PathLike[str] | None = None, whole_texts: bool = False, **options: Any
) -> pd.DataFrame:
    """A row per new document, with the columns of documents.csv and the themes, or those of text_shares.csv.

    Texts are cut into words as the result's were.
    """
    run = whole_model(study, "Giving new documents their shares")
    checked = "source" in study.findings.summary  # then --id was about the model's files
    old = study.options.updated(dict.fromkeys(_OF_THE_OLD_INPUT + ["id"] * checked))
    asked = old.updated(options, ALLOWED)
    path = None if out is None else Path(out).expanduser()
    if path is not None:
        _require_free(path, [*(data if isinstance(data, list | tuple) else [data]), asked.meta, asked.word_list])
    rules = Rules.of(study.corpus.rules or {})
    if rules.origin == "model":  # whose own way of cutting texts is the user's to say
        rules = replace(rules, pretokenized=bool(asked.pretokenized or asked.tokenizer))
    corpus = encode_corpus(data, replace(asked, no_texts=asked.embeddings is None), study.corpus.vocabulary, rules)
    announce(corpus.notes)
    assert corpus.tokens is not None
    shares = infer(run, corpus.tokens, asked.seed).doc_topic if len(corpus.rows) else run.doc_topic.take_rows(slice(0))
    subjects = with_subjects(corpus.table[["id"]], study.findings, corpus, shares, asked)
    panel = Panel.of(corpus, shares, None, study.topics.themes, subjects)
    if whole_texts:
        table = (panel.by_text(corpus.source) if is_split(asked.split) else panel).frame()
    else:
        table = beside(documents_frame(corpus, shares), panel.theme_columns(), panel.subjects)
    if path is not None:
        rewrite_csv(table, path)
    return table


def _require_free(path: Path, inputs: list[Any]) -> None:
    if path.name in RESULT_FILES and (path.parent / FORMAT_FILE).exists():
        raise InputError(f"{path} belongs to the result in its folder. Choose another name for --out.")
    require_ours(path, _MARK)
    files = (source for source in inputs if isinstance(source, str | os.PathLike) and os.path.isfile(source))
    if path.exists() and any(map(path.samefile, files)):
        raise InputError(f"{path} is an input, and the table would be written over it. Choose another --out.")
