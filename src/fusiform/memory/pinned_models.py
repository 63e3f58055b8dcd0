"""The finder and encoder of a memory: taken when it is new, and checked ever after."""

import shlex
from contextlib import suppress

from fusiform.encoders.interface import Encoder, EncoderLike
from fusiform.errors import StoreError
from fusiform.memory.store import Store
from fusiform.memory.store.settings import EncoderRecord
from fusiform.perception import Perception


class PinnedModels:
    """A memory's finder and encoder, loaded on first use, as many commands need neither.

    Parameters
    ----------
    store
        Outside a transaction. If it is new, it is given these models.
    encoder, finder
        None asks for what the memory remembers, or in a new one for the default.
    min_face
        The narrowest face to find, in pixels. None asks for what it remembers, or else the usual.

    Raises
    ------
    StoreError
        If `encoder` is not the one that made the memory's signatures.
    ModelError
        If it cannot be loaded.
    """

    def __init__(
        self, store: Store, encoder: EncoderLike | None, finder: str | None, min_face: float | None
    ) -> None:
        self.encoder, self.finder, self.min_face = encoder, finder, min_face
        self._store = store
        self._loaded: Perception | None = None
        with store.transaction(write=False):
            is_new = store.settings.is_new()
        if is_new:
            first = Perception.load(encoder, finder, min_face)
            with store.transaction(write=True):
                if store.settings.is_new():
                    remember(store, first.encoder, first.finder.name)
                    self.remember_search()
        if encoder:
            self.perception()

    @property
    def are_loaded(self) -> bool:
        """Whether `perception` has loaded them, which may change the memory's calibration."""
        return self._loaded is not None

    def perception(self) -> Perception:
        """Return the loaded models. Call it outside a transaction; it raises as the class does.

        If the encoder has been calibrated anew, the memory takes that calibration.
        """
        if self._loaded is None:
            store = self._store
            with store.transaction(write=False):
                encoder = self.encoder or store.settings.encoder().name
                search = self.search()
            loaded = Perception.load(encoder, *search)
            with store.transaction(write=False):
                self._check(loaded.encoder)
                is_current = store.settings.has_calibration(loaded.encoder.calibration)
            if not is_current:
                with suppress(StoreError), store.transaction(write=True):  # It may be read-only.
                    self._check(loaded.encoder)
                    store.settings.set_calibration(loaded.encoder.calibration)
            self._loaded = loaded
        return self._loaded

    def search(self) -> tuple[str, float | None]:
        """Return the finder's name and the narrowest face to find. Needs a transaction."""
        if self._loaded:
            return self._loaded.finder.name, self._loaded.min_face
        settings = self._store.settings
        return self.finder or settings.finder(), self.min_face or settings.min_face()

    def remember_search(self) -> None:
        """Make any finder and `min_face` that were asked for the memory's own. Needs to write."""
        if self.finder:
            self._store.settings.set_finder(self.finder)
        if self.min_face:
            self._store.settings.set_min_face(self.min_face)

    def recheck(self) -> None:
        """Raise `StoreError` if another process has re-encoded the memory. Needs a transaction."""
        if self._loaded:
            self._check(self._loaded.encoder)

    def _check(self, encoder: Encoder) -> None:
        stored = self._store.settings.encoder()
        if encoder.fingerprint != stored.fingerprint:
            other = "version of the" if encoder.name == stored.name else "encoder,"
            move = ["reencode", "--encoder", encoder.name, "--memory", str(self._store.path)]
            raise StoreError(
                f"{self._store.path} was made with another {other} {stored.name}; "
                f"move it with `fusiform {shlex.join(move)}`, which keeps every name"
            )


def remember(store: Store, encoder: Encoder, finder: str | None) -> None:
    """Record `encoder` and `finder` in `store`. Without a finder, the recorded one stays."""
    store.settings.set_encoder(EncoderRecord(encoder.name, encoder.fingerprint, encoder.dimensions))
    store.settings.set_calibration(encoder.calibration)
    if finder:
        store.settings.set_finder(finder)
