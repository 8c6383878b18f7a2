"""A page's JavaScript modules, put into the page itself, so that it needs no network and no build step.

An import map gives each module as a data: address. The browser then links them as it would link files.
"""

import functools
import posixpath
import re
import string
from importlib.resources import files
from urllib.parse import quote

_IMPORT = re.compile(r'^(import (?:\{[^}]*\} from )?)"(\.[^"]+)";$', re.MULTILINE)
_OFFLINE = "report/page/scripts/offline"
# Only what would end or change an address is escaped, so whoever is mailed a page can still read its code.
_UNESCAPED = " " + string.punctuation.replace("%", "").replace("#", "")


@functools.cache
def import_map(entry: str, backing: str) -> dict[str, dict[str, str]]:
    """The entry and all that it imports, each under its path within the package.

    The modules in the folder `backing` take the place of those of the same names in scripts/offline.
    """
    addresses, waiting = dict[str, str](), [entry]
    while waiting:
        if (path := waiting.pop()) not in addresses:
            source, imported = _linked(path, backing)
            addresses[path] = "data:text/javascript;charset=utf-8," + quote(source, _UNESCAPED)
            waiting += imported
    return {"imports": addresses}


def _linked(path: str, backing: str) -> tuple[str, list[str]]:
    """A module's source and what it imports. A data: address has no folder, so relative paths are made whole."""
    imported = []

    def whole(statement: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), statement[2]))
        imported.append(target.replace(_OFFLINE, backing))
        return f'{statement[1]}"{imported[-1]}";'

    source = _IMPORT.sub(whole, files("topiccheck").joinpath(path).read_text("utf-8"))
    return f"{source}//# sourceURL={path}\n", imported
