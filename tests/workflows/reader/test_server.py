"""A language model behind a server: what is sent, what counts as an answer, and what survives a failure."""

import base64
import json
import logging
import socket
import subprocess
import sys
import threading
import time
import traceback
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.report.prose.methods import write_methods
from topiccheck.workflows.reader import server as protocol
from topiccheck.workflows.sharing.remake import remake

from support.language_model import CODEBOOK, DEFINITIONS, audited, completion, failure, language_model, subjects_of
from support.live import MAIN
from support.notes import codes, note
from support.resources import package
from support.studies import speeches

KEY = "sk-made-up-for-this-test"


@pytest.fixture(scope="module")
def plain():
    package("openai")
    return audited()


@pytest.fixture
def study(plain):
    return plain.ask(codes=pd.DataFrame(CODEBOOK), names=list(DEFINITIONS))


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with language_model() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)  # where the client would go if it were left to itself
        yield server


def read(result, model, count=40, **more):
    return result.ask(**{"reader": "wise", "reader_url": model.url, "read": count} | more)


def answers(result):
    """[text]: the subjects that the study has from the model, for each passage that counts as asked."""
    said, texts = result._study.model_codes, result._study.fit.passages.texts()
    rows = ((texts[one], row) for one, row in zip(said.ids, said.ticked, strict=True) if not np.isnan(row).all())
    return {text: {name for name, yes in zip(said.definitions, row, strict=True) if yes == 1} for text, row in rows}


def assert_right(result, count):
    assert len(found := answers(result)) == count
    assert found == {text: set(subjects_of(text)) for text in found}


def test_only_texts_and_definitions_are_sent_after_a_notice(study, model, caplog):
    model.instead = lambda asked: None if "reader-sending" in codes(caplog) else failure(401)
    assert_right(read(study, model), 40)
    notice, sizes = note(caplog, "reader-sending"), [len(json.dumps(one.body["messages"])) for one in model.asked]
    assert model.url in notice
    assert "40 passages" in notice
    assert int(notice.split()[-2].replace(",", "")) == pytest.approx(sum(sizes) / 4, rel=0.3)
    for asked in model.asked:
        assert asked.text in set(speeches(240)["text"])
        assert asked.subjects == DEFINITIONS
        assert asked.headers["Authorization"] == f"Bearer {KEY}"
        assert not any(party in json.dumps(asked.body) for party in ("Tory", "Whig"))
        schema = asked.body["response_format"]["json_schema"]["schema"]
        assert sorted(schema["properties"]["subjects"]["items"]["enum"]) == sorted(DEFINITIONS)


def test_no_request_is_made_without_a_reader(study, model, tmp_path):
    """Not by a study that has used one, nor by a replication folder that was edited to name one."""
    for lacking in ({"reader": "wise"}, {"reader": "wise", "reader_url": " "}, {"reader_url": model.url}, {"read": 5}):
        with pytest.raises(tc.InputError, match="--reader"):
            study.ask(**lacking)
    assert not model.asked
    done = read(study.ask(names=None), model, names="suggested").ask(names={0: "Renamed", 1: "Too", 2: "Also"})
    done.save(tmp_path / "study")
    model.asked.clear()
    tc.load(tmp_path / "study").ask(time="year").export("replication", folder := tmp_path / "replication")
    record = json.loads((folder / "replication.json").read_bytes())
    record["options"] |= {"reader": "other", "reader_url": model.url, "read": 100}
    (folder / "replication.json").write_text(json.dumps(record))
    matches, lines = remake(folder)
    assert matches, lines
    assert "subjects.csv: matches" in lines
    assert not model.asked
    for path in (path for path in tmp_path.rglob("*") if path.is_file()):
        assert KEY.encode() not in path.read_bytes()
        assert model.url.encode() not in path.read_bytes() or path.name == "replication.json"


def test_names_are_the_models_until_they_are_accepted(plain, model):
    suggested = read(plain, model, 0)
    topics = suggested.topics.set_index("suggested_name")
    assert topics["suggested_kind"].to_dict() == {"Navy": "one subject", "Corn": "one subject", "Arts": "rhetoric"}
    assert set(topics["name"]) == {""}
    assert suggested.subjects.empty
    accepted = read(suggested, model, 0).ask(names="suggested")
    assert len(model.asked) == 3
    assert sorted(accepted.topics["name"]) == ["", "Corn", "Navy"]
    assert accepted._study.coding.definitions == {name: DEFINITIONS[name] for name in ("Corn", "Navy")}
    assert model.asked[0].body["messages"][0]["content"] in write_methods(accepted._study).text
    assert set(accepted.undo().topics["name"]) == {""}
    assert set(accepted.undo().topics["suggested_name"]) == set(DEFINITIONS)


def test_a_rate_limit_is_waited_out(study, model):
    tries = Counter()
    model.instead = lambda asked: tries.update([asked.text]) or (failure(429) if tries[asked.text] < 3 else None)
    assert_right(read(study, model, 8), 8)
    assert set(tries.values()) == {3}


@pytest.mark.parametrize("status", [429, 500])
def test_a_server_that_gives_out_loses_no_answer(study, model, status):
    model.instead = lambda asked: failure(status, "Come back tomorrow.") if len(model.asked) > 12 else None
    with pytest.raises(tc.InputError, match="tomorrow"):
        read(study, model)
    assert len(model.asked) < 12 + 8 * (1 + protocol.RETRIES)
    answered = len(study._study.log.values("reader", "answer"))
    model.instead, model.asked = lambda asked: None, []
    assert_right(read(study, model), 40)
    assert 9 <= answered == 40 - len(model.asked)


