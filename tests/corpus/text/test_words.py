import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from topiccheck.errors import InputError

from support.inputs import binary, build, saved, texts, words
from support.notes import codes, note


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (unicodedata.normalize("NFD", "Café ÉTÉ") + " café", "café été café"),
        ("Флот ΛΌΓΟΣ λόγος", "флот λόγος λόγος"),
        ("हिन्दी भाषा اَلْعَرَبِيَّة", "हिन्दी भाषा العربية"),
        ("Straße Congreſs ﬁeld İstanbul", "straße congress field istanbul"),
        ("Majesty’s 'ships' O'Connell's don’t", "majesty ships o'connell don't"),
        ("corn-laws—trade/war, par\u00adliament", "corn laws trade war parliament"),
        ("1805 19th £5 x co2 3.14", "co2"),
        ('<p class="a">ships&nbsp;caf&eacute;<br/>&c. <grey@navy>', "ships café grey navy"),
    ],
)
def test_words_are_whole_and_have_one_spelling(text, expected):
    assert words([text], stopwords="none") == [expected]


@given(st.lists(st.text("abAB .,-\n", max_size=30), max_size=5))
def test_words_agree_with_a_plain_tokenizer(texts):
    expected = [" ".join(re.findall("[ab]{2,}", text.lower())) for text in ["ab", *texts]]
    assert words(["ab", *texts], stopwords="none") == [text for text in expected if text]


def test_the_english_list_keeps_subjects():
    assert words(["The member of this State hasn't an act or a bill"]) == ["member state act bill"]


@pytest.mark.parametrize(
    "content",
    [
        "the\nCafé\n",
        "word\r\nthe\r\n\r\n café \r\n".encode("utf-16"),
        '"the", "café"',
        "# mine\nthe café | why",
        b"the;caf\xe9",
    ],
)
def test_stop_word_files_replace_our_list(tmp_path, content):
    assert words(["the café of a word"], stopwords=saved(tmp_path, "stop.txt", content)) == ["of word"]


def test_stop_words_from_a_workbook_or_a_list(tmp_path):
    assert words(["whig navy fleet"], stopwords=saved(tmp_path, "stop.xlsx", binary("to_excel"))) == ["fleet"]
    assert words(["whig navy"], stopwords={"Whig"}) == ["navy"]


def test_phrases_may_hold_stop_words_and_stop_at_punctuation(tmp_path):
    phrases = saved(tmp_path, "phrases.txt", "Corn Laws\nhouse of commons\nhouse of\nlaws of war\nSt. Domingo\n")
    text = "The CORN-laws of war, the House of\nCommons's corn. Laws of St. Domingo house"
    assert words([text], phrases=phrases) == ["corn_laws war house_of_commons corn laws st_domingo house"]


def test_words_that_the_user_cut_are_taken_as_they_are():
    assert words(["The U.S. 1805 x"], pretokenized=True) == ["U.S. 1805 x"]
    assert words([["New York", "Corn", "laws"]], phrases=["corn laws"]) == ["New_York corn_laws"]
    assert words(["海军需要船只和水手"], tokenizer=lambda text: [text[:2], text[2:4]]) == ["海军 需要"]
    with pytest.raises(InputError, match="must return a list"):
        build(["ships"], tokenizer=str.lower)


@pytest.mark.parametrize(
    "link",
    ["https://t.co/cYfK4", "(HTTP://a.org/b-c?d=ef)", "www.gov.uk/tax", "pic.twitter.com/Ab3", "https:/…", "bbc.co.uk",
     "grey@navy.gov.uk", "doi:10.1000/abc", "10.1016/j.cell", "ftp://files/old"],
)  # fmt: skip
def test_no_piece_of_a_link_is_a_word(link):
    assert words([f"ships {link} corn.Laws U.S./Canada"]) == ["ships corn laws canada"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("govern-\nment par-  \r\n  lia-\nment", "government parliament"),
        ("Regie¬\nrung Ver⸗\nfassung of\u00ad\nfice GOVERN-\nMENT", "regierung verfassung office government"),
        ("Anglo-\nSaxon corn-\nlaws corn-laws", "anglo saxon corn laws corn laws"),
        ("tax-\nfree tax free pre-\nand post-war", "tax free tax free pre post war"),
        ("con- tinue continue fa-\n\nvour favour ships- sailors", "continue continue favour favour ships sailors"),
    ],
)
def test_broken_words_are_joined_and_compounds_are_not(text, expected):
    assert words([text]) == words([text], split=99) == [expected]


