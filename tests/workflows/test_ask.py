"""A new question runs only the checks that it touches, and gives what a fresh audit would."""

import dataclasses

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import topiccheck as tc
from topiccheck.checks import run
from topiccheck.checks.catalogue import MODULES
from topiccheck.cli.commands import app
from topiccheck.options import ASKABLE, Options
from topiccheck.store.tables import public_tables

from support.generated import dated_corpus

FIT = {"topics": 5, "runs": 3, "iterations": 30, "replications": 10, "jobs": 1}
TEXTS = dated_corpus(documents=160).frame()[["text", "year"]]
TEXTS = TEXTS.assign(
    party=["red", "blue"] * 80,
    region=np.resize(["north", "south", "east"], 160),
    speaker=np.arange(160) % 23,
    printed=TEXTS["year"].to_numpy()[::-1],
)
QUESTIONS = {
    "time": [None, "year", "printed"],
    "by": [None, "party", ["party", "region"]],
    "unit": [None, "speaker"],
    "effects": [None, "party + year", "region"],
    "names": [None, {0: "Navy"}, {0: "Sea", 3: "Corn"}],
    "themes": [None, {"Land": [0, 1]}, {"Soil": [0, 1], "Trade": [2, 4]}],
    "where": [None, "region!=east"],
    "label": [None, "party"],
    "fdr_threshold": [None, 0.5],
}


@pytest.fixture(scope="module")
def audit():
    return tc.audit(TEXTS, **FIT, time="year", by="party", themes={"Land": [0, 1]})


@pytest.fixture
def ran(monkeypatch):
    """The modules of the checks that were run."""
    names, real = [], run._run
    monkeypatch.setattr(run, "_run", lambda check, case: (names.append(check.run.__module__), real(check, case))[1])
    return names


def assert_same_tables(a, b):
    first, second = (public_tables(result._study.findings) for result in (a, b))
    assert {name: table.to_csv() for name, table in first.items()} == {
        name: table.to_csv() for name, table in second.items()
    }
    assert a.summary["notes"] == b.summary["notes"]


@settings(max_examples=8)
@given(
    st.lists(
        st.one_of(*(st.tuples(st.just(name), st.sampled_from(values)) for name, values in QUESTIONS.items())),
        min_size=4,
        max_size=7,
    ),
    st.integers(0, 3),
)
def test_any_order_of_questions_gives_the_tables_of_a_fresh_audit(audit, tmp_path_factory, questions, saved_at):
    result, final = audit, {"time": "year", "by": "party", "themes": {"Land": [0, 1]}} | dict(questions)
    for step, (name, value) in enumerate(questions):
        result = result.ask(**{name: None}) if name in ("names", "themes") else result  # these would add up
        result = result.ask(**{name: value})
        if step == saved_at:
            result.save(folder := tmp_path_factory.mktemp("result"))
            result = tc.load(folder)
    assert_same_tables(result, tc.audit(TEXTS, **FIT, subset=final.pop("where", None), **final))


def test_a_check_reads_no_option_that_it_does_not_declare(monkeypatch):
    undeclared, active, real = set(), [], run._run

    def reads(check):
        return {*run.options_read(check), *(name for inner in check.runs for name in reads(run.check_named(inner)))}

    def watched(self, name):
        if active and name in ASKABLE and name not in reads(active[-1]):
            undeclared.add((active[-1].run.__module__, name))
        return object.__getattribute__(self, name)

    def unwatched(function):
        def call(*arguments, **keywords):
            held = active[:]
            active.clear()
            try:
                return function(*arguments, **keywords)
            finally:
                active[:] = held

        return call

    def run_watched(check, case):
        case.question.variables  # noqa: B018
        active.append(check)
        try:
            return real(check, case)
        finally:
            active.pop()

    class Watched(Options):
        __getattribute__ = watched

    def with_watched(check, case):
        options = unwatched(lambda: Watched(**vars(case.options)))()
        return run_watched(check, dataclasses.replace(case, options=options))

    monkeypatch.setattr(run, "_run", with_watched)
    monkeypatch.setattr(run, "_inputs", unwatched(run._inputs))
    monkeypatch.setattr(run, "_narrowed", unwatched(run._narrowed))
    monkeypatch.setattr("topiccheck.checks.declare.replace", unwatched(dataclasses.replace))
    tc.audit(TEXTS, **FIT, time="year", by="party", label="party", effects="region", themes={"Land": [0, 1]})
    assert not undeclared


def test_every_check_declares_what_it_reads_and_follows_those_that_it_needs():
    for place, name in enumerate(MODULES):
        check = run.check_named(name)
        assert check.reads is not None, name
        assert set(check.after) <= set(MODULES[:place]), name


