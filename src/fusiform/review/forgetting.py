"""Forgetting from the page, which first says what will go."""

from collections.abc import Iterator

from fusiform.api.memory import Memory, transaction
from fusiform.results import Erasure
from fusiform.review.seen import SeenPerson, StaleError, person_still, require_agreement
from fusiform.wording import counted


def forget(memory: Memory, who: SeenPerson | str, *, agreed: str | None = None) -> str:
    """Erase a person or a group, given by its label, once the user has `agreed` to what goes.

    Raises `StaleError` or `UnagreedError` with nothing changed.
    """
    with transaction(memory, write=False) as state:
        names = () if isinstance(who, str) else (person_still(state.store, who).name,)
        _, hidden = state.store.browsing.count_apart()
    target = who if isinstance(who, str) else f"name:{who.name}" if who.name.isdigit() else who.name
    erasure, called = memory.preview_forget(target), names[0] if names else "this group"
    if erasure.names != names:
        raise StaleError(f"{called} has changed")
    require_agreement(_warning(called, erasure, hidden), "Forget for good", agreed)
    return f"Forgot {called}: {counted(memory.forget(target, expected=erasure), 'face')}."


def _warning(called: str, erasure: Erasure, hidden: int) -> Iterator[str]:
    yield f"Forget {called}?"
    faces, photos = counted(erasure.faces, "face"), counted(erasure.photos, "photo")
    yield f"This erases {faces} in {photos} from the memory. The photos are not touched."
    if erasure.sidecars:
        yield f"What fusiform wrote of them is taken out of {counted(erasure.sidecars, 'sidecar')}."
    if erasure.out_of_reach:
        away = counted(len(erasure.out_of_reach), "photo")
        yield f"No sidecar can be cleaned for {away} out of reach."
    also = f" and {counted(hidden, 'hidden face')}" if hidden else ""
    yield f"It cannot be undone, and it also erases the undo history{also}."
