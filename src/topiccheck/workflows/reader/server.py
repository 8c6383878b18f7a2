"""A server that speaks OpenAI's protocol. Nothing else in topiccheck sends a user's texts anywhere."""

import base64
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from topiccheck.errors import InputError, import_extra
from topiccheck.workflows.reader.prompts import Prompt, fields_in

KEY = "OPENAI_API_KEY"
RETRIES = 5  # by the client, which waits as long as the server asks, or else longer each time
CONNECTING, ANSWERING = 10, 300  # seconds
# The most characters in a passage. Some servers silently cut a longer one, and would then code only a part.
LONGEST = 10_000
TOO_LONG, REFUSED, CUT_OFF, MALFORMED = "too long", "refused", "cut off", "malformed"
# Whether a request has the schema, and a temperature of 0. Some servers and models refuse one or the other.
_FORMS = ((True, True), (True, False), (False, True), (False, False))
_THIS_MACHINE = re.compile(r"(localhost|127\.[\d.]+|\[::1\])(:\d+)?(/|$)", re.IGNORECASE)
_ABOUT_LENGTH = re.compile(r"context.(length|size|window)|too (long|large)|too many tokens", re.IGNORECASE)
_ABOUT_CONTENT = re.compile(r"content.(filter|policy|management)", re.IGNORECASE)
_ABOUT_SCHEMA = re.compile(r"schema|response.format|grammar", re.IGNORECASE)


@dataclass(frozen=True)
class Reply:
    value: Any = None
    unusable: str = ""  # why there is no value
    paid: bool = True  # otherwise the model did no work, and may be asked again
    version: str = ""


class Fault(InputError):
    """The server failed on one request, and may yet answer the next."""


