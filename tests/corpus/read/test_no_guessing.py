"""What we do not know gets a question whose advice works, and no word or row goes on a weak guess."""

import json
import re
import zipfile

import pandas as pd
import pytest

from topiccheck.corpus.dates.column import read_dates
from topiccheck.errors import InputError
from topiccheck.live.preview import first_rows

from support.inputs import build, passages, saved, words
from support.notes import codes, note

TEXTS = ["the navy needs ships and sailors", "the corn laws hurt the poor"]
RECORDS = [{"year": 1805 + number, "body": text} for number, text in enumerate(TEXTS)]
QUESTION = "What, in your own words, is the most important problem that faces the country today?"
UNKNOWN = {
    "elements.xml": "<all><maker>scanner</maker>"
    + "".join(f"<item><body>{text}</body></item>" for text in TEXTS)
    + "</all>",
    "attributes.xml": "<all>" + "".join(f'<sms kind="sent" body="{text}"/>' for text in TEXTS) + "</all>",
    "markup.dat": "<ALL>\n" + "".join(f"<DOC><NO>a</NO><STORY>{text}</STORY></DOC>\n" for text in TEXTS) + "</ALL>",
    "wrapped.json": json.dumps({"status": [{"ok": 1}], "response": {"docs": RECORDS}}),
    "by_id.json": json.dumps(dict(zip("ab", RECORDS, strict=True))),
    "links.json": json.dumps([record | {"cites": ["https://example.org/W1"] * 9} for record in RECORDS]),
    "nested.jsonl": "\n".join(json.dumps({"post": record}) for record in RECORDS),
    "no_header.txt": "".join(f"speech{number}\t{text}\n" for number, text in enumerate(TEXTS)),
    "no_header.csv": "\n".join(TEXTS),
    "long_header.csv": pd.DataFrame({"Timestamp": ["2020-01-01", "2020-01-02"], QUESTION: TEXTS}).to_csv(index=False),
}


@pytest.mark.parametrize("in_folder", [False, True])
@pytest.mark.parametrize("name", UNKNOWN)
def test_the_advice_in_a_question_gives_every_text(tmp_path, name, in_folder):
    source = saved(tmp_path, name, UNKNOWN[name])
    source = tmp_path if in_folder else source
    with pytest.raises(InputError) as refusal:
        build(source)
    advice = re.search(r'Try --text (?:"(.*)"|(\S*\w))', str(refusal.value))
    assert passages(build(source, text=advice[1] or advice[2])) == TEXTS


@pytest.mark.parametrize("name", ["elements.xml", "wrapped.json", "no_header.txt"])
def test_the_start_page_suggests_what_gives_every_text(tmp_path, name):
    source = saved(tmp_path, name, UNKNOWN[name])
    assert passages(build(source, text=first_rows(source)["suggested"]["text"])) == TEXTS


@pytest.mark.parametrize(
    ("name", "content", "parts"),
    [
        ("a.txt", "BEGIN:VCALENDAR\nSUMMARY:navy\nEND:VCALENDAR\n", "SUMMARY"),
        ("a.yaml", "- title: navy\n  body: corn\n", "title, body"),
        ("a.conllu", "# sent_id = 1\n1\tnavy\tnavy\tNOUN\t_\t_\t0\troot\t_\t_\n", "CoNLL-U"),
    ],
)
def test_other_structures_are_refused_unless_they_are_to_be_read_as_they_are(tmp_path, name, content, parts):
    for source in (saved(tmp_path, name, content), tmp_path):
        with pytest.raises(InputError, match=f"{parts}.*--verbatim"):
            build(source)
    assert "navy" in build(tmp_path, verbatim=True).vocabulary


def test_a_text_in_pieces_of_which_some_are_objects():
    assert passages(build([{"text": ["the na", {"type": "bold", "text": "vy"}]}])) == ["the navy"]


def test_a_note_beside_many_tables_is_not_taken_for_the_corpus(tmp_path):
    saved(tmp_path, "search.txt", "what I searched for")
    for name in "ab":
        saved(tmp_path, f"{name}.csv", "text\nnavy\n")
    assert words(tmp_path) == ["navy", "navy"]
    assert "search.txt" in note(build(tmp_path), "files-not-tables")


def test_a_cell_that_says_text_is_no_header(tmp_path):
    with pytest.raises(InputError, match="It has: kind, body"):
        build(saved(tmp_path, "a.csv", "kind,body\nphoto,navy\ntext,corn laws\nphoto,gold\n"))


def labelled(first, second, ending="."):
    return "".join(f"{label}: The navy needs ships{ending}\n\n" for label in (first, second) * 3)


@pytest.mark.parametrize("labels", [("Brexit", "Inflation"), ("Climate Change", "Foreign Policy"), ("PRO", "CONTRA")])
def test_headings_stay_words_until_speakers_are_asked_for(tmp_path, labels):
    saved(tmp_path, "a.txt", labelled(*labels))
    corpus = build(tmp_path, split="paragraph")
    assert passages(corpus)[0] == f"{labels[0]}: The navy needs ships."
    assert labels[1] in note(corpus, "labels-kept")
    assert build(tmp_path, by="speaker").table["speaker"].tolist() == list(labels * 3)


