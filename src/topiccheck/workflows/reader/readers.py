"""The two kinds of reader: a model on a server, and a user's function."""

import dis
import inspect
from collections.abc import Callable, Iterable
from functools import partial
from types import CodeType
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
    """A user's function."""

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
    """Return its name and a checksum of what it does, so that it is asked again once it has been edited."""
    given: list[Any] = []
    while isinstance(function, partial):
        given, function = [*given, *function.args, *function.keywords.values()], function.func
    name = getattr(function, "__name__", type(function).__name__).strip("<>")
    function = inspect.unwrap(function if inspect.isroutine(function) else function.__call__)
    settings: list[Any] = [one for one in given if isinstance(one, str | int | float)]
    if hasattr(function, "__code__"):
        values = [*(function.__defaults__ or ()), *inspect.getclosurevars(function).nonlocals.values()]
        settings += [_content(function.__code__, function.__globals__), *_texts(values)]
    return f"{name}-{checksum(repr(settings))[:6]}"


def _content(part: Any, variables: dict[str, Any]) -> Any:
    """Return compiled code, or a constant in it, in a form that is the same in every file and every process."""
    if not isinstance(part, CodeType):
        return sorted(map(repr, part)) if isinstance(part, frozenset) else part
    used = (variables.get(step.argval) for step in dis.get_instructions(part) if step.opname == "LOAD_GLOBAL")
    return [part.co_code, part.co_names, _texts(used), [_content(one, variables) for one in part.co_consts]]


def _texts(values: Iterable[Any]) -> list[str]:
    """A variable that holds a text may be a prompt. Any other may be a counter or a cache, which every call changes."""
    return [value for value in values if isinstance(value, str)]
