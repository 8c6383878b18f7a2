"""News exports, markup and transcripts."""

import io
import zipfile

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topiccheck.build import build_corpus, encode_corpus
from topiccheck.corpus.read.formats.reader import FileReader
from topiccheck.corpus.read.markup import without_markup
from topiccheck.corpus.read.notices import split_notices
from topiccheck.corpus.read.tagged import dialect_of, tagged_records
from topiccheck.corpus.text.rules import Rules
from topiccheck.errors import InputError
from topiccheck.options import Options

from support.inputs import build, passages, saved, texts, words
from support.notes import note

BODIES = ["The navy sails.\n\nGREY: It is a café.", "Corn laws."]


def nexis(bodies):
    return "Download Request: All\nTerms: ships\n\n" + "".join(
        f"\n          {n} of 9 DOCUMENTS\n\n\n          The Times\n\n          May {n}, 2010 Monday\n"
        f"          Edition 1\n\nHead\nline {n}\n\nBYLINE: Fox\n\nLENGTH: 9 words\n\n{body}\n\nGRAPHIC: A picture\n\n"
        "LOAD-DATE: June 1, 2011\n\n          Copyright 2010 Times Ltd\n          All Rights Reserved\n"
        for n, body in enumerate(bodies, 1)
    )


def segmented_nexis(bodies):
    return "".join(
        f"{n} of 9 DOCUMENTS\n\n   Copyright 2010 Times\n\nThe Times\n(A blog)\n{n}. Mai 2010\n\nLENGTH: 9 words\n"
        f"HEADLINE: Head line {n}\n\nBODY:\n\n{body}\n\nLANGUAGE: ENGLISH\nSUBJECT: SHIPS (90%)\n\n"
        for n, body in enumerate(bodies, 1)
    )


def dutch_nexis(bodies):
    return "".join(
        f"   Dokument {n} von 9\n\n   The Times\n\n   {n}. Mai 2010\n\n   May {n}, 2010\n\nLENGTE: 9 words\n\n"
        f"KOP: Head line {n}\n\nAUTEUR: FOX\n\nTEKST:\n\n\n{body}\n\nPUB-TYPE: Paper\n\nTAAL: Dutch\n\n"
        for n, body in enumerate(bodies, 1)
    )


def nexis_uni(bodies):
    return "Job Number: 1\n\n1. Head line 1\n\nJan 1, 2009 to Jan 1, 2011\n\n" + "".join(
        f"Head line {n}\n\nThe Times\n\nMay {n}, 2010 Monday 9:20 AM GMT\n\nCopyright 2010 Times\n\nLength:\xa09 words"
        f"\n\nBody\n\n{body}\n\nClassification\n\nLanguage: ENGLISH\n\nLoad-Date: June 1, 2011\n\nEnd of Document\n\n"
        for n, body in enumerate(bodies, 1)
    )


def proquest(bodies):
    records = [
        f"Document {n} of 9\n\nHead line {n}\n\nhttp://example.org\n\nAbstract: None available.\n\n"
        f"Full text: {body}\n\nSubject: Ships\n\nPublication title: The Times; London\n\n"
        f"Publication date: May {n}, 2010\n\nProQuest document ID: {n}"
        for n, body in enumerate(bodies, 1)
    ]
    parts = ["", "Table of contents\n\n1. Head line 1", *records, "Contact us at: http://example.org"]
    return f"\n\n{'_' * 60}\n\n".join(parts)


NEWS = [nexis, segmented_nexis, dutch_nexis, nexis_uni, proquest]


def word_file(text):
    document = docx.Document()
    for paragraph in text.split("\n\n"):
        document.add_paragraph(paragraph)
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-16", "\r\n"), ("utf-8-sig", "\r")])
@pytest.mark.parametrize("export", NEWS)
def test_a_news_export_gives_an_article_a_row(tmp_path, export, encoding, line_end):
    corpus = build(saved(tmp_path, "a.TXT", export(BODIES).replace("\n", line_end).encode(encoding)))
    assert passages(corpus) == BODIES
    expected = [[f"2010-05-0{n}", "The Times", f"Head line {n}"] for n in (1, 2)]
    assert corpus.table[["date", "source", "headline"]].to_numpy().tolist() == expected


