"""Which languages a corpus is written in, and which of them each sentence is in. Their function words tell."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from topiccheck.corpus.text.forms import PAUSE, STOP, Forms
from topiccheck.corpus.text.languages import known
from topiccheck.corpus.text.rules import Language
from topiccheck.corpus.text.spelling import fold
from topiccheck.corpus.types import Tokens
from topiccheck.corpus.vocabulary import blocks

_STRETCHES, _STRETCH = 1000, 100  # the sample: so many stretches of so many forms, evenly spread
_LEAST_FUNCTION_WORDS = 0.03  # of the text. Prose has .1 to .6, and with less the stop words were removed before.
_LEAST_SHARE = 0.01  # of the text, for a further language
_ELIDED = re.compile("[-']")


@dataclass(frozen=True)
class Noticed:
    code: str
    share: float  # of the text, in sentences that are plainly in this language and not in one found before it
    function_words: float  # as a share of the whole text


def notice(tokens: Tokens, written: list[str], assumed: Sequence[str] = ()) -> list[Noticed]:
    """The main language and any others, or with `assumed` only those that these do not account for."""
    codes = list(known())
    markers, member = _markers([words for _, words in known().values()])
    counts, lengths = _sample(tokens, written, markers)
    total = max(lengths.sum(), 1)
    hits, present = counts @ member, (counts > 0).astype(float)  # [sentence, language], [sentence, marker]
    telling = member * np.array([len(word) > 1 or word > "\u2e7f" for word in markers])[:, None]  # not x, y or α
    chosen = [codes.index(code) for code in assumed if code in codes]
    found, density = [], hits.sum(axis=0) / total
    if not chosen:
        votes = (hits * (hits == hits.max(axis=1, keepdims=True))).sum(axis=0)
        votes *= (density >= _LEAST_FUNCTION_WORDS) & ((present.sum(axis=0) > 0) @ telling >= 3)
        if not votes.any():
            return []
        chosen = [int(votes.argmax())]
        found.append(Noticed(codes[chosen[0]], 1.0, density[chosen[0]]))
    while True:
        new = telling * ~member[:, chosen].any(axis=1, keepdims=True)
        plainly = (hits >= hits[:, chosen].max(axis=1, keepdims=True) + 2) & (present @ new >= 2)
        shares, variety = lengths @ plainly / total, ((present.T @ plainly.astype(float) > 0) * new).sum(axis=0)
        votes = (hits * plainly).sum(axis=0) * (shares >= _LEAST_SHARE) * (variety >= np.where(shares > 0.3, 3, 5))
        if not votes.any():
            return found
        chosen.append(int(votes.argmax()))
        found.append(Noticed(codes[chosen[-1]], shares[chosen[-1]], density[chosen[-1]]))


def by_language(tokens: Tokens, written: list[str], languages: list[Language]) -> Forms:
    """Each sentence goes to the language with most function words in it. Its document settles a close call."""
    if len(languages) == 1:
        return Forms(tokens, written, np.zeros(len(written), int))
    markers, member = _markers([language.stopwords for language in languages])
    held, is_stop = _held(written, markers), np.array([form == STOP for form in written], bool)
    ids = np.empty_like(tokens.words)
    used = np.zeros(len(languages) * len(written), bool)
    for place, block in blocks(tokens):
        ids[place] = sentence_languages(block, is_stop, held, member) * len(written) + block.words
        used[ids[place]] = True
    language, form = np.divmod(np.flatnonzero(used), max(len(written), 1))
    ids = (np.cumsum(used, dtype=np.int32) - 1)[ids]
    return Forms(Tokens(ids, tokens.starts, len(form)), [written[number] for number in form], language)


def sentence_languages(block: Tokens, is_stop: np.ndarray, held: sparse.csr_array, member: np.ndarray) -> np.ndarray:
    """int [token]."""
    row = np.repeat(np.arange(block.n_documents), block.lengths)
    begins = np.roll(is_stop[block.words], 1) | (np.diff(row, prepend=-1) > 0)
    sentence = np.cumsum(begins) - 1
    hits, whole = (_tally(owner, block.words, held) @ member for owner in (sentence, row))
    leaning = whole / np.maximum(whole.max(axis=1, keepdims=True), 1)
    return (hits + 1.5 * leaning[row[begins]]).argmax(axis=1)[sentence]


def _markers(lists: list[list[str]]) -> tuple[dict[str, int], np.ndarray]:
    """A number for each function word, and float [marker, language]: 1 where the language has it."""
    markers: dict[str, int] = {}
    numbers = [[markers.setdefault(fold(word), len(markers)) for word in words] for words in lists]
    member = np.zeros((len(markers), len(lists)))
    for language, own in enumerate(numbers):
        member[own, language] = 1
    return markers, member


def _held(written: Sequence[str], markers: dict[str, int]) -> sparse.csr_array:
    """[form, marker]: the function words in each form, of which qu'il has two."""
    pairs = [
        (number, markers[word])
        for number, form in enumerate(map(fold, map(str.strip, written)))
        for word in ([form] if form in markers or "'" not in form else _ELIDED.split(form.removesuffix("'s")))
        if word in markers
    ]
    places = tuple(np.array(pairs, int).reshape(-1, 2).T)
    return sparse.csr_array((np.ones(len(pairs)), places), shape=(len(written), len(markers)))


def _tally(owner: np.ndarray, forms: np.ndarray, held: sparse.csr_array) -> sparse.csr_array:
    """[owner, marker]."""
    shape = (owner.max(initial=0) + 1, held.shape[0])
    return sparse.csr_array((np.ones(len(forms)), (owner, forms)), shape=shape) @ held


def _sample(tokens: Tokens, written: list[str], markers: dict[str, int]) -> tuple[sparse.csr_array, np.ndarray]:
    """[sentence, marker] counts, and each sentence's number of words."""
    step = max(_STRETCH, len(tokens.words) // _STRETCHES)
    places = (np.arange(0, len(tokens.words), step)[:, None] + np.arange(_STRETCH)).ravel()
    places = places[places < len(tokens.words)]
    distinct, forms = np.unique(tokens.words[places], return_inverse=True)
    sampled = [written[form] for form in distinct]
    is_stop, is_word = (
        np.array([test(form) for form in sampled], bool)[forms]
        for test in (lambda form: form.strip() == STOP, lambda form: form.strip() not in (STOP, PAUSE))
    )
    sentence = np.cumsum(np.roll(is_stop, 1) | np.isin(places, tokens.starts) | (np.diff(places, prepend=0) > 1))
    return _tally(sentence, forms, _held(sampled, markers)), np.bincount(sentence, is_word, minlength=1)
