import os
import queue
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from topiccheck.cli.browser import open_in_browser


def test_the_browser_gets_a_private_file_that_leads_to_the_address(monkeypatch, tmp_path):
    given, address = queue.Queue(), "http://127.0.0.1:8800/?token=secret"
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr("webbrowser.open", given.put)
    open_in_browser(address)
    argument = given.get(timeout=30)
    file = Path(url2pathname(urlparse(argument).path))
    assert "secret" not in argument
    assert f'content="0;url={address}"' in file.read_text("utf-8")
    assert os.name == "nt" or file.stat().st_mode & 0o077 == 0
