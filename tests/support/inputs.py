"""A small table of speeches, the ways to save it, and a corpus read back as plain values."""

import csv
import io
import json
from itertools import pairwise

import pandas as pd

from topiccheck.build import build_corpus
from topiccheck.options import Options

HEADER = ["id", "date", "party", "text"]
ROWS = [
    ["007", "1805-03-14", "Whig", 'The navy, said Grey, needs "ships"; sailors too'],
    ["NA", "1805-05-03", "Tory", "Corn laws hurt the café owners\nand their naïve clerks"],
    ["s3", "1806-11-22", "Whig", "null"],
    ["s4", "1807-01-30", "Tory", "The bank pays in gold"],
]
WORDS = ["navy said grey needs ships sailors", "corn laws hurt café owners naïve clerks", "null", "bank pays gold"]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def delimited(separator=",", line_end="\n", header=HEADER, rows=ROWS):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=line_end).writerows([header, *rows])
    return text.getvalue()


def json_lines(records=RECORDS):
    return "".join(json.dumps(record) + "\n" for record in records)


def binary(method, **arguments):
    buffer = io.BytesIO()
    getattr(pd.DataFrame(RECORDS), method)(buffer, index=False, **arguments)
    return buffer.getvalue()


def saved(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def build(data, **options):
    return build_corpus(data, Options(**options))[0]


def texts(tokens, vocabulary):
    return [" ".join(vocabulary[word] for word in tokens.words[a:b]) for a, b in pairwise(tokens.starts)]


def words(data, **options):
    corpus = build(data, **options)
    return texts(corpus.tokens, corpus.vocabulary)


def passages(corpus):
    return corpus.passages(range(len(corpus.rows)))


def warned(corpus):
    return [note.code for note in corpus.notes if note.kind == "warning"]


def said(notes, kind="warning"):
    return "\n".join(note.text for note in notes if note.kind == kind)
