"""The encode command."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from fusiform.cli import options
from fusiform.cli.find import listed, report_faces
from fusiform.cli.output import Output, counted, note, tracked
from fusiform.errors import NoFaceError, PhotoError

if TYPE_CHECKING:
    from fusiform.results import Face, Faces


def encode(
    photos: options.Photos,
    out: Annotated[
        Path, Option(metavar="F.npz", help="Where to save photos, boxes and signatures.")
    ],
    main_face: Annotated[bool, Option("--main-face", help="Keep one face per photo.")] = False,
    encoder: options.Encoder = None,
    finder: options.Finder = None,
    min_face: options.MinFace = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    json: options.Json = False,
) -> None:
    """Save a signature for each face."""
    from fusiform.api.signature_files import save_signatures
    from fusiform.perception import Perception
    from fusiform.remote import Client, connected

    perception, sources = Perception.load(encoder, finder, min_face), listed(photos)

    def seen(client: Client) -> Iterator[tuple[int, "Faces[Face]"]]:
        outcomes = perception.see_all(sources, main_face=main_face, jobs=jobs, client=client)
        for index, faces in enumerate(tracked(outcomes, "Encoding", len(sources))):
            if isinstance(faces, PhotoError):
                output.fail(faces)
                continue
            if json:
                report_faces(output, faces)
            elif not faces:
                note(str(NoFaceError(faces.photo)))
            yield index, faces

    with Output(json) as output, connected(cluster) as client:
        rows = save_signatures(seen(client), perception.encoder, out)
        if not json:
            output.say({}, f"Saved {counted(rows, 'signature')} to {out}")
