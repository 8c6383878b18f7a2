"""Opening the live page without putting its token on the browser's command line, which other accounts can read."""

import atexit
import html
import os
import sys
import tempfile
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

LIFETIME = 60  # seconds that a browser has to start and read the file


def open_in_browser(address: str) -> None:
    """Give the browser a file that only this account can read, and that leads on to the address."""
    # A browser from Snap, such as Ubuntu's Firefox, sees the home folder but has a temporary folder of its own.
    home = os.path.expanduser("~")
    folder = home if sys.platform == "linux" and os.access(home, os.W_OK) else None
    with suppress(OSError):  # the user still has the printed address
        handle, name = tempfile.mkstemp(".html", "topiccheck-open-", folder)
        path, link = Path(name), html.escape(address)
        atexit.register(_remove, path)
        with open(handle, "w", encoding="utf-8") as file:
            file.write(f'<!doctype html><meta http-equiv="refresh" content="0;url={link}">')
            file.write(f'<a href="{link}">Open topiccheck</a>')
        removal = threading.Timer(LIFETIME, _remove, [path])
        removal.daemon = True
        removal.start()
        threading.Thread(target=webbrowser.open, args=[path.as_uri()], daemon=True).start()


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
