"""Storing encoded photos as the faces of named people."""

from collections.abc import Sequence

from fusiform.errors import NoFaceError
from fusiform.io.photos import name_of
from fusiform.memory import corrections
from fusiform.memory.history import Step
from fusiform.memory.intake import IncomingPhoto, Recorder
from fusiform.results import Enrolment


def enroll(step: Step, people: Sequence[tuple[str, list[IncomingPhoto]]]) -> list[Enrolment]:
    """Store `people`, each a name and its photos, in `step`. Return a result for each."""
    recorder, newest = Recorder(step.state), step.store.faces.newest()
    enrolments = []
    for name, photos in people:
        faces, errors = [], []
        for photo in photos:
            if photo.encoded and len(photo.encoded.detections):
                faces += recorder.record(photo, despite_forgetting=True)[1]
            else:
                errors.append(photo.error or NoFaceError(name_of(photo.source)))
        if faces:
            step.note_created(face for face in faces if face > newest)
            corrections.confirm(step, faces, name)
        enrolments.append(Enrolment(name, tuple(dict.fromkeys(faces)), tuple(errors)))
    recorder.finish()
    return enrolments
