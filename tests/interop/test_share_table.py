import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import topiccheck as tc
from topiccheck.interop.recognise import read_inputs
from topiccheck.options import Options

from support.notes import note
from support.peers import planted, shares_of, true_shares

SHARES = np.array([[0.5, 0.25, 0.25], [1, 0, 0], [0.125, 0.125, 0.75], [0.2, 0.7, 0.1], [0.3, 0.3, 0.4]])
IDS, YEARS = ["007", "NA", "c d", "é", "-e"], [1805, 1806, 1807, 1807, 1809]
PLAIN = pd.DataFrame(SHARES)
R = PLAIN.set_axis(["V1", "V2", "V3"], axis=1).set_axis(range(1, 6))
NAMED = PLAIN.add_prefix("topic_")
FULL = NAMED.assign(id=IDS, year=YEARS, score=[0.5, 0.1, 0.9, 0.3, 0.3])[["id", "year", *NAMED, "score"]]
WORDY = FULL.rename(columns={"topic_0": "Navy", "topic_1": "Corn laws", "topic_2": "Ireland"})
LONG = NAMED.set_axis([1, 2, 3], axis=1).assign(document=IDS).melt("document", var_name="topic", value_name="gamma")


def saved(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def read(tmp_path, content, **options):
    if isinstance(content, str | bytes):
        (tmp_path / "model").write_bytes(content if isinstance(content, bytes) else content.encode())
        content = tmp_path / "model"
    return read_inputs(content, None, None, Options(**options))[0][0]


TABLES = {
    "pandas": (PLAIN.to_csv(), None, None),
    "pandas without its index": (PLAIN.to_csv(index=False), None, None),
    "pandas, read back": (pd.read_csv(io.StringIO(PLAIN.to_csv())), None, None),
    "no header": (PLAIN.to_csv(index=False, header=False), None, None),
    "no header, with ids": (PLAIN.set_axis(IDS).to_csv(header=False), IDS, None),
    "no header, with tabs and row numbers": (PLAIN.to_csv(header=False, sep="\t"), None, None),
    "no header, with decimal commas": (PLAIN.to_csv(index=False, header=False, sep=";", decimal=","), None, None),
    "savetxt": (saved(lambda file: np.savetxt(file, SHARES)), None, None),
    "npy": (saved(lambda file: np.save(file, SHARES)), None, None),
    "write.csv": (R.to_csv(quoting=2), None, ["V1", "V2", "V3"]),
    "write.csv2": (R.set_axis(IDS).to_csv(sep=";", decimal=","), IDS, ["V1", "V2", "V3"]),
    "write.table": (R.set_axis(IDS).to_csv(sep=" ", quoting=2, index_label=False), IDS, ["V1", "V2", "V3"]),
    "make.dt": (
        R.add_prefix("Topic").rename_axis("docnum").assign(year=YEARS).to_csv(),
        None,
        ["TopicV1", "TopicV2", "TopicV3"],
    ),
    "from 1": (PLAIN.set_axis([1, 2, 3], axis=1).to_csv(index=False), None, ["1", "2", "3"]),
    "BERTopic's names": (PLAIN.set_axis(["0_a_b", "1_c", "2_d"], axis=1).to_csv(), None, ["0_a_b", "1_c", "2_d"]),
    "columns out of order": (NAMED.iloc[:, [2, 0, 1]].to_csv(), None, None),
    "metadata": (FULL.to_csv(index=False), IDS, None),
    "metadata and an index": (FULL.to_csv(), IDS, None),
    "words for topics": (WORDY.drop(columns="score").to_csv(index=False), IDS, ["Navy", "Corn laws", "Ireland"]),
    "one topic renamed": (
        FULL.drop(columns="score").rename(columns={"topic_2": "Navy"}),
        IDS,
        ["topic_0", "topic_1", "Navy"],
    ),
    "title and blank rows": (
        "Shares\n\n" + FULL.to_csv(index=False).replace("\nNA", "\n,,,,,\n\nNA"),
        IDS,
        None,
    ),
    "Unicode text": (FULL.to_csv(index=False, sep="\t").encode("utf-16"), IDS, None),
    "percentages": (NAMED.map("{:.1%}".format).to_csv(index=False), None, None),
    "blanks for zeros": (NAMED.replace(0, np.nan).to_csv(na_rep="NA"), None, None),
    "weights": ((NAMED * np.arange(2, 7)[:, None]).to_csv(), None, None),
    "xlsx": (saved(lambda file: FULL.to_excel(file, index=False, startrow=2)), IDS, None),
    "parquet": (saved(FULL.to_parquet), IDS, None),
    "JSON Lines": (FULL.to_json(orient="records", lines=True), IDS, None),
    "tidytext": (LONG.to_csv(index=False), IDS, ["1", "2", "3"]),
    "frame": (FULL.set_index("id"), IDS, None),
    "polars": (pl.from_pandas(FULL), IDS, None),
    "sparse": (sparse.csr_matrix(SHARES), None, None),
    "lists": (SHARES.tolist(), None, None),
}


@pytest.mark.parametrize(("content", "ids", "labels"), TABLES.values(), ids=TABLES)
def test_tables_as_tools_write_them(tmp_path, content, ids, labels):
    model = read(tmp_path, content)
    np.testing.assert_allclose(model.run.doc_topic.dense(), SHARES, atol=1e-9)
    assert (model.documents.ids, model.labels) == (ids, labels)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (FULL.to_csv(index=False, lineterminator="\n")[:-9], "line 6, has 4 cells"),
        (FULL.to_csv(index=False).replace("0.7,", "O.7,"), 'line 5, holds "O.7"'),
        (FULL.to_csv(index=False).replace("0.7,", "-0.7,"), "line 5, holds -0.7"),
        (FULL.to_csv(index=False) + "Total,,2.125,1.375,1.5,\n", "line 7, sums to 5.*totals"),
        (FULL.assign(id=["a", "b", "a", "c", "d"]).to_csv(), "more than one row: a"),
        (pd.concat([LONG, LONG[:1]]).to_csv(index=False), "line 17, repeats 007, 1"),
        ('topic_0,topic_1\n"1,234",7\n5,9\n12,1\n', 'line 2, holds "1,234"'),
        ("id,year,text\na,1805,ships and men\nb,1806,corn\nc,1807,corn\n", "no columns of shares"),
        (np.full(4, 0.25), "rows and columns"),
        (pd.DataFrame(np.full((3, 9000), 0.5)).to_csv(), "9,001 topics.*a row for each document"),
    ],
    ids=range(10),
)
def test_a_doubtful_table_is_refused_with_its_line(tmp_path, content, message):
    with pytest.raises(tc.InputError, match=message):
        read(tmp_path, content)