class Server:
    def __init__(self, url: str | None) -> None:
        """Nothing is sent yet. The client would fall back on a host of its own, so an address is required."""
        url = (url or "").strip()
        try:
            parts = urlsplit(f"http://{url}" if _THIS_MACHINE.match(url) else url)
            is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
        except ValueError:
            is_address = False
        if not is_address:  # it is not quoted, since it may hold a password
            raise InputError(
                "A language model needs the address of its server, such as http://localhost:11434/v1 for Ollama on "
                "this computer. Give that with --reader-url."
            )
        key = os.environ.get(KEY, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"The environment variable {KEY} has letters that no key has. Copy the key again.")
        host, query = parts.netloc.rpartition("@")[2], dict(parse_qsl(parts.query))
        self.address = f"{parts.scheme}://{host}{parts.path.rstrip('/') or '/v1'}"  # without any secret
        self.is_local, self.has_key = bool(_THIS_MACHINE.match(host)), bool(key)
        self._secrets, self._form, headers = [key, *query.values()], 0, {}
        if parts.username or parts.password:
            login = [unquote(part or "") for part in (parts.username, parts.password)]
            self._secrets += [login[1], encoded := base64.b64encode(":".join(login).encode()).decode()]
            headers["Authorization"] = f"Basic {encoded}"
        self._openai = openai = import_extra("openai", "reader", "A language model")
        self._client = openai.OpenAI(
            base_url=self.address,
            api_key=key or "none",
            default_headers=headers,
            default_query=query,
            max_retries=RETRIES,
            timeout=openai.Timeout(ANSWERING, connect=CONNECTING),
            # Neither a redirect nor a proxy may take the texts to a place that the user did not mean.
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not self.is_local),
        )

    def models(self) -> list[str]:
        """Return the names of its models, or none if it does not list them. A wrong address or key shows here."""
        try:
            with self._explained():
                listed = self._client.with_options(max_retries=0, timeout=CONNECTING).models.list()
                return sorted(self._without_secrets(model.id) for model in listed.data)
        except (Fault, self._openai.APIStatusError, AttributeError, TypeError, json.JSONDecodeError):
            return []

    def ask(self, model: str, prompt: Prompt) -> Reply:
        """Send one prompt. The reply's value is the JSON object that the model gave."""
        if len(prompt.data) > LONGEST:
            return Reply(unusable=TOO_LONG, paid=False)
        for form in range(self._form, len(_FORMS)):
            try:
                with self._explained():
                    response = self._send(model, prompt, *_FORMS[form])
            except self._openai.APIStatusError as error:
                status, said = error.status_code, error.response.text
            else:
                self._form = form
                return self._reply(response.http_response)
            if status == 413 or _ABOUT_LENGTH.search(said) or _ABOUT_CONTENT.search(said):
                return Reply(unusable=REFUSED if _ABOUT_CONTENT.search(said) else TOO_LONG, paid=False)
            if status == 404:
                raise InputError(
                    f'{self.address} has no model "{model}", or is not the whole address, which mostly ends in /v1. '
                    f"It says: {self._quoted(said)}"
                )
            if status >= 500 and not _ABOUT_SCHEMA.search(said):
                break
        raise Fault(f"{self.address} answers with error {status}: {self._quoted(said)}")

    def _send(self, model: str, prompt: Prompt, with_schema: bool, with_temperature: bool) -> Any:
        more: dict[str, Any] = {"temperature": 0} if with_temperature else {}
        if with_schema:
            schema = {"name": "answer", "strict": True, "schema": prompt.schema}
            more["response_format"] = {"type": "json_schema", "json_schema": schema}
        texts = {"system": prompt.instructions, "user": prompt.data}
        messages = [{"role": role, "content": text.encode(errors="replace").decode()} for role, text in texts.items()]
        return self._client.chat.completions.with_raw_response.create(model=model, messages=messages, **more)

    def _reply(self, response: Any) -> Reply:
        try:
            body = response.json()
            message, ending = body["choices"][0]["message"], body["choices"][0].get("finish_reason")
            content, refusal = message.get("content"), message.get("refusal")
        except (ValueError, LookupError, TypeError, AttributeError):
            raise Fault(f"{self.address} does not answer as a language model: {self._quoted(response.text)}") from None
        version = without_folders(self._quoted(str(body.get("model") or "")))
        if refusal or ending in ("content_filter", "length"):
            return Reply(unusable=CUT_OFF if ending == "length" else REFUSED, version=version)
        return Reply(fields_in(self._without_secrets(content) if isinstance(content, str) else ""), version=version)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Explain the errors that any further request would meet. The client's own may quote the key, so they go."""
        try:
            yield
        except self._openai.APIConnectionError as error:
            cause = type(error.__cause__).__name__
            if isinstance(error, self._openai.APITimeoutError) and cause != "ConnectTimeout":
                raise Fault(f"{self.address} did not answer within {ANSWERING} seconds.") from None
            text = f"Cannot reach {self.address} ({self._quoted(str(error.__cause__) or cause)})."
            raise InputError(f"{text} See that the address is right, and that the server is running.") from None
        except self._openai.APIStatusError as error:
            if error.status_code in (401, 403):
                problem = "refuses the key" if self.has_key else "needs a key"
                text = f"{problem}. Put yours into the environment variable {KEY}, and start topiccheck again."
            elif error.status_code in (402, 429):
                text = f"takes no more requests for now. It says: {self._quoted(error.response.text)}"
            elif error.status_code < 400:
                text = "sends us on to another address, and nothing was sent there. Give the address itself."
            else:
                raise
            raise InputError(f"{self.address} {text}") from None

    def _quoted(self, said: str) -> str:
        return " ".join(self._without_secrets(said).split())[:300]

    def _without_secrets(self, text: str) -> str:
        for secret in (secret for secret in self._secrets if len(secret) > 5):  # a shorter one may be a plain word
            text = text.replace(secret, "…")
        return text


def without_folders(model: str) -> str:
    """Return a model's name without its folders. A local server may give a path, which must not get into a paper."""
    return re.split(r"[/\\]", model.rstrip("/\\"))[-1] if re.match(r"[/\\~.]|[A-Za-z]:[/\\]", model) else model
