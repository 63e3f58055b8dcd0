"""Deciding who each face is, within what people said. Guesses never change a person's record."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from fusiform.arrays import Floats
from fusiform.memory.familiarity import Match
from fusiform.memory.state import MemoryState
from fusiform.memory.store import IN, listed
from fusiform.numerics.crp import local_map

BLOCK = 2000


@dataclass
class Placement:
    """One face's standing. With a person, `stranger` is only the group it would return to."""

    face: int | None
    photo: int
    person: int | None = None
    stranger: int | None = None
    confidence: float = 1.0
    is_said: bool = False
    barred_people: set[int] = field(default_factory=set)
    barred_groups: set[int] = field(default_factory=set)

    @property
    def group(self) -> int | None:
        return self.stranger if self.person is None else None


def placements(state: MemoryState, photos: Collection[int]) -> list[Placement]:
    """Every face of the photos, with what corrections rule out for it."""
    store = state.store
    query = f"""
        SELECT id, photo, placements.person, stranger, confidence, labels.face NOTNULL
        FROM faces JOIN placements ON placements.face = id LEFT JOIN labels ON labels.face = id
        WHERE photo {IN} ORDER BY id"""
    found = {row[0]: Placement(*row) for row in store.run(query, listed(photos))}
    faces = listed(found)
    for face, person in store.run(f"SELECT face, person FROM rejections WHERE face {IN}", faces):
        found[face].barred_people.add(person)
    # A rejected face also gives way to a mere guess about the group it left, but not the reverse.
    for own, other, people in (("face", "other", "placements"), ("other", "face", "labels")):
        query = f"""
            SELECT separations.{own}, {people}.person, iif(placements.person ISNULL, stranger, NULL)
            FROM separations JOIN placements ON placements.face = separations.{other}
            LEFT JOIN labels ON labels.face = separations.{other} WHERE separations.{own} {IN}"""
        for face, person, group in store.run(query, faces):
            found[face].barred_people.update(filter(None, [person]))
            found[face].barred_groups.update(filter(None, [group]))
    return list(found.values())


def guess_people(
    state: MemoryState, faces: Sequence[Placement], signatures: Floats, fixed: Sequence[Placement]
) -> None:
    """Give `faces` their best matches, strongest claim first. Nobody is in a photo twice."""
    taken = {(other.photo, other.person) for other in fixed}
    claims: list[tuple[Match, Placement]] = []
    for face, matches in zip(faces, state.familiar.matches(signatures, state.gate), strict=True):
        face.person = None
        claims += [(match, face) for match in matches if match.person not in face.barred_people]
    for match, face in sorted(claims, key=lambda claim: -claim[0].logit):
        if face.person is None and (face.photo, match.person) not in taken:
            face.person, face.confidence = match.person, match.confidence
            taken.add((face.photo, match.person))


def guess_group(
    state: MemoryState, face: Placement, signature: Floats, companions: Sequence[Placement]
) -> None:
    """Give a stranger the restaurant's most probable group, or None for a new one."""
    strangers, gate = state.strangers, state.gate
    surprises = strangers.surprises(signature, gate)
    for group in face.barred_groups.union(other.group or 0 for other in companions):
        if group in strangers.rows:
            surprises[strangers.rows[group]] = -np.inf
    met = int(strangers.sizes.sum())
    pulls = gate.pull(strangers.sizes, met)
    row = local_map(surprises, pulls, gate.surprise_needed(met))
    best = float(gate.confidence(np.array(np.max(surprises + np.log(pulls), initial=-np.inf)), met))
    face.stranger, face.confidence = (None, 1 - best) if row is None else (strangers.ids[row], best)


def place(
    state: MemoryState, photos: Collection[int], *, again: bool = False, group: bool = True
) -> None:
    """Place the photos' new faces or, `again`, all that nobody has named. Then save them.

    Without `group`, faces that match nobody are left for `regroup`.
    """
    _place(state, photos, again, group)
    reunited = state.store.column(
        """SELECT DISTINCT photo FROM separations
           CROSS JOIN placements AS own ON own.face = separations.face
           CROSS JOIN placements AS theirs ON theirs.face = other AND theirs.person = own.person
           CROSS JOIN faces ON id = own.face WHERE id NOT IN (SELECT face FROM labels)"""
    )
    _place(state, reunited, True, group)


