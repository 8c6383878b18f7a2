"""A server of our own on 127.0.0.1 that answers as a language model would, or fails as a test asks."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import topiccheck as tc

from support.studies import speeches

DEFINITIONS = {"Navy": "Ships and sailors", "Corn": "Grain and bread", "Arts": "The stage and museums"}
WORDS = {"Navy": "ship navy fleet sailor harbour", "Corn": "corn wheat bread harvest farmer"}
WORDS["Arts"] = "café théâtre opéra musée poésie"
CODEBOOK = {"subject": list(DEFINITIONS), "definition": list(DEFINITIONS.values())}


def audited(size=240, **options):
    options = {"topics": 3, "runs": 2, "iterations": 40, "replications": 10, "by": "party", "jobs": 1} | options
    return tc.audit(speeches(size), **options)


def subjects_of(text):
    """Those that have a third of its words."""
    words = text.split()
    return [name for name, own in WORDS.items() if 3 * sum(word in own.split() for word in words) >= len(words)]


def completion(content, ending="stop", **more):
    content = content if isinstance(content, str | None) else json.dumps(content)
    choice = {"index": 0, "finish_reason": ending, "message": {"role": "assistant", "content": content, **more}}
    return 200, {"id": "1", "object": "chat.completion", "created": 0, "model": "wise-2026", "choices": [choice]}


def failure(status, message="", **headers):
    return status, {"error": {"message": message}}, {"retry-after-ms": "1"} | headers


@dataclass
class Asked:
    path: str
    headers: Message
    body: dict

    @property
    def text(self):
        return self.body["messages"][-1]["content"]

    @property
    def subjects(self):
        """Those that the request defines. There are none in a request for a name."""
        return json.loads(self.body["messages"][0]["content"].partition("definitions:\n")[2] or "{}")

    def answer(self):
        if self.subjects:
            return completion({"subjects": [name for name in subjects_of(self.text) if name in self.subjects]})
        name = next(name for name, own in WORDS.items() if self.text.split()[1].rstrip(",") in own.split())
        kind = "rhetoric" if name == "Arts" else "one subject"
        return completion({"name": name, "definition": DEFINITIONS[name], "kind": kind})


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._reply(Asked(self.path, self.headers, {}))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self._reply(Asked(self.path, self.headers, body))

    def _reply(self, asked):
        self.server.asked.append(asked)
        listed = 200, {"object": "list", "data": [{"id": "wise"}, {"id": "small"}]}
        status, body, *headers = self.server.instead(asked) or (asked.answer() if asked.body else listed)
        content = json.dumps(body).encode()
        with suppress(OSError):  # the client has given up, or was killed
            self.send_response(status)
            for name, value in {
                "Content-Type": "application/json",
                "Content-Length": len(content),
                **dict(*headers),
            }.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def language_model(instead=lambda asked: None):
    """`instead` may give another answer to a request. The server has the requests so far as `asked`, and a `url`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.asked, server.instead, server.url = [], instead, f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
