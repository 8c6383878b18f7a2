"""Whether texts are cut into parts, and where."""

import re
from functools import cache
from itertools import pairwise

import numpy as np

from topiccheck import kernels, limits
from topiccheck.corpus.text.characters import character_table, code_points
from topiccheck.corpus.text.unspaced import is_unspaced, segments

LONG_TEXT = 1000  # words, from which cutting gives better topics, as benchmarks/cutting.py measures
PASSAGES = "sentences:100"
LONGEST_SENTENCE = 300  # words. Where no sentence ends within this, or within three parts, the cut falls between words.

_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n|\r\r|\u2029")
_WORD = re.compile(r"\S+\s*|\s+")
# Words that usually stand before a name or a number, so that their full stop ends no sentence.
_ABBREVIATIONS = (
    "mr mrs ms messrs dr prof rev hon gent rt st ste mt gen col capt lt lieut sgt maj adm gov sen rep mme mlle mm sr "
    "sra hr fr no nos nr vol art ch sec fig pp cf vs viz al bzw vgl jan feb aug sept oct nov dec"
)
_PACKED_ABBREVIATIONS = np.array([int.from_bytes(word.encode()) for word in _ABBREVIATIONS.split()], np.int64)


def default_split(lengths: np.ndarray, are_transcripts: bool) -> str | None:
    """Return the --split for texts, or speakers' turns, of these numbers of words. None keeps them whole.

    All texts are cut alike, so that the rows of a result are of one kind. The choice goes by where most words are,
    since the model learns from words: a few long texts among many short ones can outweigh them.
    """
    if lengths[lengths > LONG_TEXT].sum() > lengths.sum() / 2 or lengths.max() > limits.MAX_DOCUMENT_TOKENS:
        return PASSAGES
    return "paragraph" if are_transcripts else None


def find_parts(text: str | list[str], split: str | int, segment: bool) -> list[slice]:
    """A text's paragraphs, even parts of about `split` words, or for "sentences:N" such parts of whole sentences.

    An empty text is one part.
    """
    if split == "paragraph":
        return (isinstance(text, str) and _paragraphs(text)) or [slice(0, len(text))]
    size = split if isinstance(split, int) else int(split.partition(":")[2])
    if len(text) < 1.5 * size:
        return [slice(0, len(text))]
    characters, starts = _words(text, segment)
    if isinstance(split, int):
        n_parts = max(1, round((len(starts) - 1) / size))
        cuts = (len(starts) - 1) * np.arange(n_parts + 1) // n_parts
    else:
        endings = kernels.sentences.word_endings(characters, starts, _kinds(), _PACKED_ABBREVIATIONS)
        cuts = kernels.sentences.sentence_cuts(endings, size, max(3 * size, LONGEST_SENTENCE))
    places = starts[cuts] if isinstance(text, str) else cuts
    return [slice(*part) for part in pairwise([0, *places[1:].tolist()])]


def describe_split(split: str | int) -> str:
    """What the parts are, for a paper's methods."""
    if split == "paragraph":
        return "paragraphs"
    if isinstance(split, str):
        return f"runs of whole sentences of about {split.partition(':')[2]} words"
    return f"parts of about {split} words"


def _paragraphs(text: str) -> list[slice]:
    edges = [0, *(edge for gap in _PARAGRAPH_BREAK.finditer(text) for edge in gap.span()), len(text)]
    return [part for part in map(slice, edges[::2], edges[1::2]) if text[part].strip()]


def _words(text: str | list[str], segment: bool) -> tuple[np.ndarray, np.ndarray]:
    """The text's code points, and int64 [word + 1]: where each word begins, and the last one ends."""
    if not isinstance(text, str):
        return code_points("".join(text)), np.cumsum([0, *map(len, text)], dtype=np.int64)
    characters = code_points(text)
    if not (segment and is_unspaced(text.strip())):
        return characters, kernels.sentences.word_starts(characters, _kinds())
    words = [word for stretch in segments(text.strip()) for word in _WORD.findall(stretch)]
    starts = np.cumsum([len(text) - len(text.lstrip()), *map(len, words)], dtype=np.int64)
    starts[-1] = len(text)
    return characters, starts


@cache
def _kinds() -> np.ndarray:
    return character_table(
        {
            kernels.sentences.SPACE: r"[\s\x1c-\x1f]",
            kernels.sentences.LETTER: r"\p{L}",
            kernels.sentences.SMALL: r"\p{Lowercase}",
            kernels.sentences.STOP: "[.!?…。！？।॥؟۔։።]",
            kernels.sentences.OPENING: "[\"'“‘„«»(\\[¿¡]",
            kernels.sentences.CLOSING: "[\"'”’»«)\\]」』）]",
        }
    )
