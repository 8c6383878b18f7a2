"""The pieces of a Vega-Lite specification, as plain JSON values.

A page needs some fifty specifications at every save, and Altair's objects would take a fifth of that time. So only
the charts that go to Python's users become such objects.
"""

from typing import Any

Spec = dict[str, Any]

_TYPES = {"Q": "quantitative", "N": "nominal", "O": "ordinal", "T": "temporal"}


def field(name: str, **properties: Any) -> Spec:
    """A channel that shows a field, such as "share:Q". The second end of a range, as in y2, has no type."""
    name, _, kind = name.partition(":")
    return {"field": name} | ({"type": _TYPES[kind]} if kind else {}) | properties


def mark(kind: str, encoding: Spec, *transforms: Spec, **properties: Any) -> Spec:
    """Return a mark. `aria` is off, since Vega-Lite would build its description as code with users' text in it."""
    drawn = {"mark": {"type": kind, "aria": False, **properties}, "encoding": encoding}
    return drawn | ({"transform": list(transforms)} if transforms else {})


def layer(*layers: Spec, **properties: Any) -> Spec:
    return {"layer": list(layers), **properties}


def independent(*channels: str, of: str = "scale") -> Spec:
    """The property by which layers or panels have a scale or an axis of their own."""
    return {"resolve": {of: dict.fromkeys(channels, "independent")}}


def tooltips(**fields: str) -> list[Spec]:
    """Return tooltips from "Title" or "Title|number format" for each field. They also make the page's value table."""
    return [
        field(f"{name}:Q", title=title, format=form) if form else field(f"{name}:N", title=title)
        for name, text in fields.items()
        for title, _, form in [text.partition("|")]
    ]


def as_altair(spec: Spec) -> Any:
    import altair as alt  # slow to import, and no page needs it

    if "facet" in spec:
        return alt.FacetChart(**spec | {"spec": as_altair(spec["spec"])})
    for key, kind in (("layer", alt.LayerChart), ("vconcat", alt.VConcatChart)):
        if key in spec:
            return kind(**spec | {key: [as_altair(part) for part in spec[key]]})
    return alt.Chart(**spec | {"encoding": alt.FacetedEncoding(**spec["encoding"])})
