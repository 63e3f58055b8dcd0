"""Adding a face that the user drew a box round."""

from collections.abc import Sequence

from fusiform.api.memory import Memory, transaction
from fusiform.geometry.alignments import Box
from fusiform.review.browsing import Json
from fusiform.review.seen import SeenFaces, faces_still


def add_face(
    memory: Memory, path: str, box: Box, name: str | None, others: Sequence[SeenFaces]
) -> Json:
    """Add the face in `box` of the photo at `path` to `memory`, with any `name`.

    The box may fall on one of the photo's `others`, so `StaleError` is raised if they have changed.
    """
    with transaction(memory, write=False) as state:
        shown = {face.face for face in faces_still(state.store, others)}
        before = state.store.browsing.next_step(back=True)
    face = memory.add_face(path, box, name)
    with transaction(memory, write=False) as state:
        (now,) = state.store.browsing.standings([face])
        undo = state.store.browsing.next_step(back=True)
    said = "That face was there already" if face in shown else "Added a face"
    if now.name:
        said += f", and is {now.name}" if face in shown else f" as {now.name}"
        said += ", by a guess" * (now.status == "guess")
    return {
        "said": f"{said}.",
        "face": face,
        "undo": undo._asdict() if undo and undo != before else None,
    }
