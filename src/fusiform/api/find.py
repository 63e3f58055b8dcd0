"""`find_faces`: where the faces of a photo are."""

from fusiform.encoders.interface import EncoderLike
from fusiform.io.photos import Source
from fusiform.perception import Perception
from fusiform.results import Face, Faces


def find_faces(
    photo: Source,
    *,
    encoder: EncoderLike | None = None,
    finder: str | None = None,
    min_face: float | None = None,
) -> Faces[Face]:
    """Find the faces in a photo.

    Parameters
    ----------
    photo
        A path, a file's bytes, a Pillow image or an RGB array.
    encoder
        Anything that `load_encoder` takes, or None for "builtin".
    finder
        "builtin", "consensus" or "yunet". None means "builtin", unless a hierarchy is named as the
        encoder: that brings its own consensus.
    min_face
        The narrowest face to look for, in pixels; by default 20, or 1.5% of the square root of the
        photo's area if that is more. The other finders start from 48, or 2.5% of the longer side.

    Returns
    -------
    Faces
        Main face first, without signatures. It is empty if there is no face.

    Raises
    ------
    PhotoError
        If the photo cannot be read.
    ModelError
        If the encoder or the finder cannot be loaded.
    ValueError
        If the finder is unknown, or `min_face` is under 20.
    """
    return Perception.load(encoder, finder, min_face).see(photo, signatures=False)
