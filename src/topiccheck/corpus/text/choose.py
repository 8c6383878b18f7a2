"""The rules for a corpus: what the options say, and then what its own texts show."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from topiccheck.corpus.columns import counted, listing, misspelt
from topiccheck.corpus.read.lists import read_items
from topiccheck.corpus.text import usual_spelling as habits
from topiccheck.corpus.text.detect_language import Noticed, by_language, notice
from topiccheck.corpus.text.forms import Forms, wildcards
from topiccheck.corpus.text.languages import codes_in, folding_language, known, language, name_of
from topiccheck.corpus.text.lemmas import choose_lemmas, has_lemmas
from topiccheck.corpus.text.phrases import find_phrases, matching_phrases
from topiccheck.corpus.text.rules import Rules
from topiccheck.corpus.text.spelling import fold, has_optional_marks, is_word, tidy
from topiccheck.corpus.text.stopwords import more_stopwords, own_stopwords
from topiccheck.corpus.text.unspaced import can_segment
from topiccheck.corpus.text.words import Cutter, Wording
from topiccheck.corpus.types import Tokens
from topiccheck.corpus.vocabulary import blocks, concatenate, count_words
from topiccheck.errors import InputError
from topiccheck.notes import Note
from topiccheck.options import Options

_PHRASE_SAMPLE = 5_000_000  # forms
_FEW_FUNCTION_WORDS = 0.08  # of the text: what a related language gives, as Azerbaijani does with the Turkish list
_NAMED = 15  # removed words


def asked_rules(options: Options) -> Rules:
    """Return the rules that the options settle before any text is read."""
    codes, own = codes_in(options.language), own_stopwords(options)
    if own is None and (unknown := [code for code in codes if code not in known()]):
        raise InputError(
            f'There are no stop words for --language "{listing(unknown)}". Use one of these codes: '
            f"{listing(sorted(known()), 100)}. Or give your own with --stopwords."
        )
    if options.lemmas and codes:
        _require_lemmas(codes)
    more, pretokenized = more_stopwords(options), bool(options.pretokenized or options.tokenizer)
    return Rules(
        [language(code) for code in codes],
        pretokenized=pretokenized,
        segmented=can_segment(),
        own_stopwords=own,
        more_stopwords=more,
        phrases=read_items(() if options.phrases is None else options.phrases, options.encoding, "--phrases"),
        lemmas=options.lemmas,
        strict=options.cleanup == "strict",
        drop_markup=not (pretokenized or options.verbatim),
        short_names=True,
        stop_patterns=[word for word in [*(own or ()), *more] if "*" in word and word.strip("*")],
        drop_handles=options.cleanup is None,
    )


def plain_rules(options: Options) -> Rules:
    """The fewest rules, for texts whose own are not known. The vocabulary shows which words were removed."""
    return Rules(
        [folding_language((options.language or "en").strip().lower().replace("_", "-").split("-")[0])],
        origin="model",
        pretokenized=bool(options.pretokenized or options.tokenizer),
        drop_links=False,
        drop_marks=False,
        join_broken=False,
        phrases=read_items(() if options.phrases is None else options.phrases, options.encoding, "--phrases"),
    )


def matching_rules(options: Options, vocabulary: list[str]) -> Rules:
    """For another tool's vocabulary: few rules, since its own are not known, and its spelling of each word."""
    rules = plain_rules(options)
    spellings = {fold(word): word for word in vocabulary if not word.isascii() and word == word.lower()}
    spellings = {key: word for key, word in spellings.items() if key != word}
    for word in vocabulary:
        spellings.pop(word, None)
    return replace(
        rules,
        languages=[replace(rules.languages[0], spellings=spellings)],
        drop_marks=not any(map(has_optional_marks, vocabulary)),
        found_phrases=[word.replace("_", " ") for word in vocabulary if options.find_phrases and "_" in word],
        lemmas=options.lemmas,
    )


def counts_rules(rules: Rules, options: Options) -> Rules:
    """Counts were cleaned by whoever made them, so only what the user asks for is removed."""
    if rules.phrases or options.find_phrases:
        raise InputError("Counts have lost the order of their words. Leave out --phrases and --find-phrases.")
    if rules.lemmas:
        raise InputError("The words of counts are taken as they are. Leave out --lemmas, or give the texts.")
    languages = rules.languages[:1] or [language("en")]
    return replace(
        rules, languages=languages, origin="counts", segmented=False, own_stopwords=rules.own_stopwords or []
    )