@pytest.mark.parametrize("evidence", [("Interviewer", "Anna"), ("Ann Lee", "Mary Okafor"), ("Anna", "Ben", "?")])
def test_evident_speakers_are_taken_unless_the_user_says_no(tmp_path, evidence):
    saved(tmp_path, "a.txt", labelled(*evidence))
    corpus = build(tmp_path, split="paragraph")
    assert corpus.table["speaker"].tolist() == list(evidence[:2] * 3)
    assert "--verbatim" in note(corpus, "file-format")
    assert passages(build(tmp_path, verbatim=True)) == [labelled(*evidence).strip()]


def test_the_rows_under_a_surveys_header_can_be_kept(tmp_path):
    path = saved(tmp_path, "a.csv", "id,text\nx,Open-Ended Response\ny,navy\n")
    assert "survey-header" in codes(build(path))
    assert [len(build(path, verbatim=verbatim).table) for verbatim in (False, True)] == [1, 2]


def cues(*texts, numbered=True):
    return "WEBVTT\n\n" + "".join(
        f"{n}\n" * numbered + f"00:01.000 --> 00:02.000\n{text}\n\n" for n, text in enumerate(texts)
    )


def test_no_guest_of_a_meeting_speaks_as_the_interviewer(tmp_path):
    guests = ["Ann Lee (she/her)", "iPhone", "jane doe", "+44 7700 900123", "Dr. Ray | Room 2"]
    said = ["Interviewer: So.", "Interviewer: Why?", "unnamed voice"]
    said += [cue for guest in guests for cue in (f"{guest}: navy", "Interviewer: corn")]
    corpus = build(saved(tmp_path, "a.vtt", cues(*said)), where="speaker!=Interviewer")
    assert corpus.table["speaker"].tolist() == ["", *guests]
    assert passages(corpus) == ["unnamed voice", *["navy"] * 5]


@pytest.mark.parametrize("form", ["{}: navy\n", "{}: navy\nand corn\n\n", "{}  0:03\nnavy\n\n"])
def test_nor_does_one_in_a_typed_transcript(tmp_path, form):
    guests = ["Ann Lee (she/her)", "Ann Lee (she/her)", "iPhone", "jane doe"]
    text = "".join(form.format(name) for guest in guests for name in ("Interviewer", guest))
    assert build(saved(tmp_path, "a.txt", text), where="speaker!=Interviewer").table["speaker"].tolist() == guests


@pytest.mark.parametrize("numbered", [False, True])
def test_a_number_in_a_cue_is_text_and_a_ruby_reading_is_not(tmp_path, numbered):
    text = cues("It was in\n1984", "1985", "that <ruby>navy<rt>nay-vee</rt></ruby> came", numbered=numbered)
    assert passages(build(saved(tmp_path, "a.vtt", text))) == ["It was in 1984 1985 that navy came"]


def test_a_stray_byte_in_utf_8_is_refused_with_its_line(tmp_path):
    with pytest.raises(InputError, match=r"(?i)line 4, is not valid UTF-8"):
        build(saved(tmp_path, "a.csv", "text\nGröße\nBürger\n".encode() + b"caf\xe9\n"))


def test_half_an_emoji_is_no_reason_to_refuse_a_file(tmp_path):
    posts = "text\nGröße 😀\n".encode() + b"late \xf0\x9f\x98 again\ncut \xf0\x9f\n"
    assert [text.split() for text in passages(build(saved(tmp_path, "a.csv", posts)))] == [
        ["Größe", "😀"],
        ["late", "again"],
        ["cut"],
    ]


def tei(body, source=""):
    return f"<TEI><teiHeader><sourceDesc>{source}</sourceDesc></teiHeader><text><p>{body}</p></text></TEI>"


@pytest.mark.parametrize(("encoding", "text"), [("ISO-8859-2", "nő szép"), ("ISO-8859-15", "cœur"), ("KOI8-R", "флот")])
def test_xml_is_read_as_it_declares(tmp_path, encoding, text):
    content = f'<?xml version="1.0" encoding="{encoding}"?>{tei(text)}'
    for actual in (encoding, "utf-8"):
        corpus = build(saved(tmp_path, "a.xml", content.encode(actual)))
        assert passages(corpus) == [text]
        assert "encoding-guessed" not in codes(corpus)


@pytest.mark.parametrize(
    ("source", "date"),
    [
        ('<origDate notBefore="1401" notAfter="1600">15th c.</origDate>', ""),
        ('<date notAfter="1600">before 1600</date>', ""),
        ('<date from="1805-05" to="1806"/>', "1805-05"),
        ('<bibl><title>England from <date when="1066"/></title><date when="1848"/></bibl>', "1848"),
    ],
)
def test_the_date_of_an_edition(tmp_path, source, date):
    assert build(saved(tmp_path, "a.xml", tei("navy", source))).table["date"].tolist() == [date]


