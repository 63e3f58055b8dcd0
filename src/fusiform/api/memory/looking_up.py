"""Looking up a memory's people and their photos."""

from collections.abc import Iterable

from fusiform.api.memory.base import MemoryBase, Recognised, one_or_several
from fusiform.errors import RequestError
from fusiform.io.photos import Source
from fusiform.memory import queries
from fusiform.memory.dates import When
from fusiform.memory.enrolment import missing_face
from fusiform.memory.names import resolve
from fusiform.memory.search import search
from fusiform.results import Hit, Person


class LookingUp(MemoryBase):
    """The methods of `Memory` that list and search what it holds."""

    def people(self) -> list[Person]:
        """List everyone.

        Returns
        -------
        list of Person
            The named and then the strangers, even those seen once, each with most faces first.
        """
        with self._transaction(write=False):
            return queries.everyone(self._store)

    def photos_of(
        self,
        who: str | int | None = None,
        *others: str | int,
        without: str | int | Iterable[str | int] = (),
        since: When | None = None,
        until: When | None = None,
    ) -> list[Recognised]:
        """Find photos by who is in them, and by when they were taken.

        Parameters
        ----------
        who, *others
            Names, groups' labels or faces' ids, all of whom must be there. With none, anyone may.
        without
            One or several who must not be there.
        since, until
            Dates, or text such as "2019", "2019-05" or "2019-05-31". All of each is included.
            With either, photos whose EXIF has no date are left out.

        Returns
        -------
        list of Faces
            All the faces of each such photo, by path. Photos that have no path are left out.

        Raises
        ------
        RequestError
            If the memory does not know one of them, or a date is not valid.
        """
        store, wanted = self._store, [one for one in (who, *others) if one is not None]
        with self._transaction(write=False):
            showing = [resolve(store, one) for one in wanted]
            lacking = [resolve(store, one) for one in one_or_several(without)]
            photos = queries.matching_photos(store, showing, lacking, since, until)
            found = queries.listed_photos(store, photos).values()
        return sorted(found, key=lambda faces: faces.photo)

    def search(
        self, photo: Source, *, face: int | None = None, top: int | None = None
    ) -> list[Hit]:
        """Find the memory's photos of a face's person, named or not. Nothing is stored.

        Parameters
        ----------
        photo
            A path, a file's bytes, a Pillow image or an RGB array.
        face
            Which of its faces to look for, from 1, in the order of `find_faces`. By default it is
            the main face, which in a video is the one seen for longest.
        top
            Give this many of the nearest instead, however unlikely.

        Returns
        -------
        list of Hit
            One for each photo, the most alike first. Photos that have no path are left out.

        Raises
        ------
        PhotoError
            If the photo cannot be read or lacks that face. With none, it is a `NoFaceError`.
        RequestError
            If `face` or `top` is under 1.
        """
        if any(number is not None and number < 1 for number in (face, top)):
            raise RequestError("`face` and `top` must be at least 1")
        (incoming,) = self._take_in([photo], even_if_searched=True)
        if error := incoming.error or missing_face(incoming, face):
            raise error
        assert incoming.encoded
        with self._transaction(write=False) as state:
            index = incoming.encoded.index_of(face)
            return search(state, incoming.stored, incoming.encoded, index, top)
