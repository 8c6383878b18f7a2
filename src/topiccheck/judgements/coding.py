"""The user's reading of passages: which were drawn, what each coder made of them, and the subjects' definitions."""

from dataclasses import dataclass, field, replace

import numpy as np


@dataclass(frozen=True)
class Draw:
    """One random sample. It speaks of passages by id, so it holds for any fit of the same texts."""

    ids: list[str]  # those on the sheet, in the order drawn
    population: list[str]  # every passage that could have been drawn
    chances: np.ndarray  # float64 [population], summing to 1: what each one's chance is in proportion to
    topics: tuple[int, ...] = ()  # those that it aimed at, by the numbers of the fit that it was drawn from
    seed: int = 1


@dataclass(frozen=True)
class Coding:
    """Hours of someone's work. It is stored with the result, and outlives a new fit."""

    draws: tuple[Draw, ...] = ()
    codes: dict[str, dict[str, list[str]]] = field(default_factory=dict)  # [coder][id]: its subjects, [] for none
    definitions: dict[str, str] = field(default_factory=dict)  # [subject], in the order of the tables
    odd_words: dict[str, dict[str, str]] = field(default_factory=dict)  # [coder][six words, joined]: the one picked
    files: dict[str, str] = field(default_factory=dict)  # [coder who gave no name]: a checksum of the sheet's path
    marks: dict[str, str] = field(default_factory=dict)  # [id drawn or coded]: a checksum of how its text begins

    @property
    def drawn(self) -> set[str]:
        return {passage for draw in self.draws for passage in draw.ids}

    @property
    def coded(self) -> set[str]:
        return {passage for codes in self.codes.values() for passage in codes}

    def includes(self, other: "Coding") -> bool:
        """Whether it has every draw, code, answer and definition of the other, unchanged."""
        return (
            all(map(self.has_draw, other.draws))
            and all(codes.items() <= self.codes.get(coder, {}).items() for coder, codes in other.codes.items())
            and all(own.items() <= self.odd_words.get(coder, {}).items() for coder, own in other.odd_words.items())
            and all(self.definitions.get(name) == text for name, text in other.definitions.items() if text)
        )

    def has_draw(self, draw: Draw) -> bool:
        return any(own.ids == draw.ids and own.seed == draw.seed for own in self.draws)

    def with_draws(self, other: "Coding") -> "Coding":
        """With those of the other's draws that it lacks."""
        new = [draw for draw in other.draws if not self.has_draw(draw)]
        return replace(self, draws=(*self.draws, *new), marks=other.marks | self.marks)
