"""The page's calls: each verb with the shape of its JSON, and the function that answers it."""

from collections.abc import Callable
from typing import Any

from fusiform.errors import RequestError
from fusiform.memory.state import MemoryState
from fusiform.review import actions, browsing, drawing, forgetting, pictures, suggestions
from fusiform.review.browsing import Json
from fusiform.review.scanning import folders_in
from fusiform.review.seen import SeenFaces, SeenPerson
from fusiform.review.session import Session

LARGEST_ID = 2**63 - 1


def ask(session: Session, verb: str, body: Any) -> object:
    """Answer a call that changes nothing. Raises `RequestError` if it is not one."""
    match verb, body:
        case "status", {"version": int() | None as known}:
            return session.status(known)
        case "people", _:
            return session.read(browsing.people)
        case "groups", _:
            return session.read(browsing.groups)
        case "person", {"id": number}:
            return session.read(lambda store: browsing.person(store, _id(number)))
        case "group", {"id": number}:
            return session.read(lambda store: browsing.group(store, _id(number)))
        case "photo", {"id": number}:
            return session.read(lambda store: browsing.photo(store, _id(number)))
        case "photos", {"with": list(showing), "without": list(lacking)}:
            people = list(map(_id, showing)), list(map(_id, lacking))
            since, until = (str(body.get(end) or "") or None for end in ("since", "until"))
            alone = body.get("alone") is True
            return session.read(
                lambda store: browsing.photos(store, *people, (since, until), alone=alone)
            )
        case "faces", {"ids": list(faces)}:
            return session.read(lambda store: browsing.tiles(store, map(_id, faces)))
        case "apart", {"hidden": bool(hidden)}:
            return session.read(lambda store: browsing.apart(store, hidden=hidden))
        case "question", {"person": int() | None as person, "skipped": list(skipped)}:
            return session.with_state(
                lambda state: suggestions.question(state, person, skipped), write=False
            )
        case "merges", _:
            return session.with_state(suggestions.merges, write=False)
        case "folders", {"path": str(path)}:
            return folders_in(path)
    raise _malformed(verb)


def do(session: Session, verb: str, body: Any) -> Json:
    """Carry out a call, and return what was "said" of it with the step to "undo" it.

    Raises `RequestError` if it is malformed or refused, and `UnagreedError` if it must ask first.
    """
    agreed = body.get("agreed") if isinstance(body, dict) else None

    def step(action: Callable[[MemoryState], str]) -> Json:
        def run(state: MemoryState) -> Json:
            before, said = state.store.browsing.next_step(back=True), action(state)
            after = state.store.browsing.next_step(back=True)
            return {"said": said, "undo": after._asdict() if after and after != before else None}

        return session.with_state(run, write=True)

    match verb, body:
        case "name", {"seen": seen, "name": str(name)}:
            unticked = _faces(body["unticked"]) if body.get("unticked") else []
            whole = body.get("as_groups") is True
            return step(
                lambda state: actions.name_faces(
                    state, _faces(seen), name, unticked=unticked, as_groups=whole, agreed=agreed
                )
            )
        case "name", {"people": [_, *_] as people, "name": str(name)}:
            cards = list(dict.fromkeys(map(_person, people)))
            return step(lambda state: actions.name_people(state, cards, name, agreed=agreed))
        case "tell-apart", {"people": [one, other]} if one != other:
            return step(lambda state: actions.tell_apart(state, _person(one), _person(other)))
        case "reject", {"seen": seen}:
            return step(lambda state: actions.reject(state, _faces(seen), agreed=agreed))
        case "dismiss", {"seen": seen}:
            return step(lambda state: actions.dismiss(state, _faces(seen), agreed=agreed))
        case "restore", {"seen": seen}:
            return step(lambda state: actions.restore(state, _faces(seen)))
        case "answer", {"name": str(name), "yes": list(yes), "no": list(no)} if yes or no:
            ticked, unticked = (_faces(seen) if seen else [] for seen in (yes, no))
            return step(lambda state: actions.answer(state, name, ticked, unticked))
        case "undo" | "redo", {"seal": str(seal)}:
            return session.with_state(
                lambda state: {"said": actions.travel(state, seal, back=verb == "undo")},
                write=True,
                then_close=True,
            )
        case "forget", {"who": card}:
            whom = card if isinstance(card, str) else _person(card)
            return session.memory.run(
                lambda memory: {"said": forgetting.forget(memory, whom, agreed=agreed)}
            )
        case "draw", {"photo": photo, "box": [x, y, width, height], "name": str() | None as who}:
            box = _id(x), _id(y), _id(width), _id(height)
            others = _faces(body["seen"]) if body.get("seen") else []
            path = pictures.listed_file(session, _id(photo)).path
            return session.memory.run(lambda own: drawing.add_face(own, path, box, who, others))
        case "scan", {"folder": str(folder)}:
            session.scanner.start(folder)
            return {}
        case "stop", _:
            session.scanner.stop()
            return {}
    raise _malformed(verb)


def _id(value: Any) -> int:
    if type(value) is not int or not 0 <= value <= LARGEST_ID:
        raise RequestError(f"{str(value)[:30]!r} is not an id")
    return value


def _faces(value: Any) -> list[SeenFaces]:
    def one(bunch: Any) -> SeenFaces:
        match bunch:
            case {"faces": [_, *_] as faces, "status": str(status), "who": str() | None as who}:
                return SeenFaces(list(map(_id, faces)), status, who)
        raise RequestError("the request does not say which faces were seen")

    return [one(bunch) for bunch in (value if isinstance(value, list) and value else [None])]


def _person(value: Any) -> SeenPerson:
    match value:
        case {"id": number, "name": str(name), "seal": str(seal)}:
            return SeenPerson(_id(number), name, seal)
    raise RequestError("the request does not say which person was seen")


def _malformed(verb: str) -> RequestError:
    return RequestError(f"{verb} is not a request, or lacks a value")
