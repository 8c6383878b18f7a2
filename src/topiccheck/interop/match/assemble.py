"""Several models, a corpus and metadata, as one Corpus and runs over its documents."""

from dataclasses import replace

import numpy as np
import pandas as pd

from topiccheck.build import corpus_from_tokens
from topiccheck.corpus.columns import clear_of_ours, counted, find_column, listing
from topiccheck.corpus.ids import filled
from topiccheck.corpus.read.tables import source_name
from topiccheck.corpus.texts import Texts, keep_texts
from topiccheck.corpus.types import Corpus, Tokens
from topiccheck.errors import InputError
from topiccheck.interop.match import evidence
from topiccheck.interop.match.matching import place_rows, roster_of_meta, with_ids
from topiccheck.interop.types import Documents, Foreign
from topiccheck.models.run import Run
from topiccheck.notes import Note
from topiccheck.options import Options


def assemble(models: list[Foreign], given: Documents | None, options: Options) -> tuple[Corpus, list[Run]]:
    """`given` is --corpus. The tokens are the first model's own where it has them, else the next source's."""
    first, notes = models[0], [note for model in models for note in model.notes]
    sources = [first.documents, *([given] if given else []), *(model.documents for model in models[1:])]
    roster, rows = _match(sources, given, options)
    model_rows = [rows[0], *rows[1 + bool(given) :]]
    worded = next((n for n, source in enumerate(sources) if _has_words_for(source, first)), None)
    present = [(row >= 0) & ~source.empty[row] for source, row in zip(sources, rows, strict=True)]
    _require_same_documents(models, model_rows, roster)
    used = np.logical_and.reduce([mask for n, mask in enumerate(present) if sources[n] is not given or n == worded])
    if used.sum() < 2:
        raise InputError(f"Fewer than two documents of {first.name} have shares and words. Check its corpus.")
    if (lost := np.logical_or.reduce(present) & ~used).any():
        text = (
            f"Counted {counted(lost.sum(), 'document')} as empty, for lack of shares in a model or of words in the "
            f"corpus: {listing(np.array(filled(roster.ids, len(roster)), object)[lost])}."
        )
        notes.append(Note.warning("documents-counted-empty", text))

    tokens, vocabulary, assignments = None, first.documents.vocabulary or [], None
    if worded is not None:
        source = sources[worded]
        assert source.tokens is not None
        tokens, vocabulary = _laid_out(source.tokens, np.where(used, rows[worded], -1)), source.vocabulary or []
        if first.run.assignments is not None:
            assignments = _take(first.run.assignments, source.tokens, rows[0][used])
    corpus = corpus_from_tokens(tokens, vocabulary, roster.ids, len(roster), options, ~used)
    evidence.require_fitting_texts(corpus, first.name, source_name(options.meta, "the --meta table"))
    for source, row in zip(sources, rows, strict=True):
        corpus = _with_details(corpus, source, row, first.name, notes)

    runs = [_run_over(model, row[used], vocabulary) for model, row in zip(models, model_rows, strict=True)]
    runs[0] = replace(runs[0], assignments=assignments)
    if worded:
        notes += sources[worded].choices
        notes += evidence.fitting_words(corpus, runs[0], first.name, sources[worded].name)
        corpus = replace(corpus, rules=sources[worded].rules)
    if assignments is None:
        notes += evidence.unseen_words(corpus, runs[0])
    runs = _distinct(models, runs, notes)
    return replace(corpus, notes=(*notes, *corpus.notes)), runs


def _match(sources: list[Documents], given: Documents | None, options: Options) -> tuple[Documents, list[np.ndarray]]:
    """The list of all documents, and for each source int64 [document of that list]: its row there, or -1."""
    first = sources[0]
    whole = next((source for source in sources if source.omits == "none"), None)
    if given and (len(given) > len(first) or first.omits != "none"):
        roster = given
    elif (roster := roster_of_meta(first, options)) is first and whole:
        unnamed = first.ids is not None and not all(first.ids)  # as a MALLET state's empty documents are
        roster = whole if len(whole) + (unnamed and whole.ids is not None) > len(first) else first
    rows = []
    for source, is_roster in [(source, source is roster) for source in sources]:
        places = np.arange(len(roster)) if is_roster else place_rows(source, roster)
        roster = with_ids(roster, source, places)
        rows.append(np.full(len(roster), -1))
        rows[-1][places[places >= 0]] = np.flatnonzero(places >= 0)
        if source.tokens is not None and source.excerpts is None and (roster.tokens is None or roster.excerpts):
            tokens = _laid_out(source.tokens, rows[-1])  # later sources are held to these words
            roster = replace(roster, name=source.name, tokens=tokens, vocabulary=source.vocabulary, excerpts=None)
    return roster, rows


