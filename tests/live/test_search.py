"""The live page searches in Python and the offline page in JavaScript. Both get the same texts and phrases here."""

import json
import random
import unicodedata

import pytest

from topiccheck.corpus.search import Index
from topiccheck.report.page.modules import import_map

from support.browser import chromium

WORDS_JS = "report/page/scripts/words.js"
# A text, a phrase, and what the phrase finds in it.
CASES = [
    ("Big tax\ncuts now", "tax cuts", "tax\ncuts"),
    (f"Big tax \r\n{' ' * 24}cuts now", "tax cuts", f"tax \r\n{' ' * 24}cuts"),
    ("tax\u00a0\tcuts", " Tax\n CUTS ", "tax\u00a0\tcuts"),
    ("tax-\ncuts", "tax cuts", "tax-\ncuts"),
    ("the govern-\r\n  ment said", "government said", "govern-\r\n  ment said"),
    ("govern\u00adment", "government", "govern\u00adment"),
    ("re-cover", "recover", None),
    ("syntax cuts", "tax cuts", None),
    ("Al-Qaida threatens", "al qaida", "Al-Qaida"),
    ("al Qaida", "al–qaida", "al Qaida"),
    ("Iraq’s ÉLITE.", "iraq's elite", "Iraq’s ÉLITE"),
    ("Iraqʼs", "Iraq's", "Iraqʼs"),
    ("un cafe\u0301 noir", "café", "cafe\u0301"),
    ("the ﬁscal Congreſs", "fiscal congress", "ﬁscal Congreſs"),
    ("die Straße in Łódź", "STRASSE in lodz", "Straße in Łódź"),
    ("İSTANBUL", "istanbul", "İSTANBUL"),
    ("ο νόμος", "ΝΟΜΟΣ", "νόμος"),
    ("Apple™ pie", "apple pie", "Apple™ pie"),
    ("🙂 The economy grows", '"the economy"', "The economy"),
    ("Theft", "the", "Theft"),
    ("social. Security", "social security", None),
    ("social… Security", "social security", None),
    ("social. Security", "social. security", "social. Security"),
    ("what?", "?", None),
    ("経済成長は", "成長", "成長"),
    ("経済\n成長は", "経済成長", "経済\n成長"),
    ("経済。成長", "経済成長", None),
    ("日本のＧＤＰは", "gdp", "ＧＤＰ"),
    ("はか\u3099き", "はが", "はか\u3099"),
    ("はがき", "はか", None),
    (unicodedata.normalize("NFD", "경제"), "경제", unicodedata.normalize("NFD", "경제")),
    ("قال كِتَاب", "كتاب", "كِتَاب"),
    ("בֵּית־סֵפֶר", "בית ספר", "בֵּית־סֵפֶר"),
    ("भारत सरकार", "भरत", None),
]


@pytest.fixture(scope="module")
def offline_search():
    """Gives, for each phrase, the rows that have it, and what is marked in each."""
    script = """async ([module, texts, phrases]) => {
        const { folded, patternOf, spansIn, withPhrase } = await import(module);
        const plain = texts.map(folded);
        return phrases.map((phrase) => withPhrase(phrase, [...texts.keys()], (row) => plain[row]).map((row) => {
            const spans = spansIn(texts[row], patternOf([phrase], true));
            return [row, spans.map((span) => texts[row].slice(...span))];
        }));
    }"""
    with chromium() as browser:
        page = browser.new_page()
        page.set_content(f'<script type="importmap">{json.dumps(import_map(WORDS_JS, ""))}</script>')
        yield lambda texts, phrases: [dict(found) for found in page.evaluate(script, [WORDS_JS, texts, phrases])]


@pytest.mark.parametrize(("text", "phrase", "found"), CASES)
def test_the_live_search_finds_a_phrase_however_it_is_written(text, phrase, found):
    assert Index([text]).rows_with(phrase).tolist() == ([0] if found else [])


def test_the_offline_search_finds_and_marks_the_same(offline_search):
    for text, phrase, found in CASES:
        assert offline_search([text], [phrase]) == [{0: [found]} if found else {}], (text, phrase)


def test_whole_words_come_before_unfinished_ones(offline_search):
    texts = ["Theft, economy", "The economy"]
    assert Index(texts).rows_with("the").tolist() == list(offline_search(texts, ["the"])[0]) == [1]


def test_both_agree_on_mixtures_of_scripts_and_signs(offline_search):
    pieces = [
        *"aAbéßsﬁſİıςΣ1²½™.,…。-–¬'’ʼ_$(\\経済かがｶﾞก้경제كب्َक🙂𝐀𠀋",
        "\u0301",
        "\u3099",
        "\u00ad",
        "\u200c",
        "\u200d",
    ]
    pieces += [*" \n\t\u00a0\u2028\x1f\ufeff", "-\n", "\r\n", " " * 20, *"ab  " * 4]
    draw = random.Random(0)
    texts = ["".join(draw.choices(pieces, k=30)) for _ in range(200)]
    phrases = [text[(start := draw.randrange(25)) : start + draw.randint(1, 8)] for text in texts * 3]
    index, offline = Index(texts), offline_search(texts, phrases)
    assert sum(map(bool, offline)) > len(phrases) / 2
    for phrase, found in zip(phrases, offline, strict=True):
        assert index.rows_with(phrase).tolist() == list(found), phrase
        assert all(found.values()), phrase
