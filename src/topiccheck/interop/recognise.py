"""Telling which tool made a model, from a file's content or an object's class. Nothing is ever unpickled."""

import codecs
import io
import os
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import IO, Any

import numpy as np
from scipy import sparse

from topiccheck.corpus.read.counts import holds_counts
from topiccheck.corpus.read.decoding import decoded
from topiccheck.corpus.read.files import display_name, open_bytes, peek
from topiccheck.corpus.read.tables import is_binary_table, is_path
from topiccheck.errors import InputError
from topiccheck.interop.documents import read_corpus, texts_of_meta
from topiccheck.interop.match.row_numbers import in_corpus_order
from topiccheck.interop.tables import cells, share_table
from topiccheck.interop.tables.word_table import with_topic_words
from topiccheck.interop.tools import labels, mallet_doc_topics, mallet_state, mallet_words, tomotopy
from topiccheck.interop.tools.gensim import read_gensim
from topiccheck.interop.tools.gensim_pairs import is_pairs, pair_matrix
from topiccheck.interop.tools.sklearn import read_sklearn
from topiccheck.interop.types import Documents, Foreign
from topiccheck.options import Options

# Pickles of protocol 2 and later, then older ones, then joblib's with lz4.
_PICKLE = re.compile(rb"\x80[\x02-\x05]|c(?:copy_reg|copyreg|numpy[.\w]*)\n|\x04\x22M\x18")
_CHECK = '    tc.check(model, {}meta="metadata.csv", time="date", out="out")'


def read_inputs(models: Any, corpus: Any, topic_words: Any, options: Options) -> tuple[list[Foreign], Documents | None]:
    """The models, and the corpus unless the first model has read it already."""
    if "tomotopy" in _tools(corpus):
        corpus = tomotopy.word_lists(corpus)
    elif hasattr(corpus, "__next__"):  # streamed
        corpus = list(corpus)
    read, ordered = mallet_doc_topics.join_states(_read_models(models, corpus, options)), True
    if topic_words is not None:
        read[0], ordered = with_topic_words(read[0], topic_words, options)
    own_texts = corpus is None and bool(read[0].texts)
    if corpus is None and read[0].source in labels.SOURCES:
        corpus = read[0].texts or texts_of_meta(options)
    if corpus is None or read[0].source.startswith(("gensim", "scikit-learn")):
        return read, None
    documents = read_corpus(_unstreamed(corpus), read[0].documents.vocabulary, options)
    if not ordered and documents.excerpts is None and options.word_list is None:
        raise InputError("The topics' words are in no fixed order, so the counts need their own. Add --word-list.")
    named = next((at for at, model in enumerate(read) if model.documents.ids), None)  # later ones are matched by id
    if named is not None and not own_texts:
        read[named] = in_corpus_order(read[named], documents)
    return read, documents


def is_one_model(value: Any) -> bool:
    """Whether a list is a matrix, labels or pairs, and not a list of models. No matrix has more topics than rows."""
    if not isinstance(value, list | tuple):
        return True
    if not value or is_pairs(value):
        return bool(value)
    if labels.is_labels(value):  # or else paths, which are seldom given twice
        return not all(map(is_path, value)) or (2 * len(set(value)) <= len(value) and not os.path.exists(value[0]))
    first = value[0]
    is_row = isinstance(first, list | tuple | np.ndarray) and len(first) > 0 and np.isscalar(first[0])
    return is_row and not (len(first) > len(value) and labels.is_labels(first))


def read_plain(
    model: Any, name: str, options: Options, read_matrix: Callable[[Any, str], Foreign] = share_table.read_matrix
) -> Foreign | None:
    """A model in memory that needs no corpus to give its shares. None for anything else."""
    if "bertopic" in _tools(model) or hasattr(model, "topics_"):
        return labels.read_bertopic(model, name)
    if hasattr(model, "columns"):
        return share_table.read_shares(cells.read_model_table(model, name, options), options)
    if labels.is_labels(model := _unstreamed(model)):
        return labels.read_labels(model, name, options.verbatim)
    if len(getattr(model, "shape", ())) == 1 and not sparse.issparse(model):  # a column that holds each row
        model = list(model)
    if is_pairs(model):
        return read_matrix(pair_matrix(model, name, options.topics or 0), name)
    if sparse.issparse(model) or isinstance(model, list | tuple) or hasattr(model, "__array__"):
        return read_matrix(model, name)
    return None


def _tools(value: Any) -> set[str]:
    return {kind.__module__.partition(".")[0] for kind in type(value).__mro__}


