"""Serving the live page on this machine's loopback address, until the user ends it."""

import logging
import signal
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import waitress

from topiccheck.live.address import listen
from topiccheck.live.app import Served, make_app
from topiccheck.live.folders import read_plan
from topiccheck.live.jobs import keep_in_job
from topiccheck.live.uploads import LARGEST_REQUEST
from topiccheck.notes import logger
from topiccheck.store.folder import STORE, has_result, result_folder

STUDIES = Path("topiccheck-studies")


def serve(folder: Path | None, port: int, ready: Callable[[str], None]) -> None:
    """Serve `folder`, which holds a result or is where studies are started. `ready` is called with the address."""
    served = Served(STUDIES if folder is None else result_folder(folder))
    root = served.home.root
    if has_result(root) or (
        folder is not None and not read_plan(root) and (not root.is_dir() or (root / STORE).exists())
    ):
        served.saved(root).now()  # or say why there is no result
    listening, token = listen(root, port)
    server = waitress.create_server(
        make_app(served, token),
        sockets=[listening],
        threads=8,
        max_request_body_size=LARGEST_REQUEST,
        inbuf_overflow=LARGEST_REQUEST,  # so that no text passes through a temporary file
        outbuf_overflow=LARGEST_REQUEST,
    )
    logger.setLevel(logging.INFO)
    logger.addFilter(keep_in_job)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    if threading.current_thread() is threading.main_thread():
        for ending in ("SIGTERM", "SIGHUP", "SIGBREAK"):  # a closed terminal sends one of the last two
            if hasattr(signal, ending):
                signal.signal(getattr(signal, ending), _end_once)
    ready(f"http://127.0.0.1:{server.effective_port}/?token={token}")
    server.run()  # until Ctrl-C
    for fit in served.fits.latest.values():
        fit.stop()
    for saved in list(served.opened.values()):
        saved.close()


def _end_once(number: int, frame: Any) -> None:
    """End as after Ctrl-C. A closing terminal may send its signal twice, which must not cut the last writing short."""
    signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt
