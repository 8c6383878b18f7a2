import numpy as np
import pandas as pd
import pytest

from topiccheck.build import corpus_from_tokens
from topiccheck.corpus.later_meta import with_meta
from topiccheck.errors import InputError
from topiccheck.options import Options

from support.inputs import build
from support.notes import codes

ROWS = np.arange(30)
ORDER = np.random.default_rng(1).permutation(30)
TEXTS = pd.DataFrame({"text": ["ships and corn"] * 30})
AGES = 18 + ROWS % 11
PARTIES = np.array(["con", "lab", "lib"])[ROWS % 3]


def shuffled(**columns):
    return pd.DataFrame({"age": AGES, **columns}).iloc[ORDER]


def ages(corpus):
    return corpus.table["age"].astype(int).tolist()


@pytest.mark.parametrize(
    ("ids", "name"),
    [(ROWS + 1001, "respondent_id"), (ROWS + 1001, "person"), (ROWS + 1, "ResponseId"), (ROWS + 1, "serial no")],
)
def test_ids_are_found_under_any_name_at_audit_check_and_report(ids, name):
    meta, texts = shuffled(rank=ORDER + 1, **{name: ids}), TEXTS.assign(id=ids)
    audited = build(texts, meta=meta)
    checked = corpus_from_tokens(None, [], list(map(str, ids)), 30, Options(meta=meta))
    reported = with_meta(build(texts), Options(meta=meta))[0]
    assert ages(audited) == ages(checked) == ages(reported) == AGES.tolist()


@pytest.mark.parametrize("names", [("respondent_id", "respondent_id"), ("pid", "caseid"), ("who", "person")])
def test_the_inputs_ids_may_have_any_name_too(names):
    texts, meta = TEXTS.assign(**{names[0]: ROWS + 1001}), shuffled(**{names[1]: ROWS + 1001})
    assert ages(build(texts, meta=meta)) == ages(with_meta(build(texts), Options(meta=meta))[0]) == AGES.tolist()


def test_shared_columns_that_name_each_row_join_tables_of_one_length():
    keys = {"party": PARTIES, "year": 1990 + ROWS // 3}
    assert ages(build(TEXTS.assign(**keys), meta=shuffled(**keys))) == AGES.tolist()


def test_position_serves_where_nothing_contradicts_it():
    meta = pd.DataFrame({"age": AGES, "party": np.char.upper(PARTIES), "respondent_id": ORDER + 1001})
    corpus = build(TEXTS.assign(party=PARTIES), meta=meta)
    assert ages(corpus) == AGES.tolist()
    assert "meta-by-position" in codes(corpus)


@pytest.mark.parametrize(
    ("own", "other", "cause"),
    [
        ({"party": PARTIES}, {"party": PARTIES}, '"party" differs'),
        ({"id": ROWS + 1001}, {"respondent_id": [f"R{row}" for row in ROWS]}, 'others in "respondent_id"'),
        ({"case_no": ROWS + 1001}, {"respondent_id": ROWS + 5001}, 'others in "respondent_id"'),
        ({}, {"id": ROWS + 1}, "row numbers in another order"),
        ({"id": ROWS + 1}, {"rank": ROWS + 1}, "may have them in rank"),
        ({"id": ROWS + 1}, {"partner_id": ORDER + 1, "own_id": ROWS + 1}, "partner_id, own_id"),
        ({"id": ROWS + 1, "party": PARTIES}, {"id": ORDER + 1, "party": PARTIES}, '"party" at other documents'),
    ],
)
def test_a_doubtful_join_is_refused(own, other, cause):
    with pytest.raises(InputError, match=cause):
        build(TEXTS.assign(**own), meta=shuffled(**other))
