import csv
import io
import random

import pytest

from topiccheck.corpus.read.tables import read_table
from topiccheck.errors import InputError
from topiccheck.options import Options

from support.inputs import build, saved, words
from support.notes import note

PIECES = ["navy", "corn laws", "1805", " ", '"', '"', '""', "'", ",", ", ", ";", "\t", "\n", "\n\n", "é"]


def random_table(draw, banned):
    """A header and rows, some of them short. Each row has a key, which is its first or second cell."""
    pieces = [piece for piece in PIECES if not set(piece) & set(banned)]
    width, place, form = draw.randint(2, 5), draw.choice([0, 0, 1]), draw.choice(["{}", "d{}", "WOS:{:05}"])
    header = ["text", "a", "b", "c"][: width - 1]
    header.insert(place, "key")
    rows = []
    for number in range(draw.randint(1, 12)):
        row = ["".join(draw.choices(pieces, k=draw.randint(0, 4))) for _ in range(width - 1)]
        row.insert(place, form.format(number))
        rows.append(row[: draw.randint(2, width)] if draw.random() < 0.2 else row)
    return header, rows


def read(tmp_path, content):
    notes = []
    return read_table(saved(tmp_path, "table.csv", content), Options(), "text", notes), notes


@pytest.mark.parametrize("quoted", [True, False])
@pytest.mark.parametrize("separator", ["\t", ",", ";"])
def test_a_random_table_gives_every_row_or_is_refused(tmp_path, separator, quoted):
    draw, n_read, n_tables = random.Random(f"{separator}{quoted}"), 0, 100
    for _ in range(n_tables):
        header, rows = random_table(draw, "" if quoted else separator + "\n")
        if quoted:
            style = draw.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
            csv.writer(buffer := io.StringIO(), delimiter=separator, quoting=style).writerows([header, *rows])
        content = buffer.getvalue() if quoted else "".join(separator.join(row) + "\n" for row in [header, *rows])
        try:
            table, _ = read(tmp_path, content)
        except InputError:
            continue
        n_read += 1
        assert table["key"].tolist() == [row[header.index("key")] for row in rows], content
        if quoted:
            assert table["text"].tolist() == [row[header.index("text")].strip() for row in rows], content
    assert n_read >= n_tables * (0.95 if quoted or separator == "\t" else 0.1)


@pytest.mark.parametrize(
    "content",
    [
        'PT\tTI\ttext\tPY\nJ\t"Open\tnavy\t2010\t\nJ\tPlain\tcorn\t2011\t\nJ\tA 12"\tgold\t2012\t\n',
        'name\ttext\tnote\nann\t"navy\tx\nbob\tcorn\ncy\tgold"\tx\n',
        'name\ttext\nann\t"navy\nbob\tcorn\ncy\tgold"\n',
    ],
)
def test_a_pair_of_stray_quotes_does_not_join_rows(tmp_path, content):
    table, notes = read(tmp_path, content)
    assert len(table) == 3
    assert "line 2" in note(notes, "quote-as-text")


@pytest.mark.parametrize("style", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_rows_that_were_saved_as_single_cells_get_their_columns_back(tmp_path, separator, style):
    texts = ["navy, fleet; ship", 'the "corn" laws', "gold\n\nsilver", "rum, tea", "salt; wine", "wool"]
    rows = [["id", "text", "year"], *([f"d{n}", text, str(1800 + n)] for n, text in enumerate(texts))]
    cells = []
    for row in rows:
        csv.writer(line := io.StringIO(), delimiter=separator, quoting=csv.QUOTE_NONNUMERIC).writerow(row)
        cells.append([line.getvalue().rstrip() if row is not rows[0] else separator.join(row)])
    csv.writer(buffer := io.StringIO(), delimiter="|", quoting=style).writerows(cells)
    table, notes = read(tmp_path, buffer.getvalue())
    assert table[["id", "text", "year"]].values.tolist() == rows[1:]
    assert note(notes, "rows-in-quotes")


def test_texts_that_lack_their_other_cells_are_not_taken_for_whole_rows(tmp_path):
    texts = ["navy, fleet", "corn", "gold, silver, tin", "rum, tea", "salt, wine", "wool"]
    table, _ = read(tmp_path, "text,note\n" + "".join(f'"{text}"\n' for text in texts))
    assert table["text"].tolist() == texts


def test_a_pair_of_stray_quotes_between_commas_is_refused(tmp_path):
    with pytest.raises(InputError, match="line 2: a quotation mark opens a cell and takes in the rows"):
        read(tmp_path, 'id,text\n1,"navy\n2,corn\n3,gold"\n4,rum\n')


@pytest.mark.parametrize("separator", ["\t", ","])
def test_paragraphs_in_quotes_stay_one_text_without_a_warning(tmp_path, separator):
    text = "The fleet sailed.\n\tIt was lost, with\n1,000 men, in\n1805, the year of Trafalgar."
    table, notes = read(tmp_path, f'id{separator}text\n1{separator}"{text}"\n2{separator}corn\n')
    assert (table["text"].tolist(), notes) == ([text, "corn"], [])


def test_a_single_column_keeps_empty_texts_and_the_lines_that_a_program_quoted(tmp_path):
    table, notes = read(tmp_path, 'text\n"navy\ncorn"\n""\n\n"gold, silver"\n')
    assert table["text"].tolist() == ["navy\ncorn", "", "gold, silver"]
    assert "line 2" in note(notes, "quote-spans-lines")


def test_stray_quotes_in_a_single_column_lose_no_row(tmp_path):
    path = saved(tmp_path, "a.csv", 'text\nrum\n"navy\ncorn\ngold"\ntea\n')
    with pytest.raises(InputError, match=r"line 3: .*--verbatim"):
        build(path)
    assert words(path, verbatim=True) == ["rum", "navy corn gold", "tea"]
