import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import io, sparse

from topiccheck.build import build_corpus, encode_corpus
from topiccheck.corpus.read.counts import matrix_tokens, parse_counts
from topiccheck.errors import InputError
from topiccheck.options import Options

from support.inputs import build, saved, texts, words

MATRIX = np.array([[2, 0, 0, 1], [0, 0, 0, 0], [0, 3, 1, 0]])
WORDS = ["ships", "the", "corn", "café"]


@given(arrays(int, st.tuples(st.integers(1, 4), st.just(5)), elements=st.integers(0, 3)))
def test_every_format_gives_back_the_matrix(tmp_path_factory, matrix):
    matrix[-1, -1] = 1
    folder = tmp_path_factory.getbasetemp()
    pairs = [[(word, count) for word, count in enumerate(row.tolist()) if count] for row in matrix]
    entries = [f"{d + 1} {w + 1} {count}\n" for d, row in enumerate(pairs) for w, count in row]
    uci = saved(folder, "docword.txt", f"{len(matrix)}\n5\n{len(entries)}\n" + "".join(entries))
    lines = [" ".join([str(len(row)), *(f"{word}:{count}" for word, count in row)]) for row in pairs]
    lda_c = saved(folder, "counts.dat", "\r\n".join(lines))
    io.mmwrite(folder / "counts.mtx", sparse.coo_array(matrix.astype(float)))
    for path in (uci, lda_c, folder / "counts.mtx"):
        with path.open() as text:
            assert np.array_equal(parse_counts(text, "counts")[0].counts().toarray(), matrix)
    for source in (matrix, sparse.csc_matrix(matrix), pairs):
        assert np.array_equal(matrix_tokens(source).counts().toarray(), matrix)


@pytest.mark.parametrize(
    "content", ["ships\nthe\ncorn\ncafé", 'word\r\n"ships"\r\nthe\r\ncorn\r\ncafé\r\n\r\n'.encode("utf-16")]
)
def test_counts_keep_their_words_and_their_empty_rows(tmp_path, content):
    uci = saved(tmp_path, "docword.txt", "3\n4\n4\n1 1 2\n1 4 1\n3 2 3\n3 3 1\n")
    corpus = build(uci, word_list=saved(tmp_path, "vocab.txt", content), meta={"year": [1, 2, 3]})
    assert texts(corpus.tokens, corpus.vocabulary) == ["ships ships café", "the the the corn"]
    assert corpus.table[["dropped", "year"]].to_numpy().tolist() == [["", "1"], ["empty", "2"], ["", "3"]]


def test_counts_lose_only_the_words_that_the_user_names():
    by_word = {word: number for number, word in reversed(list(enumerate(WORDS)))}
    assert words(MATRIX, word_list=by_word, stopwords=["the"]) == ["ships ships café", "corn"]


def test_new_counts_are_matched_by_word_or_else_by_column():
    corpus, options = build_corpus(MATRIX, Options())
    new = encode_corpus(MATRIX, options, corpus.vocabulary)
    assert np.array_equal(new.tokens.words, corpus.tokens.words)
    new = encode_corpus(MATRIX, Options(word_list=WORDS), ["corn", "ships"])
    assert texts(new.tokens, new.vocabulary) == ["ships ships", "corn"]
    with pytest.raises(InputError, match="--word-list"):
        encode_corpus(MATRIX, Options(), ["corn", "ships"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("2\n2\n3\n1 1 1\n2 2 1\n", "announces 3 entries but has 2"),
        ("2\n2\n2\n1 1 1\n2 0 1\n", "line 5.* a word from 1 to 2"),
        ("2\n9000000\n1\n1 1 1\n", "the limit is 2,000,000"),
        ("2\n2\n1\n1 1 9000000000\n", "tokens, the limit"),
        ("1 0:1\n2 0:1\n", "line 2"),
        ("%%MatrixMarket matrix coordinate real general\n2 2 1\n2 1 0.5\n", "0.5 in document 2.*tf-idf"),
        ("%%MatrixMarket matrix array real general\n1 1\n1\n", "sparse matrix"),
    ],
)
def test_faulty_counts_are_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        build(saved(tmp_path, "counts", content))


@pytest.mark.parametrize("word_list", [WORDS[:3], ["vocab", *WORDS], [*WORDS, "gold", "rum"]])
def test_a_word_list_of_another_length_is_refused(word_list):
    with pytest.raises(InputError, match="but the counts have 4"):
        build(MATRIX, word_list=word_list)


def test_lda_c_does_not_state_how_many_words_there_are(tmp_path):
    assert words(saved(tmp_path, "counts.dat", "2 0:1 2:1\n"), word_list=WORDS) == ["ships corn"]
