"""Dictionary forms, from simplemma."""

from collections.abc import Collection, Mapping

from topiccheck.corpus.text.spelling import Speller

_DICTIONARIES = {"no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs"}  # where simplemma has another code


def has_lemmas(code: str) -> bool:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return _DICTIONARIES.get(code, code) in SUPPORTED_LANGUAGES


def look_up(written: str, code: str, speller: Speller, known: Collection[str]) -> str:
    """Spelt as among the known words, if it is one. The case matters: Steuern are taxes, and steuern is to steer."""
    import simplemma

    word = speller.shown(written)
    if not word or "_" in word or not has_lemmas(code):
        return word
    parts = speller.parts(simplemma.lemmatize(written, _DICTIONARIES.get(code, code)))
    if len(parts) != 1 or len(parts[0]) == 1:
        return word
    return lemma if (lemma := speller.shown(parts[0])) in known else speller.written(parts[0])


def choose_lemmas(usual: Mapping[str, str], code: str, speller: Speller, stop: Collection[str]) -> dict[str, str]:
    """The lemma of each word, given how it is usually written.

    A word stays as it is if it is another's lemma, so that meeting and meetings stay together. It also stays if its
    lemma is a stop word, as estar is for estado.
    """
    found = {word: look_up(written, code, speller, usual) for word, written in usual.items()}
    found = {word: word if speller.key(lemma) in stop else lemma for word, lemma in found.items()}
    heads = {lemma for word, lemma in found.items() if lemma != word}
    return {word: word if word in heads else lemma for word, lemma in found.items()}
