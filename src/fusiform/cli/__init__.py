"""The command line: a thin caller of the Python interface.

Commands import what they use when they run, which keeps `--help` and mistakes instant.
"""

import os
import sys

import typer

from fusiform.cli import (
    blur,
    calibrate,
    corrections,
    demo,
    encode,
    evaluate,
    export,
    find,
    fit,
    looking_up,
    memory,
    process,
    render,
    reproduce,
    review,
    train,
    verify,
)
from fusiform.cli.output import note
from fusiform.errors import FusiformError

INTERRUPTED = 130

app = typer.Typer(
    help="Face recognition that learns who it sees. Nothing leaves this machine.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    *(demo.demo, find.find, verify.verify, encode.encode),
    *(memory.enroll, memory.identify, memory.scan, looking_up.people, looking_up.search),
    *(corrections.name, corrections.reject, corrections.dismiss),
    *(corrections.undo, corrections.redo),
    *(memory.sleep, corrections.forget, memory.reencode),
    *(review.review, export.export, blur.blur),
    *(render.render, fit.fit),
    *(train.train, calibrate.calibrate, evaluate.evaluate, reproduce.reproduce),
):
    app.command()(command)


def main() -> None:
    """Run the command in `sys.argv`, and exit with its status."""
    process.configure()
    try:
        app(prog_name="fusiform")
    except SystemExit as stop:
        if stop.code == INTERRUPTED:
            # Everything is saved or rolled back. Python would wait for threads that are compiling.
            sys.stdout.flush()
            os._exit(INTERRUPTED)
        raise
    except FusiformError as error:
        _stop(str(error))
    except MemoryError:
        _stop("out of memory; try fewer --jobs, a larger --min-face or a smaller input")
    except OSError as error:
        _stop(f"{error.filename}: {error.strerror}" if error.filename else str(error))


def _stop(reason: str) -> None:
    note(f"Error: {reason}")
    sys.exit(1)