def test_a_name_and_a_formula_run_few_checks_even_after_loading(audit, ran, tmp_path):
    audit.save(tmp_path)
    result = tc.load(tmp_path)
    result.ask()
    assert not ran
    result.ask(names={0: "Navy"})
    assert "topiccheck.checks.topics.verdicts" in ran
    result.ask(effects="region")
    assert "topiccheck.checks.trends.effects" in ran
    slow = ("words", "stability", "reproducibility", "continuity", "levels", "corpus_change", "curves", "suggestions")
    assert not [name for name in ran if name.rpartition(".")[2] in slow]


def test_the_thresholds_of_stability_are_refused_where_they_decide_no_verdict(audit):
    for asked in (audit.ask, lambda **options: tc.audit(TEXTS, **options)):
        with pytest.raises(tc.InputError, match=r"stable.threshold"):
            asked(stable_threshold=0.9)
    shares = audit.documents.filter(regex=r"^topic_\d").to_numpy()
    given = tc.check([shares, shares * np.random.default_rng(0).uniform(0.8, 1, shares.shape)], runs=2)
    assert "sound" in set(given.topics["verdict"])
    assert "sound" not in set(given.ask(stable_threshold=1).topics["verdict"])


def test_only_the_files_that_changed_are_written(audit, tmp_path):
    def written():
        return {
            path.name: path.stat().st_ino for path in tmp_path.rglob("*") if path.suffix in (".csv", ".npz", ".zip")
        }

    audit.save(tmp_path)
    before = written()
    tc.load(tmp_path).ask(effects="region").save(tmp_path)
    changed = {name for name, file in written().items() if before.get(name) != file}
    assert {"effects.csv", "theme_effects.csv", "study.npz"} <= changed
    assert changed.isdisjoint({"documents.csv", "curves.csv", "drift.csv", "model.npz", "texts.zip"})
    assert set(pd.read_csv(tmp_path / "effects.csv")["column"].dropna()) == {"region"}
    (tmp_path / "curves.csv").unlink()
    (tmp_path / "store" / "model.npz").write_bytes(b"damaged")
    audit.save(tmp_path)
    assert (tmp_path / "curves.csv").exists()
    assert_same_tables(tc.load(tmp_path), audit)


def test_where_narrows_the_curves_and_keeps_the_topics(audit):
    fewer = audit.ask(where="region!=east")
    kept = audit.documents.query("region != 'east'")
    assert fewer.curves.query("topic == 0")["documents"].sum() == len(kept)
    red = kept.query("party == 'red'")
    share = fewer.predictions.query("value == 'red' and topic == 2")["estimate"].item()
    assert share == pytest.approx(np.average(red["topic_2"], weights=red["tokens"]), abs=1e-6)
    same = ["words", "share", "verdict", "continuity"]
    pd.testing.assert_frame_equal(fewer.topics[same], audit.topics[same])
    assert set(fewer.read(0, count=50)["id"]) <= set(kept["id"])
    assert_same_tables(fewer.ask(where="none"), audit)


def test_meta_adds_columns_by_id_or_by_shared_columns_and_replaces_its_own(audit):
    wealth = pd.DataFrame({"Region": ["North", "south", "east", "west"], "gdp": [1, 2, 4, 8]})
    by_id = pd.DataFrame(
        {"id": np.arange(160, 0, -1), "gdp": TEXTS["region"][::-1].map({"north": 1, "south": 2, "east": 4})}
    )
    fresh = tc.audit(TEXTS, **FIT, meta=by_id.iloc[::-1], time="year", effects="party + gdp").effects
    for table in (wealth, by_id):
        result = audit.ask(meta=table, effects="party + gdp")
        pd.testing.assert_frame_equal(result.effects, fresh)
    doubled = result.ask(meta=wealth.assign(gdp=2 * wealth["gdp"])).effects
    np.testing.assert_allclose(*(one.query("term == 'gdp'")["estimate"] * f for one, f in ((doubled, 2), (fresh, 1))))
    assert "gdp" not in result.ask(meta=None, effects=None).documents
    with pytest.raises(tc.InputError, match="do not tell its rows apart"):
        audit.ask(meta=pd.concat([wealth, wealth]))


def test_meta_reaches_the_parts_of_a_split_text():
    result = tc.audit(TEXTS[:40].assign(id=[f"t{n}" for n in range(40)]), **FIT, split=20)
    table = result.ask(meta=pd.DataFrame({"id": [f"t{n}" for n in range(40)], "size": range(40)})).documents
    assert len(table) > 40
    assert ("t" + table["size"] == table["id"].str.partition("#")[0]).all()


def test_the_command_clears_a_stored_option(audit, tmp_path):
    audit.ask(effects="region").save(tmp_path)
    assert CliRunner().invoke(app, ["report", str(tmp_path), "--effects", "none", "--themes", ""]).exit_code == 0
    assert not (tmp_path / "themes.csv").exists()
    assert set(pd.read_csv(tmp_path / "effects.csv")["column"]) == {"party"}
