"""What every page has in common: its templates, styles and scripts, all in one file that needs no network."""

import functools
import json
from typing import Any

import altair as alt
import jinja2
import vl_convert

from topiccheck.report import wording

_environment = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.filters.update(
    number=wording.number,
    beside=wording.beside,
    percent=wording.percent,
    counted=wording.counted,
    known=wording.is_known,
    with_flags=wording.with_flags,
)
_environment.policies["json.dumps_function"] = functools.partial(json.dumps, separators=(",", ":"), allow_nan=False)
_environment.policies["json.dumps_kwargs"] = {}


def render_page(template: str, **context: Any) -> str:
    """A whole page, from a template that extends base.html."""
    return render_fragment(template, vega=_vega_scripts(), **context)


def render_fragment(template: str, **context: Any) -> str:
    """Any template, with every value escaped."""
    return _environment.get_template(template).render(context)


@functools.cache
def _vega_scripts() -> str:
    major, minor, _ = alt.SCHEMA_VERSION.split(".")
    return vl_convert.javascript_bundle(None, f"{major}.{minor}")  # type: ignore[arg-type]  # None: the default snippet
