"""Teaching a memory people from their photos."""

from collections.abc import Mapping
from itertools import islice

from fusiform.api.memory.base import MemoryBase
from fusiform.errors import RequestError
from fusiform.io.folders import Sources, expand, people_in
from fusiform.io.photos import PathLike
from fusiform.memory import (
    enrolment,
)
from fusiform.memory.names import clean_name
from fusiform.results import (
    Enrolment,
)


class Enrolling(MemoryBase):
    """The methods of `Memory` that enrol."""

    def enroll(self, name: str, photos: Sources, *, face: int = 1) -> Enrolment:
        """Teach the memory that each photo's main face is one person.

        Parameters
        ----------
        name
            Theirs. If it is in use, these faces are added to that person.
        photos
            One photo or several, or folders, which are read recursively.
        face
            Which face of each photo is theirs, from 1, in the order of `find_faces`.

        Returns
        -------
        Enrolment
            The faces that were learned, and the photos that are broken, show no face, or whose
            face was confirmed as someone else. Its `warnings` name those that look unlike them.

        Raises
        ------
        PhotoError
            If no photo could be used. It is a `NoFaceError` if the first shows no face.
        RequestError
            If there are no photos, or the name or `face` is not valid.
        """
        (enrolment,) = self.enroll_many({name: photos}, face=face)
        if not enrolment.faces:
            raise next(iter(enrolment.errors), RequestError(f"no photos were given for {name}"))
        return enrolment

    def enroll_many(self, people: Mapping[str, Sources], *, face: int = 1) -> list[Enrolment]:
        """Enrol several people as one step.

        Parameters
        ----------
        people
            The photos of each name, as for `enroll`.
        face
            As for `enroll`.

        Returns
        -------
        list of Enrolment
            One for each name. Bad photos are listed there, and not raised.

        Raises
        ------
        RequestError
            If a name is blank, over 200 characters, not text or a group's label, or `face` < 1.
        """
        if face < 1:
            raise RequestError("a photo's faces are counted from 1")
        photos = [(clean_name(name), list(expand(own))) for name, own in people.items()]
        sources = (source for _, own in photos for source in own)
        incoming = iter(list(self._take_in(sources, even_if_searched=True)))
        encoded = [(name, list(islice(incoming, len(own)))) for name, own in photos]
        whom = photos[0][0] if len(photos) == 1 else f"{len(photos)} people"
        with self._step(f"enroll {whom}") as step:
            return enrolment.enroll(step, encoded, face - 1)

    def enroll_folders(self, folder: PathLike) -> list[Enrolment]:
        """Enrol each subfolder's photos under the subfolder's name, as one step.

        Parameters
        ----------
        folder
            It holds a subfolder for each person.

        Returns
        -------
        list of Enrolment
            As for `enroll_many`.

        Raises
        ------
        DataError
            If it is not a folder of people.
        RequestError
            If a subfolder's name is not valid as a person's.
        """
        return self.enroll_many(people_in(folder))
