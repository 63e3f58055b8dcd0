"""Recording perceived photos as the faces of named people."""

from collections.abc import Sequence

from fusiform.errors import NoFaceError
from fusiform.io.photos import name_of
from fusiform.memory import corrections, intake
from fusiform.memory.history import Step
from fusiform.memory.state import MemoryState
from fusiform.results import Enrolment


def enroll(
    state: MemoryState, people: Sequence[tuple[str, list[intake.Arrival]]]
) -> list[Enrolment]:
    """All of them as one step."""
    step, newest = Step(state), state.catalogue.newest_face()
    enrolments = []
    for name, arrivals in people:
        faces, errors = [], []
        for arrival in arrivals:
            if arrival.sighting and len(arrival.sighting.alignments):
                faces += intake.record(state, arrival, despite_forgetting=True)[1]
            else:
                errors.append(arrival.error or NoFaceError(name_of(arrival.source)))
        if faces:
            step.meet(face for face in faces if face > newest)
            corrections.label(step, faces, name)
        enrolments.append(Enrolment(name, tuple(dict.fromkeys(faces)), tuple(errors)))
    state.recount_strangers(state.catalogue.drop_superseded())
    step.finish(f"enroll {people[0][0]}" if len(people) == 1 else f"enroll {len(people)} people")
    return enrolments
