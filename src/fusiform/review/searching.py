"""Searching the memory for a face in a picture that was dropped on the page."""

import base64
from collections.abc import Sequence

from PIL import Image

from fusiform.api.memory import Memory, transaction
from fusiform.errors import NoFaceError, PhotoError, RequestError
from fusiform.memory.names import person_named
from fusiform.memory.store import Store
from fusiform.results import Face, Hit
from fusiform.review import pictures
from fusiform.review.browsing import Json

NEAREST = 12
"""How many photos to show if none is a likely match."""
FRAME_SIDE, CROP_SIDE, CROP_MARGIN = 1024, 128, 1.5


def search(memory: Memory, content: bytes, nth: int) -> Json:
    """Return the faces in a picture's `content`, and the photos in `memory` of the `nth`, from 1.

    Raises `RequestError` if it is no picture, or shows no such face.
    """
    try:
        hits = memory.search(content, face=nth)
        nearest = [] if hits else memory.search(content, face=nth, top=NEAREST)
        faces = memory.identify(content)
    except NoFaceError:
        raise RequestError("No face was found in it.") from None
    except PhotoError as error:
        raise RequestError(f"It cannot be read: {error.reason}.") from None
    moments = {(face.time, face.page): face for face in faces}
    frames = {at: pictures.reduced(content, FRAME_SIDE, face) for at, face in moments.items()}
    with transaction(memory, write=False) as state:
        store = state.store
        return {
            "faces": [
                {
                    "picture": _inline_crop(face, *frames[face.time, face.page]),
                    "name": face.person if face.familiar else None,
                    "person": person_named(store, face.person or ""),
                }
                for face in faces
            ],
            "photos": _rows(store, hits),
            "nearest": _rows(store, nearest),
        }


def _rows(store: Store, hits: Sequence[Hit]) -> list[tuple[object, ...]]:
    """As in `browsing.photos`, and then the face that matched and its probability."""
    probabilities = {hit.match.id or 0: hit.probability for hit in hits}
    faces = store.browsing.standings(probabilities)
    photos = store.browsing.photos(face.photo for face in faces)
    return [
        (*photo, face.face, probabilities[face.face])
        for photo, face in zip(photos, faces, strict=True)
    ]


def _inline_crop(face: Face, picture: Image.Image, scale: float) -> str:
    x, y, width, height = (scale * side for side in face.box)
    left, top, half = x + width / 2, y + height / 2, max(CROP_MARGIN * width / 2, 1)
    crop = picture.crop((left - half, top - half, left + half, top + half))
    content = pictures.jpeg(crop.resize((CROP_SIDE, CROP_SIDE)))
    return f"data:image/jpeg;base64,{base64.b64encode(content).decode()}"
