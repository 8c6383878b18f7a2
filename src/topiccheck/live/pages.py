"""The live page's own templates, which extend those of the offline page."""

from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from topiccheck.live.messages import with_controls
from topiccheck.report.page import shell
from topiccheck.report.prose.advice import label


def _own(*names: str) -> Markup:
    """Our styles, as they are."""
    return Markup("\n".join((files(__package__) / name).read_text("utf-8") for name in names))


_loaders: Any = [jinja2.PackageLoader(__package__), shell.environment.loader]
_environment = shell.environment.overlay(loader=jinja2.ChoiceLoader(_loaders))
# Where report.html gives a flag, these pages give a control.
_environment.globals = dict(_environment.globals, own=_own, label=label, is_live=True, say=with_controls)


def template(name: str) -> Any:
    """Jinja takes it wherever it takes the name of one."""
    return _environment.get_template(name)
