"""Scans, mail, news, books, chats and databases' exports: every word of the body is kept, and nothing else."""

import contextlib
import random
import zipfile
from email.message import EmailMessage

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topiccheck.corpus.read.documents import list_inputs, read_documents
from topiccheck.errors import InputError
from topiccheck.options import Options

from support import formats
from support.inputs import build, passages, saved, words
from support.notes import codes, note

WRITERS = {
    "alto.xml": formats.alto,
    "page.xml": formats.page,
    "mail.mbox": formats.mbox,
    "factiva.html": formats.factiva_page,
    "factiva.txt": formats.factiva_text,
    "europresse.html": formats.europresse,
    "book.txt": formats.gutenberg,
    "android.txt": formats.android_chat,
    "iphone.txt": formats.iphone_chat,
    "zoom.txt": formats.zoom_chat,
    "captions.txt": formats.zoom_captions,
    "telegram.json": formats.telegram,
    "telegram.html": formats.telegram_page,
    "openalex.json": formats.openalex,
    "pubmed.xml": formats.pubmed,
    "parlamint.txt": formats.parlamint,
}
BODIES = ["The café owners sail für Köln.\n\nThe naïve clerk is “très” late.", "The corn laws.", "The bank pays £5."]


def read(folder, name, content, notes=None, encoding=None):
    """The words and the other columns of each document, before any is cut or counted."""
    saved(folder, "parlamint-meta.tsv", formats.PARLAMINT_TABLE.encode(encoding or "utf-8"))
    options = Options(text="abstract" if name in ("openalex.json", "pubmed.xml") else "text", encoding=encoding)
    notes = [] if notes is None else notes
    [source] = list_inputs(saved(folder, name, content), options, [])
    return [(str(text).split(), record) for text, record in read_documents(source, True, options, notes, "all")]


def all_words(documents):
    return [word for found, _ in documents for word in found]


WORDS = ["navy", "café", "May 3, 1805", "From", "Note: this", "a < b", "12", "HD", "政府", "10:30", "x-y", "R&D", "=3D"]
SENTENCES = st.lists(st.sampled_from(WORDS), min_size=1, max_size=6).map(lambda some: f"The {' '.join(some)} sails.")
ARTICLES = st.lists(st.lists(SENTENCES, min_size=1, max_size=3).map("\n\n".join), min_size=1, max_size=4)


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=20)
@given(ARTICLES)
def test_every_word_of_the_body_is_kept(tmp_path_factory, name, bodies):
    documents = read(tmp_path_factory.getbasetemp(), name, WRITERS[name](bodies))
    assert all_words(documents) == " ".join(bodies).split()
    assert len(documents) == (1 if name in ("alto.xml", "page.xml") else len(bodies))


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("name", WRITERS)
def test_a_file_that_is_saved_again_is_never_silently_misread(tmp_path, name, encoding, line_end):
    content = WRITERS[name](BODIES)
    expected, again = read(tmp_path, name, content), content.replace("\n", line_end).encode(encoding)
    if name.endswith(".xml") and encoding == "cp1252":  # it then declares an encoding that it does not have
        with pytest.raises(InputError, match=r"line \d+.*--encoding"):
            read(tmp_path, name, again)
    else:
        assert read(tmp_path, name, again, notes := []) == expected or "encoding-guessed" in codes(notes)
        assert encoding == "cp1252" or "encoding-guessed" not in codes(notes)
    assert read(tmp_path, name, again, encoding=encoding) == expected


@pytest.mark.parametrize("name", WRITERS)
def test_a_damaged_file_raises_only_input_errors(tmp_path, name):
    whole, draw = WRITERS[name](BODIES).encode(), random.Random(name)
    for _ in range(60):
        content = bytearray(whole)
        for _ in range(draw.randint(1, 3)):
            place = draw.randrange(len(content) + 1)
            new = draw.choice([b"", draw.randbytes(1), b'"', b"\n", b"<", b":", b"9" * 12, b"[", b"\t"])
            content[place : place + draw.choice([0, 1, 1, 5, 40, len(content)])] = new
        with contextlib.suppress(InputError):
            assert all(isinstance(record, dict) for _, record in read(tmp_path, name, bytes(content)))


DATED = ["mail.mbox", "factiva.html", "factiva.txt", "europresse.html", "android.txt", "iphone.txt", "zoom.txt"]


