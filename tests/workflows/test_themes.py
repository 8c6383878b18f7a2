import numpy as np
import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.judgements.log import Entry, Log
from topiccheck.judgements.names import read_labels
from topiccheck.judgements.topics import THEME, Topics
from topiccheck.options import Options
from topiccheck.workflows.fitting import fitter as workflow

from support.generated import dated_corpus

TRUTH = dated_corpus(seed=2, topics=4, burst=0.5)
FRAME = TRUTH.frame().assign(party=["a", "b"] * 400)
QUICK = {"time": "year", "by": "party", "runs": 8, "iterations": 150, "replications": 10, "jobs": 1}


@pytest.fixture(scope="module")
def split():
    return tc.audit(FRAME, topics=5, **QUICK)


def test_a_split_subject_gets_a_suggested_theme_that_is_sound_and_has_the_planted_curve(split, tmp_path):
    [suggestion] = split.suggested_themes.itertuples()
    assert suggestion.verdict == "sound"
    members = list(map(int, suggestion.topics.split()))
    split.ask(themes={"=Whole": members}).save(tmp_path)
    result = tc.load(tmp_path)
    [theme] = result.themes.itertuples()
    assert (theme.theme, theme.topics, theme.verdict) == ("=Whole", suggestion.topics, "sound")
    assert theme.reproducibility == pytest.approx(suggestion.reproducibility)

    shares = result.documents[[f"topic_{topic}" for topic in members]].sum(axis=1)
    subject = np.corrcoef(shares, TRUTH.doc_topic.T)[0, 1:].argmax()
    planted = pd.Series(TRUTH.assignments == subject).groupby(TRUTH.years.repeat(TRUTH.tokens.lengths)).mean()
    np.testing.assert_allclose(result.theme_curves["share"], planted, atol=0.04)
    assert np.corrcoef(result.theme_curves["share"], planted)[0, 1] > 0.97
    effects = result.effects[result.effects["topic"].isin(members)]
    assert result.theme_effects["estimate"].item() == pytest.approx(effects["estimate"].sum(), abs=1e-6)
    best = result.read("=whole", count=1).iloc[0]
    assert best["share"] == pytest.approx(shares[FRAME["id"] == best["id"]].item(), abs=1e-6)
    assert best["id"] in set(result.theme_passages["id"])
    pd.testing.assert_frame_equal(result.topics, split.topics)
    assert pd.read_csv(tmp_path / "themes.csv")["theme"].item() == "'=Whole"
    assert result.ask(themes=None).themes.empty


@pytest.mark.parametrize(
    "source",
    [
        {0: "Sea", 3: "sea. ", 1: "Land, air"},
        {"Sea": [0, 3], "Land, air": 1},
        pd.DataFrame({"Topic": [0, 3, 1, 2], "Theme": ["Sea", "Sea", "Land, air", None]}),
        'topic,theme\n0,Sea\n3,Sea\n2,\n1,"Land, air"\n',
        "My themes\n\nTheme;Topics\nSea;0 3\nLand, air;1\n",
        "Sea: 0, 3\n\nLand, air: topic 1\n",
        '{"Sea": [0, 3], "Land, air": [1]}',
    ],
)
def test_themes_as_people_write_them(source, tmp_path):
    if isinstance(source, str):
        text, source = source, tmp_path / ("themes.json" if source[0] == "{" else "themes.csv")
        source.write_text(text, "utf-8-sig")
    topics = Topics(Log(), "fit", [""] * 4)
    entry = Entry(tuple(topics.setting(THEME, read_labels(source, "theme", 4, Options()))))
    assert Topics(Log((entry,)), "fit", [""] * 4).themes == {"Sea": [0, 3], "Land, air": [1]}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"themes": {"Sea": [0, 9]}}, "topics are 0 to 4"),
        ({"themes": {"Sea": [0, 1], "Land": [1, 2]}}, "topic 1 two themes"),
        ({"themes": pd.DataFrame({"a": [1, 2], "b": ["x", "y"]})}, "needs topic and theme"),
        ({"effects": "prty + year"}, "prty"),
    ],
)
def test_a_mistake_is_refused_before_any_fitting(given, message, monkeypatch):
    monkeypatch.setattr(workflow, "fit_ensemble", None)
    with pytest.raises(tc.InputError, match=message):
        tc.audit(FRAME, topics=5, **QUICK, **given)
