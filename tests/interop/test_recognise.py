import contextlib
import functools
import gzip
import io
import os
import pickle

import joblib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import topiccheck as tc
from topiccheck.interop.match.assemble import assemble
from topiccheck.interop.recognise import read_inputs
from topiccheck.options import Options

from support.generated import lda_corpus
from support.peers import mutations, state_text
from support.resources import package

SMALL = lda_corpus(documents=5, topics=3, words=8, length=4, beta=1)


class LeavesATrace:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


@pytest.mark.parametrize(
    "save",
    [
        lambda model, path: path.write_bytes(pickle.dumps(model)),
        lambda model, path: path.write_bytes(gzip.compress(pickle.dumps(model, 2))),
        lambda model, path: joblib.dump(model, path),
        lambda model, path: joblib.dump(model, path, compress=3),
    ],
)
def test_a_pickle_is_never_opened(tmp_path, save):
    save(LeavesATrace(tmp_path / "trace"), tmp_path / "model.csv")
    with pytest.raises(tc.InputError, match=r"model = joblib\.load\(.*model\.csv"):
        tc.check(tmp_path / "model.csv")
    assert not (tmp_path / "trace").exists()


def test_an_array_of_objects_is_never_opened(tmp_path):
    np.save(tmp_path / "model.npy", np.array([LeavesATrace(tmp_path / "trace")]))
    with pytest.raises(tc.InputError, match="array of numbers"):
        tc.check(tmp_path / "model.npy")
    assert not (tmp_path / "trace").exists()


def test_a_saved_gensim_model_gets_its_own_lines(tmp_path):
    package("gensim").models.LdaModel([[(0, 1), (1, 2)]], 2).save(str(tmp_path / "model"))
    with pytest.raises(tc.InputError, match=r"gensim\.models\.LdaModel\.load(.|\n)*corpus=bow"):
        tc.check(tmp_path / "model")


def test_what_is_no_model_is_named(tmp_path):
    (tmp_path / "counts").write_text("2 0:1 3:2\n1 1:4\n")
    (tmp_path / "nothing").touch()
    for model, message in [
        (tmp_path, "is a folder"),
        (tmp_path / "absent", "does not exist"),
        (tmp_path / "counts", "--corpus"),
        (tmp_path / "nothing", "fewer than two rows"),
        (3, "Give a model"),
        ([], "no model"),
    ]:
        with pytest.raises(tc.InputError, match=message):
            tc.check(model)


@functools.cache
def sample(kind):
    rows = [[f"{share:.3f}" for share in row] for row in SMALL.doc_topic]
    if kind.startswith("tomotopy"):
        model = package("tomotopy").LDAModel(k=2, seed=1, tw=int(kind.endswith("weights")))
        for text in SMALL.texts()[:3]:
            model.add_doc(text.split())
        model.train(1, workers=1)
        return model.saves()
    if kind == "npy":
        np.save(buffer := io.BytesIO(), SMALL.doc_topic)
        return buffer.getvalue()
    pairs = [f"{n}\td{n}\t2\t{c}\t0\t{a}\t1\t{b}\t\n" for n, (a, b, c) in enumerate(rows)]
    return {
        "state": state_text(SMALL, ["a b", "c", "d", "e", "f"]),
        "doc-topics": "".join("\t".join([str(n), f"d{n}", *row]) + "\n" for n, row in enumerate(rows)),
        "pairs": "#doc name topic proportion ...\n" + "".join(pairs),
        "table": ",year,V1,V2,V3\n" + "".join(",".join([f"d{n}", "1805", *row]) + "\n" for n, row in enumerate(rows)),
        "bare table": "".join(" ".join(row) + "\n" for row in rows),
        "long table": "id,topic,share\n"
        + "".join(f"d{n},{k},{row[k]}\n" for n, row in enumerate(rows) for k in (0, 1)),
        "wide words": ",a,b,c,d\n0,1,2,3,4\n1,0.5,0,0,0.5\n2,0.1,0.2,0.3,0.4\n",
        "long words": "topic,word,weight\n0,a,1\n0,b,2\n1,a,3\n2,c,0.5\n",
    }[kind].encode()


KINDS = ["state", "doc-topics", "pairs", "table", "bare table", "long table", "wide words", "long words", "npy"]


@pytest.mark.parametrize("kind", [*KINDS, "tomotopy", "tomotopy with weights"])
@given(data=st.data())
def test_a_mutated_file_gives_a_model_or_an_input_error(tmp_path_factory, kind, data):
    path = tmp_path_factory.getbasetemp() / "mutated"
    path.write_bytes(data.draw(mutations(sample(kind))))
    model, words = (SMALL.doc_topic, path) if kind.endswith("words") else (path, None)
    with contextlib.suppress(tc.InputError):
        _, (run,) = assemble(*read_inputs(model, None, words, Options()), Options())
        np.testing.assert_allclose(run.doc_topic.dense().sum(axis=1), 1, atol=1e-4)
