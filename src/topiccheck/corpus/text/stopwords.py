"""The user's own stop words."""

import os
import re
from collections.abc import Iterable

from topiccheck.corpus.columns import as_text
from topiccheck.corpus.read.lists import read_items
from topiccheck.errors import InputError
from topiccheck.options import Options

_LIKE_A_FILE = re.compile(r"[/\\]|\w\.[^\W\d]\w{1,4}$")
_A_FILE = re.compile(r"\.(txt|csv|tsv|xlsx?|ods|gz)$", re.IGNORECASE)


def own_stopwords(options: Options) -> list[str] | None:
    """The list that takes the place of ours, if there is one."""
    given = options.stopwords
    if given is None:
        return None
    if given is False or str(given).strip().lower() == "none":
        return []
    return sorted({word for item in read_items(given, options.encoding, "--stopwords") for word in item.split()})


def more_stopwords(options: Options) -> list[str]:
    """From a file, from words with commas or spaces between them, or from a list of either."""
    given = () if options.more_stopwords is None else options.more_stopwords
    if not isinstance(given, Iterable | os.PathLike):
        raise InputError(f"--more-stopwords must be a file, a list or words, but is {given!r}.")
    sources = [given] if isinstance(given, str | os.PathLike) else list(given)
    words = set()
    for source in sources:
        name = os.fspath(source) if isinstance(source, os.PathLike) else as_text(source)
        if os.path.isfile(path := os.path.expanduser(name)):
            items = read_items(path, options.encoding, "--more-stopwords")
        elif isinstance(source, os.PathLike) or (_LIKE_A_FILE if len(sources) == 1 else _A_FILE).search(name):
            raise InputError(
                f'--more-stopwords names the file "{name}", which does not exist. Check its name and folder. '
                "To remove words, list them with commas between, as in --more-stopwords said,mr."
            )
        else:
            items = re.split("[,;，、]", name)
        words |= {word for item in items for word in item.split()}
    return sorted(words)