def test_exports_in_a_folder_keep_their_own_dates_and_can_add_their_headlines(tmp_path):
    saved(tmp_path, "download_2020-01-01.docx", word_file(nexis_uni(BODIES)))
    saved(tmp_path, "more.txt", proquest(["Gold."]))
    corpus = build(tmp_path, text=["headline", "text"])
    assert corpus.table["id"].tolist() == ["download_2020-01-01.docx:1", "download_2020-01-01.docx:2", "more.txt:1"]
    assert corpus.table["date"].tolist() == ["2010-05-01", "2010-05-02", "2010-05-01"]
    assert passages(corpus)[2] == "Head line 1\n\nGold."


def test_a_proquest_record_without_full_text_gives_its_abstract(tmp_path):
    text = proquest(["Gold."]).replace("Abstract: None available.\n\nFull text:", "Abstract:")
    assert words(saved(tmp_path, "a.txt", text)) == words(tmp_path / "a.txt", text="abstract") == ["gold"]


def tei(body, prologue=""):
    return (
        f'{prologue}<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc><titleStmt><title>Edition</title>'
        '</titleStmt><publicationStmt><date when="1700"/></publicationStmt><sourceDesc><bibl><title>Letters</title>'
        '<author>Grey <date>1764</date></author><date>1890</date></bibl><bibl><date when="1805-05-03"/></bibl>'
        f"</sourceDesc></fileDesc></teiHeader><text><body>{body}</body></text></TEI>"
    )


def test_tei_is_read_as_its_editor_reads_it(tmp_path):
    body = (
        '<p>The light-\n <lb break="no"/>house at the <hi>H</hi>arbour<note>illegible</note> saw\n a <choice>\n'
        "<sic>vessell</sic> <corr>vessel</corr>\n</choice>s <del>not</del>caf&eacute;.</p><lg><l>One</l><l>two</l></lg>"
    )
    corpus = build(saved(tmp_path, "a.xml", tei(body)), split="paragraph")
    assert passages(corpus) == ["The lighthouse at the Harbour saw a vessels café.", "One two"]
    assert corpus.table[["date", "author", "title"]].iloc[0].tolist() == ["1805-05-03", "Grey 1764", "Letters"]


def test_a_gloss_and_an_editors_register_are_not_text(tmp_path):
    body = "<p>The <ruby><rb>navy</rb><rt>nay-vee</rt></ruby> sails.</p>"
    register = "<listPerson><person><persName>Grey</persName></person></listPerson>"
    for name, text in {"a.xml": tei(body + register), "a.html": f"<html>{body}"}.items():
        assert passages(build(saved(tmp_path, name, text))) == ["The navy sails."]


def test_tei_gives_turns_and_keeps_what_stands_between_them(tmp_path):
    body = '<u who="#grey">navy</u><p>prose</p><sp><speaker>Fox.</speaker><stage>aside</stage><l>corn</l></sp>'
    corpus = build(saved(tmp_path, "a.xml", tei(body)), split="paragraph")
    assert passages(corpus) == ["navy", "prose", "corn"]
    assert corpus.table["speaker"].tolist() == ["grey", "", "Fox"]


def test_the_users_table_comes_before_a_files_own_columns(tmp_path):
    saved(tmp_path, "a.xml", tei('<u who="#grey">navy</u>'))
    table = build(tmp_path, meta={"id": ["a"], "date": [1999], "speaker": ["Pitt"]}, by="speaker").table
    assert table[["id", "date", "speaker"]].to_numpy().tolist() == [["a.xml", "1999", "Pitt"]]


