"""The picker's web server. It answers only on loopback, and only under a random path."""

import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from socketserver import TCPServer, ThreadingMixIn
from threading import Thread
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

from flask import Flask, Response, abort, request, send_file, send_from_directory

from trackfit.errors import InputError
from trackfit.picker.session import Session
from trackfit.picker.wording import reworded

_LOOPBACK = "127.0.0.1"
_HEADERS = {"Referrer-Policy": "no-referrer", "X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"}
_PAGE_POLICY = "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'"
_LARGEST_REQUEST = 2**20
# Flask would ask the system, and the Windows registry may call a script text/plain, which browsers refuse to run.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True

    def server_bind(self) -> None:
        """Bind without looking up this host's name, which can take half a minute on macOS."""
        TCPServer.server_bind(self)
        self.server_name, self.server_port = _LOOPBACK, self.socket.getsockname()[1]
        self.setup_environ()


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
    app = Flask(__name__, static_folder=None)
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
        return {"error": reworded(str(error))}, 422

    @app.get(f"{root}static/<name>")
    def static(name: str) -> Response:
        return send_from_directory("static", name, mimetype=_MEDIA_TYPES.get(Path(name).suffix))

    @app.get(root)
    def page() -> Response:
        response = static("index.html")
        response.headers["Content-Security-Policy"] = _PAGE_POLICY
        return response

    @app.get(f"{root}frames/<int:number>")
    def frame(number: int) -> Response:
        return Response(session.pictures.jpeg(number), mimetype="image/jpeg")

    @app.put(f"{root}choices")
    def save() -> dict[str, Any]:
        return session.save(request.get_json()["revision"], request.get_json()["choices"])

    @app.post(f"{root}analysis")
    def start() -> dict[str, Any]:
        return session.start(request.get_json()["revision"])

    @app.get(f"{root}report.html")
    def report_page() -> Response:
        path = session.report_path
        return send_file(path, _MEDIA_TYPES[".html"]) if path and path.is_file() else abort(404)

    app.get(f"{root}clip")(session.describe)
    app.get(f"{root}state")(session.state)
    app.get(f"{root}report")(session.report)
    app.get(f"{root}found/<int:first>/<int:last>")(session.find)
    app.delete(f"{root}analysis")(session.cancel)
    return app
