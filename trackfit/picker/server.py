"""The picker's web server. It answers only on loopback, and only under a random path."""

import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from socketserver import ThreadingMixIn
from threading import Thread
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

from flask import Flask, Response, abort, request, send_file

from trackfit.errors import InputError
from trackfit.picker.session import Session
from trackfit.text import printable

_LOOPBACK = "127.0.0.1"
_HEADERS = {"Referrer-Policy": "no-referrer", "X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"}
_PAGE_POLICY = "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'"
_LARGEST_REQUEST = 2**20


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True


class _QuietHandler(WSGIRequestHandler):
    def log_message(self, *_: Any) -> None:
        """A line for each frame would bury the address that the user needs."""


@contextmanager
def serving(video: Path, folder: Path, port: int = 0) -> Iterator[str]:
    """Serve the picker for as long as the block runs, and yield its address. Results go to `folder`."""
    token = secrets.token_urlsafe(24)
    with closing(Session(video, folder)) as session:
        try:
            server = make_server(_LOOPBACK, port, _application(session, token), _Server, _QuietHandler)
        except OSError as error:
            raise InputError(f"Port {port} cannot be used: {error.strerror}. Choose another with --port.") from None
        with server:
            Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            try:
                yield f"http://{_LOOPBACK}:{server.server_port}/{token}/"
            finally:
                server.shutdown()


def _application(session: Session, token: str) -> Flask:
    # The token is in the path because a cookie would also go to every other server on this host.
    root = f"/{token}/"
    app = Flask(__name__, static_url_path=f"{root}static")
    app.config.update(TRUSTED_HOSTS=[_LOOPBACK, "localhost"], MAX_CONTENT_LENGTH=_LARGEST_REQUEST)

    @app.before_request
    def require_token() -> None:
        if not secrets.compare_digest(request.path.split("/")[1].encode(), token.encode()):
            abort(403, "Open the whole address that trackfit pick printed. It changes at every start.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(InputError)
    def explain(error: InputError) -> tuple[dict[str, str], int]:
        return {"error": printable(str(error))}, 422

    @app.get(root)
    def page() -> Response:
        response = app.send_static_file("index.html")
        response.headers["Content-Security-Policy"] = _PAGE_POLICY
        return response

    @app.get(f"{root}frames/<int:number>")
    def frame(number: int) -> Response:
        return Response(session.pictures.jpeg(number), mimetype="image/jpeg")

    @app.put(f"{root}choices")
    def save() -> dict[str, Any]:
        return session.save(request.get_json())

    @app.post(f"{root}analysis")
    def analyse() -> dict[str, Any]:
        return session.analyse(request.get_json())

    @app.get(f"{root}report.html")
    def report() -> Response:
        return send_file(session.report) if session.report and session.report.is_file() else abort(404)

    app.get(f"{root}clip")(session.describe)
    app.get(f"{root}found/<int:first>/<int:last>")(session.find)
    app.get(f"{root}progress")(session.progress)
    return app
