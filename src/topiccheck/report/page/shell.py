"""What every page has in common: its templates, styles and scripts, all in one file that needs no network."""

import base64
import functools
import json
import zlib
from contextlib import suppress
from importlib.metadata import version
from importlib.resources import files
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from topiccheck.checks.subjects.codes import AVERAGED, as_count
from topiccheck.corpus.columns import counted
from topiccheck.report.charts import look
from topiccheck.report.page.modules import import_map
from topiccheck.report.prose import wording

_as_json = functools.partial(json.dumps, separators=(",", ":"), allow_nan=False, ensure_ascii=False)
_CACHE = Path(cache_from_source(__file__)).parent  # beside this module's bytecode, and not always writable


def packed(content: Any) -> str:
    """Compress a text, or any other value as JSON, into the form that scripts/offline/unpack.js opens."""
    text = content if isinstance(content, str) else _as_json(content)
    return base64.b64encode(zlib.compress(text.encode(errors="replace"), 4)).decode()


def sources(package: str, folder: str, *names: str) -> Markup:
    """Return the text of these style sheets, unescaped, since they are our own."""
    return Markup("\n".join((files(package) / folder / name).read_text("utf-8") for name in names))


class _CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """Keeps compiled templates on disk. Jinja compiles one again if its source has changed or it was not saved."""

    def get_cache_key(self, name: str, filename: str | None = None) -> str:
        # A compiled template also depends on the filters that this module defines, so its size is part of the key. The
        # template's path is left out of the key, since it may hold bytes that are not valid text.
        return super().get_cache_key(name, str(Path(__file__).stat().st_size))

    def dump_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        with suppress(OSError):
            _CACHE.mkdir(exist_ok=True)
            super().dump_bytecode(bucket)


environment = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    bytecode_cache=_CompiledTemplates(str(_CACHE), f"{version('topiccheck')}-{jinja2.__version__}-%s.template"),
)
environment.filters.update(
    number=wording.number,
    beside=wording.beside,
    percent=wording.percent,
    points=wording.points,
    counted=counted,
    as_count=as_count,
    listed=wording.listed,
    known=wording.is_known,
    advised_fits=wording.advised_fits,
    # The live page replaces `say`. Passing the context stops Jinja from compiling either version into a template.
    with_flags=jinja2.pass_context(lambda context, text: context["say"](text)),
)
environment.tests["known"] = wording.is_known
environment.globals.update(
    sources=functools.partial(sources, __package__),
    import_map=import_map,
    dark=look.DARK,
    is_live=False,
    averaged=AVERAGED,
    say=wording.with_flags,
)
environment.policies["json.dumps_function"] = _as_json
environment.policies["json.dumps_kwargs"] = {}


def render_page(template: str, **context: Any) -> str:
    """A whole page, from a template that extends base.html."""
    return render_fragment(template, vega=_vega_scripts(), **context)


def render_fragment(template: str, **context: Any) -> str:
    """Any template, with every value escaped."""
    return environment.get_template(template).render(context)


@functools.cache
def _vega_scripts() -> str:
    """Return Vega and its companions as one script. Bundling takes seconds, so the result is kept on disk."""
    kept = _CACHE / f"vega-{version('vl-convert-python')}-{version('altair')}.zlib"
    with suppress(OSError, zlib.error):  # zlib notices a file that was only partly written
        return zlib.decompress(kept.read_bytes()).decode()
    import altair as alt
    import vl_convert

    major, minor, _ = alt.SCHEMA_VERSION.split(".")
    # Without a snippet of ours, vl_convert starts a JavaScript engine, which a limit on address space kills.
    bundle = vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;", f"{major}.{minor}")
    with suppress(OSError):
        kept.parent.mkdir(exist_ok=True)
        kept.write_bytes(zlib.compress(bundle.encode()))
    return bundle
