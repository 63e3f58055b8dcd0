"""Looking up a memory's people and their photos."""

from fusiform.api.memory.base import MemoryBase, Recognised
from fusiform.memory import (
    queries,
)
from fusiform.results import (
    Faces,
    Person,
)


class LookingUp(MemoryBase):
    """The methods of `Memory` that list what it holds."""

    def people(self) -> list[Person]:
        """List everyone.

        Returns
        -------
        list of Person
            The named and then the strangers, even those seen once, each with most faces first.
        """
        with self._transaction(write=False):
            return queries.everyone(self._store)

    def photos_of(self, who: str | int, *others: str | int) -> list[Recognised]:
        """Find the photos that show all of some people.

        Parameters
        ----------
        who, *others
            Names, groups' labels or faces' ids.

        Returns
        -------
        list of Faces
            All the faces of each such photo, by path. Photos that have no path are left out.

        Raises
        ------
        RequestError
            If the memory does not know one of them.
        """
        with self._transaction(write=False):
            paths = queries.shared_photos(self._store, [who, *others])
            faces = queries.remembered_faces(self._store, paths)
        return [Faces(path, tuple(faces[photo])) for photo, path in paths.items()]