def _unstreamed(value: Any) -> Any:
    """gensim's corpora, and what its models make of them, work out each document only when asked."""
    return (
        list(value)
        if hasattr(value, "__next__") or ("gensim" in _tools(value) and hasattr(value, "__iter__"))
        else value
    )


def _read_models(models: Any, corpus: Any, options: Options) -> list[Foreign]:
    models = [models] if is_one_model(models) else models
    if not models:
        raise InputError("There is no model to check. Give at least one.")
    read = []
    for number, model in enumerate(models):
        read.append(_read_model(model, "the model" if len(models) == 1 else f"models[{number}]", corpus, options))
        if options.word_list is None and read[0].source.startswith("gensim"):  # whose dictionary the corpus uses
            options = replace(options, word_list=read[0].documents.vocabulary)
    return read


def _read_model(model: Any, name: str, corpus: Any, options: Options) -> Foreign:
    if is_path(model):
        return _read_file(model, options)
    tools = _tools(model)
    if "tomotopy" in tools:
        return tomotopy.read_live(model, name)
    if "gensim" in tools and not hasattr(model, "__iter__"):
        unweighted = corpus.corpus if type(corpus).__name__ == "TransformedCorpus" else None
        return read_gensim(model, name, _unstreamed(corpus), unweighted, options)
    if "sklearn" in tools:
        return read_sklearn(model, name, corpus, options)
    if found := read_plain(model, name, options):
        return found
    raise InputError(f"{name} is a {type(model).__name__}. Give a model, a matrix, a data frame or a path.")


def _read_file(path: Any, options: Options) -> Foreign:
    name = display_name(path)
    if os.path.isdir(path):
        raise InputError(f"{name} is a folder. Give the model's file, such as a state.gz or a documents.csv in it.")
    with open_bytes(path) as stream:
        start = peek(stream, 4096)
        if tomotopy.is_saved(start):
            return tomotopy.read_saved(stream.read(), name)
        if start.removeprefix(codecs.BOM_UTF8).startswith(mallet_state.HEADER):
            return mallet_state.read_state(stream, name, options)
        if start.startswith(b"\x93NUMPY"):
            array = _read_array(stream, name)
            return labels.read_labels(array, name) if labels.is_labels(array) else share_table.read_matrix(array, name)
        _refuse_binary(start, name)
        mallet_words.refuse_as_model(start, name)
        if not is_binary_table(stream):
            with decoded(stream, name, options.encoding) as text:
                if mallet_doc_topics.holds_doc_topics(text):
                    return mallet_doc_topics.read_doc_topics(text, name, options)
                if holds_counts(text):
                    raise InputError(f"{name} holds counts of words, not a model. Give it as --corpus, or audit it.")
        stream.seek(0)
        return share_table.read_shares(cells.read_stream(stream, path, options), options)


def _read_array(stream: IO[bytes], name: str) -> np.ndarray:
    try:
        return np.load(io.BytesIO(stream.read()), allow_pickle=False)
    except Exception as error:  # a damaged header can fail in Python's own parser, in many ways
        raise InputError(f"{name} is not a whole NumPy array of numbers. Save it again with numpy.save.") from error


def _refuse_binary(start: bytes, name: str) -> None:
    if start.startswith(b"\xac\xed\0\5"):
        raise InputError(
            f"{name} is one of MALLET's binary files. If it is a model, write its state and check that:\n\n"
            f'    mallet train-topics --input-model "{name}" --num-iterations 0 --output-state state.gz\n'
            "    topiccheck check state.gz --out out"
        )
    if start.startswith((b"RDX", b"X\n\0\0\0")):
        raise InputError(
            f"{name} is one of R's own files. Write the model's shares as a table, and check that:\n\n"
            '    write.csv(model$theta, "theta.csv")'
        )
    with suppress(zlib.error):  # as joblib compresses by default
        start = zlib.decompressobj().decompress(start, len(start)) or start
    if not _PICKLE.match(start):
        return
    if b"gensim" in start:
        lines = ["import gensim", f"model = gensim.models.LdaModel.load({name!r})"]
        arguments = "corpus=bow, "
    elif b"bertopic" in start:
        lines, arguments = ["from bertopic import BERTopic", f"model = BERTopic.load({name!r})"], "corpus=texts, "
    else:
        lines = ["import joblib", f"model = joblib.load({name!r})  # reads plain pickles too"]
        arguments = "corpus=counts, word_list=words, "
    code = "\n".join(f"    {line}" for line in ["import topiccheck as tc", *lines])
    raise InputError(
        f"{name} is a pickle, which can run any code when it is opened, so topiccheck never opens one. "
        f"If you trust the file, load it yourself in Python:\n\n{code}\n{_CHECK.format(arguments)}"
    )
