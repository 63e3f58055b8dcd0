"""The verify command."""

from typing import Annotated

from typer import Argument

import fusiform
from fusiform.cli import options
from fusiform.cli.output import Output


def verify(
    first: Annotated[str, Argument(metavar="A", help="A photo.")],
    second: Annotated[str, Argument(metavar="B", help="Another photo.")],
    encoder: options.Encoder = None,
    finder: options.Finder = None,
    min_face: options.MinFace = None,
    json: options.Json = False,
) -> None:
    """Say whether two photos' main faces are one person."""
    with Output(json) as output:
        result = fusiform.verify(first, second, encoder=encoder, finder=finder, min_face=min_face)
        output.say(
            {"verdict": result.verdict, "probability": round(result.probability, 6)},
            f"{result.verdict} (probability of one person: {result.probability:.3f})",
        )