def test_xml_reads_no_other_file_and_multiplies_no_entity(tmp_path):
    other, dtd = saved(tmp_path, "other.txt", "gold"), saved(tmp_path, "a.dtd", '<!ENTITY far "bread">')
    entities = f'<!ENTITY out SYSTEM "{other.as_uri()}"><!ENTITY own "corn"><!ENTITY many "&own;&own;">'
    prologue = f'<!DOCTYPE TEI SYSTEM "{dtd.as_uri()}" [{entities}]>'
    include = f'<include xmlns="http://www.w3.org/2001/XInclude" href="{other.as_uri()}" parse="text"/>'
    found = words(saved(tmp_path, "a.xml", tei(f"<p>navy &out; &far; &own; &many; {include}</p>", prologue)))
    assert found == ["navy corn"]


def test_damaged_xml_is_refused_or_named(tmp_path):
    with pytest.raises(InputError, match=r"not well-formed XML .*line 1"):
        build(saved(tmp_path, "a.xml", tei("<p>navy")))
    saved(tmp_path, "b.txt", "corn")
    assert "password: a.xml" in note(build(tmp_path), "files-left-out")


def test_other_xml_gives_a_row_for_the_element_that_is_named(tmp_path):
    items = '<item id="a"><year>1805</year><Body>navy <i>s</i>hips</Body></item><item id="b"><year>1806</year></item>'
    path = saved(
        tmp_path, "a.xml", f'<all paper="Times">{items}<item id="c"><Body><p>corn</p><p>laws</p></Body></item></all>'
    )
    corpus = build(path, text="body")
    assert passages(corpus) == ["navy ships", "corn\n\nlaws"]
    assert corpus.table[["id", "year", "all.paper"]].to_numpy().tolist()[:2] == [
        ["a", "1805", "Times"],
        ["b", "1806", "Times"],
    ]
    assert words(path, text="all") == ["navy ships corn laws"]
    with pytest.raises(InputError, match='no element "speech"'):
        build(path, text="speech")


def test_a_web_page_loses_its_scripts_and_menus(tmp_path):
    page = (
        '<html><head><title>News</title><meta name="date" content="1805-05-03"></head><nav>home</nav>'
        f"<script>var x</script><p>The <b>n</b>avy<sup>1</sup><p>{'<font>' * 400}corn<br>laws</html><p>gold"
    )
    corpus = build(saved(tmp_path, "a.htm", page), split="paragraph")
    assert passages(corpus) == ["The navy 1", "corn\nlaws", "gold"]
    assert corpus.table[["title", "date"]].iloc[0].tolist() == ["News", "1805-05-03"]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ('<jats:p>CO<jats:sub>2</jats:sub> <jats:x a:b="c" d:e="f" />rose</jats:p><jats:p>fast', "CO2 rose\n\nfast"),
        ("R&amp;amp;D isn&amp;#39;t &lt;b&gt;new&lt;/b&gt;", "R&D isn't new"),
        ("<p>aged <five and p<0.05, x &gt; y</p>", "aged <five and p<0.05, x > y"),
        ("navy<CopyrightInformation>Pty Ltd</CopyrightInformation>", "navy"),
        ("<i>one</i>\n\ntwo<br/>three", "one\n\ntwo\nthree"),
        *((text, text) for text in ("a<b and c>d", "<grey@navy.org> <laughs> <3", "R&D; a&b=c&copy=1 &nosuch;")),
    ],
)
def test_markup_in_a_cell(cell, expected):
    assert passages(build({"text": [cell, "navy"]}, stopwords="none"))[0] == expected


TURNS = [("Ann Lee", "Why the navy?"), ("P1", "For ships."), ("Ann Lee", "And corn?"), ("P1", "The point is: bread.")]


def typed(turns, form="{0}: {1}\n"):
    return "".join(form.format(*turn) for turn in turns)


def webvtt(turns):
    cue = "cue {0}\n00:01.000 --> 00:02.000 align:start\n<v {0}><i>{1}</i></v>\n\nNOTE a\nremark\n\n"
    return "WEBVTT\nKind: captions\n\nSTYLE\n::cue {{ color: red }}\n\n" + typed(turns, cue)