def learn_rules(tokens: Tokens, written: list[str], rules: Rules, notes: list[Note]) -> tuple[Forms, Rules]:
    """Settle the languages, and the corpus's ways of writing them. `tokens` are ids of the `written` forms."""
    codes = _choose_languages(tokens, written, rules, notes)
    rules = replace(rules, languages=[language(code) for code in codes])
    forms = by_language(tokens, written, rules.languages)
    counts = count_words(forms.tokens).tolist()
    tallies = [Counter[str]() for _ in codes]
    for number, form, count in zip(forms.language.tolist(), forms.written, counts, strict=True):
        if count:
            tallies[number][form] = count
    function_words = {fold(word) for one in rules.languages for word in one.stopwords}
    rules = replace(rules, broken=habits.broken_words(tallies, function_words))
    parts = [habits.count_parts(tally, Cutter(rules, number).speller) for number, tally in enumerate(tallies)]
    rules = replace(rules, languages=[habits.spelt(rules, *pair) for pair in zip(rules.languages, parts, strict=True)])
    if rules.lemmas:
        rules = _with_lemmas(rules, parts, notes)
    if any("*" in phrase for phrase in rules.phrases):
        rules = _with_matching_phrases(forms, rules, notes)
    notes += _removed_notes(rules, parts)
    return forms, rules


def with_found_phrases(forms: Forms, rules: Rules, rows: np.ndarray, least: int, notes: list[Note]) -> Rules:
    """Learn them from these rows, or from an even sample of them."""
    every = 1 + int(forms.tokens.lengths[rows].sum()) // _PHRASE_SAMPLE
    wording = Wording(forms, rules)
    sample = forms.tokens.select(rows & ((np.cumsum(rows) - 1) % every == 0))
    words = concatenate((wording.of(block) for _, block in blocks(sample)), len(wording.in_phrases))
    content = [bool(kept) and " " not in word for kept, word in zip(wording.kept(), wording.in_phrases, strict=True)]
    found = find_phrases(words, wording.in_phrases, content, least)
    examples = f", most often {listing((phrase.replace(' ', '_') for phrase in found[:10]), 10)}" if found else ""
    text = f"Found {counted(len(found), 'phrase')} seen at least {least} times{examples}."
    notes.append(Note.choice("phrases-found", text))
    return replace(rules, found_phrases=found)


def _with_matching_phrases(forms: Forms, rules: Rules, notes: list[Note]) -> Rules:
    """A pattern such as "carbon tax*" gives way to the phrases of the corpus that match it."""
    wording, speller = Wording(forms, replace(rules, phrases=[])), Cutter(rules, 0).speller
    words = concatenate((wording.of(block) for _, block in blocks(forms.tokens)), len(wording.in_phrases))
    phrases = []
    for phrase in rules.phrases:
        if "*" not in phrase:
            phrases.append(phrase)
            continue
        parts = [wildcards([speller.shown(tidy(part))]) for part in re.split(r"[\s_-]+", phrase.strip())]
        found = matching_phrases(words, wording.in_phrases, parts)
        text = f'The phrase "{listing([phrase])}" matches {listing(found) or "nothing in the texts"}.'
        notes.append((Note.choice if found else Note.warning)("phrase-pattern", text))
        phrases += found
    return replace(rules, phrases=phrases)


def for_vocabulary(rules: Rules, vocabulary: Collection[str]) -> Rules:
    """Return the rules without the lemmas of words outside the vocabulary, which would only swell the store."""
    words = set(vocabulary)
    languages = [
        replace(one, lemmas={word: lemma for word, lemma in one.lemmas.items() if lemma in words})
        for one in rules.languages
    ]
    return replace(rules, languages=languages)