@pytest.mark.parametrize("name", [*DATED, "telegram.json", "telegram.html"])
def test_each_document_has_its_own_date_and_origin(tmp_path, name):
    table = build(saved(tmp_path, f"2020-01-01 {name}", WRITERS[name](BODIES))).table
    assert table["date"].str[:10].tolist() == ["2010-05-13", "2010-05-14", "2010-05-15"]
    [origin] = {"source", "speaker", "from"} & set(table) - ({"from"} if "speaker" in table else set())
    assert set(table[origin]) == {{"source": "The Times", "speaker": "Ann", "from": "Zoë <z@example.org>"}[origin]}


def test_alto_joins_broken_words_with_or_without_the_whole_word(tmp_path):
    lines = [
        '<String CONTENT="maga" SUBS_TYPE="HypPart1" SUBS_CONTENT="magazine"/><HYP CONTENT="-"/>',
        '<String CONTENT="zine" SUBS_TYPE="HypPart2" SUBS_CONTENT="magazine"/>',
        '<String CONTENT="har"/><HYP CONTENT="¬"/>',
        '<String CONTENT="bour"/><String CONTENT="light" SUBS_TYPE="HypPart1"/><HYP CONTENT="-"/>',
        '<String CONTENT="house" SUBS_TYPE="HypPart2"/>',
    ]
    block = "".join(f"<TextLine>{line}</TextLine>" for line in lines)
    saved(tmp_path, "1.xml", f"<alto><TextBlock>{block}</TextBlock></alto>")
    saved(tmp_path, "mets.xml", "<mets><agent>library</agent></mets>")
    corpus = build(tmp_path)
    assert words(tmp_path) == ["magazine harbour lighthouse"]
    assert "mets.xml" in note(corpus, "files-left-out")


def test_a_message_gives_its_body_once_and_no_attachment(tmp_path):
    for name, plain in (("a.eml", True), ("b", False)):
        message = EmailMessage()
        message["From"], message["Date"] = "z@example.org", "Thu, 13 May 2010 09:30:00 +0000"
        if plain:
            message.set_content("nő sails", charset="iso-8859-2", cte="base64")
        message.add_alternative("<style>p {color: red}</style><p>corn laws</p>", subtype="html")
        message.add_attachment("gold", filename="notes.txt")
        saved(tmp_path, name, bytes(message))
    assert passages(build(tmp_path)) == ["nő sails", "corn laws"]


def test_a_chat_whose_dates_could_be_read_in_two_ways_leaves_them_as_written(tmp_path):
    chat = "[01.02.19, 21:30:05] Ann: navy\n\u200e[03.04.19, 09:30:05] Bo: \u200eimage omitted\n"
    chat += "[03.04.19, 09:31:00] Bo: corn"
    table = build(saved(tmp_path, "a.txt", chat)).table
    assert table["date"].tolist() == ["01/02/2019 21:30", "03/04/2019 09:31"]


def test_a_diary_is_no_chat(tmp_path):
    diary = "13/05/2010, 09:30 - navy\n14/05/2010, 09:30 - corn\n15/05/2010, 09:30 - Weather: rain\n"
    assert words(saved(tmp_path, "a.txt", diary)) == ["navy", "corn", "weather rain"]


def test_a_book_has_its_title_but_not_the_date_of_its_release(tmp_path):
    table = build(saved(tmp_path, "a.txt", formats.gutenberg(BODIES[:1])), split="paragraph").table
    assert table[["title", "author"]].to_numpy().tolist() == [["Tales", "Grey"]] * 2
    assert "date" not in table


def test_parlamint_joins_each_speech_to_its_row_in_a_folder_or_an_archive(tmp_path):
    files = {
        "2010/a.txt": formats.parlamint(BODIES),
        "2010/a-meta.tsv": formats.PARLAMINT_TABLE,
        "00README.txt": "About",
    }
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
            saved(tmp_path / "all", name, content)
    for source in ("all", "all.zip"):
        table = build(tmp_path / source).table
        assert table[["id", "Speaker_party"]].to_numpy().tolist() == [["XX.u1", "Red"], ["XX.u2", ""], ["XX.u3", "Red"]]


def test_pubmed_gives_the_articles_own_title_and_id(tmp_path):
    corpus = build(saved(tmp_path, "a.xml", formats.pubmed(BODIES[1:])), text=["title", "abstract"])
    assert passages(corpus)[0] == "On rum\n\nThe corn laws."
    assert corpus.table[["id", "year", "journal"]].iloc[0].tolist() == ["1", "1998", "The Lancet"]
    assert passages(build(tmp_path / "a.xml")) == BODIES[1:]