def srt(turns):
    return typed(turns, "1\n00:00:01,000 --> 00:00:02,000\n{0}: {1}\n\n")


TRANSCRIPTS = {
    "a.txt": typed(TURNS),
    "tabs.txt": typed(TURNS, "{0}:\t{1}\n"),
    "timed.txt": typed(TURNS, "[00:01:02] {0}: {1}\n\n"),
    "above.txt": typed(TURNS, "{0}  0:03\n{1}\n\n"),
    "a.docx": word_file(typed(TURNS, "{0} (01:02): {1}\n\n")),
    "a.vtt": webvtt(TURNS),
    "a.srt": srt(TURNS),
}


@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_a_transcript_has_speakers(tmp_path, name):
    corpus = build(saved(tmp_path, name, TRANSCRIPTS[name]))
    assert list(zip(corpus.table["speaker"], passages(corpus), strict=True)) == TURNS
    for split in ("paragraph", "sentences", None):
        corpus = build(tmp_path, where="speaker!=ann lee", split=split)
        assert corpus.table["id"].tolist() == [f"{name}#2", f"{name}#4"]
        assert corpus.source.tolist() == [0, 0]
    assert words(tmp_path) == ["navy", "ships", "corn", "point bread"]
    assert words(tmp_path, split="none") == ["navy ships corn point bread"]


def test_a_transcript_in_a_cell_is_cut_when_its_speakers_are_asked_for():
    assert words([typed(TURNS)], where="speaker=P1") == ["ships", "point bread"]


def test_cues_are_joined_into_turns_and_rolling_captions_count_once(tmp_path):
    cues = ["<v Ann>the navy", "needs ships", "<v Bo>1805\n\ncorn"]
    text = "WEBVTT\n\n" + "".join(f"00:01.000 --> 00:02.000\n{cue}\n\n" for cue in cues)
    assert passages(build(saved(tmp_path, "a.vtt", text))) == ["the navy needs ships", "1805 corn"]
    cues = [" \nnavy<00:00:01.500><c> ships</c>", "navy ships\n ", "navy ships\ncorn<00:00:01.500><c> laws</c>"]
    text = "WEBVTT\n\n" + "".join(f"00:01.000 --> 00:02.000\n{cue}\n\n" for cue in cues)
    assert words(saved(tmp_path, "a.vtt", text)) == ["navy ships corn laws"]


def test_the_fields_of_letters_are_no_speakers(tmp_path):
    saved(tmp_path, "a.txt", "From: Grey\nSubject: navy\n\nships\n\nFrom: Fox\nSubject: corn\n\nlaws\n")
    assert "speaker" not in build(tmp_path, split="paragraph").table


def test_a_result_stored_before_these_rules_keeps_its_own(tmp_path):
    saved(tmp_path, "a.txt", typed(TURNS) + "<jats:p>R&D in 5G</jats:p>")
    corpus, options = build_corpus(tmp_path, Options(more_stopwords="bre*"))
    vocabulary, new = ["lee", "jats", "r&d", "bread"], ("drop_markup", "short_names", "stop_patterns")
    old = {name: value for name, value in corpus.rules.items() if name not in new}
    cut = [encode_corpus(tmp_path, options, vocabulary, Rules.of(rules)).tokens for rules in (old, corpus.rules)]
    assert [texts(tokens, vocabulary) for tokens in cut] == [["lee lee bread jats jats"], ["r&d"]]


def test_words_strict_format(tmp_path):
    body = "<w:body><w:p><w:r><w:t>navy</w:t></w:r></w:p></w:body>"
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
        namespace = "http://purl.oclc.org/ooxml/wordprocessingml/main"
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{namespace}">{body}</w:document>')
    assert words(tmp_path / "a.docx") == ["navy"]


