"""Recognising a coded passage on a sheet that a spreadsheet has changed, or in a new fit."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from difflib import SequenceMatcher
from functools import cached_property

from topiccheck.corpus.columns import plain
from topiccheck.corpus.excerpts import excerpt
from topiccheck.corpus.types import Corpus

ALIKE = 0.85  # of the letters. It allows for a corrected slip, or for accents lost in saving.
MOST_CHANGED = 0.1  # of the passages. With more, they are other texts under the same ids.


class Passages:
    """A corpus's passages, by their ids and by how their texts begin."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    @cached_property
    def ids(self) -> set[str]:
        return set(self._corpus.table["id"].tolist())

    @cached_property
    def _document(self) -> dict[str, int]:
        return {passage: at for at, passage in enumerate(self._corpus.table["id"].iloc[self._corpus.rows].tolist())}

    def modelled(self, ids: Iterable[str]) -> list[str]:
        """Return those of the ids that the fit has modelled."""
        return [passage for passage in ids if passage in self._document]

    def marks(self, ids: Iterable[str]) -> dict[str, str]:
        """Return the mark of each passage whose text is known, which is a checksum of how that text begins."""
        starts = {passage: self._start(passage) for passage in ids}
        return {passage: checksum(start) for passage, start in starts.items() if start}

    def is_unchanged(self, passage: str, mark: str) -> bool:
        """Return whether the passage's text still has this mark. If either is unknown, it counts as unchanged."""
        return not mark or self.marks([passage]).get(passage, mark) == mark

    def are_these(self, ids: list[str], marks: dict[str, str]) -> bool:
        """Return whether a sample with these ids and marks was drawn from this corpus's texts."""
        now = self.marks(marks)
        changed = sum(mark != marks[passage] for passage, mark in now.items())
        return not self.ids.isdisjoint(ids) and changed <= MOST_CHANGED * len(now)

    def find(self, written: str, text: str, likely: Collection[str]) -> str | None:
        """Return the passage that a row means. Where its id and its text disagree, the text that was read decides."""
        named = [written] if written in self.ids else self._by_saved_id.get(_as_saved(written), [])
        start = "" if _is_lost(text) else letters(excerpt(text))
        if len(named) == 1 and (not start or self._start(named[0]) in ("", start)):
            return named[0]
        if start and (same := self._by_start.get(start)):
            if len(same) > 1:
                wholes = self._corpus.passages([self._document[one] for one in same])
                same = [one for one, whole in zip(same, wholes, strict=True) if letters(whole) == letters(text)] or same
            return max(same, key=lambda passage: (passage in named, passage in likely))
        close = [passage for passage in named if not start or _alike(self._start(passage), start)]
        return close[0] if len(close) == 1 else None

    def documents(self) -> dict[str, str]:
        """Return for each passage the id of the document that it is, or is a part of."""
        ids = self._corpus.table["id"]
        was_split = ids.str.contains(r"#\d+$").all()
        return dict(zip(ids, ids.str.replace(r"#\d+$", "", regex=True) if was_split else ids, strict=True))

    def texts(self) -> dict[str, str]:
        """Return the whole text of each passage, if the result has kept the texts."""
        ids, texts = self._corpus.table["id"], self._corpus.texts
        return dict(zip(ids, texts.take(range(len(ids))), strict=True)) if texts else {}

    def _start(self, passage: str) -> str:
        excerpts, document = self._corpus.excerpts, self._document.get(passage)
        return "" if excerpts is None or document is None else letters(excerpts[document])

    @cached_property
    def _by_start(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for passage in self._document:
            found[self._start(passage)].append(passage)
        return found

    @cached_property
    def _by_saved_id(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for passage in self._corpus.table["id"].tolist():
            found[_as_saved(passage)].append(passage)
        return found


def checksum(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", plain(text))


def _is_lost(text: str) -> bool:
    """Return whether Excel ruined the text. It saves question marks for other scripts, and an error for a formula."""
    return text.count("?") > len(text) / 4 or bool(re.fullmatch(r"#[A-Z/0]+[?!]|#+", text))


def _alike(ours: str, theirs: str) -> bool:
    length = min(len(ours), max(len(theirs), 40))  # a user's own table may have only the start of each text
    return SequenceMatcher(None, ours[:length], theirs[:length], autojunk=False).ratio() >= ALIKE


def _as_saved(passage: str) -> str:
    """Return a form of the id that survives a spreadsheet, where 007 becomes 7, and 3.10 becomes 3.1 or 3,1."""
    passage = plain(passage).lstrip("'")
    number = re.fullmatch(r"\+?0*(\d+)(?:[.,](\d*?)0*)?", passage)
    return f"{number[1]}.{number[2] or ''}" if number else passage
