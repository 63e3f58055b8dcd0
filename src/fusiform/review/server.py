"""Serving the page on loopback."""

import logging
import secrets
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile

from waitress.server import BaseWSGIServer, create_server

from fusiform.api.memory import Memory
from fusiform.errors import RequestError
from fusiform.review.app import create_app


class Server:
    """The page's server, which listens at its secret `url` once it is made.

    Parameters
    ----------
    memory
        The memory's file.
    port
        0 takes any that is free.

    Raises
    ------
    StoreError
        If the memory cannot be opened.
    RequestError
        If the port cannot be used.
    """

    def __init__(self, memory: Path, port: int = 0) -> None:
        Memory(memory, create=False).close()
        # A page of thumbnails always queues, which is no news.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        secret = secrets.token_urlsafe(24)
        try:
            server = create_server(
                create_app(memory.absolute(), secret), host="127.0.0.1", port=port, threads=6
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
        """Open the page by way of a private file, as other users can read a command line."""
        with NamedTemporaryFile("w", suffix=".html") as file:
            file.write(f'<meta http-equiv="refresh" content="0;url={self.url}">')
            file.flush()
            webbrowser.open(Path(file.name).as_uri())
            yield
