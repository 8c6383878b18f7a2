"""Telling which tool made a model, from a file's content or an object's class. Nothing is ever unpickled."""

import codecs
import io
import os
import re
import zlib
from contextlib import suppress
from dataclasses import replace
from typing import IO, Any

import numpy as np
from scipy import sparse

from topiccheck.corpus.read.counts import holds_counts
from topiccheck.corpus.read.decoding import decoded, display_name, open_bytes, peek
from topiccheck.corpus.read.tables import is_binary_table, is_path
from topiccheck.errors import InputError
from topiccheck.interop import cells, mallet_doc_topics, mallet_state, share_table, tomotopy
from topiccheck.interop.documents import read_corpus
from topiccheck.interop.gensim import read_gensim
from topiccheck.interop.sklearn import read_sklearn
from topiccheck.interop.types import Documents, Foreign
from topiccheck.interop.word_table import with_topic_words
from topiccheck.options import Options

# Pickles of protocol 2 and later, then older ones, then joblib's with lz4.
_PICKLE = re.compile(rb"\x80[\x02-\x05]|c(?:copy_reg|copyreg|numpy[.\w]*)\n|\x04\x22M\x18")
_CHECK = '    tc.check(model, {}meta="metadata.csv", time="date", out="out")'


def read_inputs(models: Any, corpus: Any, topic_words: Any, options: Options) -> tuple[list[Foreign], Documents | None]:
    """The models, and the corpus unless the first model has read it already."""
    if type(corpus).__module__.startswith("gensim.") or hasattr(corpus, "__next__"):  # streamed
        corpus = list(corpus)
    read, ordered = mallet_doc_topics.join_states(_read_models(models, corpus, options)), True
    if topic_words is not None:
        read[0], ordered = with_topic_words(read[0], topic_words, options)
    if corpus is None or read[0].source.startswith(("gensim", "scikit-learn")):
        return read, None
    documents = read_corpus(corpus, read[0].documents.vocabulary, options)
    if not ordered and documents.excerpts is None and options.word_list is None:
        raise InputError("The topics' words are in no fixed order, so the counts need their own. Add --word-list.")
    return read, documents


def _read_models(models: Any, corpus: Any, options: Options) -> list[Foreign]:
    """One model, or a list of them. A list of rows of numbers is one matrix."""
    if not isinstance(models, list | tuple) or (models and _is_row(models[0])):
        models = [models]
    if not models:
        raise InputError("There is no model to check. Give at least one.")
    read = []
    for number, model in enumerate(models):
        read.append(_read_model(model, "the model" if len(models) == 1 else f"models[{number}]", corpus, options))
        if options.word_list is None and read[0].source.startswith("gensim"):  # whose dictionary the corpus uses
            options = replace(options, word_list=read[0].documents.vocabulary)
    return read


def _is_row(value: Any) -> bool:
    return isinstance(value, list | tuple | np.ndarray) and len(value) > 0 and np.isscalar(value[0])


def _read_model(model: Any, name: str, corpus: Any, options: Options) -> Foreign:
    if is_path(model):
        return _read_file(model, options)
    tools = {kind.__module__.partition(".")[0] for kind in type(model).__mro__}
    if "tomotopy" in tools:
        return tomotopy.read_live(model, name)
    if "gensim" in tools:
        return read_gensim(model, name, corpus, options)
    if "sklearn" in tools:
        return read_sklearn(model, name, corpus, options)
    if sparse.issparse(model) or isinstance(model, list | tuple | np.ndarray):
        return share_table.read_matrix(model, name)
    return share_table.read_shares(cells.read_sheet(model, name, options), options)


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
            return share_table.read_matrix(_read_array(stream, name), name)
        _refuse_binary(start, name)
        if not is_binary_table(stream):
            with decoded(stream, name, options.encoding) as text:
                if mallet_doc_topics.holds_doc_topics(text):
                    return mallet_doc_topics.read_doc_topics(text, name, options)
                if holds_counts(text):
                    raise InputError(f"{name} holds counts of words, not a model. Give it as --corpus, or audit it.")
                return share_table.read_shares(cells.read_text(text, path, options), options)
    return share_table.read_shares(cells.read_sheet(path, name, options), options)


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
    else:
        lines = ["import joblib", f"model = joblib.load({name!r})  # reads plain pickles too"]
        arguments = "corpus=counts, word_list=words, "
    code = "\n".join(f"    {line}" for line in ["import topiccheck as tc", *lines])
    raise InputError(
        f"{name} is a pickle, which can run any code when it is opened, so topiccheck never opens one. "
        f"If you trust the file, load it yourself in Python:\n\n{code}\n{_CHECK.format(arguments)}"
    )
