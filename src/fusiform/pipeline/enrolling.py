"""Recording perceived photos as the faces of named people."""

from collections.abc import Sequence

from fusiform.errors import NoFaceError
from fusiform.memory import statements
from fusiform.memory.history import Step
from fusiform.memory.mind import Mind
from fusiform.photos import name_of
from fusiform.pipeline import intake
from fusiform.results import Enrolment


def enroll(mind: Mind, people: Sequence[tuple[str, list[intake.Arrival]]]) -> list[Enrolment]:
    """All of them as one step."""
    step, newest = Step(mind), mind.catalogue.newest_face()
    enrolments = []
    for name, arrivals in people:
        faces, errors = [], []
        for arrival in arrivals:
            if arrival.sighting and len(arrival.sighting.frames):
                faces += intake.record(mind, arrival, despite_forgetting=True)[1]
            else:
                errors.append(arrival.error or NoFaceError(name_of(arrival.source)))
        if faces:
            step.meet(face for face in faces if face > newest)
            statements.label(step, faces, name)
        enrolments.append(Enrolment(name, tuple(dict.fromkeys(faces)), tuple(errors)))
    mind.recount_strangers(mind.catalogue.drop_superseded())
    step.finish(f"enroll {people[0][0]}" if len(people) == 1 else f"enroll {len(people)} people")
    return enrolments