def test_own_labels_become_names_until_the_user_gives_others():
    result = tc.check(R)
    assert result.topics["name"].tolist() == ["V1", "V2", "V3"]
    assert "0 is V1" in note(result, "topics-renumbered")
    assert tc.check(R, names={0: "Navy"}).topics["name"].tolist() == ["Navy", "V2", "V3"]


def test_rows_of_separators_are_empty_documents_only_where_the_metadata_has_them(tmp_path):
    (tmp_path / "model").write_text(NAMED.reindex([0, -1, 1, 2, 3, 4]).to_csv(index=False))
    for years in (YEARS, [1805, 1900, *YEARS[1:]]):
        documents = tc.check(tmp_path / "model", meta={"year": years}).documents
        assert documents["year"][documents["dropped"] == ""].astype(int).tolist() == YEARS


def test_our_own_documents_table(tmp_path):
    meta = planted().frame()[["id", "year"]].assign(id=lambda frame: "=" + frame["id"])
    first = tc.check(true_shares(planted()), meta=meta, out=tmp_path)
    again = tc.check(tmp_path / "documents.csv")
    pd.testing.assert_frame_equal(again.documents, first.documents, atol=1e-7)
    assert np.isnan(shares_of(again)[0]).all()


def test_columns_that_are_neither_numbered_nor_sum_to_one_are_asked_about(tmp_path):
    table = pd.DataFrame({"war": [2.5, 0.1, 1.2], "trade": [0.3, 1.5, 0.2], "score": [1.5, 2.5, 9.5], "n": [7, 3, 9]})
    with pytest.raises(tc.InputError, match="topic_0"):
        read(tmp_path, table)
    assert read(tmp_path, table.rename(columns={"war": "topic_0", "trade": "topic_1"})).run.n_topics == 2
