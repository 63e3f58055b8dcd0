"""Changes to what users said, recorded so that they can be taken back."""

from collections.abc import Iterable

from fusiform.errors import RequestError
from fusiform.io.folders import name_key
from fusiform.memory import assignment
from fusiform.memory.state import MemoryState
from fusiform.memory.store.facts import Confirmation, Fact, Name, Separation
from fusiform.memory.store.history import Added, Change, Created, Moved, Removed

REMEMBERED_STEPS = 100


class Step:
    """One thing that a user said, as the changes that it makes to `state`. End with `finish`."""

    def __init__(self, state: MemoryState) -> None:
        self.state, self.store = state, state.store
        self.people: set[int] = set()
        """Those whose confirmed faces have changed."""
        self._faces: set[int] = set()
        self._changes: list[Change] = []

    def add(self, fact: Fact) -> None:
        """Store `fact`, unless it is there already."""
        # An edited photo may have taken a face away since the step being undone.
        if all(map(self.store.faces.exists, _faces_in(fact))) and self.store.facts.add(fact):
            self._note(Added(fact))

    def remove(self, fact: Fact) -> None:
        """Delete `fact`, if it is there."""
        if self.store.facts.remove(fact):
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
        self._changes.append(Moved(face, former))
        self._faces.add(face)

    def note_created(self, faces: Iterable[int]) -> None:
        """Note that `faces` came into the memory with this step."""
        self._changes += map(Created, faces)

    def finish(self, summary: str | None) -> None:
        """Make the step count at once. With a `summary`, it can be undone."""
        if not self._changes:
            return
        if summary:
            self.store.history.push(summary, self._changes, keep=REMEMBERED_STEPS)
        assignment.reassign(self.state, self.people, self._faces)

    def _note(self, change: Added | Removed) -> None:
        self._changes.append(change)
        if not isinstance(change.fact, Name):
            self._faces.add(change.fact.face)
        if isinstance(change.fact, Confirmation):
            self.people.add(change.fact.person)


def undo(state: MemoryState) -> str:
    """Take back the latest step in `state`, and return its summary.

    Raises `RequestError` if there is none.
    """
    latest = state.store.history.pop()
    if latest is None:
        raise RequestError("there is nothing to undo")
    summary, changes = latest
    step, created = Step(state), []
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
    # A face that came only with the enrolment leaves with it, rather than become a stranger.
    state.store.faces.delete(state.store.faces.unconfirmed_and_unscanned(created))
    step.finish(None)
    return summary


def _faces_in(fact: Fact) -> list[int]:
    if isinstance(fact, Name):
        return []
    return [fact.face, fact.other] if isinstance(fact, Separation) else [fact.face]
