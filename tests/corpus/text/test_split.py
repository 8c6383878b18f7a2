import random

import pytest

from topiccheck.build import build_corpus
from topiccheck.corpus.text.split import find_parts
from topiccheck.corpus.text.unspaced import can_segment
from topiccheck.errors import InputError
from topiccheck.options import Options

from support.inputs import build, passages, saved, warned
from support.notes import codes


def split_text(text, split):
    return [text[part] for part in find_parts(text, split, False)]


def parts(text, size):
    return [part.strip() for part in split_text(text, f"sentences:{size}")]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Mr. Pitt rose.", "The hon. Gentleman, J. Fox, sat down!", "“Is the U.S. Navy ready?”", "It cost 3.5 pounds."],
        ["the fleet sailed.", "the corn failed.", "who pays?"],
        ["Флот ушёл.", "Хлеб, т. е. зерно, дорог.", "¿Quién paga?"],
        ["जहाज़ चला।", "अनाज महँगा है।"],
    ],
)
def test_a_part_ends_with_a_sentence(sentences):
    assert parts(" ".join(sentences), 1) == sentences


def test_a_heading_ends_at_its_blank_line():
    assert parts("The Navy\n\nShips are\ndear.", 1) == ["The Navy", "Ships are\ndear."]


@pytest.mark.parametrize("between", ["\n", "\r\n\r\n"])
def test_a_near_paragraph_end_wins_over_a_nearer_sentence_end(between):
    paragraphs = [" ".join(["Ships sail far away now."] * count) for count in (14, 25, 21)]
    assert parts(between.join(paragraphs), 100) == paragraphs


def test_parts_are_near_their_size_and_lose_nothing():
    draw = random.Random(1)
    for _ in range(50):
        text = " ".join("Ships " + "sail " * draw.randrange(30) + "far." for _ in range(draw.randrange(10, 80)))
        found = split_text(text, "sentences:100")
        assert "".join(found) == text
        assert all(part.rstrip().endswith("far.") and 50 <= len(part.split()) <= 150 for part in found)


def test_a_text_without_stops_is_cut_between_words():
    assert [len(part.split()) for part in parts("ships " * 1000, 100)] == [100] * 10
    assert split_text(["ships", "sail", ".", "Corn", "grows", "."], "sentences:3")[1] == ["Corn", "grows", "."]
    assert parts("", 100) == [""]


def test_the_option_has_one_stored_form():
    given = ("sentences", " Sentences: 80", "sentence=80", 150, "paragraph")
    assert [Options(split=one).split for one in given] == ["sentences:100", *["sentences:80"] * 2, 150, "paragraph"]
    with pytest.raises(InputError, match="sentences"):
        Options(split="sentences:0")


def sentences(count, seed=0):
    """Ten words each."""
    draw = random.Random(seed)
    names = [a + b for a in ("ship", "corn", "gold", "land", "coal") for b in ("er", "ing", "ful", "less", "ward")]
    return " ".join(" ".join(draw.choices(names, k=10)).capitalize() + "." for _ in range(count))


@pytest.mark.parametrize(
    ("lengths", "n_rows"),
    [([90] * 4, 4), ([110] * 4, 44), ([5] * 100 + [300], 101), ([5] * 100 + [600], 160)],
)
def test_texts_are_cut_where_most_words_are_in_long_ones(lengths, n_rows):
    texts = [sentences(length, seed) for seed, length in enumerate(lengths)]
    corpus, options = build_corpus(texts, Options())
    assert len(corpus.table) == n_rows
    assert options.split == ("sentences:100" if n_rows > len(texts) else None)
    assert ("texts-cut" in codes(corpus)) == (n_rows > len(texts))
    assert build(texts, split="none").table["id"].tolist() == [str(row + 1) for row in range(len(texts))]


def test_the_default_goes_by_the_rows_that_are_kept_and_cuts_no_list_of_words():
    table = {"text": [sentences(500), sentences(9, 1), sentences(9, 2)], "kind": ["book", "note", "note"]}
    assert build(table, where="kind=note").table["id"].tolist() == ["2", "3"]
    assert len(build([sentences(200).lower().replace(".", "").split()]).table) == 1
    assert len(build([sentences(200).lower().replace(".", "")]).table) == 20


def test_a_copy_counts_once_wherever_its_cuts_fall():
    story = sentences(200)
    corpus = build([story, sentences(200, 1), f"{sentences(4, 2)} {story}"])
    assert set(corpus.table["dropped"][corpus.source == 2]) == {"copy"}
    assert set(corpus.source[corpus.rows]) == {0, 1}


def test_short_turns_of_a_transcript_need_no_warning(tmp_path):
    for name in "ab":
        saved(tmp_path, f"{name}.txt", f"Interviewer: Why?\nBo: {sentences(2)}\nInterviewer: And?\nBo: Corn.\n")
    corpus = build(tmp_path, language="en")
    assert corpus.table["speaker"].tolist() == ["Interviewer", "Bo"] * 4
    assert not warned(corpus)


@pytest.mark.skipif(not can_segment(), reason="needs the extra cjk")
def test_long_chinese_texts_are_cut_at_their_sentences():
    corpus = build(["海军需要更多的船只和水手。粮食的价格今年很贵。" * 150], language="zh", drop_copies=False)
    assert len(corpus.table) > 10
    assert all(text.endswith("。") for text in passages(corpus))