def _choose_languages(tokens: Tokens, written: list[str], rules: Rules, notes: list[Note]) -> list[str]:
    given, found = [one.code for one in rules.languages], notice(tokens, written)
    codes = [one.code for one in found]
    if given:
        if found and rules.own_stopwords is None and (others := notice(tokens, written, given)):
            shares = listing(map(_with_share, others))
            better = codes if codes[0] not in given else given + [one.code for one in others]
            text = (
                f"--language is {','.join(given)}, but the texts seem to hold {shares}, whose function words stay in "
                f"the topics. Try --language {','.join(better)}."
            )
            notes.append(Note.warning("other-language", text))
        return given
    if not found:
        foreign = sum(not form.isascii() for form in written) > 0.1 * len(written)
        if rules.own_stopwords is None:
            text = (
                "Found too few function words to tell the language, so English was assumed. If it is another, name it "
                "with --language, or give its stop words with --stopwords."
            )
            notes.append((Note.warning if foreign else Note.choice)("language-assumed", text))
        return ["en"]
    text = f"The texts seem to be in {name_of(codes[0])}"
    if len(found) == 1 and found[0].function_words < _FEW_FUNCTION_WORDS and codes != ["en"]:
        text += (
            f" (--language {','.join(codes)}), but have few of its function words. If they are in another language, "
            "name it with --language, or give its stop words with --stopwords."
        )
        notes.append(Note.warning("language-doubtful", text))
    elif len(found) == 1:
        message = f"{text} (--language {codes[0]})."
        notes.append(Note.choice("language-noticed", message, f"{name_of(codes[0])} (--language)"))
    else:
        shares = listing(map(_with_share, found[1:]))
        text += (
            f", but also in {shares}, so each sentence was read in its own language (--language {','.join(codes)}). "
            "Topics tend to follow languages, not subjects. If a column gives the language, keep one with --where."
        )
        notes.append(Note.warning("mixed-languages", text))
    return codes


def _with_share(noticed: Noticed) -> str:
    return f"{name_of(noticed.code)} (about {noticed.share:.0%} of the text)"


def _require_lemmas(codes: list[str]) -> None:
    if not any(map(has_lemmas, codes)):
        raise InputError(f"There is no dictionary of lemmas for {name_of(codes[0])}. Leave out --lemmas.")


def _with_lemmas(rules: Rules, parts: list[Counter[str]], notes: list[Note]) -> Rules:
    _require_lemmas([one.code for one in rules.languages])
    languages, changed = [], Counter[str]()
    for number, one in enumerate(rules.languages):
        cutter = Cutter(rules, number)
        usual, counts = habits.usual_writing(parts[number], cutter.speller)
        usual = {word: part for word, part in usual.items() if not cutter.stops(cutter.speller.key(word))}
        lemmas = choose_lemmas(usual, one.code, cutter.speller, cutter.stop - cutter.more)
        languages.append(replace(one, lemmas=lemmas))
        changed.update({f"{word} as {lemma}": counts[word] for word, lemma in lemmas.items() if word != lemma})
        if not has_lemmas(one.code):
            text = f"There is no dictionary of lemmas for {name_of(one.code)}, so its words stay."
            notes.append(Note.warning("no-lemmas", text))
    examples = f", most often {listing(pair for pair, _ in changed.most_common(5))}" if changed else ""
    notes.append(Note.choice("lemmas", f"Counted {counted(len(changed), 'word')} under a dictionary form{examples}."))
    return replace(rules, languages=languages)


def _removed_notes(rules: Rules, parts: list[Counter[str]]) -> list[Note]:
    """Which frequent words the stop lists removed, and which of the user's additions removed nothing."""
    removed, unused, total = Counter[str](), set(rules.more_stopwords), sum(tally.total() for tally in parts)
    spellings = set[str]()
    for number, tally in enumerate(parts):
        cutter = Cutter(rules, number)
        words = habits.usual_writing(tally, cutter.speller)[1]
        removed.update({word: n for word, n in words.items() if cutter.stops(cutter.speller.key(word))})
        seen = set(map(cutter.speller.key, [*words, *rules.languages[number].lemmas.values()])) if unused else set()
        unused = {entry for entry in unused if "_" not in entry and not cutter.matches_any(entry, seen)}
        spellings |= seen
    notes = []
    if named := [word for word, _ in removed.most_common() if is_word(word)][:_NAMED]:
        text = (
            f"Removed stop words, {removed.total():,} of the {total:,} words in the texts, most often: "
            f"{listing(named, _NAMED)}. Add to them with --more-stopwords, or replace them with --stopwords."
        )
        notes.append(Note.choice("stop-words", text, "stop words left out (--more-stopwords)"))
    if unused:
        text = (
            f"No text has these words of --more-stopwords: {misspelt(sorted(unused), spellings)}. "
            "Check their spelling or, if you meant a file, its name and folder."
        )
        notes.append(Note.warning("unused-stop-words", text))
    return notes
