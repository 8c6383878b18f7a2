"""The live page's own templates, which extend those of the offline page."""

from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from topiccheck.report.page import shell


def _own(*names: str) -> Markup:
    """Our styles, as they are."""
    return Markup("\n".join((files(__package__) / name).read_text("utf-8") for name in names))


_loaders: Any = [jinja2.PackageLoader(__package__), shell.environment.loader]
_environment = shell.environment.overlay(loader=jinja2.ChoiceLoader(_loaders))


def template(name: str) -> Any:
    """Jinja takes it wherever it takes the name of one."""
    return _environment.get_template(name, globals={"own": _own})
