"""`topiccheck open` in a process of its own, and requests to it."""

import http.client
import json
import re
import subprocess
import sys
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import parse_qs, urlencode, urlsplit

from topiccheck.live.app import Served, make_app

MAIN = "from topiccheck.cli.commands import main; main()"
FOR_THE_TERMINAL = re.compile(
    r"(?<![\w-])--[a-z]|\btopiccheck (audit|check|compare|report|open|passages|sample|undo|export|apply)\b|pip install"
    r"|\bDIR\b|Ctrl-C|\bresult\.\w+\("
)


class Refused(Exception):
    pass


@dataclass(frozen=True)
class Server:
    address: str  # as it was printed, with the token
    process: subprocess.Popen | None = None

    def send(self, path, body=None, headers=(), method=None, **query):
        """The status, the bytes and the headers of the answer. A body that is not bytes goes as JSON."""
        parts, headers = urlsplit(self.address), dict(headers)
        query = {"token": parse_qs(parts.query)["token"][0]} | query
        if body is not None and not isinstance(body, bytes):
            body, headers["Content-Type"] = json.dumps(body).encode(), "application/json"
        target = f"/{path}?{urlencode({name: value for name, value in query.items() if value is not None})}"
        connection = http.client.HTTPConnection(parts.hostname, parts.port, timeout=600)
        try:
            connection.request(method or ("GET" if body is None else "POST"), target, body, headers)
            response = connection.getresponse()
            return response.status, response.read(), response.headers
        finally:
            connection.close()

    def ask(self, path, body=None, **query):
        status, content, _ = self.send(path, body, **query)
        if status != 200:
            raise Refused(content.decode())
        return json.loads(content)

    def job(self, path, body, **query):
        """Its answer, once it has ended."""
        job = self.ask(path, body, **query)
        while job["running"]:
            job = self.ask(f"job/{job['job']}")
        if job["error"]:
            raise Refused(job["error"])
        return job["answer"]

    def step(self, action, state=None, result=".", **step):
        """As from a tab that shows `state`, or else the result as it is."""
        state, topics = state or self.ask("state", result=result), step.get("topics") or [step.get("topic", 0)]
        seen = [state["names" if action == "name" else "themes"][topic] for topic in topics]
        return self.job(
            "step", {"action": action, "numbering": state["numbering"], "seen": seen, **step}, result=result
        )

    def work(self, coder, *edits, result="."):
        """Send edits as a coder's page would, and return the codebook and that coder's work."""
        edits = [{"id": uuid.uuid4().hex, "coder": coder} | edit for edit in edits]
        return self.ask("work", {"coder": coder, "edits": edits, "passages": 10**6}, result=result)

    def code(self, coder, codes, words=(), result="."):
        """Answer every subject about these passages. `codes` has their subjects, which are added if they are new."""
        ids = self.subject_ids(result)
        new = {name: f"new-{uuid.uuid4().hex}" for name in sorted(set().union(*codes.values()) - ids.keys())}
        edits = [{"kind": "add", "subject": one, "value": name} for name, one in new.items()]
        for passage, own in codes.items():
            answers = {one: name in own for name, one in (ids | new).items()}
            edits.append({"kind": "code", "passage": passage, "mark": "", "answers": answers})
        edits += [{"kind": "word", "shown": shown, "picked": picked} for shown, picked in dict(words).items()]
        assert not self.work(coder, *edits, result=result)["refusals"]

    def subject_ids(self, result="."):
        return {subject["name"]: subject["id"] for subject in self.work("", result=result)["subjects"]}

    def edit_subject(self, kind, name, value=""):
        """`value` is a name, also where the page would send an id. Returns any refusals."""
        ids = self.subject_ids()
        value = ids.get(value, "") if kind in ("broader", "merge") else value
        return self.work("Ann", {"kind": kind, "subject": ids.get(name, f"new-{name}"), "value": value})["refusals"]

    def upload(self, files):
        """Of a dict from name to bytes. Gives the new study's name."""
        result = self.ask("upload", {"files": [[name, len(content)] for name, content in files.items()]})
        for number, content in enumerate(files.values()):
            self.ask("piece", content, result=result, file=number, start=0)
        return result

    def fitted(self, result):
        """How the fit stands, once it has ended."""
        while (fit := self.ask("fit", result=result))["state"] == "running":
            pass
        return fit


class InProcess(Server):
    """The same server without a socket, so that a test can make its disk fail."""

    def __init__(self, root):
        served = Served(root)
        vars(self).update(served=served, client=make_app(served, "secret").test_client())

    def send(self, path, body=None, method=None, **query):
        method = method or ("GET" if body is None else "POST")
        sent = {"data" if isinstance(body, bytes) else "json": body, "method": method}
        response = self.client.open(f"/{path}", query_string=query | {"token": "secret"}, **sent)
        for saved in list(self.served.opened.values()):
            if saved._timer:  # or it would write its files in the middle of a later test
                saved._timer.cancel()
        return response.status_code, response.data, response.headers


@contextmanager
def opened(*arguments, cwd=None, before="pass"):
    """The real command, killed at the end. `before` is Python that its process runs first."""
    command = [sys.executable, "-c", f"{before}\n{MAIN}", "open", *map(str, arguments), "--no-browser"]
    with subprocess.Popen(command, cwd=cwd, stdout=subprocess.PIPE) as process:
        try:
            line = process.stdout.readline().decode()
            address = re.search(r"http://\S+", line)
            assert address, line
            yield Server(address[0], process)
        finally:
            process.kill()
