"""What users can tell the memory: who someone is, and who they are not."""

from collections.abc import Collection, Iterable

from fusiform.errors import RequestError
from fusiform.io.folders import name_key
from fusiform.memory.history import Step
from fusiform.memory.names import Who, person_named
from fusiform.memory.store.facts import Confirmation, Dismissal, Name, Rejection, Separation


def confirm(step: Step, faces: Iterable[int], name: str) -> None:
    """Say in `step` that `faces` are the person with `name`, whatever was said of them before."""
    facts, person = step.store.facts, _person_for(step, name)
    formers = set()
    for face in faces:
        former = facts.confirmed_person(face)
        if former != person:
            if former is not None:
                step.remove(Confirmation(face, former))
                formers.add(former)
            step.remove(Dismissal(face))
            step.remove(Rejection(face, person))
            step.add(Confirmation(face, person))
    # Whoever gave up all their faces goes on under this name, and is still not who they were not.
    for renamed in facts.without_faces(formers):
        for rejection in facts.rejections(renamed.id):
            step.remove(rejection)
            if facts.confirmed_person(rejection.face) != person:
                step.add(Rejection(rejection.face, person))
        step.remove(renamed)


def confirm_if_open(step: Step, face: int, name: str) -> bool:
    """Say in `step` that `face` is `name`, unless a fact settles it. Return whether it was said."""
    facts, person = step.store.facts, person_named(step.store, name)
    if not step.store.faces.exists(face) or facts.confirmed_person(face):
        return False
    if facts.holds(Dismissal(face)) or (person and facts.holds(Rejection(face, person))):
        return False
    step.add(Confirmation(face, _person_for(step, name)))
    return True


def give_name(step: Step, who: Who, name: str) -> None:
    """In `step`, give `name` to `who`. A person is renamed, or merged with one who has the name.

    Raises `RequestError` if `who` is a group whose every face was rejected as that person.
    """
    facts, existing = step.store.facts, person_named(step.store, name)
    if who.kind == "face":
        confirm(step, [who.id], name)
    elif who.kind == "group":
        _name_group(step, set(who.faces(step.store)), name, existing)
    elif existing is None or existing == who.id:
        if former := facts.name_of(who.id):
            step.remove(former)
        step.add(Name(who.id, name, name_key(name)))
    else:
        confirm(step, facts.confirmed_faces(who.id), name)


def _name_group(step: Step, faces: set[int], name: str, person: int | None) -> None:
    """Naming a whole group does not overrule what was said about one face in it."""
    everyone = step.store.assignments.in_photos(step.store.photos.showing(faces))
    barred = {face.face for face in everyone if person in face.barred_people}
    if not (allowed := faces - barred):
        raise RequestError(f"that group was rejected as {name}; name a face by its id to overrule")
    confirm(step, sorted(allowed), name)


def reject(step: Step, faces: Collection[int]) -> None:
    """Say in `step` that `faces` are not the person, or not of the group, that each now has.

    Raises `RequestError` if that would leave nobody in a face's group to be told apart from.
    """
    assignments = step.store.assignments
    for face, person, group in assignments.of_faces(faces):
        if person is not None:
            _reject_as(step, face, person)
            continue
        others = sorted(set(assignments.faces_of_group(group or 0)).difference(faces))
        if not others:
            raise RequestError(f"nobody else is in face {face}'s group: there is nothing to reject")
        for other in others:
            step.add(Separation(face, other))
    for face in faces:
        step.move(face, None)


def rule_out(step: Step, faces: Iterable[int], person: int) -> None:
    """Say in `step` that `faces` are not `person`, whoever they are taken for now."""
    for face in faces:
        _reject_as(step, face, person)


def dismiss(step: Step, faces: Iterable[int]) -> None:
    """Say in `step` that `faces` are not faces, or are of nobody whom the user wants to see."""
    for face in faces:
        if person := step.store.facts.confirmed_person(face):
            step.remove(Confirmation(face, person))
        step.move(face, None)
        step.add(Dismissal(face))


def _reject_as(step: Step, face: int, person: int) -> None:
    step.remove(Confirmation(face, person))
    step.add(Rejection(face, person))


def _person_for(step: Step, name: str) -> int:
    return person_named(step.store, name) or step.add_person(name)
