"""The two kinds of reader: a model on a server, and a user's function."""

from collections.abc import Callable
from functools import partial
from typing import Any

from topiccheck.errors import InputError
from topiccheck.judgements.same_passages import checksum
from topiccheck.workflows.reader import prompts
from topiccheck.workflows.reader.server import Reply, Server, without_folders


class ModelReader:
    """A model on a server. Each request has one passage, so that no passage can affect the codes of another."""

    batch, at_once, prompt = 1, 4, prompts.CODING

    def __init__(self, model: str, url: str | None) -> None:
        self.server, self._model, self.name = Server(url), model, without_folders(model)
        where = "on this computer" if self.server.is_local else "outside this computer"
        self.place = f"{self.name} at {self.server.address}, {where}"

    def ask(self, prompt: prompts.Prompt) -> Reply:
        return self.server.ask(self._model, prompt)

    def code(self, texts: list[str], definitions: dict[str, str]) -> list[Reply]:
        replies = (self.ask(prompts.to_code(text, definitions)) for text in texts)
        return [one if one.unusable else Reply(one.value.get("subjects"), version=one.version) for one in replies]


class FunctionReader:
    """A user's function. Its answers are stored under its name, or under a checksum of its code if it has none."""

    batch, at_once, prompt = 20, 1, ""

    def __init__(self, function: Callable[[list[str], dict[str, str]], Any]) -> None:
        self._function, self.name = function, _name_of(function)
        self.place = f"your function {self.name}"

    def code(self, texts: list[str], definitions: dict[str, str]) -> list[Reply]:
        answers = self._function(list(texts), dict(definitions))
        if not hasattr(answers, "__iter__") or len(answers := list(answers)) != len(texts):
            raise InputError(f"The reader was given {len(texts)} texts, and must return a list of subjects for each.")
        plain = (one.tolist() if hasattr(one, "tolist") else one for one in answers)
        return [Reply([one] if isinstance(one, str) else one) for one in plain]


Reader = ModelReader | FunctionReader


def open_reader(reader: Any, url: str | None) -> Reader:
    if callable(reader):
        return FunctionReader(reader)
    if not isinstance(reader, str) or not reader.strip():
        raise InputError("Name the language model with --reader. In Python, it may be a function (texts, definitions).")
    return ModelReader(reader.strip(), url)


def _name_of(function: Any) -> str:
    if isinstance(function, partial):
        given = [one for one in (*function.args, *function.keywords.values()) if isinstance(one, str | int | float)]
        return f"{_name_of(function.func)}-{checksum(repr(given))[:6]}"
    name = getattr(function, "__name__", type(function).__name__)
    if name == "<lambda>":
        code = function.__code__
        constants = [getattr(one, "co_code", one) for one in code.co_consts]
        return f"lambda-{checksum(repr([code.co_code, code.co_names, code.co_freevars, constants]))[:6]}"
    return name
