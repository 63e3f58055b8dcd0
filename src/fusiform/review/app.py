"""The page's addresses, and the guards that keep other users and sites out."""

import secrets
from pathlib import Path

from flask import Flask, Response, abort, jsonify, request, send_from_directory
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response as AnyResponse

from fusiform.errors import FusiformError
from fusiform.review import calls, pictures, searching
from fusiform.review.seen import StaleError, UnagreedError
from fusiform.review.session import Session

LARGEST_REQUEST = 100 * 2**20
_STATIC = Path(__file__).parent / "static"
# Python would ask the system, and Windows may call a script plain text, which no browser runs.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; "
        "frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    # Faces must not outlive `forget` in the browser's cache.
    "Cache-Control": "no-store",
}
_WRONG_ADDRESS = (
    "This address is not in use. It changes at each start: "
    "open the one that `fusiform review` printed last."
)


def create_app(session: Session, secret: str) -> Flask:
    """Return the application for a `session`, with every address under `secret`.

    The secret is not a cookie, as that would also go to other users' local servers.
    """
    app, root = Flask(__package__, static_folder=None), f"/{secret}/"
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=LARGEST_REQUEST)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    number = f"<int(max={calls.LARGEST_ID}):number>"

    @app.before_request
    def guard() -> None:
        if not secrets.compare_digest(request.path.encode()[: len(root)], root.encode()):
            abort(404, _WRONG_ADDRESS)
        if request.method == "POST" and request.origin not in (None, request.host_url[:-1]):
            abort(403)

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(FusiformError)
    def refused(error: FusiformError) -> Response:
        return _plain(str(error), 409 if isinstance(error, StaleError) else 400)

    @app.errorhandler(HTTPException)
    def failed(error: HTTPException) -> Response:
        return _plain(error.description or error.name, error.code or 500)

    @app.errorhandler(UnagreedError)
    def unagreed(error: UnagreedError) -> Response:
        return jsonify(question=error.question, button=error.button)

    @app.get(root)
    @app.get(f"{root}<path:name>")
    def file(name: str = "index.html") -> AnyResponse:
        return send_from_directory(
            _STATIC, name, mimetype=_TYPES.get(Path(name).suffix) or abort(404)
        )

    @app.get(f"{root}face/{number}")
    def thumbnail(number: int) -> Response:
        jpeg = session.read(lambda store: store.faces.thumbnail(number))
        return Response(jpeg or abort(404), mimetype="image/jpeg")

    @app.get(f"{root}photo/{number}/<any(tile, whole):size>")
    def photo(number: int, size: str) -> Response:
        face = request.args.get("face", type=int)
        jpeg = pictures.preview(session, number, face, pictures.SIDES[size])
        return Response(jpeg, mimetype="image/jpeg")

    @app.post(f"{root}search/{number}")
    def search(number: int) -> Response:
        # No other site can send this type without the browser asking first.
        if request.mimetype != "application/octet-stream":
            abort(415)
        content = request.get_data()
        return jsonify(session.memory.run(lambda own: searching.search(own, content, number)))

    @app.post(f"{root}ask/<verb>")
    def ask(verb: str) -> Response:
        return jsonify(calls.ask(session, verb, request.get_json()))

    @app.post(f"{root}do/<verb>")
    def do(verb: str) -> Response:
        return jsonify(calls.do(session, verb, request.get_json()))

    return app


def _plain(text: str, status: int) -> Response:
    return Response(text.encode(errors="replace"), status, mimetype="text/plain")
