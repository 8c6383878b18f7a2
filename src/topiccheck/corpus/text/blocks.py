"""The stretches of a text whose words are not counted: blocks that many texts repeat, and quoted lines."""

import base64
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from topiccheck.corpus.spans import QUOTED, Span, blanked
from topiccheck.corpus.text import repeats
from topiccheck.corpus.text.rules import Rules
from topiccheck.corpus.types import Tokens

_QUOTED_LINE = r"[ \t]{0,8}(?:[|:#] ?|[A-Za-z]{1,3})?>.*"
_QUOTED_LINES = re.compile(rf"^(?:.{{1,200}}:[ \t\r]*\n\s{{0,4}})?{_QUOTED_LINE}(?:\n{_QUOTED_LINE})*", re.MULTILINE)
_REST_OF_A_LINK = re.compile(r"[!-~]*")
_QUOTATIONS_TRIED, _QUOTED_FROM_WITHIN = 2000, 0.2


@dataclass(frozen=True)
class Blocks:
    """Where the blocks stand in a series of texts."""

    lengths: np.ndarray  # float64 [text]: its words outside them
    stretches: dict[int, list[list[int]]]  # by text: the first word, the end and the block of each
    quotations: bool

    def spans(self, number: int, text: str) -> list[Span]:
        """What is not counted in the text of this number, in order."""
        spans = quoted_lines(text) if self.quotations else []
        if number not in self.stretches:
            return spans
        own = blanked(text, spans)
        places = repeats.word_codes(own)[1]
        for first, end, block in self.stretches[number]:
            start, stop = _with_marks(own, places, first, end)
            spans = [*(span for span in spans if not start <= span[0] < stop), (start, stop, block)]
        return sorted(spans)


def find_blocks(texts: Iterable[str | list[str]], rules: Rules, teaching: np.ndarray | None) -> tuple[Blocks, Rules]:
    """Find the blocks that the rules know. With `teaching`, first learn them from the texts where it is true.

    The texts are gone through several times. Lists of words have no blocks, and no length.
    """

    def own_words(quotations: bool) -> Tokens:
        plain = (text if isinstance(text, str) else "" for text in texts)
        return repeats.coded(blanked(text, quoted_lines(text)) if quotations else text for text in plain)

    words = own_words(rules.drop_quotations)
    if teaching is not None:
        if _quote_each_other(texts, words, teaching):
            rules, words = replace(rules, drop_quotations=True), own_words(True)
        learned = repeats.block_hashes(words, _times(words, teaching))
        rules = replace(rules, blocks=base64.b64encode(learned.astype("<i8").tobytes()).decode())
    lengths, stretches = repeats.lengths_in_words(words), dict[int, list[list[int]]]()
    if rules.blocks:
        runs = repeats.find_runs(words, np.frombuffer(base64.b64decode(rules.blocks), "<i8").astype(np.int64))
        for text, start, end, block in _joined(runs):
            lengths[text] -= repeats.in_words(words.words[start:end])
            stretches.setdefault(text, []).append([start - words.starts[text], end - words.starts[text], block])
    return Blocks(lengths, stretches, rules.drop_quotations), rules


def quoted_lines(text: str) -> list[Span]:
    """Lines that begin with >, and one such as "Ann wrote:" before them. A text of only such lines has none."""
    spans = [(*found.span(), QUOTED) for found in _QUOTED_LINES.finditer(text)] if ">" in text else []
    return spans if spans and blanked(text, spans).strip() else []


def _quote_each_other(texts: Iterable[str | list[str]], words: Tokens, teaching: np.ndarray) -> bool:
    """Whether lines that begin with > often stand elsewhere in the corpus too, as in replies to mail."""
    quoted: list[str] = []
    for text, teaches in zip(texts, teaching, strict=True):
        if teaches and isinstance(text, str) and len(quoted) < _QUOTATIONS_TRIED:
            quoted += [text[start:end] for start, end, _ in quoted_lines(text)]
    if not quoted or not len(hashes := np.concatenate([*repeats.every_hash(repeats.coded(quoted))])):
        return False
    runs = repeats.find_runs(words, hashes)
    runs = runs.select(_times(words, teaching)[runs.text] > 0)
    return np.isin(hashes, runs.hash[runs.in_texts() > 1]).mean() >= _QUOTED_FROM_WITHIN


def _times(words: Tokens, teaching: np.ndarray) -> np.ndarray:
    """Return how many teaching texts each text stands for. The first of identical ones counts for them all."""
    texts, starts = np.flatnonzero(teaching), words.starts.tolist()
    prints = [hash(words.words[starts[text] : starts[text + 1]].tobytes()) for text in texts.tolist()]
    _, first, counts = np.unique(prints, return_index=True, return_counts=True)
    times = np.zeros(len(teaching), np.int64)
    times[texts[first]] = counts
    return times


def _joined(runs: repeats.Runs) -> list[list[int]]:
    """Merge overlapping runs into stretches, and return the text, start, end and block of each.

    Stretches belong to one block if their commonest run is the same, so a footer's variants are listed as one. A piece
    of a footer is listed with the whole footer, if that is where its commonest run mostly stands.
    """
    if not (n_runs := len(runs.start)):
        return []
    begins = runs.start >= np.append(0, runs.end[:-1])
    first = np.flatnonzero(begins)
    commonest = np.maximum.reduceat(runs.in_texts().astype(np.int64) * n_runs + runs.kind, first) % n_runs
    pairs = pd.DataFrame({"run": runs.kind, "home": commonest[np.cumsum(begins) - 1]})
    homes = pairs[pairs["run"].isin(commonest)].groupby(["run", "home"]).size().sort_values(kind="stable")
    home = dict(homes.index.tolist())  # the last one is the most frequent
    blocks = pd.factorize(np.array([home[run] for run in commonest.tolist()]))[0]
    ends = runs.end[np.append(first[1:], n_runs) - 1]
    return np.transpose([runs.text[first], runs.start[first], ends, blocks]).tolist()


def _with_marks(text: str, places: np.ndarray, first: int, end: int) -> tuple[int, int]:
    """Return where these words start and end in the text, including punctuation that belongs to no other word."""
    start, stop = int(places[first, 0]), int(places[end - 1, 1])
    before = text[places[first - 1, 1] if first else 0 : start]
    after = text[stop : places[end, 0] if end < len(places) else len(text)]
    start -= len((re.sub(r"^\S*", "", before) if first else before).lstrip())
    if end == len(places):
        return start, stop + len(after.rstrip())
    if re.search(r"\s", after):
        return start, stop + len(re.sub(r"\s\S*\Z", "", after).rstrip())
    in_a_link = "/" in text[max(start, stop - 200) : stop + 1].split()[-1]
    rest = _REST_OF_A_LINK.match(text, stop)
    return start, rest.end() if in_a_link and rest else stop + len(after)
