"""Blocks are planted in texts of random words, so the truth is the same texts without them."""

import random
import re

import numpy as np
import pandas as pd
import pytest

from topiccheck.build import encode_corpus
from topiccheck.corpus.spans import SHORTEST_BLOCK, blanked
from topiccheck.corpus.text.lookup import locate
from topiccheck.corpus.text.repeats import block_hashes, coded
from topiccheck.corpus.text.rules import Rules
from topiccheck.corpus.text.unspaced import can_segment
from topiccheck.corpus.uncounted import block_table, counted_texts
from topiccheck.kernels import blocks as kernel
from topiccheck.options import Options

from support.inputs import build, texts, warned, words
from support.notes import codes, note

FOOTER = (
    "© 2019 Promoted by the general secretary on behalf of the Harbour Party, 39 Quay Street. Subscribe to our "
    "newsletter, follow our campaign, and read the privacy policy at www.harbour.example.org/privacy."
)
MENU = (
    "Home\nAbout us\nNews\nSpeeches\nEvents\nPublications\n\nResearch\nStatistics\nCareers\nContact\nSearch\nSite map"
)
WORDS = [a + b + c for a in ("bar", "cor", "dul", "fen", "gim") for b in "aeiou" for c in ("nd", "st", "mp", "lk")]
HAN = [chr(0x4E00 + 7 * number) for number in range(300)]