def test_more_stop_words_add_to_ours(tmp_path):
    file = saved(tmp_path, "more", "Said\nHon.\n")
    for more in ("said,hon", "Said hon.", ["said", "hon"], {"said", "hon"}, file, str(file), [str(file), "the"]):
        assert words(["The hon. member said"], more_stopwords=more) == ["member"]
    assert words(["The hon. member said"], more_stopwords="said", stopwords=["hon"]) == ["the member"]


def test_a_mistyped_file_of_stop_words_is_no_stop_word():
    for name in ("stop.txt", "lists/stop", ["said", "my stop.csv"]):
        with pytest.raises(InputError, match="does not exist"):
            build(["ships"], more_stopwords=name)
    assert ": stoplist." in note(build(["ships said"], more_stopwords="stoplist,said"), "unused-stop-words")


def test_strict_cleanup_follows_the_paper():
    text = "wing flow lift drag shock co2 mph aaah o'clock "
    corpus = build([text + "once", text, "wing flow"], cleanup="strict")
    assert sorted(corpus.vocabulary) == ["drag", "flow", "lift", "shock", "wing"]
    assert corpus.table["dropped"].tolist() == ["", "", "fewer than 5 tokens"]


def test_split_parts_have_their_own_ids_and_share_a_source():
    frame = {"id": ["a", "b", "c"], "year": [1, 2, 3], "text": ["ships\nsail\r\n \r\n\r\ncorn", "", "gold"]}
    corpus = build(frame, split="paragraph")
    assert corpus.table["id"].tolist() == ["a#1", "a#2", "b#1", "c#1"]
    assert corpus.table["year"].tolist() == ["1", "1", "2", "3"]
    assert corpus.source.tolist() == [0, 0, 1, 2]
    assert corpus.excerpts == ["ships sail", "corn", "gold"]
    assert build(["ships " * 31], split=10).table["tokens"].tolist() == [10, 10, 11]
    assert "no-paragraphs" in codes(build(["ships\ncorn"], split="paragraph"))


def test_long_texts_without_blank_lines_are_named():
    long = "ships sail\n" * 300
    text = note(build([long, f"Title\n\n{long}", f"{long}\n{long}", "short"], split="paragraph"), "uncut-texts")
    assert all(part in text for part in ("2 long texts", "50%", ": 1#1, 2#2."))


def test_short_names_are_words_and_numbers_are_not():
    text = "5G 4g 3D 2FA R&D's AT&T-led Smith&Sons 19th 1990s 10km 500g 5m 10am 6d 2020"
    assert words([text]) == ["5g 4g 3d 2fa r&d at&t led smith sons"]


def test_a_stop_word_may_be_a_pattern():
    corpus = build(
        ["RT @quillfox: #Navy quillfox economy, Economics #corn taxes"], more_stopwords="@*,rt,ECONOM*,#n*,zz*"
    )
    assert texts(corpus.tokens, corpus.vocabulary) == ["quillfox corn taxes"]
    assert ": zz*." in note(corpus, "unused-stop-words")
    assert words([["@grey", "navy", "*"]], stopwords=["@*", "*"]) == ["navy"]


def test_a_phrase_may_be_a_pattern():
    found = words(["Carbon taxes, a carbon tax, carbon. Tax carbon", "taxes"], phrases=["carbon tax*"])
    assert found == ["carbon_taxes carbon_tax carbon tax carbon", "taxes"]
