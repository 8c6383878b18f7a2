"""Texts as arrays of code points, and tables that tell the kernels what each character is."""

import sys
from collections.abc import Mapping

import numpy as np
import regex

_ASSIGNED = 0x32400  # beyond this, Unicode has no letters, spaces or punctuation


def code_points(text: str) -> np.ndarray:
    """uint32 [character]."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def character_table(classes: Mapping[int, str]) -> np.ndarray:
    """uint8 [code point]: the sum of the values whose class, as a regular expression writes it, has the character."""
    every = np.arange(_ASSIGNED, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    table = np.zeros(sys.maxunicode + 1, np.uint8)
    for value, characters in classes.items():
        for found in regex.finditer(f"{characters}+", every):
            table[found.start() : found.end()] += value
    return table