def _place(state: MemoryState, photos: Collection[int], again: bool, group: bool) -> None:
    for block in _blocks(sorted(photos)):
        everyone = placements(state, block)
        was = {face.face: face.group for face in everyone}
        is_open = [
            not f.is_said and (again or (f.person is None and f.stranger is None)) for f in everyone
        ]
        faces = [face for face, wanted in zip(everyone, is_open, strict=True) if wanted]
        fixed = [face for face, wanted in zip(everyone, is_open, strict=True) if not wanted]
        if not faces:
            continue
        signatures = state.catalogue.signatures([face.face or 0 for face in faces])
        guess_people(state, faces, signatures, fixed)
        _save(state, faces)
        if group:
            state.recount_strangers(
                g for f in faces if f.group != was[f.face] for g in (f.group, was[f.face])
            )
            _assign_groups(state, faces, signatures, everyone)


def _assign_groups(
    state: MemoryState,
    faces: Sequence[Placement],
    signatures: Floats,
    everyone: Sequence[Placement],
) -> None:
    """The paper's sequential clustering: each stranger joins a group, whose mean then moves."""
    by_photo = defaultdict(list)
    for face in everyone:
        by_photo[face.photo].append(face)
    for face, signature in zip(faces, signatures, strict=True):
        if face.person is None and face.stranger is None:
            guess_group(state, face, signature, by_photo[face.photo])
            face.stranger = state.join(face.stranger, signature)
            _save(state, [face])


def take_in(state: MemoryState, photos: Collection[int]) -> None:
    """Place the faces that a scan has just recorded."""
    store = state.store
    state.recount_strangers(state.catalogue.drop_superseded())
    newest = state.catalogue.newest_face()
    if newest > 1.25 * (store.setting("shift measured at") or 0):
        state.measure_shift()
        store.set("shift measured at", newest)
    place(state, photos)


def reconsider(state: MemoryState, people: Collection[int], faces: Collection[int]) -> None:
    """Bring the guesses into line after something was said about these people and faces."""
    store = state.store
    groups = store.column(f"SELECT stranger FROM placements WHERE face {IN}", listed(faces))
    store.run(
        "UPDATE placements SET confidence = 1, "
        f"person = (SELECT person FROM labels WHERE labels.face = placements.face) WHERE face {IN}",
        listed(faces),
    )
    state.recount_strangers(groups)
    state.recount_people(people)
    state.measure_shift()
    photos = store.column(
        f"SELECT DISTINCT photo FROM faces JOIN placements ON face = id "
        f"WHERE id {IN} OR person {IN}",
        *(listed([*faces, *_resembling(state, people)]), listed(people)),
    )
    place(state, photos, again=True)


def _resembling(state: MemoryState, people: Collection[int]) -> Iterator[int]:
    """The unnamed faces that could pass as one of `people`."""
    unnamed = state.store.column("SELECT id FROM faces EXCEPT SELECT face FROM labels")
    if not unnamed:
        return
    known = state.familiar.people
    changed = known.only([person for person in people if person in known.rows])
    for block in _blocks(unnamed if len(changed) else []):
        surprises = changed.surprises(state.catalogue.signatures(block), state.gate)
        passes = surprises.max(axis=1) > state.gate.surprise_needed(len(known))
        yield from np.compress(passes, block).tolist()


def _save(state: MemoryState, faces: Sequence[Placement]) -> None:
    state.store.run_many(
        "UPDATE placements SET (person, stranger, confidence) = (?, ?, ?) WHERE face = ?",
        ((face.person, face.stranger, face.confidence, face.face) for face in faces),
    )


def _blocks(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    return (ids[start : start + BLOCK] for start in range(0, len(ids), BLOCK))
