import json
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import topiccheck as tc
from topiccheck.errors import InputError
from topiccheck.options import Options
from topiccheck.store.archive import load_study, mark_store, save_study
from topiccheck.store.folder import Draft
from topiccheck.store.log import append_log

from support.studies import assert_same, random_study, speeches, study_of

TEXT = st.text('a "\\\n\0é海😀', max_size=4)
VALUES = {
    "float64": st.floats(),
    "float32": st.floats(width=32),
    "int32": st.integers(-5, 5),
    "uint64": st.integers(0, 2**64 - 1),
    "bool": st.booleans(),
    "Int64": st.none() | st.integers(-(2**62), 2**62),
    "boolean": st.none() | st.booleans(),
    "str": st.none() | st.sampled_from(["", "NA", "007", "nan"]) | TEXT,
    "object": st.none() | TEXT | st.integers(-5, 5) | st.tuples(st.integers(0, 9)),
}
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["array", "run", "é"]), inner),
    max_leaves=6,
)


@st.composite
def tables(draw):
    size, kinds = draw(st.integers(0, 4)), draw(st.lists(st.sampled_from(list(VALUES)), min_size=1, unique=True))
    columns = {kind: draw(st.lists(VALUES[kind], min_size=size, max_size=size)) for kind in kinds}
    return pd.DataFrame({kind: pd.Series(values, dtype=kind) for kind, values in columns.items()})


def saved(study, folder):
    (folder / "store").mkdir()
    mark_store(folder)
    append_log(folder, study.log)
    save_study(study, Draft(folder))
    return folder


@settings(max_examples=25)
@given(st.integers(0, 99), tables(), JSON)
def test_a_study_comes_back_exactly(tmp_path_factory, seed, table, value):
    study = random_study(seed)
    study = replace(study, findings=replace(study.findings, drift=table, summary={"value": value}))
    assert_same(study, load_study(saved(study, tmp_path_factory.mktemp("result"))))


def test_a_real_audit_with_every_check_comes_back_exactly(tmp_path):
    questions = {"time": "year", "by": "party", "label": "party", "holdout": 0.1, "names": ["a", "b", ""]}
    study = tc.audit(speeches(), topics=3, runs=2, iterations=20, replications=10, **questions)._study
    assert_same(study, load_study(saved(study, tmp_path)))


def test_the_store_itself_can_be_named(tmp_path):
    assert_same(random_study(), load_study(saved(random_study(), tmp_path) / "store"))


def test_a_model_that_is_one_of_the_runs_is_kept_once(tmp_path):
    ensemble = load_study(saved(random_study(), tmp_path)).ensemble
    assert ensemble.reported.assignments is ensemble.runs[0].assignments


def test_options_that_belong_to_one_process_are_left_behind(tmp_path):
    options = Options(tokenizer=lambda text: [text], scheduler="tcp://old:1", jobs=64, meta=tmp_path)
    study = study_of(options, (made_up := random_study()).corpus, made_up.ensemble, made_up.findings)
    expected = Options(tokenizer="<function>", meta=str(tmp_path))
    assert load_study(saved(study, tmp_path)).options == expected


def rewritten(folder, change, name="study.npz"):
    saved(random_study(seed=5), folder)
    path = folder / "store" / name
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    tree = json.loads(members["contents.json"])
    change(tree["dict"])
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"contents.json": json.dumps(tree)}).items():
            archive.writestr(name, content)
    return folder


def test_an_option_that_the_store_lacks_gets_its_default(tmp_path):
    study = load_study(
        rewritten(tmp_path, lambda model: model["fit"]["fit"]["settings"]["dict"].pop("seed"), "model.npz")
    )
    assert (study.options.seed, study.options.topics) == (Options().seed, 3)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        (
            "study.npz",
            lambda study: study["findings"]["findings"].update(moves=None),
            "findings has the unknown field moves",
        ),
        (
            "model.npz",
            lambda study: study["fit"]["fit"]["corpus"]["corpus"].pop("holdout"),
            "corpus lacks the field holdout",
        ),
        ("model.npz", lambda study: study.update(pair="another"), "of two results"),
    ],
)
def test_a_field_is_never_lost_in_silence(name, change, message, tmp_path):
    with pytest.raises(InputError, match=message):
        load_study(rewritten(tmp_path, change, name))


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    (saved(random_study(), tmp_path) / "store" / "topiccheck.json").write_text('{"format_version": 5}')
    (tmp_path / "store" / "study.npz").rename(tmp_path / "store" / "another.layout")
    with pytest.raises(InputError, match=r"version 5, from a newer topiccheck.*Upgrade"):
        load_study(tmp_path)


@pytest.mark.parametrize("name", ["study.npz", "model.npz", "topiccheck.json", "judgements.sqlite"])
def test_a_missing_or_shortened_file_is_reported(name, tmp_path):
    path = saved(random_study(), tmp_path) / "store" / name
    whole = path.read_bytes()
    for size in (0, 1, len(whole) // 2, len(whole) - 1, None):
        path.unlink() if size is None else path.write_bytes(whole[:size])
        with pytest.raises(InputError, match="damaged"):
            load_study(tmp_path)


@pytest.mark.parametrize(("name", "trials"), [("study.npz", 50), ("model.npz", 50), ("topiccheck.json", 20)])
def test_an_altered_byte_is_reported_or_changes_nothing(name, trials, tmp_path):
    """Some bytes of a zip file, such as its dates, carry nothing."""
    study, rng, refusals = random_study(), np.random.default_rng(0), 0
    path = saved(study, tmp_path) / "store" / name
    whole = path.read_bytes()
    for _ in range(trials):
        altered = bytearray(whole)
        altered[rng.integers(len(whole))] ^= int(rng.integers(1, 256))
        path.write_bytes(altered)
        try:
            assert_same(study, load_study(tmp_path))
        except InputError:
            refusals += 1
    assert refusals > trials / 2


def test_a_folder_without_a_store_is_named(tmp_path):
    with pytest.raises(InputError, match="holds no topiccheck result"):
        load_study(tmp_path / "nowhere")
    assert not (tmp_path / "nowhere").exists()
