"""Changes to what users said, recorded so that they can be taken back and made again.

A step is kept twice. Its snapshot restores every row, guesses and confidences too. Once a scan or
a sleep has outdated that, its list of facts is reversed instead, and the guesses are made afresh.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from fusiform.errors import RequestError
from fusiform.io.folders import name_key
from fusiform.memory import assignment
from fusiform.memory.state import MemoryState
from fusiform.memory.store.facts import Confirmation, Dismissal, Fact, Name, Rejection, faces_in
from fusiform.memory.store.history import Added, Change, Created, Drawn, Moved, Removed

REMEMBERED_STEPS = 100


class Step:
    """One thing that a user said, as the changes that it makes to `state`. See `recorded`."""

    def __init__(self, state: MemoryState) -> None:
        self.state, self.store = state, state.store
        self.changes: list[Change] = []
        self.dropped: list[str] = []
        """The names of those who lost their last confirmed face."""
        self._people: set[int] = set()
        self._faces: set[int] = set()

    def add(self, fact: Fact) -> None:
        """Store `fact`, unless it is there already."""
        # An edited photo may have taken a face, and so a person, away since a step being undone.
        if not all(map(self.store.faces.exists, faces_in(fact))):
            return
        if isinstance(fact, Confirmation | Rejection) and not self.store.facts.name_of(fact.person):
            return
        if isinstance(fact, Dismissal):
            self._withdraw([fact.face])
        if self.store.facts.add(fact):
            self._note(Added(fact))

    def remove(self, fact: Fact) -> None:
        """Delete `fact`, if it is there."""
        if self.store.facts.remove(fact):
            if isinstance(fact, Dismissal):
                self.store.faces.set_visible(fact.face, True)
            self._note(Removed(fact))

    def add_person(self, name: str) -> int:
        """Store a new `name`, and return its person."""
        fact = self.store.facts.add_person(name, name_key(name))
        self._note(Added(fact))
        return fact.id

    def move(self, face: int, group: int | None) -> None:
        """Move `face` to `group`, or out of any."""
        former = next(iter(self.store.assignments.groups_of([face])), None)
        self.store.assignments.set_group(face, group)
        self.state.recount_groups([former, group])
        self.changes.append(Moved(face, former))
        self._faces.add(face)

    def delete(self, faces: Iterable[int]) -> None:
        """Delete `faces` for good, with all that was said of them."""
        faces = list(faces)
        self._people.update(filter(None, map(self.store.facts.confirmed_person, faces)))
        self._withdraw(faces)
        self.store.faces.delete(faces)

    def note_created(self, faces: Iterable[int]) -> None:
        """Note that `faces` came into the memory with this step."""
        self.changes += map(Created, faces)

    def note_drawn(self, face: int) -> None:
        """Note that `face` came with this step, and would not come with a scan."""
        self.changes.append(Drawn(face))

    def finish(self) -> None:
        """Make the step count at once."""
        facts = self.store.facts
        # Someone is known by their confirmed faces, and stops being known with the last of them.
        for name in facts.without_faces(self._people):
            for rejection in facts.rejections(name.id):
                self.remove(rejection)
            self.remove(name)
            self.dropped.append(name.name)
        if self._faces or self._people:
            assignment.reassign(self.state, self._people, self._faces)
        self._people, self._faces = set(), set()

    def _withdraw(self, faces: list[int]) -> None:
        assigned = self.store.assignments.of_faces(faces)
        for face, person, _ in assigned:
            self.store.faces.set_visible(face, False)
            self._people.update(filter(None, [person]))
        self.state.recount_groups(group for _, _, group in assigned)

    def _note(self, change: Added | Removed) -> None:
        self.changes.append(change)
        if not isinstance(change.fact, Name):
            self._faces.add(change.fact.face)
        if isinstance(change.fact, Confirmation):
            self._people.add(change.fact.person)


@contextmanager
def recorded(state: MemoryState, summary: str) -> Iterator[Step]:
    """Give a step in `state` that counts when the context ends, and that `summary` describes."""
    store, step = state.store, Step(state)
    with store.snapshots.watching() as snapshot:
        yield step
        step.finish()
    if step.changes:
        number = store.history.push(summary, step.changes, keep=REMEMBERED_STEPS)
        store.snapshots.save(number, snapshot)


def undo(state: MemoryState) -> str:
    """Take back the latest step, and return its summary. Do not use `state` afterwards.

    Raises `RequestError` if there is none.
    """
    return _travel(state, _revert, back=True)


def redo(state: MemoryState) -> str:
    """Make the step last undone again, and return its summary. Do not use `state` afterwards.

    Raises `RequestError` if there is none, or its faces are gone.
    """
    return _travel(state, _repeat, back=False)


def _travel(
    state: MemoryState, by_facts: Callable[[Step, Sequence[Change]], None], *, back: bool
) -> str:
    store = state.store
    entry = store.history.next_to_undo() if back else store.history.next_to_redo()
    if entry is None:
        raise RequestError(f"there is nothing to {'undo' if back else 'redo'}")
    with store.snapshots.watching() as snapshot:
        if not store.snapshots.restore(entry.id):
            step = Step(state)
            by_facts(step, entry.changes)
            step.finish()
            store.snapshots.drop_beyond(entry.id, older=back)
    store.history.set_undone(entry.id, back)
    store.snapshots.save(entry.id, snapshot)
    return entry.summary


def _revert(step: Step, changes: Sequence[Change]) -> None:
    created, drawn = [], []
    for change in reversed(changes):
        match change:
            case Added(fact):
                step.remove(fact)
            case Removed(fact):
                step.add(fact)
            case Moved(face, former_group):
                step.move(face, former_group)
            case Created(face):
                created.append(face)
            case Drawn(face):
                drawn.append(face)
    _remove_facts_of_the_nameless(step)
    # A face that came only with the enrolment leaves with it, rather than become a stranger.
    step.delete([*drawn, *step.store.faces.unconfirmed_and_unscanned(created)])


def _repeat(step: Step, changes: Sequence[Change]) -> None:
    for change in changes:
        match change:
            case Added(fact):
                step.add(fact)
            case Removed(fact):
                step.remove(fact)
            case Moved(face):
                step.move(face, None)
            case Created(face) if not step.store.faces.exists(face):
                raise RequestError("the memory has changed since that was undone; enroll again")
            case Drawn(face) if not step.store.faces.exists(face):
                raise RequestError("the memory has changed since that was undone; draw it again")
    _remove_facts_of_the_nameless(step)


def _remove_facts_of_the_nameless(step: Step) -> None:
    """An edited photo can have inherited facts that the step did not know of."""
    for fact in step.store.facts.of_the_nameless():
        step.remove(fact)
