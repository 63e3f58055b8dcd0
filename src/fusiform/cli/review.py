"""The review command."""

import sys
from contextlib import ExitStack
from typing import Annotated

from typer import Option

from fusiform.cli import options
from fusiform.cli.options import DEFAULT_MEMORY
from fusiform.cli.output import Output, note


def review(
    memory: options.Memory = DEFAULT_MEMORY,
    encoder: options.MemoryEncoder = None,
    finder: options.MemoryFinder = None,
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="Any free one by default.")
    ] = 0,
    browser: Annotated[bool, Option(help="Open the page.")] = True,
    json: options.Json = False,
) -> None:
    """Scan, name, correct and find photos on a local web page."""
    from fusiform.review.server import Server

    server = Server(memory, port, encoder=encoder, finder=finder)
    with Output(json) as output, ExitStack() as stack:
        output.say(
            {"url": server.url},
            server.url,
            "Whoever has this address can use the memory. Ctrl-C stops.",
        )
        if browser and sys.stdout.isatty():
            try:
                stack.enter_context(server.shown_in_browser())
            except OSError as error:
                note(f"Open the address yourself: {error.filename}: {error.strerror}")
        server.run()
