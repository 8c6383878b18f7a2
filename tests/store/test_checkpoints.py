import errno
import logging
from dataclasses import fields, replace

import numpy as np
import pytest

from topiccheck.errors import InputError
from topiccheck.models.family import Settings, State
from topiccheck.store import checkpoints
from topiccheck.store.checkpoints import Checkpoints, fit_key

from support.studies import assert_same, random_study

SETTINGS = Settings("lda", 3, 2, 50, 0.1, 0.01, 20, 1)
STATE = State(0, 10, {"z": np.arange(5, dtype=np.uint16), "stream": np.array([2**64 - 1], np.uint64)})


def test_states_and_runs_come_back_and_resuming_is_logged_once(tmp_path, caplog):
    caplog.set_level(logging.INFO, "topiccheck")
    run = random_study().ensemble.reported
    Checkpoints(tmp_path).save(0, STATE)
    Checkpoints(tmp_path).save(1, run)
    assert_same([STATE, run, None], list(map(Checkpoints(tmp_path).load, range(3))))
    assert caplog.text.count("Resuming") == 1


def test_any_change_of_tokens_settings_or_code_gives_another_key(monkeypatch):
    tokens = random_study().corpus.tokens
    key = fit_key(tokens, SETTINGS)
    assert key == fit_key(random_study().corpus.tokens, replace(SETTINGS))
    moved = tokens.starts.copy()
    moved[1] += 1
    keys = [fit_key(replace(tokens, **change), SETTINGS) for change in ({"starts": moved}, {"n_words": 6})]
    keys.append(fit_key(replace(tokens, words=tokens.words[::-1]), SETTINGS))
    keys += [
        fit_key(tokens, replace(SETTINGS, **{f.name: getattr(SETTINGS, f.name) * 2 or ((1,),)}))
        for f in fields(SETTINGS)
    ]
    monkeypatch.setattr(checkpoints, "SAMPLER_VERSION", "another")
    keys += [fit_key(tokens, SETTINGS), key]
    assert len(set(keys)) == len(keys)


def test_a_damaged_checkpoint_is_passed_over(tmp_path, caplog):
    Checkpoints(tmp_path).save(0, STATE)
    [path] = tmp_path.iterdir()
    path.write_bytes(path.read_bytes().replace(b'"sweep": 10', b'"sweep": 20'))
    assert Checkpoints(tmp_path).load(0) is None
    assert "damaged" in caplog.text


def test_a_full_disk_keeps_the_last_checkpoint(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    Checkpoints(tmp_path).save(0, STATE)
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(InputError, match=r"the disk is full.*last checkpoint"):
        Checkpoints(tmp_path).save(0, replace(STATE, sweep=20))
    assert_same(STATE, Checkpoints(tmp_path).load(0))
    assert len(list(tmp_path.iterdir())) == 1
