"""The fit command."""

from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import fusiform
from fusiform.cli import options
from fusiform.cli.output import Output, counted, stages_shown


class Method(StrEnum):
    FAST = "fast"
    PAPER = "paper"


class Features(StrEnum):
    HIERARCHY = "hierarchy"
    VGG16 = "vgg16"


class MeshFormat(StrEnum):
    PLY = "ply"
    OBJ = "obj"
    GLB = "glb"


def fit(
    photos: Annotated[
        list[str],
        Argument(metavar="PHOTO...", help="The photo to explain, and more of its person."),
    ],
    out: Annotated[Path, Option(metavar="DIR", help="Where to write the head and its pictures.")],
    face: Annotated[int, Option(min=0, metavar="N", help="Which face; 0 is the main one.")] = 0,
    texture: Annotated[bool, Option("--texture", help="Use the photo's own colours.")] = False,
    mesh: Annotated[MeshFormat, Option(help="The mesh's file format.")] = MeshFormat.PLY,
    face_model: options.FaceModel = "builtin",
    memory: Annotated[
        Path | None,
        Option(metavar="FILE", help="Scan the photo into this memory, and build on earlier fits."),
    ] = None,
    method: Annotated[
        Method, Option(help="Optimise and then sample, or sample alone as the paper does.")
    ] = Method.FAST,
    sweeps: Annotated[
        int | None, Option(min=0, metavar="N", help="Of the sampler: 16, or 100 for the paper's.")
    ] = None,
    features: Annotated[
        Features | None,
        Option(help="Guess linearly from these, as the paper does. VGG-16 is a 550 MB download."),
    ] = None,
    encoder: options.MemoryEncoder = None,
    finder: options.MemoryFinder = None,
    min_face: options.MinFace = None,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Explain a face as a 3D head."""
    with Output(json) as output, stages_shown(), ExitStack() as stack:
        store = None
        if memory:
            store = fusiform.Memory(memory, encoder=encoder, finder=finder, min_face=min_face)
            stack.enter_context(store)
        result = fusiform.fit(
            list(photos),
            texture=texture,
            face=face,
            face_model=face_model,
            memory=store,
            method=method.value,
            sweeps=sweeps,
            features=features.value if features else None,
            encoder=encoder,
            finder=finder,
            min_face=min_face,
            seed=seed,
        )
        result.save(out, mesh.value)
        summary, pose = result.summary(), result.view.pose
        who = f" of {summary['person']}" if summary["person"] else ""
        output.say(
            summary,
            f"Fitted a head{who} from {counted(result.photos, 'photo')}, and saved it in {out}",
            f"  yaw {pose.yaw:.0f}°, pitch {pose.pitch:.0f}°, roll {pose.roll:.0f}°; "
            f"the face's shape is uncertain by {summary['spread_mm']:.1f} mm",
        )
