"""`track`: the appearances of faces in frames from anywhere."""

from collections.abc import Iterable, Iterator

from fusiform.encoders.interface import EncoderLike
from fusiform.io.photos import Source
from fusiform.io.video import sampled
from fusiform.perception import Perception
from fusiform.results import Face
from fusiform.sighting import Sighting
from fusiform.tracking import LOOKS_PER_SECOND, as_sighting, follow


def track(
    frames: Iterable[Source],
    fps: float = 30,
    *,
    encoder: EncoderLike | None = None,
    finder: str | None = None,
    min_face: float | None = None,
) -> Iterator[Face]:
    """Follow the faces in a stream of frames, such as a camera's. It looks four times a second.

    Parameters
    ----------
    frames
        RGB arrays, or anything else that is a photo. There may be no end to them, and each is
        done with before the next is asked for.
    fps
        How many of them make a second.
    encoder, finder, min_face
        As for `find_faces`.

    Yields
    ------
    Face
        One for each appearance, about a second after it ends. It has a `start` and an `end`, the
        `time` and box of its best view, and a signature that pools its good views.

    Raises
    ------
    PhotoError
        If a frame cannot be read.
    ModelError
        If the encoder or the finder cannot be loaded, or the encoder is not calibrated.
    ValueError
        If `fps` is not positive.
    """
    if not fps > 0:
        raise ValueError(f"fps must be positive, not {fps}")
    perception = Perception.load(encoder, finder, min_face)
    first: list[Sighting] = []

    def looks() -> Iterator[tuple[float, Sighting]]:
        timed = ((index / fps, frame) for index, frame in enumerate(frames))
        for seconds, frame in sampled(timed, LOOKS_PER_SECOND):
            (seen,) = perception.look_at([perception.read(frame, colour=True)])
            first[:] = first or [seen]
            yield seconds, seen

    appearances = follow(looks(), perception.encoder.calibration)
    return (as_sighting(first[0], [own]).faces()[0] for own in appearances)
