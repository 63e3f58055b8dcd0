"""What a user can do on the page.

Each function checks what was seen and acts in one writing transaction on its `state`, and returns
what happened in plain words. It raises `StaleError` or `UnagreedError` with nothing changed.
"""

from collections import Counter
from collections.abc import Iterator, Sequence, Sized

from fusiform.errors import RequestError
from fusiform.memory import corrections, history
from fusiform.memory.history import Step
from fusiform.memory.names import Who, clean_name, person_named
from fusiform.memory.state import MemoryState
from fusiform.memory.store import Store
from fusiform.memory.store.browsing import Standing
from fusiform.memory.store.facts import Dismissal, Rejection
from fusiform.review.seen import (
    SeenFaces,
    SeenPerson,
    StaleError,
    faces_still,
    person_still,
    require_agreement,
)
from fusiform.wording import counted


def name_faces(
    state: MemoryState,
    seen: Sequence[SeenFaces],
    name: str,
    *,
    unticked: Sequence[SeenFaces] = (),
    as_groups: bool = False,
    agreed: str | None = None,
) -> str:
    """Confirm the faces that were `seen` as `name`, and say that the `unticked` ones are not.

    Faces that were chosen `as_groups` do not overrule a rejection, unless all were rejected.
    """
    store, name = state.store, clean_name(name)
    person = person_named(store, name) or 0
    if known := store.facts.name_of(person):
        name = known.name
    faces = faces_still(store, seen, becoming=person)
    others = [face.face for face in faces_still(store, unticked, becoming=person)]
    barred, left_out = _barred(store, faces, person), ""
    if as_groups and 0 < len(barred) < len(faces):
        left_out = f" Left out {_faces(len(barred))} that you said {_are(barred)} not {name}."
        faces, barred = [face for face in faces if face.face not in barred], set()
    doubts = list(_last_faces(store, [face for face in faces if face.person != person]))
    if barred:
        doubts.append(f"You said before that {_these(barred, faces)} {_are(barred)} not {name}.")
    question = f"Name {_these(faces, faces)} {name}?"
    require_agreement(doubts and [question, *doubts], "Name", agreed)
    ids, before = [face.face for face in faces], store.assignments.faces_of_person(person)
    with history.recorded(state, f"name {_faces(len(ids))} as {name}") as step:
        corrections.confirm(step, ids, name)
        person = person_named(store, name) or 0
        corrections.rule_out(step, set(others).difference(ids), person)
    after = store.assignments.faces_of_person(person)
    gained = len(set(after).difference(before, ids))
    more = f", and recognised {gained:,} more" if gained else ""
    return f"Named {_faces(len(ids))} as {name}{more}.{left_out}"


def name_people(
    state: MemoryState, seen: Sequence[SeenPerson], name: str, *, agreed: str | None = None
) -> str:
    """Rename one person who was `seen`, or merge several under `name`. A merge asks first."""
    store, name = state.store, clean_name(name)
    cards, person = [person_still(store, one) for one in seen], person_named(store, name)
    if len(cards) == 1 and person in (None, cards[0].id):
        change = f"{cards[0].name} to {name}"
        summary, said = f"rename {change}", f"Renamed {change}."
    else:
        if known := store.facts.name_of(person or 0):
            name = known.name
        cards = [card for card in cards if card.id != person]
        change = f"{_listed([card.name for card in cards])} into {name}"
        moved = counted(sum(card.confirmed for card in cards), "confirmed face")
        require_agreement([f"Merge {change}?", f"{moved} will be named {name}."], "Merge", agreed)
        summary, said = f"merge {change}", f"Merged {change}."
    with history.recorded(state, summary) as step:
        for card in cards:
            corrections.give_name(step, Who("person", card.id), name)
    return said


def tell_apart(state: MemoryState, one: SeenPerson, other: SeenPerson) -> str:
    """Say that `one` and the `other` are two people, so that their merge is not offered again."""
    first, second = (person_still(state.store, seen) for seen in (one, other))
    with history.recorded(state, f"keep {first.name} and {second.name} apart") as step:
        step.add(Rejection(first.cover, second.id))
    return f"Kept {first.name} and {second.name} apart."


