"""The finder and encoder of a memory: taken when it is new, and checked ever after."""

import shlex
from dataclasses import asdict

from fusiform.encoders.interface import Encoder, EncoderLike
from fusiform.encoders.table import DEFAULT_ENCODER
from fusiform.errors import StoreError
from fusiform.memory.store import Store
from fusiform.perception import Perception


class PinnedModels:
    """Loaded on first use, as many commands need none. None asks for what the memory remembers."""

    def __init__(
        self, store: Store, encoder: EncoderLike | None, finder: str | None, min_face: float | None
    ) -> None:
        self.encoder, self.finder, self.min_face = encoder, finder, min_face
        self._store = store
        self._loaded: Perception | None = None
        with store.transaction(write=False):
            is_new = store.setting("encoder") is None
        if is_new:
            first = Perception.load(encoder or DEFAULT_ENCODER, finder)
            with store.transaction(write=True):
                if store.setting("encoder") is None:
                    remember(store, first.encoder, first.finder.name)
        if encoder:
            self.perception()

    def perception(self) -> Perception:
        if self._loaded is None:
            store = self._store
            with store.transaction(write=False):
                encoder = self.encoder or store.setting("encoder")["name"]
                finder = self.finder or store.setting("finder")
            loaded = Perception.load(encoder, finder, self.min_face)
            with store.transaction(write=False):
                self._check(loaded.encoder)
            self._loaded = loaded
        return self._loaded

    def recheck(self) -> None:
        """Call it in a transaction: another process may have moved the memory meanwhile."""
        if self._loaded:
            self._check(self._loaded.encoder)

    def _check(self, encoder: Encoder) -> None:
        stored = self._store.setting("encoder")
        if encoder.fingerprint != stored["fingerprint"]:
            other = "version of the" if encoder.name == stored["name"] else "encoder,"
            move = ["reencode", "--encoder", encoder.name, "--memory", str(self._store.path)]
            raise StoreError(
                f"{self._store.path} was made with another {other} {stored['name']}; "
                f"move it with `fusiform {shlex.join(move)}`, which keeps every name"
            )


def remember(store: Store, encoder: Encoder, finder: str | None) -> None:
    """Without a `finder`, the one that is remembered stays."""
    description = {
        "name": encoder.name,
        "fingerprint": encoder.fingerprint,
        "dimensions": encoder.dimensions,
        "likeness": asdict(encoder.calibration.likeness),
    }
    store.set("encoder", description)
    if finder:
        store.set("finder", finder)
