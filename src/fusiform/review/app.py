"""The page's requests. Each opens the memory for itself, so that a scan can go on beside it."""

import secrets
from dataclasses import asdict
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, jsonify, request
from werkzeug.exceptions import HTTPException, NotFound
from werkzeug.wrappers import Response as AnyResponse

from fusiform.api.memory import Memory
from fusiform.errors import FusiformError
from fusiform.review import browsing

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    # Faces must not outlive `forget` in the browser's cache.
    "Cache-Control": "no-store",
}


def create_app(path: Path, secret: str) -> Flask:
    """Return the application for the memory at `path`, with every address under `secret`.

    The secret is not a cookie, as that would also go to other users' local servers.
    """
    app = Flask(__package__, static_url_path=f"/{secret}")
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=2**21)

    @app.before_request
    def guard() -> None:
        if not secrets.compare_digest(
            request.path.encode()[: len(secret) + 2], f"/{secret}/".encode()
        ):
            raise NotFound("Open the address that `fusiform review` printed.")
        if request.method == "POST" and request.origin not in (None, request.host_url[:-1]):
            abort(403)

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(FusiformError)
    def refused(error: FusiformError) -> tuple[Response, int]:
        return jsonify(error=str(error)), 400

    @app.errorhandler(HTTPException)
    def failed(error: HTTPException) -> tuple[Response, int]:
        return jsonify(error=error.description), error.code or 500

    @app.get(f"/{secret}/")
    def page() -> AnyResponse:
        return app.send_static_file("index.html")

    @app.get(f"/{secret}/<any(face, photo):kind>/<int:face>")
    def picture(kind: str, face: int) -> Response:
        with Memory(path, create=False) as memory:
            draw = browsing.thumbnail if kind == "face" else browsing.in_its_photo
            return Response(draw(memory, face), mimetype="image/jpeg")

    @app.post(f"/{secret}/api/<verb>")
    def call(verb: str) -> Response:
        with Memory(path, create=False) as memory:
            return jsonify(_perform(memory, verb, request.get_json()))

    return app


def _perform(memory: Memory, verb: str, body: Any) -> object:
    match verb, body:
        case "counts", _:
            return browsing.counts(memory)
        case "people", {"offset": int(offset), "containing": str(text)}:
            return browsing.people(memory, _offset(offset), _text(text))
        case "groups", {"offset": int(offset)}:
            return browsing.groups(memory, _offset(offset))
        case "faces", {"who": str(who), "offset": int(offset)}:
            return browsing.faces_of(memory, who, _offset(offset))
        case "question", {"who": str() | None as who, "skipped": list(skipped)}:
            return browsing.question(memory, who, skipped)
        case "name", {"who": list(who), "name": str(name)}:
            memory.name(_all(who, str, int), name)
        case "reject", {"faces": [_, *_] as faces}:
            return asdict(memory.reject(*_all(faces, int)))
        case "answer", {"who": str(who), "yes": list(yes), "no": list(no)}:
            memory.answer(who, yes=_all(yes, int), no=_all(no, int))
        case "forget", {"who": str(who)}:
            return memory.forget(f"name:{who}" if who.isdigit() else who)
        case "undo", _:
            return memory.undo()
        case "sleep", _:
            return asdict(memory.sleep())
        case _:
            abort(400, f"{verb} is not a request, or lacks a value")
    return None


def _all(values: Any, *kinds: type) -> list[Any]:
    if not all(type(value) in kinds for value in values):
        abort(400, "a list holds a value of the wrong kind")
    return list(values)


def _offset(offset: int) -> int:
    return min(max(offset, 0), 2**62)


def _text(text: str) -> str:
    return text.encode(errors="replace").decode()
