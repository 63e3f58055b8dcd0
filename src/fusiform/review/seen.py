"""What the user saw when they acted, and the checks that the memory still agrees with it."""

from collections.abc import Iterable
from dataclasses import dataclass

from fusiform.errors import RequestError
from fusiform.memory.store import Store
from fusiform.memory.store.browsing import PersonCard, Standing
from fusiform.review.browsing import who_of


class StaleError(RequestError):
    """The page showed something that is no longer so."""

    def __init__(self, change: str) -> None:
        super().__init__(f"Nothing was done, because {change} since this was shown.")


class UnagreedError(Exception):
    """An action waits for the user to agree to a `question`, by a `button` with this label."""

    def __init__(self, question: str, button: str) -> None:
        super().__init__(question, button)
        self.question, self.button = question, button


@dataclass(frozen=True)
class SeenFaces:
    """Some `faces` that were shown with one `status`, under one name or label: `who`."""

    faces: list[int]
    status: str
    who: str | None


@dataclass(frozen=True)
class SeenPerson:
    """A person as their `PersonCard` showed them."""

    id: int
    name: str
    seal: str


def faces_still(
    store: Store, seen: Iterable[SeenFaces], *, exactly: bool = False, becoming: int | None = None
) -> list[Standing]:
    """Return the faces that were `seen`, or raise `StaleError` if any has changed.

    Unless `exactly` is set, a stranger may have been regrouped, or guessed to be the person whom
    the action is about (`becoming`). Neither alters what the user says of that face.
    """
    shown = {face: own for own in seen for face in own.faces}
    faces = store.browsing.standings(shown)
    if len(faces) < len(shown):
        raise StaleError("a face has been erased")
    for face in faces:
        then = shown[face.face]
        is_same = (face.status, who_of(face)) == (then.status, then.who)
        is_open = face.status == "stranger" or (face.status, face.person) == ("guess", becoming)
        if not (is_same or (then.status == "stranger" and is_open and not exactly)):
            raise StaleError(f"a face has {_change_to(face)}")
    return faces


def person_still(store: Store, seen: SeenPerson) -> PersonCard:
    """Return the person who was `seen`, or raise `StaleError` if their name or faces changed."""
    for card in store.browsing.people([seen.id]):
        if card.name != seen.name:
            raise StaleError(f"{seen.name} has been renamed {card.name}")
        if card.seal != seen.seal:
            raise StaleError(f"the confirmed faces of {seen.name} have changed")
        return card
    raise StaleError(f"{seen.name} has been merged or removed")


def require_agreement(sentences: Iterable[str], button: str, agreed: str | None) -> None:
    """Raise `UnagreedError` unless there is nothing to say, or the user `agreed` to just this.

    The words are made afresh for the second request, so an answer never covers a changed case.
    """
    if (question := "\n".join(sentences)) and question != agreed:
        raise UnagreedError(question, button)


def _change_to(face: Standing) -> str:
    return {
        "confirmed": f"been confirmed as {face.name}",
        "guess": f"been taken for {face.name}",
        "hidden": "been hidden",
    }.get(face.status, "moved to another list")
