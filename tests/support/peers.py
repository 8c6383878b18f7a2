"""One corpus with a planted drift and empty documents, and ways to give it to other tools."""

import functools
import os
import shlex
import subprocess
from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from topiccheck.corpus.types import Tokens

from support.generated import dated_corpus
from support.resources import program

QUICK = {"replications": 30, "jobs": 1}


@functools.cache
def planted():
    """Topic 0 drifts. Eight documents are empty, the first and the last two among them."""
    truth = dated_corpus(documents=400, topics=4, words_per_topic=30, length=50, change=0.2, burst=0.1, empty=5)
    lengths = np.concatenate([[0], truth.tokens.lengths, [0, 0]])
    tokens = Tokens(truth.tokens.words, np.cumsum([0, *lengths]), truth.tokens.n_words)
    return replace(truth, tokens=tokens, years=np.pad(truth.years, (1, 2), "edge"), doc_topic=None)


def mallet(command, folder):
    """Run a command as a user would type it."""
    arguments = [program("mallet"), *shlex.split(command.removeprefix("mallet "))]
    quick_start = {"JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}
    done = subprocess.run(arguments, cwd=folder, env=os.environ | quick_start, capture_output=True, timeout=300)
    assert done.returncode == 0, done.stderr.decode(errors="replace")


def state_text(truth, sources=None, alpha=0.3, order=None):
    """The true assignments as MALLET would write them."""
    lines = ["#doc source pos typeindex type topic", "#alpha : " + f"{alpha} " * truth.n_topics, "#beta : 0.01"]
    seen = {}
    for number, document in enumerate(range(truth.tokens.n_documents) if order is None else order):
        part = slice(*truth.tokens.starts[document : document + 2])
        for position, (word, topic) in enumerate(zip(truth.tokens.words[part], truth.assignments[part], strict=True)):
            index, source = seen.setdefault(word, len(seen)), sources[document] if sources else "NA"
            lines.append(f"{number} {source} {position} {index} {truth.vocabulary[word]} {topic}")
    return "\n".join(lines) + "\n"


def true_shares(truth):
    """[document, topic]: each document's part of its tokens, all 0 if it is empty."""
    counts = np.zeros((truth.tokens.n_documents, truth.n_topics))
    np.add.at(counts, (np.repeat(np.arange(len(counts)), truth.tokens.lengths), truth.assignments), 1)
    return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)


def shares_of(result):
    return result.documents.filter(regex=r"^topic_\d+$").to_numpy()


@st.composite
def mutations(draw, data):
    """The bytes with a few stretches replaced, and perhaps cut short."""
    data = bytearray(data)
    pieces = st.sampled_from([b"", b"\n", b" ", b"\t", b",", b'"', b"-1", b"9" * 11, b"nan", b"1e999", b"\xff" * 4])
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(data)))
        data[at : at + draw(st.integers(0, 4))] = draw(pieces | st.binary(max_size=4))
    return bytes(data[: draw(st.none() | st.integers(0, len(data)))])
