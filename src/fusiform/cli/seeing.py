"""Commands that look at photos and remember nothing."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import fusiform
from fusiform.cli import options
from fusiform.cli.output import Output, counted, note, tracked
from fusiform.cli.startup import load_numba_without_blas
from fusiform.errors import DataError, NoFaceError

if TYPE_CHECKING:
    from fusiform.photos import Source
    from fusiform.results import Face, Faces


def listed(paths: list[str]) -> list["Source"]:
    from fusiform.folders import expand

    if photos := list(expand(paths)):
        return photos
    raise DataError(f"no photos in {', '.join(paths)}")


def report_faces(output: Output, faces: "Faces[Any]") -> None:
    """What was found in a photo or, from a memory, who."""
    from fusiform.results import RecognisedFace

    records, lines = [], []
    for face in faces:
        record = {"box": face.box, "score": round(face.score, 4)}
        line = "  {2} x {3} at ({0}, {1})".format(*face.box) + f"  {face.caption}"
        if isinstance(face, RecognisedFace):
            record |= {"familiar": face.familiar, "person": face.person}
            record |= {"confidence": round(face.confidence, 4), "id": face.id}
            line += f" ({face.confidence:.2f})" + (f", face {face.id}" if face.id else "")
        records.append(record)
        lines.append(line)
    title = (
        f"{faces.photo}: {counted(len(faces), 'face')}" if faces else str(NoFaceError(faces.photo))
    )
    output.say({"photo": faces.photo, "faces": records}, title, *lines)


def find(
    photos: options.Photos,
    draw: Annotated[Path | None, Option(metavar="DIR", help="Save marked-up copies here.")] = None,
    encoder: options.Encoder = "hierarchy",
    finder: options.FinderChoice = options.Finder.CONSENSUS,
    min_face: options.MinFace = None,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Say where the faces are, main face first."""
    from fusiform.pipeline.copies import MarkedCopies
    from fusiform.pipeline.perception import Perception

    load_numba_without_blas()
    perception, sources = Perception.load(encoder, finder, min_face), listed(photos)
    copies = MarkedCopies(draw, sources) if draw else None
    outcomes = perception.see_all(sources, signatures=False, jobs=jobs)
    with Output(json) as output:
        for faces in output.successes(tracked(outcomes, "Finding", len(sources))):
            report_faces(output, faces)
            if copies:
                copies.save(faces)


def verify(
    first: Annotated[str, Argument(metavar="A", help="A photo.")],
    second: Annotated[str, Argument(metavar="B", help="Another photo.")],
    encoder: options.Encoder = "hierarchy",
    finder: options.FinderChoice = options.Finder.CONSENSUS,
    min_face: options.MinFace = None,
    json: options.Json = False,
) -> None:
    """Say whether two photos' main faces are one person."""
    load_numba_without_blas()
    with Output(json) as output:
        result = fusiform.verify(first, second, encoder=encoder, finder=finder, min_face=min_face)
        output.say(
            {"verdict": result.verdict, "probability": round(result.probability, 6)},
            f"{result.verdict} (probability of one person: {result.probability:.3f})",
        )


def encode(
    photos: options.Photos,
    out: Annotated[
        Path, Option(metavar="F.npz", help="Where to save photos, boxes and signatures.")
    ],
    main_face: Annotated[bool, Option("--main-face", help="Keep one face per photo.")] = False,
    encoder: options.Encoder = "hierarchy",
    finder: options.FinderChoice = options.Finder.CONSENSUS,
    min_face: options.MinFace = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    json: options.Json = False,
) -> None:
    """Save a signature for each face."""
    from fusiform.cluster import Client, connected
    from fusiform.pipeline.archive import save_signatures
    from fusiform.pipeline.perception import Perception

    load_numba_without_blas()
    perception, sources = Perception.load(encoder, finder, min_face), listed(photos)

    def seen(client: Client) -> Iterator["Faces[Face]"]:
        outcomes = perception.see_all(sources, main_face=main_face, jobs=jobs, client=client)
        for faces in output.successes(tracked(outcomes, "Encoding", len(sources))):
            if json:
                report_faces(output, faces)
            elif not faces:
                note(str(NoFaceError(faces.photo)))
            yield faces

    with Output(json) as output, connected(cluster) as client:
        rows = save_signatures(seen(client), perception.encoder.dimensions, out)
        if not json:
            output.say({}, f"Saved {counted(rows, 'signature')} to {out}")
