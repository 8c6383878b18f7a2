"""The languages that we know: their names, their function words and their ways of writing."""

import re
from dataclasses import replace
from functools import cache
from importlib import resources
from typing import Any

from topiccheck.corpus.text.rules import Language

_OTHER_CODES = {"nb": "no", "nn": "no", "iw": "he", "fil": "tl", "ckb": "ku", "farsi": "fa"}
_ALEF = dict.fromkeys("أإآٱ", "ا")
_PERSIAN = {"ي": "ی", "ى": "ی", "ك": "ک", "\u200c": ""}
_GRAVE = dict(zip("ὰὲὴὶὸὺὼἂἃἒἓἢἣἲἳὂὃὒὓὢὣ", "άέήίόύώἄἅἔἕἤἥἴἵὄὅὔὕὤὥ", strict=True))
_WRITING: dict[str, dict[str, Any]] = {
    **{code: {"apostrophe": "possessive"} for code in ("en", "nl", "af")},
    **{code: {"apostrophe": "ends"} for code in ("it", "ca", "cy")},
    **{code: {"variants": _PERSIAN} for code in ("fa", "ur")},
    **{code: {"variants": _GRAVE} for code in ("el", "grc")},
    **{code: {"case": "turkish", "apostrophe": "suffix"} for code in ("tr", "az")},
    "de": {"apostrophe": "possessive", "capitals": ["Waren", "Würde"]},
    "fr": {"apostrophe": "elision", "variants": {"œ": "oe"}},
    "ga": {"case": "irish", "apostrophe": "elision"},
    "he": {"apostrophe": "hebrew", "variants": {"״": '"', "׳": "'"}},
    "ru": {"variants": dict(zip("ёѣіѳ", "ееиф", strict=True))},  # the last three were written until 1918
    "ar": {"variants": _ALEF},
    "ro": {"variants": {"ş": "ș", "ţ": "ț"}},
    "la": {"variants": dict(zip("āēīōūȳăĕĭŏŭëjv", "aeiouyaeioueiu", strict=True)) | {"æ": "ae", "œ": "oe"}},
    "hi": {"variants": {"ँ": "ं", "़": ""}},
}


@cache
def known() -> dict[str, tuple[str, list[str]]]:
    """The name and the function words of each language, by its code."""
    text = resources.files(__package__).joinpath("stopwords.txt").read_text("utf-8")
    sections = re.findall(r"^\[(\w+) (.+)\]$([^[]*)", text, re.MULTILINE)
    return {code: (name, list(dict.fromkeys(words.split()))) for code, name, words in sections}


def name_of(code: str) -> str:
    return known()[code][0] if code in known() else f'the language "{code}"'


def codes_in(option: str | None) -> list[str]:
    """en for EN, en-GB, en_US and English. Commas part several languages."""
    codes = _OTHER_CODES | {name.lower(): code for code, (name, _) in known().items()}
    given = (re.split("[-_]", part.strip())[0] for part in re.split("[,+]", (option or "").lower()))
    return list(dict.fromkeys(codes.get(code, code) for code in given if code))


def language(code: str) -> Language:
    """Before anything is learned from a corpus."""
    return replace(Language(code, **_WRITING.get(code, {})), stopwords=list(known().get(code, ("", []))[1]))


def folding_language(code: str) -> Language:
    """Few rules, which suit a vocabulary whose own rules are not known."""
    apostrophe = {"en": "possessive", "fr": "ends", "it": "ends", "ca": "ends"}.get(code, "joins")
    return Language(code, "fold", apostrophe)
