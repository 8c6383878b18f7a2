"""From a form to its words, and each word to one spelling."""

import unicodedata
from collections.abc import Callable

import regex

from topiccheck.corpus.text.forms import LETTER, LINE_END, SPACE
from topiccheck.corpus.text.rules import Language, Rules

_INVISIBLE = regex.compile(r"[\p{Cf}--[\u200b-\u200d]]", regex.V1)
_APOSTROPHES = str.maketrans("’‘ʼ´`", "'''''")
_FINAL_SIGMA = regex.compile(r"(?<=\w)σ\b")
# The long s, ligatures, and wide, positional or ornamental letters: other shapes of the same letters.
_SHAPES = regex.compile(r"[ſẛµĳϐϑϕϖϰϱϲ\ufb00-\ufdff\ufe70-\uffef\U0001d400-\U0001d7ff]+")
_LEFTOVERS = regex.compile(r"[\ufe00-\ufe0f]|^[\p{M}\u200c\u200d]+|[\u200c\u200d]+$")  # mostly of emoji
_OPTIONAL = regex.compile(r"[\u0640\u064b-\u0652\u0670]|(?<=\p{Cyrillic})[\u0300\u0301]|(?=\p{Mn})[\u0591-\u05c7]")
_MUTATION = regex.compile(r"^(?:[hnt]|m(?=B)|g(?=C)|bh(?=F)|b(?=P)|d(?=T))(?=\p{Lu})")
_MARK = regex.compile(r"\p{M}")
_UNCLEAN = regex.compile(r"^[b-df-hj-np-tv-xz_]+$|(.)\1\1")
_SYLLABLE = regex.compile(r"[\p{Han}\p{Hangul}]")
_AMPERSAND = regex.compile(r"(?<!\w)([A-Za-z]{1,3}&[A-Za-z]s?|[A-Za-z]&[A-Za-z]{2,3})(?:'s)?(?!\w)|&")
# Ordinals, decades, times, sums and measures are numbers. 5G, 3D and 4K are not.
_NUMBER_ENDINGS = (
    "st|nd|rd|th|ths|s|ers?|re|e|es|eme|de|ste|ten?|o|a|am|pm|h|hrs?|mins?|secs?|yrs?|p|m|bn|mn|x|"
    "[kcmn]m|ft|in|mph|[km]g|lbs?|oz|m?l|[kmgt]b|[kmg]wh?|[kmg]?hz|v|w|px|pts?"
)
_SHORT_NAME = regex.compile(
    rf"[1-4]d|[1-9][gk]|401k|[1-9][0-9]{{0,2}}(?!(?:{_NUMBER_ENDINGS}|[dgk])[0-9]?$)[a-z]+[0-9]?"
)
BROKEN = regex.compile(rf"(?<!{LETTER})({LETTER}++)-([{LINE_END}{SPACE}])++(?=({LETTER}+))")


def fold(text: str) -> str:
    """One spelling for every case, Unicode form and kind of apostrophe. It merges more than a reader would."""
    if text.isascii():
        return text.lower().replace("`", "'")
    text = unicodedata.normalize("NFD", _INVISIBLE.sub("", text)).casefold().replace("i\u0307", "i")
    return _FINAL_SIGMA.sub("ς", unicodedata.normalize("NFC", text).translate(_APOSTROPHES))


def lower(word: str) -> str:
    if word.isascii():
        return word.lower()
    word = _SHAPES.sub(lambda shapes: unicodedata.normalize("NFKC", shapes[0]), _LEFTOVERS.sub("", word))
    return _FINAL_SIGMA.sub("ς", word.replace("İ", "i").lower())


def _word(joiner: str, ending: str = "") -> regex.Pattern[str]:
    if ending:
        return regex.compile(rf"({LETTER}+(?:(?!{ending}){joiner}{LETTER}+)*)(?:{ending})?", regex.IGNORECASE)
    return regex.compile(rf"{LETTER}+(?:{joiner}{LETTER}+)*", regex.IGNORECASE)


