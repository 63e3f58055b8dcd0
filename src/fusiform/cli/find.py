"""The find command."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from fusiform.cli import options
from fusiform.cli.output import Output, counted, tracked
from fusiform.errors import DataError, NoFaceError

if TYPE_CHECKING:
    from fusiform.io.photos import Source
    from fusiform.results import Faces


def listed(paths: list[str], passed_over: Counter[str] | None = None) -> list["Source"]:
    """Return what `expand` gives for `paths` and `passed_over`, or raise DataError for nothing."""
    from fusiform.io.folders import expand

    if photos := list(expand(paths, passed_over)):
        return photos
    raise DataError(f"no photos in {', '.join(paths)}")


def report_faces(output: Output, faces: "Faces[Any]") -> None:
    """Tell `output` where the `faces` of a photo are and, if they are from a memory, who."""
    from fusiform.results import Hit, RecognisedFace

    records, lines = [], []
    for face in faces:
        record = {"box": face.box, "score": round(face.score, 4)}
        record |= {"landmarks": face.landmarks, "quality": round(face.quality, 4)}
        line = "  {2} x {3} at ({0}, {1})".format(*face.box) + f"  {face.caption}"
        if face.start is not None and face.end is not None and face.time is not None:
            times = {"start": face.start, "end": face.end, "time": face.time}
            record |= {key: round(seconds, 3) for key, seconds in times.items()}
            line = f"  {face.start:.1f} to {face.end:.1f} s:{line}"
        elif face.page:
            record, line = record | {"page": face.page}, f"  page {face.page}:{line}"
        if isinstance(face, RecognisedFace):
            record |= {"familiar": face.familiar, "person": face.person}
            record |= {"confidence": round(face.confidence, 4), "id": face.id}
            line += f" ({face.confidence:.2f})" + (f", face {face.id}" if face.id else "")
            if face.candidates:
                ranked = [(one.person, round(one.probability, 4)) for one in face.candidates]
                record["candidates"] = [{"person": who, "probability": p} for who, p in ranked]
                line += "; candidates: " + ", ".join(f"{who} ({p:.2f})" for who, p in ranked)
        records.append(record)
        lines.append(line)
    title = (
        f"{faces.photo}: {counted(len(faces), 'face')}" if faces else str(NoFaceError(faces.photo))
    )
    whole: dict[str, object] = {"photo": faces.photo, "faces": records}
    if faces.taken:
        whole["taken"] = faces.taken.isoformat()
        title += f", taken {faces.taken.date()}"
    if isinstance(faces, Hit):
        whole |= {"match": faces.match.id, "probability": round(faces.probability, 4)}
        title += f"; face {faces.match.id} matches at {faces.probability:.3f}"
    output.say(whole, title, *lines)


def find(
    photos: options.Photos,
    draw: Annotated[Path | None, Option(metavar="DIR", help="Save marked-up copies here.")] = None,
    encoder: options.Encoder = None,
    finder: options.Finder = None,
    min_face: options.MinFace = None,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Say where the faces are, main face first."""
    from fusiform.api.marked_copies import MarkedCopies
    from fusiform.perception import Perception

    perception, sources = Perception.load(encoder, finder, min_face), listed(photos)
    copies = MarkedCopies(draw, sources) if draw else None
    outcomes = perception.see_all(sources, signatures=False, jobs=jobs)
    with Output(json) as output:
        for faces in output.successes(tracked(outcomes, "Finding", len(sources))):
            report_faces(output, faces)
            if copies:
                copies.save(faces)
