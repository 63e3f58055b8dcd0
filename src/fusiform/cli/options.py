"""Arguments and options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, get_app_dir

from fusiform.encoders.table import ENCODERS
from fusiform.finders.table import FINDERS

DEFAULT_MEMORY = Path(get_app_dir("fusiform")) / "memory.db"


if TYPE_CHECKING:
    FinderName = str
else:
    FinderName = StrEnum("FinderName", list(FINDERS))


class Gate(StrEnum):
    """The choices of `--gate`."""

    CALIBRATED = "calibrated"
    ENTROPY = "entropy"


Photos = Annotated[
    list[str], Argument(metavar="PHOTO...", help="Photos, or folders to read recursively.")
]
_ENCODERS = (
    ", ".join(map(repr, ENCODERS)) + ", or the path of a trained hierarchy or an .onnx network."
)
_FINDERS = "What locates the faces; 'builtin' unless a hierarchy is named as the encoder."
_REMEMBERED = " A memory remembers it."
Encoder = Annotated[str | None, Option(metavar="NAME", help=_ENCODERS)]
NamedEncoder = Annotated[str, Option(metavar="NAME", help=_ENCODERS)]
Finder = Annotated[FinderName | None, Option(help=_FINDERS)]
MemoryEncoder = Annotated[str | None, Option(metavar="NAME", help=_ENCODERS + _REMEMBERED)]
MemoryFinder = Annotated[FinderName | None, Option(help=_FINDERS + _REMEMBERED)]
Memory = Annotated[
    Path, Option(metavar="FILE", envvar="FUSIFORM_MEMORY", help="The memory's file.")
]
GateChoice = Annotated[
    Gate, Option(help="How to tell familiar from unfamiliar: ours, or the paper's.")
]
_FACE_MODELS = "'builtin', 'ict', an ICT-FaceKit folder or a Basel file."
FaceModel = Annotated[str, Option(metavar="NAME", help=_FACE_MODELS)]
SavedFaceModel = Annotated[
    str | None, Option(metavar="NAME", help=_FACE_MODELS + " A saved head names its own.")
]
MinFace = Annotated[
    int | None,
    Option(
        min=20,
        metavar="PIXELS",
        help="Narrowest face to find. By default 20, or more in a photo of over 1.8 megapixels.",
    ),
]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="A Dask scheduler whose workers see the same paths.")
]
Jobs = Annotated[int | None, Option(min=1, metavar="N", help="Threads; all cores by default.")]
Seed = Annotated[int, Option(min=0, metavar="N", help="Seed of every random choice.")]
Json = Annotated[bool, Option("--json", help="Print JSON Lines.")]
