import random

import pytest

from topiccheck.corpus.text.split import split_text
from topiccheck.errors import InputError
from topiccheck.options import Options


def parts(text, size):
    return [part.strip() for part in split_text(text, f"sentences:{size}", False)]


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
        found = split_text(text, "sentences:100", False)
        assert "".join(found) == text
        assert all(part.rstrip().endswith("far.") and 50 <= len(part.split()) <= 150 for part in found)


def test_a_text_without_stops_is_cut_between_words():
    assert [len(part.split()) for part in parts("ships " * 1000, 100)] == [100] * 10
    assert split_text(["ships", "sail", ".", "Corn", "grows", "."], "sentences:3", False)[1] == ["Corn", "grows", "."]
    assert parts("", 100) == [""]


def test_the_option_has_one_stored_form():
    given = ("sentences", " Sentences: 80", "sentence=80", 150, "paragraph")
    assert [Options(split=one).split for one in given] == ["sentences:100", *["sentences:80"] * 2, 150, "paragraph"]
    with pytest.raises(InputError, match="sentences"):
        Options(split="sentences:0")
