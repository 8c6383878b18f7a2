import gzip

import numpy as np
import pytest

from topiccheck import InputError
from topiccheck.interop.recognise import read_inputs
from topiccheck.interop.tools import mallet_state
from topiccheck.options import Options

from support.notes import codes
from support.peers import planted, state_text

HEAD = "#doc source pos typeindex type topic\n#alpha : 0.5 0.25 0.25 \n#beta : 0.01\n"
BODY = "1 my dir/a 0 2.txt 0 0 new york 0\n1 my dir/a 0 2.txt 1 5 1805 1\n3 file:/C:/é%20b 0 2 café 0\n"


def read(tmp_path, content, **options):
    (tmp_path / "model").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_inputs(tmp_path / "model", None, None, Options(**options))[0][0]


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: gzip.compress(text.encode()),
        lambda text: (text + "\n").replace("\n", "\r\n").encode("cp1252"),
        lambda text: text.encode("utf-8-sig"),
    ],
)
def test_spaces_gaps_and_an_unused_topic(tmp_path, saved):
    model = read(tmp_path, saved(HEAD + BODY))
    assert model.documents.ids == ["", "my dir/a 0 2.txt", "", "file:/C:/é%20b"]
    assert model.documents.empty.tolist() == [True, False, True, False]
    assert [model.documents.vocabulary[word] for word in model.documents.tokens.words] == ["new york", "1805", "café"]
    expected = [[1.5 / 3, 1.25 / 3, 0.25 / 3], [1.5 / 2, 0.25 / 2, 0.25 / 2]]
    np.testing.assert_allclose(model.run.doc_topic.dense()[[1, 3]], expected, rtol=1e-6)
    assert model.optimized


def test_chunks_may_end_anywhere(tmp_path, monkeypatch):
    monkeypatch.setattr(mallet_state, "CHUNK_BYTES", 997)
    truth = planted()
    model = read(tmp_path, state_text(truth))
    assert model.documents.ids is None
    np.testing.assert_array_equal(model.documents.tokens.starts, truth.tokens.starts[:-2])
    np.testing.assert_array_equal(model.run.assignments, truth.assignments)
    words = np.array(model.documents.vocabulary)[model.documents.tokens.words]
    np.testing.assert_array_equal(words, np.array(truth.vocabulary)[truth.tokens.words])
    with pytest.raises(InputError, match="line 5,000:"):
        read(tmp_path, "\n".join(line for n, line in enumerate(state_text(truth).split("\n"), 1) if n != 5000))


def test_a_state_without_priors(tmp_path):
    content = HEAD.splitlines()[0] + "\n" + BODY
    with pytest.raises(InputError, match="--beta"):
        read(tmp_path, content, alpha=10)
    assert read(tmp_path, content, alpha=1, beta=0.01).run.n_topics == 2
    model = read(tmp_path, content, topics=5, alpha=10, beta=0.01)
    assert model.run.alpha.tolist() == [10] * 5
    assert codes(model) == ["priors-given"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEAD, "cut short in line 4"),
        (HEAD + BODY[:-1], "cut short in line 6"),
        (gzip.compress((HEAD + BODY).encode())[:-12], "cut short"),
        (HEAD + BODY + "4 NA 0 0 new york 3\n", "line 7.*topic beyond"),
        (HEAD + BODY + "2 NA 0 0 new york 0\n", "line 7.*came before"),
        (HEAD + BODY + "4 NA 0 0 boston 0\n", "line 7.*another word"),
        (HEAD + BODY + "4 NA 0 99999999 boston 0\n", "line 7.*limit"),
        (HEAD + BODY + "4 NA 0 0\n", "line 7.*form"),
        (HEAD + BODY + "99999999999 NA 0 0 new york 0\n", "numbers 3 documents up to"),
        (HEAD + BODY.replace(" 1 5 ", " 2 5 "), "line 5.*missing or repeated"),
        (HEAD.replace("0.5", "-1") + BODY, "line 2.*alpha"),
        (HEAD.replace("0.01", "x") + BODY, "line 3.*beta"),
    ],
)
def test_damage_is_named_with_its_line(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)