CASES: dict[str, Callable[[str], str]] = {
    "fold": fold,
    "lower": lower,
    "turkish": lambda word: lower(word.replace("I", "ı")),
    "irish": lambda word: lower(_MUTATION.sub("", word)),  # na hÉireann
}
WORDS = {
    "joins": _word("['_·]"),
    "ends": _word("[_·]"),  # dell'arte
    "possessive": _word("['_·]", rf"'s(?!['_·]?{LETTER})"),
    "suffix": _word("['_·]", rf"'{LETTER}+"),  # Türkiye'nin
    "elision": _word(r"(?:[_·]|(?<!\b[bcdjlmnst]|qu)')"),  # l'état and lorsqu'il, but not aujourd'hui
    "hebrew": _word("['_·\"״׳]"),  # abbreviations
}


def bare(word: str) -> str:
    """Without accents."""
    return word if word.isascii() else unicodedata.normalize("NFC", _MARK.sub("", unicodedata.normalize("NFD", word)))


def has_optional_marks(word: str) -> bool:
    return not word.isascii() and bool(_OPTIONAL.search(word))


def is_word(word: str) -> bool:
    """Numbers and single letters are not."""
    return bool(len(word) > 1 or _SYLLABLE.match(word)) and (word[0].isalpha() or "_" in word)


def is_short_name(word: str) -> bool:
    """A word in small letters that begins with a digit."""
    return word[:1].isdigit() and bool(_SHORT_NAME.fullmatch(word))


def is_clean(word: str) -> bool:
    """De Waal and Barnard's rules: only letters, a vowel, and no letter three times running."""
    letters = bare(word.lower())
    return letters.replace("_", "").isalpha() and not _UNCLEAN.search(letters)


def tidy(form: str) -> str:
    """In one Unicode form, with one kind of apostrophe, and without invisible characters."""
    if form.isascii():
        return form.replace("`", "'")
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", form)).translate(_APOSTROPHES)


def usually_joined(left: str, gap: str, right: str) -> bool:
    """Whether a hyphen and a gap are more likely to break one word than to stand between two."""
    return gap == LINE_END and (left.isupper() or not right[0].isupper())


class Speller:
    """The rules of one language."""

    def __init__(self, rules: Rules, language: Language) -> None:
        self._rules, self._language = rules, language
        self._case, self._words = CASES[language.case], WORDS[language.apostrophe]
        self._variants = str.maketrans(dict[str, str | int | None](language.variants))
        self._plain = language.case in ("fold", "lower") and not language.variants and not language.capitals

    def parts(self, form: str) -> list[str]:
        """The words in a form, as they are written."""
        form = fold(form) if self._case is fold else tidy(form)
        if "&" in form and self._rules.short_names:
            pieces = _AMPERSAND.split(form)  # every second is a name, or None
            return [
                part for at, piece in enumerate(pieces) if piece for part in ([piece] if at % 2 else self.parts(piece))
            ]
        if form.isascii() and form.replace("-", "").isalnum():
            return form.replace("-", " ").split()
        return self._words.findall(BROKEN.sub(self._mended, form) if self._rules.join_broken and "-" in form else form)

    def words(self, form: str) -> list[str]:
        """The words in a form, as the vocabulary has them."""
        if self._case is fold:  # folding a second time could change a final sigma
            return [self._language.spellings.get(word, word) for word in map(self._unmarked, self.parts(form))]
        return [word for part in self.parts(form) if (word := self.shown(part))]

    def written(self, part: str) -> str:
        """In small letters."""
        return self._unmarked(part if part in self._language.capitals else self._case(part))

    def _unmarked(self, word: str) -> str:
        return _OPTIONAL.sub("", word) if self._rules.drop_marks and not word.isascii() else word

    def key(self, written: str) -> str:
        """What the spellings of one word have in common."""
        return written.translate(self._variants) if self._variants else written

    def shown(self, part: str) -> str:
        """As the vocabulary has it."""
        key = part.lower() if self._plain and part.isascii() else self.key(self.written(part))
        return self._language.spellings.get(key, key)

    def _mended(self, broken: regex.Match[str]) -> str:
        left, gap, right = broken.groups()
        joined = self._rules.broken.get(fold(f"{left}-{right}"), usually_joined(left, gap, right))
        return left if joined else f"{left}-"
