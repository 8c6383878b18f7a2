"""Who may use the server: whoever has its token, from a page of its own."""

import hmac
import re

from flask import Flask, Response, abort, jsonify, request

# Any port, since a tunnel may lead here from another. A name that merely resolves to this machine is refused.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?", re.IGNORECASE)
_OTHER_HOST = (
    "topiccheck answers only under the host names 127.0.0.1 and localhost. It refuses a proxy such as JupyterHub's, "
    "where other people's pages can share its address and read your texts. Reach it through an SSH tunnel, or "
    "download report.html from the study's folder and open that."
)
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # the address holds the token
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def guard(app: Flask, token: str) -> None:
    """Refuse other hosts, origins and tokens. The token is no cookie, since browsers send those to every port."""

    @app.before_request
    def refuse_strangers() -> Response | None:
        host = request.headers.get("Host", "")
        if not _OWN_HOST.fullmatch(host):
            abort(403, _OTHER_HOST)
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            abort(403, "topiccheck answers only its own page, and this request has another origin.")
        if request.path == "/proof":  # a tab that lost its server asks for this before it sends the token again
            return jsonify(hmac.new(token.encode(), request.args.get("of", "").encode(), "sha256").hexdigest())
        if not hmac.compare_digest(request.args.get("token", "").encode(), token.encode()):
            abort(403, "This address lacks the right token. Use the one that was printed when topiccheck last started.")
        return None

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response
