"""The port and the token of a folder's server. They outlive a restart, so that open tabs and bookmarks go on working.

They are kept in the account's own settings and never in the folder, which may be synced, shared or passed on.
"""

import json
import secrets
import socket
from contextlib import suppress
from pathlib import Path

import platformdirs

from topiccheck.errors import InputError
from topiccheck.fingerprint import fingerprint
from topiccheck.store.disk import replacing


def listen(root: Path, port: int) -> tuple[socket.socket, str]:
    """Return a socket on the loopback address, and its token. Port 0 means the port used last time, or a free one.

    A new port gets a new token, since an open tab may have sent the old token to whatever now has the old port.
    """
    path = platformdirs.user_state_path("topiccheck", False) / "addresses" / f"{fingerprint(str(root))}.json"
    with suppress(OSError, ValueError):  # the folder was never opened, or its port is taken
        last_port, token = json.loads(path.read_bytes())
        if port in (0, last_port):
            return socket.create_server(("127.0.0.1", last_port)), token
    try:
        listening, token = socket.create_server(("127.0.0.1", port)), secrets.token_hex(24)
    except OSError as error:
        raise InputError(
            f"Port {port} cannot be used ({error.strerror}). Choose another, or leave out --port."
        ) from None
    with suppress(OSError):  # an account that can write no settings gets a new address each time
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        path.parent.chmod(0o700)
        with replacing(path) as file:
            file.write(json.dumps([listening.getsockname()[1], token]).encode())
    return listening, token