def test_openalex_in_a_data_frame_and_without_an_abstract():
    works = [{"abstract_inverted_index": index} for index in ({"laws": [1], "corn": [0, 2]}, None, '{"navy": [0]}')]
    corpus = build(works, text="abstract_inverted_index")
    assert passages(corpus) == ["corn laws corn", "navy"]
    assert "documents-dropped" in codes(corpus)


def test_a_books_number_is_no_year(tmp_path):
    book = formats.gutenberg(["The navy needs ships."])
    for name in ("pg1400.txt", "1404-0.txt", "1661.txt"):
        saved(tmp_path, name, book)
    saved(tmp_path, "1952 wallpaper.txt", f"Release Date: May 1999 [EBook #1952]\n{book}")
    corpus = build(tmp_path)
    assert "year" not in corpus.table
    assert "--meta" in note(corpus, "file-format")
    saved(tmp_path, "zola 1885.txt", book)
    corpus = build(tmp_path)
    assert corpus.table["year"].tolist() == ["", "", "", "", "1885"]
    assert "year-from-name" in codes(corpus)


def test_factiva_is_known_by_its_markup_in_any_language(tmp_path):
    article = (
        '<div class="article"><div class="article enArticle"><div id="hd">Ships</div><div>4 字</div>'
        "<div>2018 年 10 月 {0} 日 17:04</div><div>The Times</div><div>Copyright 2018</div>"
        '<p class="articleParagraph enarticleParagraph">The navy sails.</p>'
        "<p>文件 T000000020181007eea70000{0}</p></div></div>"
    )
    found = read(tmp_path, "a.html", f"<html><body>{article.format(7)}{article.format(8)}</body></html>")
    assert [(" ".join(text), own["date"], own["source"]) for text, own in found] == [
        ("The navy sails.", f"2018-10-0{day}", "The Times") for day in (7, 8)
    ]


def test_an_export_of_scans_gives_only_its_pages_with_whole_words(tmp_path):
    lines = ("The parlia¬", "ment and govern-", "ment")
    region = "".join(f"<TextLine><TextEquiv><Unicode>{line}</Unicode></TextEquiv></TextLine>" for line in lines)
    (tmp_path / "page").mkdir()
    saved(tmp_path / "page", "1.xml", f"<PcGts><Page><TextRegion>{region}</TextRegion></Page></PcGts>")
    saved(tmp_path, "log.txt", "Export started")
    saved(tmp_path, "metadata.xml", "<about><title>Letters</title></about>")
    corpus = build(tmp_path)
    assert words(tmp_path) == ["parliament government"]
    assert passages(corpus)[0].startswith("The parliament and")
    assert "log.txt" in note(corpus, "export-files")
    assert "files-left-out" not in codes(corpus)


@pytest.mark.parametrize(
    "stamp", ["\ufeff13.01.18, {} - ", "\ufeff\u200e[\ufeff13.01.18, {}] ", "\u200f13.01.18, {} - "]
)
def test_whatsapp_with_stray_marks_and_words_for_the_time_of_day(tmp_path, stamp):
    times = {"9:00 abends": "21:00", "12:30 nachts": "00:30", "9:00 vorm.": "09:00", "下午3:00": "15:00"}
    times |= {"9:00 p. m.": "21:00", "9:15": "09:15"}
    lines = [f"{stamp.format(time)}Ann: The image omitted her." for time in times]
    lines += [f"{stamp.format('9:15')}Bo: {said}" for said in ("image omitted", "live location shared", "\u200eWhy?")]
    found = read(tmp_path, "chat.txt", "\n".join(lines))
    assert [own["date"][-5:] for _, own in found[:-1]] == list(times.values())
    assert [" ".join(text) for text, _ in found] == ["The image omitted her."] * len(times) + ["Why?"]


def test_an_iphone_message_may_begin_with_the_mark_of_a_notice(tmp_path):
    said = [
        "Ann: \u200eNachrichten sind verschlüsselt.",
        "Ann: navy",
        "Ann: \u200eShips sail at dawn.",
        "Harbour group: \u200eDu hast das Bild geändert.",
        "Bo: corn",
        "Bo: \u200eSprachanruf, 3 Min.",
        "Ann: \u200eSprachanruf, 12 Min.",
        "Bo: \u200eBo hat die Gruppe verlassen.",
    ]
    chat = "".join(f"[13.01.18, 09:30:05] {line}\n" for line in said)
    assert passages(build(saved(tmp_path, "chat.txt", chat))) == ["navy", "Ships sail at dawn.", "corn"]
