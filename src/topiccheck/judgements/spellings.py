"""The subjects in a sheet's cells: one spelling for each, and a question about any that looks mistyped."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

from topiccheck.corpus.columns import listing, plain
from topiccheck.corpus.label_lists import split_labels
from topiccheck.errors import InputError

NONE = "none"
MOST_SUBJECTS = 500
_NEW = re.compile(r"\s*\(new\)$", re.IGNORECASE)


def subject_key(name: str) -> str:
    return plain(name).replace("; ", ";").removesuffix(".")


def read_subjects(cells: Sequence[tuple[str, str]], known: Iterable[str], place: str) -> list[list[str]]:
    """Return the subjects in each (id, cell), in order of name. The `known` ones keep their spelling."""
    spelling = {subject_key(name): name for name in known} | {NONE: NONE}
    sure, uses, first, listed = set(spelling), Counter[str](), dict[str, str](), []
    for (passage, cell), names in zip(cells, split_labels([cell for _, cell in cells], spelling.values()), strict=True):
        keys = set()
        for written in names:
            name = _NEW.sub("", written)
            keys.add(key := subject_key(name))
            spelling.setdefault(key, name)
            first.setdefault(key, passage)
            if name != written:
                sure.add(key)
        if not keys or (NONE in keys and len(keys) > 1):
            raise InputError(
                f'{place} has "{listing([cell])}" for passage {listing([passage])}. Write its subjects, or none.'
            )
        uses.update(keys)
        listed.append(keys - {NONE})
    if len(uses) > MOST_SUBJECTS:
        raise InputError(
            f"{place} has {len(uses):,} different subjects, and the limit is {MOST_SUBJECTS}. "
            "Keep notes in a column of their own, and only the subjects' names under subjects."
        )
    meant = {key: _meant(key, spelling, sure, uses) for key in uses if key not in sure}
    if doubts := [
        f'"{listing([spelling[key]])}" (passage {listing([first[key]])}): did you mean "{listing([other])}"?'
        for key, other in meant.items()
        if other
    ]:
        example = listing([next(spelling[key] for key, other in meant.items() if other)])
        raise InputError(
            f"{place} may have a mistyped subject. {' '.join(doubts[:10])} Correct the sheet and give it again. "
            f'If it is a subject of its own, write "{example} (new)" in one cell.'
        )
    return [sorted(spelling[key] for key in keys) for keys in listed]


def _meant(key: str, spelling: dict[str, str], sure: set[str], uses: Counter[str]) -> str | None:
    """Return what a new name may be a slip for: a likelier name, several names without a semicolon, or none."""
    if not re.search(r"\w", key) or key in ("n/a", "#n/a", "na", "nan", "null", "nothing", "no subject"):
        return NONE
    if key == "0" and sum(map(str.isdigit, spelling)) == 1:  # the page's key for none
        return NONE
    pieces = [subject_key(piece) for piece in re.split(r"[,/|+:]", key) if piece.strip()]
    if pieces != [key] and all(piece in spelling for piece in pieces):
        return "; ".join(spelling[piece] for piece in pieces)
    for gap in re.finditer(r" (?:and |& )?", key):
        if (first := key[: gap.start()]) in spelling and (second := key[gap.end() :]) in spelling:
            return f"{spelling[first]}; {spelling[second]}"
    rare = uses[key] <= 2
    for one in spelling:
        if one != key and (one in sure or uses[one] >= uses[key] * (1 if rare else 5)):
            shortened = rare and uses[one] > uses[key] and one.startswith(f"{key} ")
            if shortened or _one_slip_apart(key, one):
                return spelling[one]
    return None


def _one_slip_apart(first: str, second: str) -> bool:
    """Return whether the names differ by one letter, or by two if they are long. "War 1" and "War 2" are no slip."""
    length = max(len(first), len(second))
    allowed = 0 if length < 4 else 1 if length < 9 else 2
    if abs(len(first) - len(second)) > allowed or re.findall(r"\d+", first) != re.findall(r"\d+", second):
        return False
    if first[:-1] == second[:-1] and not first[-2:-1].isalpha():  # "Plan A" and "Plan B"
        return False
    steps = SequenceMatcher(None, first, second).get_opcodes()
    edits = sum(max(i2 - i1, j2 - j1) for step, i1, i2, j1, j2 in steps if step != "equal")
    return edits - (sorted(first) == sorted(second)) <= allowed
