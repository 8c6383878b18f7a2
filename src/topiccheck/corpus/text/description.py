"""The rules in a few sentences, for a paper's methods."""

from collections.abc import Iterable
from typing import Any

from topiccheck.corpus.columns import counted, in_a_sentence, listing
from topiccheck.corpus.spans import SHORTEST_BLOCK
from topiccheck.corpus.text.languages import name_of
from topiccheck.corpus.text.lemmas import has_lemmas
from topiccheck.corpus.text.phrases import LEAST_NPMI
from topiccheck.corpus.text.rules import Rules
from topiccheck.notes import Note

CLEANED = {
    "markup-removed": "markup",
    "notices-removed": "publishers’ notices",
    "headings-removed": "the headings in abstracts",
}


def describe(rules: dict[str, Any] | None, notes: Iterable[Note] = ()) -> str:
    """How texts were cut and which stop words went. It is empty where the vocabulary was not chosen by these rules."""
    if rules is None or rules["origin"] == "model":
        return ""
    known = Rules.of(rules)
    sentences = _cutting(known, {note.code for note in notes}) if known.origin == "texts" else []
    if known.own_stopwords is None:
        names = in_a_sentence([name_of(language.code) for language in known.languages])
        removed = [f"topiccheck’s list of function words for {names}"]
    else:
        removed = [f"our own list of {counted(len(known.own_stopwords), 'stop word')}"] * bool(known.own_stopwords)
    if more := known.more_stopwords:
        removed.append(f"{counted(len(more), 'word')} of our choice ({listing(more, 20)})")
    return " ".join([*sentences, *[f"We removed {in_a_sentence(removed)}."] * bool(removed)])


def _cutting(rules: Rules, codes: set[str]) -> list[str]:
    """`codes` are those of the notes on the corpus, which say what was found in it. Early releases stored none."""
    dropped = f"links, {'handles, ' * (rules.drop_handles and 'handles-removed' in codes)}numbers and single letters"
    sentences = [
        "We cut the texts into words beforehand."
        if rules.pretokenized
        else f"We lower-cased words, joined those broken at line ends, and dropped {dropped}."
    ]
    if removed := [what for code, what in CLEANED.items() if code in codes]:
        sentences.append(f"We removed {in_a_sentence(removed)}.")
    elif rules.drop_markup and "" in codes:
        sentences.append("Any markup was removed, as were publishers’ notices and headings in abstracts.")
    if rules.blocks:
        sentences.append(
            f"We did not count blocks of at least {SHORTEST_BLOCK} words that several texts repeated beside words of "
            "their own, such as menus and footers."
        )
    if rules.drop_quotations:
        sentences.append("We did not count the lines that a text quoted after “>”.")
    if rules.segmented:
        sentences.append("Text without spaces was cut into words by the dictionaries of ICU.")
    if len(rules.languages) > 1:
        sentences.append("Each sentence was read in the language whose function words it held.")
    if rules.phrases:
        sentences.append(f"We counted {counted(len(rules.phrases), 'phrase')} of our choice as single words.")
    if rules.found_phrases:
        sentences.append(
            f"We counted as single words {counted(len(rules.found_phrases), 'phrase')} found in the corpus, whose "
            f"parts have a normalised pointwise mutual information of at least {LEAST_NPMI}."
        )
    if rules.lemmas and any(has_lemmas(language.code) for language in rules.languages):
        sentences.append("Words were counted under their dictionary forms, from simplemma.")
    return sentences
