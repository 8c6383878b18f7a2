import sys

import pytest

from topiccheck.build import build_corpus
from topiccheck.corpus.text.languages import known
from topiccheck.errors import InputError
from topiccheck.options import Options

from support.inputs import build, said, warned, words
from support.notes import note

# A sentence, and its words that are no function words.
SENTENCES = {
    "en": ("The state has not given work to all of the people who want it", "state given work people want"),
    "es": (
        "El estado no tiene el poder de dar trabajo y empleo a todos los que lo piden",
        "estado poder dar trabajo empleo piden",
    ),
    "fr": (
        "Lorsqu'il parle de l'État, c'est pour le droit et la personne qu’elle défend",
        "parle état droit personne défend",
    ),
    "de": (
        "Die Würde des Menschen würde ohne das Recht und die Zeit nicht bestehen",
        "Würde menschen recht zeit bestehen",
    ),
    "it": ("Lo stato non ha dato il lavoro che è nell'interesse della nazione", "stato dato lavoro interesse nazione"),
    "pt": ("O estado não deu o trabalho que é do povo e dos seus filhos", "estado deu trabalho povo filhos"),
    "nl": ("De staat heeft het werk niet aan de mensen van ons land gegeven", "staat werk mensen land gegeven"),
    "ru": ("Человек и его жизнь были для нас не только делом, но и миром", "человек жизнь делом миром"),
    "pl": ("Państwo nie jest dla nas tylko pracą, ale także domem", "państwo pracą domem"),
    "tr": ("IRAK ve İstanbul için bu Türkiye'nin bir işi değil", "ırak istanbul türkiye işi"),
    "sv": ("Staten har inte gett arbete till dem som är här", "staten gett arbete"),
    "el": ("Το κράτος δεν είναι για τον λαό και την εργασία", "κράτος λαό εργασία"),
    "ar": ("إن العَمَل في الدولـــة هو من حق الشعب", "العمل الدولة حق الشعب"),
    "he": ('הוא לא דיבר על שָׁלוֹם עם צה"ל', 'דיבר שלום צה"ל'),
    "zh": ("我们的政府需要船只和水手，但是没有经济。", "政府 需要 船只 水手 经济"),
    "ja": ("海軍には船と船員が必要です。これは政府の法律でした。", "海軍 船 船員 必要 政府 法律"),
    "th": ("รัฐบาลและประชาชนของเราจะไม่มีเศรษฐกิจ", "รัฐบาล ประชาชน เศรษฐกิจ"),
}
RELEASED = """af ar bg bn br ca cs da de el en eo es et eu fa fi fr ga gl gu ha he hi hr hu hy id it ja ko ku la lt lv
mr ms nl no pl pt ro ru sk sl so st sv sw th tl tr uk ur vi yo zh zu"""
ENGLISH = "The war was not the end of it, and a man may die for his hat. "
GERMAN = "Die Flotte war nicht in dem Hafen, und man hat sie auch nie gesehen. "


@pytest.mark.parametrize("code", SENTENCES)
def test_the_language_is_noticed_and_only_its_function_words_go(code):
    sentence, content = SENTENCES[code]
    corpus, options = build_corpus([sentence], Options())
    assert options.language == code
    assert words([sentence]) == words([sentence], language=code) == [content]
    assert f"(--language {code})" in note(corpus, "language-noticed")


def test_every_released_code_is_taken_and_names_are_too():
    assert set(RELEASED.split()) <= set(known())
    assert {build_corpus(["ships"], Options(language=name))[1].language for name in ("FR", "fr_CA", "French")} == {"fr"}
    with pytest.raises(InputError, match=r"no stop words for .*codes: af"):
        build(["ships"], language="elvish")
    assert words(["i aran"], language="elvish", stopwords=["i"]) == ["aran"]


def test_the_commonest_removed_words_are_named():
    notes = note(build(["the ships of the king and of the queen"]), "stop-words")
    assert "6 of the 9 words in the texts, most often: the, of, and." in notes


@pytest.mark.parametrize("texts", [[ENGLISH] * 9 + [GERMAN], [ENGLISH * 9 + GERMAN]], ids=["documents", "sentences"])
def test_each_sentence_of_a_mixed_corpus_loses_its_own_stop_words(texts):
    corpus, options = build_corpus(texts, Options())
    assert options.language == "en,de"
    assert "German (about 9%" in note(corpus, "mixed-languages")
    assert " ".join(words(texts)) == "war end man die hat " * 9 + "flotte hafen gesehen"
    assert words(texts, language="en, de") == words(texts)


def test_a_language_that_the_texts_contradict_is_obeyed_with_a_warning():
    corpus = build([GERMAN], language="en")
    assert "und" in corpus.vocabulary
    assert "--language de." in note(corpus, "other-language")
    assert "--language en,de." in note(build([ENGLISH] * 3 + [GERMAN], language="en"), "other-language")
    assert not said(build([GERMAN * 2], language="de").notes)


def test_texts_without_function_words_get_no_foreign_language():
    corpus, options = build_corpus(["laplace equation x y de rham et al cohomology " + "manifold " * 99], Options())
    assert (options.language, said(corpus.notes)) == ("en", "")
    assert "language-assumed" in warned(build(["இந்த அரசு மக்கள் மற்றும் வேலை"]))


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        ("de", "Straße STRASSE Maße Masse MASSE Apfel Äpfel", "straße straße maße masse masse apfel äpfel"),
        ("fr", "état Etat ETAT marché Marche cœur cœur coeur etre", "état état état marché marche cœur cœur cœur"),
        ("fr", "aujourd'hui quoiqu'on jusqu’à prud'homme d'Artagnan", "prud'homme artagnan"),
        ("el", "νόμος νομός νόμος ΝΟΜΟΣ καὶ τῶν", "νόμος νομός νόμος νόμος"),
        ("ru", "ёлка елка ёлка за́мок замок край краи ещё еще", "ёлка ёлка ёлка замок замок край краи"),
        ("ar", "الإسلام الاسلام الإسلام الى", "الإسلام الإسلام الإسلام"),
        ("fa", "کتاب كتاب کتاب", "کتاب کتاب کتاب"),
        ("ro", "țară ţară țară si", "țară țară țară"),
        ("la", "virtus uirtus virtūs virtus", "virtus virtus virtus virtus"),
        ("ga", "na hÉireann i mBaile d'obair", "éireann baile obair"),
        ("uk", "сім’я сімʼя", "сім'я сім'я"),
        ("en", "ＧＤＰ ❤️love 𝐛𝐨𝐥𝐝 _emphasis_", "gdp love bold emphasis"),
    ],
)
def test_spellings_of_one_word_are_one_and_look_as_the_corpus_writes_them(code, text, expected):
    assert words([text], language=code) == [expected]


def test_words_that_have_spaces_already_are_not_cut_again():
    assert words(["气候变化 经济发展 政府"]) == ["气候变化 经济发展 政府"]


def test_unspaced_text_is_split_by_its_words():
    corpus = build(["政府需要船只水手经济" * 6], split=10)
    assert corpus.table["tokens"].tolist() == [10, 10, 10]
    assert corpus.passages([0]) == ["政府需要船只水手经济" * 2]


@pytest.mark.parametrize("code", ["zh", "ja", "th"])
def test_without_the_extra_unspaced_text_points_to_it(code, monkeypatch):
    monkeypatch.setitem(sys.modules, "icu4py", None)
    with pytest.raises(InputError, match=r"\[cjk\].*--pretokenized"):
        build([SENTENCES[code][0]])
    assert "1 document " in note(build([SENTENCES[code][0], "ships", "corn"]), "unspaced-script")
