"""Serving the page on loopback, and opening it."""

import logging
import secrets
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from waitress.server import BaseWSGIServer, create_server

from fusiform.encoders.interface import EncoderLike
from fusiform.errors import RequestError
from fusiform.review.app import LARGEST_REQUEST, create_app
from fusiform.review.session import Session


class Server:
    """The page's server, which listens at its secret `url` once it is made.

    Parameters
    ----------
    memory
        The memory's file. If there is none, the page's first scan makes it.
    port
        0 takes any that is free.
    encoder, finder
        As for `Memory`.

    Raises
    ------
    StoreError, ModelError
        If the memory or the encoder cannot be opened.
    RequestError
        If the port cannot be used.
    """

    def __init__(
        self,
        memory: Path,
        port: int = 0,
        *,
        encoder: EncoderLike | None = None,
        finder: str | None = None,
    ) -> None:
        self._session = Session(memory, encoder, finder)
        # A page of thumbnails always queues, which is no news.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        secret = secrets.token_urlsafe(24)
        try:
            server = create_server(
                create_app(self._session, secret),
                host="127.0.0.1",
                port=port,
                threads=8,
                max_request_body_size=2 * LARGEST_REQUEST,
            )
        except OSError as error:
            raise RequestError(f"cannot use port {port} ({error.strerror}); try another") from error
        assert isinstance(server, BaseWSGIServer) and server.socket
        self._server = server
        self.url = f"http://127.0.0.1:{server.socket.getsockname()[1]}/{secret}/"

    def run(self) -> None:
        """Answer requests until Ctrl-C."""
        self._server.run()

    @contextmanager
    def shown_in_browser(self) -> Iterator[None]:
        """Open the page by way of a private file, as other users can read a command line.

        The file lies in the home folder until the page has loaded: a browser in a snap can read
        neither the temporary folder nor hidden ones. Raises `OSError` if it cannot be written.
        """
        handle, name = tempfile.mkstemp(".html", "fusiform-review-", Path.home())
        with open(handle, "w") as file:
            file.write(f'<meta http-equiv="refresh" content="0;url={self.url}">')

        def show() -> None:
            webbrowser.open(Path(name).as_uri())  # With some browsers, this lasts until they close.

        def tidy() -> None:
            self._session.is_visited.wait()
            Path(name).unlink(missing_ok=True)

        for work in show, tidy:
            threading.Thread(target=work, daemon=True).start()
        try:
            yield
        finally:
            Path(name).unlink(missing_ok=True)
