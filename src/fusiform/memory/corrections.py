"""What people can tell the memory: who someone is, and who they are not."""

from collections.abc import Collection, Iterable

from fusiform.errors import RequestError
from fusiform.io.folders import name_key
from fusiform.memory.assignment import placements
from fusiform.memory.history import Step
from fusiform.memory.names import Who, person_named
from fusiform.memory.store import IN, listed


def label(step: Step, faces: Iterable[int], name: str) -> None:
    """These faces are this person, whatever was said of them before."""
    person = person_for(step, name)
    for face in faces:
        if step.state.store.value("SELECT person FROM labels WHERE face = ?", face) != person:
            step.remove("labels", face=face)
            step.remove("rejections", face=face, person=person)
            step.add("labels", face, person)
    _drop_faceless(step)


def give_name(step: Step, who: Who, name: str) -> None:
    store = step.state.store
    existing = person_named(store, name)
    if who.kind == "face":
        label(step, [who.id], name)
    elif who.kind == "group":
        # Naming a whole group does not overrule what was said about one face in it.
        faces = set(who.faces(store))
        photos = store.column(f"SELECT photo FROM faces WHERE id {IN}", listed(faces))
        barred = {
            face.face for face in placements(step.state, photos) if existing in face.barred_people
        }
        if not faces - barred:
            raise RequestError(
                f"that group was rejected as {name}; name a face by its id to overrule"
            )
        label(step, sorted(face for face in faces if face not in barred), name)
    elif existing is None or existing == who.id:
        step.remove("people", id=who.id)
        step.add("people", who.id, name, name_key(name))
    else:
        for face, _ in step.remove("rejections", person=who.id):
            step.add("rejections", face, existing)
        label(step, store.column("SELECT face FROM labels WHERE person = ?", who.id), name)


def reject(step: Step, faces: Collection[int]) -> None:
    """The faces are not the person, or not of the group, that each is now placed with."""
    store = step.state.store
    query = f"SELECT face, person, stranger FROM placements WHERE face {IN}"
    for face, person, group in store.run(query, listed(faces)).fetchall():
        if person is not None:
            step.remove("labels", face=face)
            step.add("rejections", face, person)
            continue
        others = sorted(set(Who("group", group).faces(store)).difference(faces))
        if not others:
            raise RequestError(f"nobody else is in face {face}'s group: there is nothing to reject")
        for other in others:
            step.add("separations", face, other)
    _drop_faceless(step)
    for face in faces:
        step.assign(face, None)


def rule_out(step: Step, faces: Iterable[int], person: int) -> None:
    """The faces are not this person, whoever they are placed with."""
    for face in faces:
        step.remove("labels", face=face, person=person)
        step.add("rejections", face, person)
    _drop_faceless(step)


def person_for(step: Step, name: str) -> int:
    """Added if the name is new."""
    if person_named(step.state.store, name) is None:
        step.add("people", None, name, name_key(name))
    return person_named(step.state.store, name) or 0


def _drop_faceless(step: Step) -> None:
    """Someone is known by their labelled faces, and stops being known with the last of them."""
    query = f"SELECT id FROM people WHERE id {IN} AND id NOT IN (SELECT person FROM labels)"
    for person in step.state.store.column(query, listed(step.people)):
        step.remove("rejections", person=person)
        step.remove("people", id=person)
