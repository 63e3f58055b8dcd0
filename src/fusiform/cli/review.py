"""The review command."""

import sys
from contextlib import ExitStack
from typing import Annotated

from typer import Option

from fusiform.cli import options
from fusiform.cli.options import DEFAULT_MEMORY
from fusiform.cli.output import Output


def review(
    memory: options.Memory = DEFAULT_MEMORY,
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="Any free one by default.")
    ] = 0,
    browser: Annotated[bool, Option(help="Open the page.")] = True,
    json: options.Json = False,
) -> None:
    """Name and correct faces on a local web page."""
    from fusiform.review.server import Server

    server = Server(memory, port)
    with Output(json) as output, ExitStack() as stack:
        output.say(
            {"url": server.url},
            server.url,
            "Whoever has this address can use the memory. Ctrl-C stops.",
        )
        if browser and sys.stdout.isatty():
            stack.enter_context(server.shown_in_browser())
        server.run()