def test_a_time_out_leaves_its_passage_for_next_time(study, model, monkeypatch, caplog):
    monkeypatch.setattr(protocol, "ANSWERING", 1)
    monkeypatch.setattr(protocol, "RETRIES", 1)
    model.instead = lambda asked: time.sleep(3) if asked.text == model.asked[0].text else None
    assert_right(done := read(study, model, 6), 5)
    assert "1 passage" in note(caplog, "reader-unanswered")
    slow = model.asked[0].text
    assert [asked.text for asked in model.asked].count(slow) == 2
    model.instead, model.asked = lambda asked: None, []
    assert_right(read(done, model, 6), 6)
    assert [asked.text for asked in model.asked] == [slow]


@pytest.mark.parametrize("status", [401, 400, 404])
def test_no_error_quotes_the_key(study, model, caplog, status):
    caplog.set_level(logging.INFO)
    model.instead = lambda asked: failure(status, f"Incorrect: {asked.headers['Authorization']}")
    with pytest.raises(tc.InputError, match="OPENAI_API_KEY" if status == 401 else "Incorrect") as error:
        read(study, model)
    assert KEY not in "".join(traceback.format_exception(error.value)) + caplog.text
    assert status == 400 or len(model.asked) <= 4


def test_a_wrong_key_or_address_is_refused_before_a_fit(model, tmp_path):
    model.instead = lambda asked: failure(401)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))  # ours, and it does not listen
        for url, cause in ((model.url, "refuses the key"), (f"127.0.0.1:{unused.getsockname()[1]}", "Cannot reach")):
            with pytest.raises(tc.InputError, match=cause):
                audited(reader="wise", reader_url=url, out=tmp_path / "study")
    assert not (tmp_path / "study").exists()


def test_a_redirect_is_not_followed(study, model):
    with language_model() as elsewhere:
        model.instead = lambda asked: failure(307, Location=f"{elsewhere.url}/chat/completions")
        with pytest.raises(tc.InputError, match="another address"):
            read(study, model)
        assert not elsewhere.asked


def test_a_password_in_the_address_is_used_and_never_shown(study, model, caplog):
    caplog.set_level(logging.INFO)
    done = read(study, model, 2, reader_url=model.url.replace("//", "//ann:open%20sesame@"))
    assert model.asked[0].headers["Authorization"] == f"Basic {base64.b64encode(b'ann:open sesame').decode()}"
    assert "sesame" not in caplog.text + repr([done.summary, done._study.log, done._study.asked])


def test_what_is_no_answer_is_not_asked_and_never_none(study, model):
    paid = [
        completion("I think that it is about ships."),
        completion('{"subjects": ["Navy"'),
        completion({"subjects": "Navy"}),
        completion({"subjects": ["Pirates"]}),
        completion({"subjects": [["Navy"]]}),
        completion({"topics": []}),
        completion(""),
        completion({"subjects": []}, "length"),
        completion({"subjects": []}, "content_filter"),
        completion(None, refusal="I cannot help with that."),
    ]
    free = [failure(400, "This exceeds the available context size."), (200, {"choices": []})]
    left, given = [*paid, *free], {}
    model.instead = lambda asked: given.setdefault(asked.text, left.pop() if left else None)
    assert_right(done := read(study, model, 50), 38)
    assert done.summary["reader"]["unusable"] == len(paid)
    model.instead, model.asked = lambda asked: None, []
    assert_right(read(done, model, 50), 40)
    assert len(model.asked) == len(free)


def test_a_passage_that_is_too_long_is_not_sent(study, model, monkeypatch):
    monkeypatch.setattr(protocol, "LONGEST", longest := int(speeches(240)["text"].str.len().median()))
    assert 5 < len(answers(read(study, model))) == len(model.asked) < 35
    assert max(len(asked.text) for asked in model.asked) <= longest


def test_a_model_that_never_answers_usably_is_stopped(study, model):
    model.instead = lambda asked: completion("Ships!")
    with pytest.raises(tc.InputError, match="another model"):
        read(study, model, 200)
    assert len(model.asked) < 30


@pytest.mark.parametrize("refused", ["response_format", "temperature"])
def test_a_server_without_schemas_or_temperatures(study, model, refused):
    def instead(asked):
        if refused in asked.body:
            return failure(400, f"Unsupported parameter: {refused}")
        said = json.dumps({"subjects": [name.lower() for name in subjects_of(asked.text)]})
        return completion(f'<think>Perhaps {{"subjects": []}}?</think>Here it is:\n```json\n{said}\n```')

    model.instead = instead
    assert_right(read(study, model), 40)
    assert len(model.asked) <= 40 + 2 * 4  # only the first few find that out


def test_a_killed_command_goes_on_where_it_was(study, model, tmp_path):
    study.save(tmp_path)
    waiting, released = threading.Semaphore(0), threading.Event()

    def instead(asked):
        if model.asked.index(asked) >= 25:
            waiting.release()
            released.wait(60)

    model.instead = instead
    flags = ["--reader", "wise", "--reader-url", model.url, "--read", "40"]
    with subprocess.Popen([sys.executable, "-c", MAIN, "report", tmp_path, *flags]) as command:
        try:
            assert all(waiting.acquire(timeout=120) for _ in range(4))  # so each earlier answer has been handled
        finally:
            command.kill()
            released.set()
    answered, model.asked, model.instead = {asked.text for asked in model.asked[:25]}, [], lambda asked: None
    assert_right(read(study, model), 40)  # which was in memory all along, and finds the answers in its folder
    assert len(model.asked) == 15
    assert answered.isdisjoint(asked.text for asked in model.asked)


def test_the_extra_is_named_if_it_is_missing(study, model, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(tc.InputError, match=r'pip install "\.\[reader\]"'):
        read(study, model)
