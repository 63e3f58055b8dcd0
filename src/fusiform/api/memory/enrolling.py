"""Teaching a memory people from their photos."""

import os
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

from fusiform.api.memory.base import MemoryBase
from fusiform.errors import DataError, RequestError
from fusiform.geometry.alignments import Box
from fusiform.io.folders import Sources, expand, name_key, people_in
from fusiform.io.photos import PathLike, Source, name_of
from fusiform.memory import enrolment
from fusiform.memory.names import clean_name
from fusiform.results import Enrolment


class Enrolling(MemoryBase):
    """The methods of `Memory` that enrol."""

    def enroll(self, name: str, photos: Sources, *, face: int | None = None) -> Enrolment:
        """Teach the memory that each photo's main face is one person.

        Parameters
        ----------
        name
            Theirs. If it is in use, these faces are added to that person.
        photos
            One photo or several, or folders, which are read recursively.
        face
            Which face of each photo is theirs, from 1, in the order of `find_faces`. By default
            it is the main face, which in a video is the one seen for longest.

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
        (learned,) = self.enroll_many({name: photos}, face=face)
        if not learned.faces:
            raise next(iter(learned.errors), RequestError(f"no photos were given for {name}"))
        return learned

    def enroll_many(
        self, people: Mapping[str, Sources], *, face: int | None = None
    ) -> list[Enrolment]:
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
        if face is not None and face < 1:
            raise RequestError("a photo's faces are counted from 1")
        photos = [(clean_name(name), list(expand(own))) for name, own in people.items()]
        sources = (source for _, own in photos for source in own)
        incoming = iter(list(self._take_in(sources, even_if_searched=True)))
        encoded = [(name, list(islice(incoming, len(own)))) for name, own in photos]
        whom = photos[0][0] if len(photos) == 1 else f"{len(photos)} people"
        with self._step(f"enroll {whom}") as step:
            return enrolment.enroll(step, encoded, face)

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

    def enroll_files(self, folder: PathLike) -> list[Enrolment]:
        """Enrol each photo's main face under its file's name, without the extension, as one step.

        Parameters
        ----------
        folder
            It holds the portraits, and is read recursively.

        Returns
        -------
        list of Enrolment
            As for `enroll_many`.

        Raises
        ------
        DataError
            If it is not a folder with photos.
        RequestError
            If a file's name is not valid as a person's.
        """
        spellings: dict[str, str] = {}
        people: dict[str, list[Source]] = {}
        for photo in expand(folder) if os.path.isdir(folder) else []:
            name = Path(name_of(photo)).stem
            people.setdefault(spellings.setdefault(name_key(name), name), []).append(photo)
        if not people:
            raise DataError(f"{os.fspath(folder)} is not a folder with photos")
        return self.enroll_many(people)

    def add_face(
        self,
        photo: Source,
        box: Box,
        name: str | None = None,
        *,
        time: float | None = None,
        page: int | None = None,
    ) -> int:
        """Add a face that was missed, as a step that can be undone.

        Parameters
        ----------
        photo
            A path, a file's bytes, a Pillow image or an RGB array. It need not have been scanned.
        box
            The face's x, y, width and height, in pixels of the photo as displayed.
        name
            Whose it is, whatever was said before. With none, it is guessed as in a scan.
        time, page
            The second of a video, or the page of a TIFF from 1, that the box is in.

        Returns
        -------
        int
            The face's id. If the memory had a face there, even a dismissed one, it is that one's.

        Raises
        ------
        PhotoError
            If the photo cannot be read.
        RequestError
            If the box is tiny or not in the file, or the name is not valid.
        """
        name = None if name is None else clean_name(name)
        incoming, index = self._take_in_drawn(photo, box, time, page)
        with self._step(f"draw {name or 'a face'}") as step:
            return enrolment.add_drawn(step, incoming, index, name)
