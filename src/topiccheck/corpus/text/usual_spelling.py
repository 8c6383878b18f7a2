"""What a corpus shows of its own writing: which broken words are one, and how a word that varies is usually spelt."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

import regex

from topiccheck.corpus.text.forms import GIVEN, LINE_END, PAUSE, SPACE, STOP
from topiccheck.corpus.text.rules import Language, Rules
from topiccheck.corpus.text.spelling import BROKEN, Speller, bare, fold, tidy, usually_joined

_BARE_CAPITALS = ("fr", "es", "it", "pt", "ca", "ro", "el", "grc")  # where a capital may go without its accent
_HIRAGANA_ENDING = regex.compile(r"\p{Hiragana}{1,2}")  # ICU cuts the endings of Japanese verbs into such bits


def broken_words(tallies: Iterable[Counter[str]], function_words: Collection[str]) -> dict[str, bool]:
    """Whether to join each word with a gap after its hyphen, where that differs from the usual way.

    The commoner of government and govern-ment decides. Without either, two words of their own stay apart.
    """
    whole, broken = Counter[str](), []
    for tally in tallies:
        for form, count in tally.items():
            if LINE_END in form or SPACE in form:
                broken += BROKEN.findall(tidy(form))
            else:
                whole[fold(form)] += count
    for form, count in [item for item in whole.items() if "'" in item[0]] if broken else ():
        whole[max(form.split("'"), key=len)] += count
    exceptions = {}
    for left, gap, right in broken:
        first, second = fold(left), fold(right)
        joined, hyphenated = whole[first + second], whole[f"{first}-{second}"]
        two_words = second in function_words or bool(whole[first] and whole[second])
        usual = usually_joined(left, gap, right)
        if (joined > hyphenated if joined or hyphenated else usual and not two_words) != usual:
            exceptions[f"{first}-{second}"] = not usual
    return exceptions


def count_parts(forms: Counter[str], speller: Speller) -> Counter[str]:
    """How often each word is written in each way."""
    parts = Counter[str]()
    for form, count in forms.items():
        if form not in (STOP, PAUSE):
            for part in [tidy(form[1:])] if form.startswith(GIVEN) else speller.parts(form):
                parts[part] += count
    return parts


def usual_writing(parts: Counter[str], speller: Speller) -> tuple[dict[str, str], Counter[str]]:
    """Each word's commonest way of being written, other than in capitals, and its count."""
    usual, counts = dict[str, str](), Counter[str]()
    for part, count in parts.most_common():
        counts[word := speller.shown(part)] += count
        if word not in usual or (usual[word].isupper() and not part.isupper()):
            usual[word] = part
    return usual, counts


def spelt(rules: Rules, language: Language, parts: Counter[str]) -> Language:
    """The language with the corpus's spellings, of its stop words too."""
    speller = Speller(rules, language)
    if not language.variants and language.code not in (*_BARE_CAPITALS, "de", "ja"):
        return language
    words = Counter[str]()
    for part, count in parts.items():
        words[speller.written(part)] += count
    spellings: dict[str, str] = {}
    for word, _ in words.most_common():
        spellings.setdefault(speller.key(word), word)
    if language.code in (*_BARE_CAPITALS, "de"):
        restored = _restored(parts, words, speller, language.code == "de")
        spellings |= {speller.key(word): spellings[speller.key(full)] for word, full in restored.items()}
    spellings = {key: word for key, word in spellings.items() if key != word}
    more = set(_stop_variants(words, language)) - set(language.stopwords)
    return replace(language, spellings=spellings, stopwords=language.stopwords + sorted(more))


def _stop_variants(words: Iterable[str], language: Language) -> Iterable[str]:
    """Function words typed without their accents, or in Greek with those of any period."""
    if language.code == "ja":
        return filter(_HIRAGANA_ENDING.fullmatch, words)
    plain = set(map(bare, language.stopwords)) if language.code in _BARE_CAPITALS else ()
    return (word for word in words if (bare(word) if language.code in ("el", "grc") else word) in plain)


def _restored(parts: Counter[str], words: Counter[str], speller: Speller, german: bool) -> dict[str, str]:
    """Capitals lose marks: état for Etat and ETAT, and straße for STRASSE, unless the corpus has etat or strasse."""
    in_capitals = (lambda word: word.replace("ß", "ss")) if german else bare
    fuller = defaultdict(list)
    for word, _ in words.most_common():
        if in_capitals(word) != word:
            fuller[in_capitals(word)].append(word)
    written = defaultdict(list)
    for part in parts:
        written[speller.written(part)].append(part)
    restored = {}
    for word, ways in written.items():
        for full in reversed(fuller.get(in_capitals(word), ())):
            at_start = not german and full[1:] == word[1:] and word[0] == bare(full[0]) != full[0]
            if all((way.isupper() and word == in_capitals(word)) or (at_start and way[0].isupper()) for way in ways):
                restored[word] = full
    return restored