def _require_same_documents(models: list[Foreign], rows: list[np.ndarray], roster: Documents) -> None:
    """A source that may leave out empty documents has had the words of the others checked instead."""
    has = [(row >= 0) & ~model.documents.empty[row] for model, row in zip(models, rows, strict=True)]
    for model, row in zip(models, rows, strict=True):
        for other, held in zip(models, has, strict=True):
            lacking = held & (row < 0)
            if lacking.sum() > (
                0 if model.documents.omits == "none" else len(roster) / 10 + model.documents.empty.sum()
            ):
                names = np.array(filled(roster.ids, len(roster)), object)[lacking]
                raise InputError(
                    f"{other.name} has {counted(len(names), 'document')} that {model.name} lacks: "
                    f"{listing(names, 10)}. Give models of the same documents."
                )


def _has_words_for(source: Documents, first: Foreign) -> bool:
    return source.tokens is not None and first.documents.vocabulary in (None, source.vocabulary)


def _laid_out(tokens: Tokens, rows: np.ndarray) -> Tokens:
    """The documents at these rows, and an empty one for each -1."""
    lengths = np.where(rows >= 0, tokens.lengths[rows], 0)
    return Tokens(_take(tokens.words, tokens, rows[rows >= 0]), np.insert(lengths.cumsum(), 0, 0), tokens.n_words)


def _take(values: np.ndarray, tokens: Tokens, rows: np.ndarray) -> np.ndarray:
    """values[token] of these documents, in this order."""
    if (np.diff(rows) > 0).all() and tokens.lengths[rows].sum() == len(values):
        return values
    bounds = zip(tokens.starts[rows].tolist(), tokens.starts[rows + 1].tolist(), strict=True)
    return np.concatenate([values[start:end] for start, end in bounds])


def _with_details(corpus: Corpus, source: Documents, rows: np.ndarray, model: str, notes: list[Note]) -> Corpus:
    """Add a source's own columns and texts, where the corpus has none such yet."""
    if source.excerpts is not None and corpus.excerpts is None:
        corpus = replace(corpus, excerpts=[source.excerpts[row] if row >= 0 else "" for row in rows[corpus.rows]])
        evidence.require_fitting_texts(corpus, model, source.name)
    if source.texts is not None and corpus.texts is None:
        corpus = replace(corpus, texts=_reordered(source.texts, rows))
    if source.columns is None:
        return corpus
    columns = clear_of_ours(source.columns.reindex(rows, fill_value="").reset_index(drop=True))
    for name in list(columns):
        if (present := find_column(corpus.table.columns, name)) is not None:
            cells, known = columns.pop(name), corpus.table[present]
            if (differ := (cells != known) & (cells != "") & (known != "")).any():
                found = (
                    f'{source.name} differs from an earlier table in the column "{name}", as for the ids '
                    f"{listing(corpus.table['id'][differ])}."
                )
                if differ.mean() > 0.1 and cells[differ].isin(known).mean() > 0.5:  # the same values, at other rows
                    raise InputError(f"{found} Check that their rows match. If they do, rename one of these columns.")
                notes.append(Note.choice("tables-differ", f"{found} The earlier one is used."))
    return replace(corpus, table=pd.concat([corpus.table, columns], axis=1))


def _reordered(texts: Texts, rows: np.ndarray) -> Texts:
    """The texts at these rows, and an empty one for each -1."""
    if np.array_equal(rows, np.arange(texts.starts[-1])):
        return texts
    taken = iter(texts.take(rows[rows >= 0]))
    return keep_texts(next(taken) if row >= 0 else "" for row in rows)


def _run_over(model: Foreign, rows: np.ndarray, vocabulary: list[str]) -> Run:
    """The model over these rows and words. One with other words keeps only its shares."""
    doc_topic, topic_word, own = model.run.doc_topic, model.run.topic_word, model.documents.vocabulary
    if topic_word is not None and own is not None and own != vocabulary:
        topic_word = None
        if len(own) == len(set(own)) and set(own) == set(vocabulary):
            assert model.run.topic_word is not None
            topic_word = model.run.topic_word.take_columns(pd.Index(own).get_indexer(vocabulary))
    if not np.array_equal(rows, np.arange(doc_topic.shape[0])):
        doc_topic = doc_topic.take_rows(rows)
    return replace(model.run, doc_topic=doc_topic, topic_word=topic_word, assignments=None)


def _distinct(models: list[Foreign], runs: list[Run], notes: list[Note]) -> list[Run]:
    """A copy of a model would pass for a run that agrees perfectly."""
    kept: list[tuple[Foreign, Run]] = []
    rows = np.arange(runs[0].doc_topic.shape[0])
    for model, run in zip(models, runs, strict=True):
        twin = next((one for one, its in kept if evidence.same_fit(its.doc_topic, run.doc_topic, rows)), None)
        if twin:
            text = f"{model.name} has the same shares as {twin.name}, so it is not another run. Fit with another seed."
            notes.append(Note.warning("same-model", text))
            continue
        if kept and evidence.unrelated(runs[0].doc_topic, run.doc_topic):
            text = (
                f"The topics of {model.name} are no closer to those of {models[0].name} than chance. "
                "Check that both have the same documents, in the same order or under the same ids."
            )
            notes.append(Note.warning("unrelated-model", text))
        kept.append((model, run))
    return [run for _, run in kept]
