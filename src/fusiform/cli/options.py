"""Arguments and options that several commands share."""

from typing import Annotated

from typer import Argument, Option

Photos = Annotated[
    list[str], Argument(metavar="PHOTO...", help="Photos, or folders to read recursively.")
]
Encoder = Annotated[str, Option(metavar="NAME", help="'hierarchy', or the path of a model.")]
MinFace = Annotated[
    int | None,
    Option(
        min=20,
        metavar="PIXELS",
        help="Narrowest face to find. By default 48, or 2.5% of the longer side if that is more.",
    ),
]
Jobs = Annotated[int | None, Option(min=1, metavar="N", help="Threads; all cores by default.")]
Seed = Annotated[int, Option(min=0, metavar="N", help="Seed of every random choice.")]
Json = Annotated[bool, Option("--json", help="Print JSON Lines.")]
