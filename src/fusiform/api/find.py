"""`find_faces`: where the faces of a photo are."""

from fusiform.encoders.interface import EncoderLike
from fusiform.encoders.table import DEFAULT_ENCODER
from fusiform.io.photos import Source
from fusiform.perception import Perception
from fusiform.results import Face, Faces


def find_faces(
    photo: Source,
    *,
    encoder: EncoderLike = DEFAULT_ENCODER,
    finder: str | None = None,
    min_face: float | None = None,
) -> Faces[Face]:
    """The faces in a path, a file's bytes, a Pillow image or an RGB array, main face first.

    `min_face` is the narrowest face to look for, in pixels; by default 48, or 2.5% of the
    photo's longer side if that is more. Lower is slower.
    """
    return Perception.load(encoder, finder, min_face).see(photo, signatures=False)
