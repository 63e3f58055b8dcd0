"""Changes to a whole memory: sleeping, forgetting and moving to another encoder."""

from fusiform.api.memory.base import MemoryBase, listing
from fusiform.encoders.interface import EncoderLike
from fusiform.errors import DataError, RequestError, StoreError
from fusiform.memory import (
    consolidation,
    erasure,
    reencoding,
)
from fusiform.memory.names import resolve_surely
from fusiform.memory.pinned_models import PinnedModels, remember
from fusiform.memory.state import MemoryState
from fusiform.perception import Perception
from fusiform.results import (
    Erasure,
    Sleep,
)


class Upkeep(MemoryBase):
    """The methods of `Memory` that `undo` cannot take back."""

    def sleep(self, *, seed: int = 0, full: bool = False) -> Sleep:
        """Learn the newly named people for the long term, and regroup the strangers.

        Parameters
        ----------
        seed
            Of the order of rehearsal.
        full
            Whether to take every face. Otherwise a large memory that has changed little takes
            only what has changed, and what resembles it.

        Returns
        -------
        Sleep
            How many people were learned, and how many people and groups there now are.
        """
        with self._transaction(write=True) as state:
            return consolidation.sleep(state, seed, full=full)

    def preview_forget(self, who: str | int) -> Erasure:
        """Say what `forget` would erase, changing nothing.

        Parameters
        ----------
        who
            As for `forget`.

        Returns
        -------
        Erasure
            The names, and how many faces, photos and sidecars.

        Raises
        ------
        RequestError
            As for `forget`.
        """
        store = self._store
        with self._transaction(write=False):
            return erasure.preview(store, erasure.plan(store, resolve_surely(store, who)))

    def forget(self, who: str | int, *, expected: Erasure | None = None) -> int:
        """Erase a person, group or face for good, with the undo history, and from the sidecars.

        Parameters
        ----------
        who
            A name, a group's label or a face's id.
        expected
            What `preview_forget` said. Nothing is erased unless it would still say that.

        Returns
        -------
        int
            How many faces were erased.

        Raises
        ------
        RequestError
            If `who` is unknown, or is text that is both a name and a face's id, or if more or
            less would go than is `expected`.
        StoreError, DataError
            If the file or a sidecar cannot be rewritten. The message says what was erased.
        """
        with self._transaction(write=True) as state:
            planned = erasure.plan(self._store, resolve_surely(self._store, who))
            if expected and expected != erasure.preview(self._store, planned):
                raise RequestError(f"{who} has changed in the meantime, so nothing was erased")
            # First, as a kill in between would leave no record of where the sidecars are.
            failures = list(erasure.clean_sidecars(self._store, planned))
            erasure.forget(state, planned)
        self._state = None  # Its index holds their signatures.
        try:
            self._store.scrub()
        except StoreError as error:
            raise StoreError(
                f"{who} was forgotten, but traces may stay in the file until a later command "
                f"can rewrite it ({error})"
            ) from error
        if failures:
            raise DataError(
                f"{who} was forgotten, but may still be named in {listing(failures)}; "
                "remove the name with `export --format xmp --remove NAME --photos DIR`"
            )
        return len(planned.faces)

    def reencode(self, encoder: EncoderLike, *, finder: str | None = None) -> int:
        """Move to another encoder, all or nothing, keeping every name and correction.

        The photos that can be reached are searched again, and faces that were missed are added.

        Parameters
        ----------
        encoder
            As for `load_encoder`.
        finder
            The memory's finder from now on. By default, the one that this `Memory` was opened
            with, or else the encoder's usual finder.

        Returns
        -------
        int
            How many photos were missing, so that their faces were encoded from thumbnails.

        Raises
        ------
        ModelError
            If the encoder cannot be loaded.
        """
        finder = finder or self._models.finder
        with self._store.transaction(write=False):
            _, min_face = self._models.search()
        perception = Perception.load(encoder, finder, min_face)
        with self._transaction(write=True):
            remember(self._store, perception.encoder, perception.finder.name)
            missing = reencoding.reencode(self._store, perception, self._jobs)
            consolidation.rebuild(MemoryState(self._store, self._gate))
        self._state = None
        self._models = PinnedModels(self._store, encoder, finder, self._models.min_face)
        return missing