def reject(state: MemoryState, seen: Sequence[SeenFaces], *, agreed: str | None = None) -> str:
    """Say that the faces that were `seen` are not the person, or of the group, that was shown."""
    faces = faces_still(state.store, seen, exactly=True)
    if not all(face.person or face.group for face in faces):
        raise RequestError("a face that is taken for nobody cannot be rejected")
    whom = _listed(list(dict.fromkeys(face.name or "a group" for face in faces)))
    change = f"{_faces(len(faces))} from {whom}"
    _ask_if_last(state.store, faces, "Remove", agreed)
    with history.recorded(state, f"remove {change}") as step:
        corrections.reject(step, [face.face for face in faces])
    return f"Removed {change}.{_dropped(step)}"


def dismiss(state: MemoryState, seen: Sequence[SeenFaces], *, agreed: str | None = None) -> str:
    """Hide the faces that were `seen`."""
    faces = faces_still(state.store, seen)
    _ask_if_last(state.store, faces, "Hide", agreed)
    with history.recorded(state, f"hide {_faces(len(faces))}") as step:
        corrections.dismiss(step, [face.face for face in faces])
    return f"Hid {_faces(len(faces))}.{_dropped(step)}"


def restore(state: MemoryState, seen: Sequence[SeenFaces]) -> str:
    """Show the hidden faces that were `seen` again."""
    faces = faces_still(state.store, seen, exactly=True)
    with history.recorded(state, f"bring back {_faces(len(faces))}") as step:
        for face in faces:
            step.remove(Dismissal(face.face))
    return f"Brought back {_faces(len(faces))}."


def answer(state: MemoryState, name: str, yes: Sequence[SeenFaces], no: Sequence[SeenFaces]) -> str:
    """Say of a question's faces which are the person with `name` (`yes`), and which not (`no`)."""
    store = state.store
    if not (person := person_named(store, name)):
        raise StaleError(f"{name} has been renamed or removed")
    ticked, unticked = (
        [face.face for face in faces_still(store, seen, becoming=person)] for seen in (yes, no)
    )
    verdicts = [f"{_faces(len(ticked))} {_are(ticked)} {name}"] * bool(ticked)
    verdicts += [f"{_faces(len(unticked))} {_are(unticked)} not {name}"] * bool(unticked)
    with history.recorded(state, f"say that {_listed(verdicts)}") as step:
        corrections.confirm(step, ticked, name)
        corrections.rule_out(step, unticked, person)
    return f"Noted that {_listed(verdicts)}."


def travel(state: MemoryState, seal: str, *, back: bool) -> str:
    """Undo (`back`) or redo the step that has this `seal`. Do not use `state` afterwards."""
    step = state.store.browsing.next_step(back=back)
    if step is None or step.seal != seal:
        raise StaleError(f"the step to {'undo' if back else 'redo'} has changed")
    return f"Undid “{history.undo(state)}”." if back else f"Redid “{history.redo(state)}”."


def _barred(store: Store, faces: Sequence[Standing], person: int) -> set[int]:
    everyone = store.assignments.in_photos({face.photo for face in faces}) if person else []
    barred = {face.face for face in everyone if person in face.barred_people}
    return {face.face for face in faces if face.face in barred and face.person != person}


def _last_faces(store: Store, faces: Sequence[Standing]) -> Iterator[str]:
    losses = Counter(face.person or 0 for face in faces if face.status == "confirmed")
    for card in store.browsing.people(losses):
        if card.confirmed == losses[card.id]:
            yield f"{card.name} would have no confirmed face left, and so no longer be known."


def _ask_if_last(store: Store, faces: Sequence[Standing], verb: str, agreed: str | None) -> None:
    doubts = list(_last_faces(store, faces))
    require_agreement(doubts and [f"{verb} {_these(faces, faces)}?", *doubts], verb, agreed)


def _dropped(step: Step) -> str:
    return "".join(f" {name} is no longer known." for name in step.dropped)


def _faces(count: int) -> str:
    return counted(count, "face")


def _these(some: Sized, among: Sized) -> str:
    if len(some) < len(among):
        return f"{len(some):,} of them"
    return "this face" if len(some) == 1 else f"these {len(some):,} faces"


def _are(faces: Sized) -> str:
    return "is" if len(faces) == 1 else "are"


def _listed(words: Sequence[str]) -> str:
    words = [*words[:3], f"{len(words) - 3:,} more"] if len(words) > 4 else words
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
