import inspect
import json
from pathlib import Path

import numpy as np
import pytest

import topiccheck as tc
from topiccheck import InputError
from topiccheck.options import RULES, Options


def test_values_are_taken_as_typed():
    given = {
        "time": "t",
        "topics": "20",
        "runs": np.int64(3),
        "period": " Year",
        "split": "200",
        "by": "party",
        "seed": None,
    }
    options = Options(seed=5).updated(given)
    assert (options.topics, options.runs, options.period, options.split) == (20, 3, "year", 200)
    assert (options.by, options.seed) == (("party",), 1)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"topics": 0}, "--topics must be a whole number from 1 to 4,096, but is 0"),
        ({"topics": 2.5}, "whole number"),
        ({"alpha": float("nan")}, "--alpha must be a number"),
        ({"seed": float("inf")}, "--seed must be"),
        ({"time": "date", "period": "fortnight"}, "day or week"),
        ({"period": "year"}, "--time"),
        ({"shaky_threshold": 0.9}, "above --stable-threshold"),
        ({"n_topics": 3}, "Did you mean topics?"),
    ],
)
def test_an_impossible_option_is_named(given, message):
    with pytest.raises(InputError, match=message):
        Options().updated(given)


def test_a_model_s_case_and_a_long_seed():
    assert Options(model="LDA", seed=str(2**60 + 1)) == Options(seed=2**60 + 1)


def test_the_record_is_json():
    record = json.loads(json.dumps(Options(meta=Path("a.csv"), tokenizer=lambda text: [], by=("a",)).record()))
    assert (record["meta"], record["tokenizer"], record["by"]) == ("a.csv", "<function>", ["a"])


@pytest.mark.parametrize("function", [tc.audit, tc.check, tc.compare])
def test_a_signature_lists_the_options_that_are_accepted_and_no_other(function, tmp_path):
    listed = inspect.signature(function).parameters
    assert all(parameter.kind != parameter.VAR_KEYWORD for parameter in listed.values())
    for name in RULES:
        with pytest.raises(InputError) as refusal:  # an accepted option gets as far as the missing file
            function(tmp_path / "absent.csv", **{name: listed[name].default if name in listed else 1})
        assert ("absent.csv" in str(refusal.value)) == (name in listed), name
