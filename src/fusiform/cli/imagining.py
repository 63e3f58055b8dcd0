"""Commands that use the 3D model."""

from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import fusiform
from fusiform.cli import options
from fusiform.cli.output import Output, counted, stages_shown
from fusiform.cli.startup import load_numba_without_blas


class Method(StrEnum):
    FAST = "fast"
    PAPER = "paper"


class Features(StrEnum):
    HIERARCHY = "hierarchy"
    VGG16 = "vgg16"


def render(
    out: Annotated[Path, Option(metavar="DIR", help="Gets a subfolder per person.")],
    people: Annotated[int, Option(min=1, metavar="N", help="How many people to invent.")] = 6,
    views: Annotated[int, Option(min=1, metavar="N", help="Pictures of each.")] = 4,
    size: Annotated[int, Option(min=32, max=2048, metavar="PIXELS")] = 256,
    yaw: Annotated[int, Option(min=0, max=180, metavar="DEGREES", help="Widest turn.")] = 30,
    pitch: Annotated[int, Option(min=0, max=90, metavar="DEGREES", help="Steepest nod.")] = 15,
    clutter: Annotated[bool, Option("--clutter/--plain", help="The background.")] = True,
    noise: Annotated[int, Option(min=0, max=255, metavar="LEVELS", help="Pixel noise.")] = 0,
    face_model: options.FaceModel = "builtin",
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Draw invented people from the 3D model."""
    with Output(json) as output, stages_shown():
        records = fusiform.render(
            out,
            people=people,
            views=views,
            size=size,
            face_model=face_model,
            ranges=fusiform.Ranges(yaw=yaw, pitch=pitch),
            clutter=clutter,
            noise=noise / 255,
            seed=seed,
            jobs=jobs,
        )
        if json:
            output.table(records, [])
        else:
            output.say({}, f"Saved {counted(len(records), 'picture')} in {out}")


def fit(
    photo: Annotated[str, Argument(metavar="PHOTO", help="The photo to explain.")],
    out: Annotated[Path, Option(metavar="DIR", help="Where to write the head and its pictures.")],
    face: Annotated[int, Option(min=0, metavar="N", help="Which face; 0 is the main one.")] = 0,
    face_model: options.FaceModel = "builtin",
    memory: Annotated[
        Path | None,
        Option(metavar="FILE", help="Scan the photo into this memory, and build on earlier fits."),
    ] = None,
    method: Annotated[
        Method, Option(help="Optimise and then sample, or sample alone as the paper does.")
    ] = Method.FAST,
    sweeps: Annotated[
        int | None, Option(min=0, metavar="N", help="Of the sampler: 5, or 100 for the paper's.")
    ] = None,
    features: Annotated[
        Features, Option(help="What the bottom-up guess reads. VGG-16 is a 550 MB download.")
    ] = Features.HIERARCHY,
    encoder: options.MemoryEncoder = None,
    finder: options.MemoryFinder = None,
    min_face: options.MinFace = None,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Explain a face as a 3D head."""
    load_numba_without_blas()
    with Output(json) as output, stages_shown(), ExitStack() as stack:
        store = None
        if memory:
            store = fusiform.Memory(memory, encoder=encoder, finder=finder, min_face=min_face)
            stack.enter_context(store)
        result = fusiform.fit(
            photo,
            face=face,
            face_model=face_model,
            memory=store,
            method=method.value,
            sweeps=sweeps,
            features=features.value,
            encoder=encoder or "hierarchy",
            finder=finder or "consensus",
            min_face=min_face,
            seed=seed,
        )
        result.save(out)
        summary, pose = result.summary(), result.view.pose
        who = f" of {summary['person']}" if summary["person"] else ""
        output.say(
            summary,
            f"Fitted a head{who} from {counted(result.photos, 'photo')}, and saved it in {out}",
            f"  yaw {pose.yaw:.0f}°, pitch {pose.pitch:.0f}°, roll {pose.roll:.0f}°; "
            f"the face's shape is uncertain by {summary['spread_mm']:.1f} mm",
        )
