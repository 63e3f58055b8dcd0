"""How commands talk: results on standard output, progress and failures on standard error."""

import json
import logging
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import typer

from fusiform.errors import PhotoError
from fusiform.wording import counted as counted

_Item = TypeVar("_Item")
LONGEST_TABLE = 200
"""Rich takes seconds over thousands of rows, so longer tables are printed plain."""


def printable(text: str) -> str:
    """Return `text` with its control characters escaped, so that it cannot drive the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)


def note(text: str) -> None:
    """Print `text` on standard error."""
    print(printable(text), file=sys.stderr)


class Output:
    """Prints each result for people or as JSON. As a context, exits with 1 if any input failed."""

    def __init__(self, as_json: bool) -> None:
        self.as_json = as_json
        self.failed = False

    def __enter__(self) -> "Output":
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, PhotoError):
            self.fail(error)
        elif error:
            return
        if self.failed:
            raise typer.Exit(1)

    def say(self, record: dict[str, object], *lines: str) -> None:
        """Print one result: `record` as JSON, or else `lines`."""
        print(json.dumps(record) if self.as_json else "\n".join(map(printable, lines)), flush=True)

    def table(
        self, records: Iterable[dict[str, object]], rows: Iterable[Sequence[str]], *headings: str
    ) -> None:
        """Print many results: `records` as JSON, or else `rows` under `headings`."""
        if self.as_json:
            for record in records:
                self.say(record)
            return
        cells = [list(map(printable, row)) for row in rows]
        if len(cells) > LONGEST_TABLE:
            widths = [max(map(len, column)) for column in zip(headings, *cells, strict=True)]
            for row in (headings, *cells):
                print("   ".join(map(str.ljust, row, widths)).rstrip())
            return
        from rich import box
        from rich.console import Console
        from rich.table import Table
        from rich.text import Text

        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for heading in headings:
            table.add_column(heading, overflow="fold")
        for row in cells:
            table.add_row(*map(Text, row))
        Console().print(table)

    def fail(self, error: PhotoError) -> None:
        """Report a photo's `error`, and go on."""
        self.failed = True
        if self.as_json:
            self.say({"photo": error.photo, "error": error.reason})
        else:
            note(str(error))

    def successes(self, outcomes: Iterable[_Item | PhotoError]) -> Iterator[_Item]:
        """Yield the `outcomes` that are results, and report those that are errors."""
        for outcome in outcomes:
            if isinstance(outcome, PhotoError):
                self.fail(outcome)
            else:
                yield outcome


def tracked(items: Iterable[_Item], doing: str, total: int) -> Iterator[_Item]:
    """Yield `items`, `total` in all, with a bar labelled `doing` if someone is watching."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    console = Console(stderr=True, soft_wrap=True)
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()
    ) as bar:
        yield from bar.track(items, total, description=doing)


@contextmanager
def stages_shown() -> Iterator[None]:
    """Print the stages that a long job logs."""
    logger, handler = logging.getLogger("fusiform"), logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s  %(message)s", "%H:%M:%S"))
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