WORDS = st.sampled_from(
    ["navy", "café", "May 3, 1805", "Body", "Note: this", "a < b", "12", "ER", "政府", "NOTE", "x-y"]
)
SENTENCES = st.lists(WORDS, min_size=1, max_size=6).map(lambda some: f"The {' '.join(some)} sails.")
ARTICLES = st.lists(st.lists(SENTENCES, min_size=1, max_size=4).map("\n\n".join), min_size=1, max_size=5)


def records(text, name="a.txt"):
    return FileReader(Options(), typed=True).records(io.BytesIO(text.encode()), name, "")


def ris(bodies):
    return "".join(f"1.\nTY  - JOUR\nAB  - {body}\nER  -\nNL  - Journal\n\nLink to it\n\n" for body in bodies)


@pytest.mark.parametrize("space", ["\xa0", "\u202f"])
def test_unbreakable_spaces_hide_no_label(tmp_path, space):
    for export in [*NEWS, ris]:
        path = saved(tmp_path, "a.txt", export(["Navy ships.", "Corn laws."]).replace(" ", space))
        assert words(path, text="AB" if export is ris else "text") == ["navy ships", "corn laws"]
    for text in (typed(TURNS, "{0} : {1}\n"), srt(TURNS), webvtt(TURNS)):
        corpus = build(saved(tmp_path, "a.txt", text.replace(" ", space)))
        assert list(zip(corpus.table["speaker"], passages(corpus), strict=True)) == TURNS


@given(ARTICLES)
def test_no_article_or_reference_is_lost(bodies):
    for export in NEWS:
        assert [record["text"] for record in records(export(bodies))] == bodies
    text = io.StringIO(ris(bodies))
    assert [one["AB"] for one in tagged_records(text, dialect_of(text))] == [" ".join(one.split()) for one in bodies]


@given(st.lists(SENTENCES, min_size=4, max_size=12))
def test_no_turn_is_lost(spoken):
    turns = [(("Ann Lee", "P1")[number % 2], text) for number, text in enumerate(spoken)]

    def speeches(turns):
        return tei("".join(f'<u who="{who}">{text.replace("<", "&lt;")}</u>' for who, text in turns))

    for form in (typed, webvtt, srt, speeches):
        found = records(form(turns))[0]["text"]
        assert list(zip(found.speakers, found.texts, strict=True)) == turns


WHOLE = [*(export(BODIES) for export in NEWS), ris(BODIES), typed(TURNS), webvtt(TURNS), srt(TURNS)]
WHOLE += [
    tei('<u who="a">b<choice><sic/></choice></u><lb/>'),
    '<?xml version="1.0"?><a><text>b</text></a>',
    "<html><p>a",
]


@pytest.mark.parametrize("whole", WHOLE, ids=range(len(WHOLE)))
@given(st.data())
def test_a_damaged_file_raises_only_input_errors(whole, data):
    start, length = data.draw(st.integers(0, len(whole))), data.draw(st.integers(0, 400))
    text = whole[:start] + data.draw(st.text("<>/&;:#\n -a1\0\ue000", max_size=5)) + whole[start + length :]
    try:
        assert records(text)
        assert len(split_notices(without_markup(text, "a")[0])[0]) <= 2 * len(text)
        if dialect := dialect_of(stream := io.StringIO(text)):
            assert all(tagged_records(stream, dialect))
    except InputError as error:
        assert str(error).startswith(("a.txt", "a "))  # noqa: PT017


@pytest.mark.parametrize("export", [nexis, segmented_nexis, dutch_nexis])
def test_a_foreign_label_within_an_article_is_text(export):
    body = "The navy sails.\n\nTEXT: Ships are wanted.\n\nTITRE: a word.\n\nSo it ends."
    assert [record["text"] for record in records(export([body]))] == [body]


def test_nexis_uni_may_label_its_fields_in_german():
    text = nexis_uni(["Gold."]).replace("Classification\n\nLanguage:", "Sprache:")
    assert [(record["text"], record["language"]) for record in records(text)] == [("Gold.", "ENGLISH")]