def prose(count, length, seed=1, choices=WORDS, gap=" ", stop=". "):
    draw = random.Random(seed)

    def sentence():
        return gap.join(draw.choices(choices, k=draw.randrange(5, 12))).capitalize() + stop

    return ["".join(sentence() for _ in range(length // 8)).strip() for _ in range(count)]


def on_every_other(plain, pattern):
    return [pattern.format(text, number=number) if number % 2 else text for number, text in enumerate(plain)]


@pytest.mark.parametrize("length", [16, 200, 2000])
@pytest.mark.parametrize("pattern", [f"{{}}\n\n{FOOTER}", f"{{}} {FOOTER}", f"{MENU}\n{{}}\n{FOOTER}"])
def test_a_planted_block_leaves_the_same_passages_and_words(length, pattern):
    plain = prose(40 if length > 1000 else 1200, length)
    planted = on_every_other(plain, pattern)
    expected, found = build(plain), build(planted)
    assert found.table.equals(expected.table)
    assert texts(found.tokens, found.vocabulary) == texts(expected.tokens, expected.vocabulary)
    kept = pd.Series(found.texts.take(range(len(found.table)))).groupby(found.source).agg(" ".join)
    assert [text.split() for text in kept] == [text.split() for text in planted]
    assert block_table(found)["texts"].tolist() == [len(plain) // 2] * (1 + (MENU in pattern))
    assert "blocks-removed" not in codes(expected)


def test_the_user_is_shown_a_block_and_can_put_it_back():
    planted = on_every_other(prose(40, 80), f"{{}}\n{FOOTER}")
    corpus = build(planted)
    assert block_table(corpus)[["kind", "texts", "text"]].to_numpy().tolist() == [["repeated", 20, FOOTER]]
    said = note(corpus, "blocks-removed")
    assert all(part in said for part in ("1 block ", FOOTER[:40], "--cleanup none"))
    share = 20 * len(FOOTER.split()) / len(" ".join(planted).split())
    assert int(re.search(r"(\d+)%", said)[1]) == pytest.approx(100 * share, abs=3)
    assert FOOTER[:20] not in note(build(planted, no_texts=True), "blocks-removed")
    for cleanup in ("none", "strict"):
        assert "newsletter" in build(planted, cleanup=cleanup).vocabulary


def test_a_block_may_differ_in_dates_pages_and_line_breaks():
    plain, draw = prose(24, 80), random.Random(1)
    months, days = ["January", "March", "May", "June", "July", "October"], ["Monday", "Friday", "Sunday", "Tuesday"]

    def stamp():
        date = f"{draw.choice(days)}, {draw.choice(months)} {draw.randrange(1, 29)}, {draw.randrange(1990, 2020)}"
        line = f"Page {draw.randrange(99)} of 99. Copied from the harbour archive on {date} for private study\nand for"
        return f"{line} no other purpose.".replace("\n", draw.choice(["\n", " ", "\r\n"]))

    assert words([f"{text} {stamp()}" for text in plain]) == words(plain)


def test_a_block_across_paragraphs_drops_out_quietly():
    plain = prose(20, 80)
    corpus = build([f"{MENU}\n\n{text}" for text in plain], split="paragraph")
    assert corpus.table["dropped"].tolist() == ["repeated block", "repeated block", ""] * 20
    assert texts(corpus.tokens, corpus.vocabulary) == words(plain)
    assert not warned(corpus)
    stored = counted_texts(corpus.texts.take(range(60)), range(60), corpus.uncounted)
    assert [text.strip() for text in stored if text.strip()] == plain


@pytest.mark.skipif(not can_segment(), reason="needs the extra cjk")
@pytest.mark.parametrize("length", [100, 3000])
def test_a_block_in_a_script_without_spaces(length):
    plain = prose(24, length, choices=HAN, gap="", stop="。")
    footer, slogan = (
        "本网站所刊载的信息不代表本网观点，未经书面授权禁止转载摘编复制及建立镜像。",
        "新时代中国特色社会主义思想。",
    )
    assert words(on_every_other(plain, "{}" + footer), language="zh") == words(plain, language="zh")
    assert build(on_every_other(plain, "{}" + slogan), language="zh").uncounted is None


def test_a_few_short_posts_under_a_long_footer_are_no_copies():
    plain = prose(60, 8)
    assert words(on_every_other(plain, f"{{}}\n{FOOTER} {MENU}")) == words(plain)


def test_a_notice_is_warned_of_only_if_it_is_counted():
    notice = "© 2019 Harbour Press Ltd. All rights reserved. Published under a Creative Commons licence."
    planted = [f"{text} {notice}" for text in prose(20, 80)]
    assert (warned(build(planted)), warned(build(planted, cleanup="none"))) == ([], ["notices-kept"])


def test_a_refrain_stays():
    corpus = build([f"{text} God save the harbour and all who sail from it." for text in prose(60, 80)])
    assert corpus.uncounted is None
    assert "harbour" in corpus.vocabulary


def test_pages_that_share_only_a_long_menu_are_no_copies():
    [menu], plain = prose(1, 500, seed=2), prose(300, 64)
    pages = [f"{menu}\n{text}" for text in plain[:37]] + plain[37:]
    assert "copy_of" in build(pages, cleanup="none").table
    assert words(pages) == words(plain)


@pytest.mark.parametrize("count", [6, 30])
@pytest.mark.parametrize("drop_copies", [True, False])
def test_reprints_are_copies_and_no_block(count, drop_copies):
    [story], bylines = prose(1, 300, seed=2), prose(count, 8, seed=3)
    plain = [f"{byline} {story}" for byline in bylines] + [story] * 3 + prose(100, 200)
    corpus = build(on_every_other(plain, f"{{}}\n{FOOTER}"), drop_copies=drop_copies)
    assert corpus.table["copy_of"].tolist() == ["", *["1"] * (count + 2), *[""] * 100]
    assert corpus.table.equals(build(plain, drop_copies=drop_copies).table)
    assert block_table(corpus)["text"].tolist() == [FOOTER]


def test_replies_lose_what_they_quote_and_the_first_post_keeps_it():
    posts, replies = prose(3, 40), prose(30, 40, seed=2)
    quoted = ["\n".join(f"> {line}" for line in post.split(". ")) for post in posts]
    thread = [f"On Monday, Ann wrote:\n{quoted[number % 3]}\n\n{reply}" for number, reply in enumerate(replies)]
    assert words(posts + thread) == words(posts + replies)
    assert block_table(build(posts + thread))[["kind", "texts"]].to_numpy().tolist() == [["quoted", 30]]


def test_lines_that_quote_no_other_text_stay():
    blog = [f"> {quotation}\n\n{own}" for quotation, own in zip(prose(20, 40), prose(20, 40, seed=2), strict=True)]
    assert words(blog) == words(blog, cleanup="none")


def test_blocks_are_learned_only_from_the_rows_that_are_kept():
    table = {"text": on_every_other(prose(40, 80), f"{{}} {FOOTER}"), "party": ["a", "b"] * 20}
    corpus = build(table, where="party=a")
    assert (corpus.uncounted, corpus.rules["blocks"]) == (None, "")


def test_a_single_new_text_loses_the_blocks_of_the_rules():
    corpus, [new] = build(on_every_other(prose(40, 80), f"{{}} {FOOTER}")), prose(1, 80, seed=5)
    cut = encode_corpus([f"{FOOTER}\n{new}"], Options(), corpus.vocabulary, Rules.of(corpus.rules))
    assert counted_texts(cut.texts.take([0]), [0], cut.uncounted)[0].strip() == new
    assert "Promoted" not in str(corpus.rules)


def test_the_hashes_that_results_store_do_not_change():
    line = "one two three four five six seven eight nine ten eleven twelve 13"
    found = block_hashes(coded(f"{text} {line}" for text in prose(5, 40)), np.ones(5, int))
    assert found.tolist() == [95343308819720]


def test_blanking_keeps_every_place():
    assert blanked("ships and corn", [(0, 2, 0), (6, 9, 1)]) == "  ips     corn"


@pytest.mark.parametrize(
    "handle", ["@ann_lee", ".@Ann", "@ann.bsky.social", "@ann@mast.example", "u/ann-lee", "(/u/ann_lee)", "@ann's"]
)
def test_a_handle_is_no_word(handle):
    corpus = build([text := f"{handle} ships sail, says {handle}"])
    assert texts(corpus.tokens, corpus.vocabulary) == ["ships sail says"]
    assert "1 text" in note(corpus, "handles-removed")
    assert [text[start:end] for start, end, _ in locate(text, corpus.rules, {"ann", "sail"})] == ["sail"]


def test_what_only_looks_like_a_handle_stays():
    plain = ["corn @ market, menu/drinks, #ships, 10 u/min, write to ann@example.org today"]
    assert words(plain) == words(plain, cleanup="none")
    assert words(["@ann ships"], cleanup="none") == ["ann ships"]


def test_the_methods_name_the_length_that_the_kernel_looks_for():
    assert SHORTEST_BLOCK * kernel.WORD == kernel.RUN
