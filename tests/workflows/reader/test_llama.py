"""A real llama.cpp server on 127.0.0.1. Its model is too small to be right, so this tests only the protocol."""

import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.judgements.reader import KINDS
from topiccheck.workflows.reader import consult, prompts

from support import language_model
from support.notes import note
from support.resources import package, program
from support.studies import speeches


@pytest.fixture
def llama(tmp_path):
    server, file = program("llama-server"), tmp_path / "small.gguf"
    for name in ("openai", "gguf", "huggingface_hub", "ml_dtypes", "safetensors"):
        package(name)
    subprocess.run([sys.executable, Path(language_model.__file__).with_name("small_model.py"), file], check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = ["--host", "127.0.0.1", "--port", str(port), "--threads", "1", "--ctx-size", "1024", "--parallel", "1"]
    with subprocess.Popen([server, "-m", file, *flags], stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with suppress(OSError):
                    build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/health").close()
                    break
                time.sleep(0.2)
            yield {"reader": str(file), "reader_url": f"http://127.0.0.1:{port}"}
        finally:
            process.kill()
    file.unlink()


def test_it_names_topics_and_codes_passages(llama, caplog, monkeypatch):
    monkeypatch.setattr(prompts, "LONGEST_DEFINITION", 40)  # it would ramble on to any limit
    monkeypatch.setattr(consult, "PASSAGE_LENGTH", 20)
    texts = [
        *speeches(40, length=6)["text"],
        "ship " * 1500,
        "corn " * 1500,
    ]  # the last two are more than the server's context holds
    table = pd.DataFrame({"text": texts, "long": ["no"] * 40 + ["yes"] * 2})
    result = tc.audit(table, topics=1, runs=1, iterations=20, replications=10, split="none", jobs=1, read=0, **llama)
    [topic] = result.topics.itertuples()
    assert topic.suggested_name
    assert topic.suggested_kind in KINDS
    few = result.ask(where="long=yes")
    coded = result.ask(where="long=no", codes=pd.DataFrame(language_model.CODEBOOK), read=3, **llama)
    assert (coded.summary["reader"]["coded"], coded.summary["reader"]["model"]) == (3, "small.gguf")
    assert few.ask(codes=pd.DataFrame(language_model.CODEBOOK), read=4, **llama).summary["reader"]["coded"] == 0
    assert "2 too long" in note(caplog, "reader-unanswered")