def test_an_edition_reads_as_its_editor_chose(tmp_path):
    body = (
        "eu<choice><am>q</am><ex>er</ex></choice>y <app><rdgGrp><rdg>wrong</rdg></rdgGrp><rdgGrp><rdg>worse</rdg>"
        "<lem>right</lem></rdgGrp></app> <app><note>remark</note><rdg>first</rdg><rdg>second</rdg></app>"
    )
    assert passages(build(saved(tmp_path, "a.xml", tei(body)))) == ["euery right first"]


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def word_file(folder, body):
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    style = '<w:style w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style>'
    with zipfile.ZipFile(folder / "a.docx", "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
        archive.writestr("word/styles.xml", f"<w:styles {namespace}>{style}</w:styles>")
        archive.writestr("word/document.xml", f"<w:document {namespace}><w:p>{body}</w:p></w:document>")
    return folder / "a.docx"


@pytest.mark.parametrize(
    "body",
    [
        f"<w:r><w:txbxContent><w:p>{run('navy')}</w:p></w:txbxContent></w:r>{run('corn')}",
        f"<w:r><w:ruby><w:rt>{run('nay')}</w:rt><w:rubyBase>{run('navy')}</w:rubyBase></w:ruby></w:r>{run(' corn')}",
        run("navy ") + run("hidden ", "<w:vanish/>") + run("corn", '<w:vanish w:val="0"/>'),
        run("navy ") + run("hidden ", '<w:rStyle w:val="Secret"/>') + run("corn"),
    ],
)
def test_a_word_file_gives_what_its_reader_sees(tmp_path, body):
    assert words(word_file(tmp_path, body)) == ["navy corn"]


def test_a_word_file_with_an_embedded_body_is_refused(tmp_path):
    word_file(tmp_path, run("navy") + "<w:altChunk/>")
    with pytest.raises(InputError, match="save it again"):
        build(tmp_path)


def test_a_wrapped_line_of_an_abstract_is_no_tag(tmp_path):
    content = "TY  - JOUR\nAB  - navy\nUK - ships\nER - visits\nER  -\n\nTY - JOUR\nAB - corn\nPY - 1805\nER -\n"
    corpus = build(saved(tmp_path, "a.ris", content), text="AB")
    assert passages(corpus) == ["navy UK - ships ER - visits", "corn"]


def test_no_bibtex_entry_is_lost(tmp_path):
    entries = "".join(
        f"@{kind}{{a,\n abstract = {{navy}}\n}}\n" for kind in ("Conference Paper", "book-chapter", "misc ")
    )
    assert words(saved(tmp_path, "a.bib", entries), text="abstract") == ["navy"] * 3
    with pytest.raises(InputError, match="line 10"):
        build(saved(tmp_path, "a.bib", entries + "article{b,\n abstract = {corn}\n}\n"), text="abstract")


@pytest.mark.parametrize(
    "months",
    [
        "Jän. Febr. Mrz. Apr. Mai Juni Juli Aug. Sept. Okt. Nov. Dez.",
        "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc.",
        "ene feb mar abr may jun jul ago set oct nov dic",
        "gen feb mar apr mag giu lug ago set ott nov dic",
        "jan fev mar abr mai jun jul ago set out nov dez",
        "jan feb mrt apr mei jun jul aug sep okt nov dec",
        "januari februari mars april maj juni juli augusti september oktober november december",
        "sty lut marca kwi maja cze lip sie wrz paź lis gru",
        "янв. февр. марта апр. мая июня июля авг. сент. окт. нояб. дек.",
    ],
)
def test_every_month_is_read(months):
    dates = read_dates(pd.Series([f"5. {month} 2018" for month in months.split()]), "date", None)
    assert [dates.labels()[code] for code in dates.codes] == [f"2018-{month:02}-05" for month in range(1, 13)]


@pytest.mark.parametrize("label", ["Mr. de la Rue (her son, aged 40)", "Dr Anna Maria van der Berg", "Tom [off mic]"])
def test_a_long_label_does_not_go_to_the_speaker_before(tmp_path, label):
    text = f"{labelled('Anna', 'Interviewer')}{label}: The corn laws.\n\nThe bank pays.\n\nIn gold."
    corpus = build(saved(tmp_path, "a.txt", text), split="paragraph")
    assert corpus.table["speaker"].tolist()[5:7] == ["Interviewer", label]


@pytest.mark.parametrize("split", [None, "paragraph"])
def test_subtitles_without_speakers_are_cut_where_a_sentence_ends(tmp_path, split):
    said = ["the navy needs more ships and", "the sailors want pay."] * 15
    corpus = build(saved(tmp_path, "a.vtt", cues(*said)), split=split, drop_copies=False)
    assert passages(corpus) == [" ".join(said[:10])] * 3
