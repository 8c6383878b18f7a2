"""Messages as the live page shows them: advice is a link to its control, and no folder of this machine is named."""

import os
import re
from pathlib import Path
from urllib.parse import urlencode

from markupsafe import Markup, escape

from topiccheck.options import INPUT, MODEL, QUESTIONS, WORDS, in_groups
from topiccheck.report.prose.advice import Words, advice, in_plain_words

_WITHOUT_CONTROL = ("word_list", "phrases", "stopwords", "holdout", "model", "alpha", "beta", "exact")
# The view that has each option's control.
_VIEWS = {
    name.replace("_", "-"): view
    for view, names in [
        ("refit", [*in_groups(INPUT, WORDS, MODEL), "seed", "speakers"]),
        ("settings", [*in_groups(QUESTIONS), "meta", "date_format", "cite"]),
    ]
    for name in names
    if name not in _WITHOUT_CONTROL
}
_DIVIDE = Markup(
    '<span class="step" data-action="divide" data-topic="{}"><button type="button">{}</button><output></output></span>'
)


def with_controls(message: str) -> Markup:
    """Return the message as HTML."""
    return Markup().join(map(_shown, advice(message)))


def said(message: str, root: Path) -> dict[str, str]:
    """Return an error or a note for the page's scripts. A file within the studies' folder keeps only its own name."""
    slash = r"[/\\]+"  # the system's own errors double each backslash
    folders = slash.join(map(re.escape, str(root).split(os.sep))) + rf"""(?:{slash}[^/\\\s"']+)*{slash}"""
    message = re.sub(folders, "", message).replace(str(root), root.name) if root.name else message
    return {"text": in_plain_words(message), "html": with_controls(message)}


def _shown(words: Words) -> Markup:
    if words.option == "divide" and words.value:
        return _DIVIDE.format(words.value, words.text)
    if words.option in ("names", "themes"):
        return Markup('<a href="#topics" data-naming>{}</a>').format(words.text)
    if words.option == "ordinary":
        return Markup('<a href="#topic-{}?kind=ordinary">{}</a>').format(words.value, words.text)
    if words.option not in _VIEWS:
        return escape(words.text)
    control = "where" if words.option == "subset" else words.option
    choice = urlencode({"at": control} | ({} if words.value is None else {"value": words.value}))
    return Markup('<a class="advice" href="#{}?{}">{}</a>').format(_VIEWS[words.option], choice, words.text)
