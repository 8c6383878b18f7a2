"""The live page's own templates, which extend those of the offline page."""

from functools import partial
from typing import Any

import jinja2

from topiccheck.live.messages import with_controls
from topiccheck.report.page import shell
from topiccheck.report.prose.advice import label

_own = partial(shell.sources, __package__, ".")
_loaders: Any = [jinja2.PackageLoader(__package__), shell.environment.loader]
_environment = shell.environment.overlay(loader=jinja2.ChoiceLoader(_loaders))
# Where report.html gives a flag, these pages give a control.
_environment.globals = dict(_environment.globals, own=_own, label=label, is_live=True, say=with_controls)


def template(name: str) -> Any:
    """Return a template of the live page. It can be passed wherever Jinja expects a template's name."""
    return _environment.get_template(name)
