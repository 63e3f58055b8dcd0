"""`encode`: the signatures of the faces in many photos."""

import numpy as np

from fusiform.encoders.interface import EncoderLike
from fusiform.errors import PhotoError
from fusiform.io.folders import Sources
from fusiform.perception import Perception
from fusiform.remote import Client
from fusiform.results import Encoding, Face


def encode(
    photos: Sources,
    *,
    main_face: bool = False,
    encoder: EncoderLike | None = None,
    finder: str | None = None,
    min_face: float | None = None,
    jobs: int | None = None,
    client: Client | None = None,
) -> Encoding:
    """Compute the signature of every face in photos and folders.

    Parameters
    ----------
    photos
        One or more photos, or folders to read recursively.
    main_face
        Whether to keep only each photo's main face.
    encoder, finder, min_face
        As for `find_faces`.
    jobs
        Threads; all cores by default.
    client
        A Dask client, whose workers then read the photos.

    Returns
    -------
    Encoding
        A row per face. Photos that cannot be read stop nothing, and are listed in its `errors`.

    Raises
    ------
    ClusterError
        If the workers cannot do the work.
    ModelError
        If the encoder or the finder cannot be loaded.
    ValueError
        If the finder is unknown, or `min_face` is under 20.
    """
    perception = Perception.load(encoder, finder, min_face)
    names: list[str] = []
    faces: list[Face] = []
    errors = []
    for outcome in perception.see_all(photos, main_face=main_face, jobs=jobs, client=client):
        if isinstance(outcome, PhotoError):
            errors.append(outcome)
        else:
            names += [outcome.photo] * len(outcome)
            faces += outcome
    signatures = np.array([face.signature for face in faces], np.float32)
    return Encoding(
        photos=np.array(names, np.str_),
        boxes=np.array([face.box for face in faces], np.int32).reshape(-1, 4),
        signatures=signatures.reshape(-1, perception.encoder.dimensions),
        errors=tuple(errors),
        encoder=perception.encoder.name,
        fingerprint=perception.encoder.fingerprint,
    )
