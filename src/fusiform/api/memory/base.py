"""What all of `Memory`'s methods share: the open file, its models and its transactions."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Self

from fusiform.encoders.interface import EncoderLike
from fusiform.errors import RequestError
from fusiform.geometry.alignments import Box
from fusiform.io.photos import PathLike, Source
from fusiform.memory import (
    history,
    intake,
)
from fusiform.memory.history import Step
from fusiform.memory.intake import IncomingPhoto
from fusiform.memory.pinned_models import PinnedModels
from fusiform.memory.state import GateName, MemoryState
from fusiform.memory.store import Store
from fusiform.remote import Client
from fusiform.results import (
    Faces,
    RecognisedFace,
)

Recognised = Faces[RecognisedFace]


class MemoryBase:
    """An open memory with no verbs. `Memory` documents the parameters."""

    def __init__(
        self,
        path: PathLike,
        *,
        encoder: EncoderLike | None = None,
        finder: str | None = None,
        gate: GateName = "calibrated",
        min_face: float | None = None,
        jobs: int | None = None,
        create: bool = True,
    ) -> None:
        if gate not in ("calibrated", "entropy"):
            raise ValueError(f"gate must be 'calibrated' or 'entropy', not {gate!r}")
        self._gate, self._jobs = gate, jobs
        self._state: tuple[tuple[int, bool], MemoryState] | None = None
        self._store = Store(path, create=create)
        try:
            self._models = PinnedModels(self._store, encoder, finder, min_face)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the file. Leaving a `with` block does this too."""
        self._store.close()

    def _take_in(
        self,
        sources: Iterable[Source],
        *,
        even_if_searched: bool = False,
        client: Client | None = None,
    ) -> Iterator[IncomingPhoto]:
        with self._store.transaction(write=False):
            self._models.recheck()  # A stale encoder is refused before any photo is read.
            search = self._models.search()
        return intake.encode(
            intake.look_up(self._store, sources, by_digest=client is None),
            lambda photo: even_if_searched or not photo.is_searched(*search),
            self._models.perception,
            jobs=self._jobs,
            client=client,
        )

    def _take_in_drawn(
        self, source: Source, box: Box, time: float | None = None, page: int | None = None
    ) -> tuple[IncomingPhoto, int]:
        (incoming,) = intake.look_up(self._store, [source], by_digest=True)
        if incoming.error:
            raise incoming.error
        perception = self._models.perception()
        try:
            return incoming, intake.encode_drawn(perception, incoming, box, time, page)
        except ValueError as error:
            raise RequestError(str(error)) from error

    @contextmanager
    def _step(self, summary: str) -> Iterator[Step]:
        with self._transaction(write=True) as state, history.recorded(state, summary) as step:
            yield step

    @contextmanager
    def _transaction(self, *, write: bool) -> Iterator[MemoryState]:
        kept, self._state = self._state, None  # If anything fails, it is not kept.
        with self._store.transaction(write=write):
            version = self._store.outside_writes(), self._models.are_loaded
            if kept is None or kept[0] != version:
                kept = version, MemoryState(self._store, self._gate)
                self._models.recheck()
            yield kept[1]
        self._state = kept


def listing(whom: Sequence[object]) -> str:
    """Return the first few of `whom`, for a message."""
    return ", ".join(map(str, whom[:3])) + (f" and {len(whom) - 3} more" if len(whom) > 3 else "")


def one_or_several(who: str | int | Iterable[str | int]) -> list[str | int]:
    """Return `who` as a list, even if it is one name or id."""
    return [who] if isinstance(who, str) or not isinstance(who, Iterable) else list(who)
