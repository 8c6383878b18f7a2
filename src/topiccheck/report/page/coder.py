"""The page in which a sheet is coded. It holds nothing of the model's answer, so it can be mailed to a second coder."""

from typing import Any

import numpy as np

from topiccheck.checks.study import Study
from topiccheck.checks.subjects.draw import passage_ids
from topiccheck.checks.topics.intrusion import JOINT, word_sets
from topiccheck.corpus.types import Corpus
from topiccheck.errors import InputError
from topiccheck.judgements.codebook import Codebook
from topiccheck.judgements.page_work import subjects_for_page
from topiccheck.judgements.same_passages import checksum
from topiccheck.report.page.shell import render_fragment
from topiccheck.report.passed_on import LocalPaths, kept_rows

TO_MAIL = "coder.html"
CONTEXT = 400  # characters of the text on each side of a passage


def render_coder(study: Study, drawn: list[str], name: str, template: str = TO_MAIL, **more: Any) -> str:
    """Return the page. `name` is the sheet's file name without its suffix. The live page gives its own `template`."""
    if template == TO_MAIL:  # a condition may have been set since they were drawn
        kept = set(study.corpus.table["id"][kept_rows(study)])
        if not (drawn := [passage for passage in drawn if passage in kept]):
            raise InputError("None of the drawn passages meets your conditions on the rows. Draw some more.")
    passages, book = passages_to_code(study, drawn), Codebook(study.log)
    if template == TO_MAIL:  # the codes that come back find their passages by the text
        paths = LocalPaths.of(study)
        passages = [passage | {"id": paths.removed(passage["id"])} for passage in passages]
    book.offer(study.judgements.subjects)
    sets = word_sets(study.ensemble.reported.topic_word, study.corpus.vocabulary, study.options.seed)
    task = {
        "name": name,
        "key": checksum(repr((name, passages, book.ids))),  # under which the browser keeps the work
        "passages": passages,
        "subjects": subjects_for_page(book),
        "wordSets": [{"id": JOINT.join(words), "words": words} for words in sets],
    }
    return render_fragment(template, task=task | more)


def passages_to_code(study: Study, drawn: list[str]) -> list[dict[str, str]]:
    corpus = study.corpus
    documents = passage_ids(corpus).get_indexer(drawn)
    documents = documents[documents >= 0]  # an earlier fit may have drawn passages that this one lacks
    ids, texts = corpus.table["id"].iloc[corpus.rows[documents]].tolist(), corpus.passages(documents)
    kept, marks = kept_rows(study), study.fit.passages.marks(ids)
    before, after = (_neighbours(corpus, corpus.rows[documents], step, kept) for step in (-1, 1))
    return [
        {"id": passage, "mark": marks.get(passage, ""), "text": text, "before": _end(earlier), "after": _start(later)}
        for passage, text, earlier, later in zip(ids, texts, before, after, strict=True)
    ]


def _neighbours(corpus: Corpus, rows: np.ndarray, step: int, kept: np.ndarray) -> list[str]:
    """Return the passage before (step -1) or after (1) each row in its text, or "" if none is there or kept."""
    if corpus.texts is None:
        return [""] * len(rows)
    beside = np.clip(rows + step, 0, len(corpus.source) - 1)
    same = (beside != rows) & (corpus.source[beside] == corpus.source[rows]) & kept[beside]
    texts = iter(corpus.texts.take(beside[same]))
    return [next(texts) if has else "" for has in same]


def _start(text: str) -> str:
    return text if len(text) <= CONTEXT else text[:CONTEXT].rsplit(" ", 1)[0] + " …"


def _end(text: str) -> str:
    return text if len(text) <= CONTEXT else "… " + text[-CONTEXT:].split(" ", 1)[-1]
