"""Work on many photos, here or on a cluster, in which a bad photo stops nothing."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import count, groupby
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from fusiform.errors import PhotoError
from fusiform.io.photos import Source, located, name_of
from fusiform.parallel import ordered_map
from fusiform.remote import Client, remote_map

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
Work = Callable[[list[Source]], Sequence[_Result]]
"""Gives a result for each of some photos, or raises PhotoError."""

MOST_PHOTOS = 16
MOST_FILE_BYTES = 400_000
"""A thread takes small photos several at a time, as Python's overhead would outweigh one."""
COMPRESSION = 10
REMOTE_PHOTOS = 32
"""To a worker's task: enough to hide the scheduler's millisecond, and few enough to redo."""


class _Task(NamedTuple, Generic[_Result]):
    name: str
    source: Source
    work: Work[_Result] | None


def attempts(
    tasks: Iterable[tuple[Source, Work[_Result] | None]], jobs: int | None, client: Client | None
) -> Iterator[_Result | PhotoError | None]:
    """Do some work on each photo.

    Parameters
    ----------
    tasks
        Each photo, with what to do with it or None for nothing. Neighbours whose work is the same
        object may be handed to it together.
    jobs, client
        The number of threads, or a Dask client whose workers do the work.

    Yields
    ------
    object
        In order, each result, or its `PhotoError`, or None where there was no work.
    """
    named = (
        _Task(name_of(source), located(source) if client else source, work)
        for source, work in tasks
    )
    if client:
        batches = in_batches(named, lambda _: 1 / REMOTE_PHOTOS)
        done = remote_map(_attempt, batches, client, _are_idle)
    else:
        done = ordered_map(_attempt, in_batches(named, partial(_share, count())), jobs, _are_idle)
    with closing(done):
        for outcomes in done:
            yield from outcomes


def in_batches(items: Iterable[_Item], share: Callable[[_Item], float]) -> Iterator[list[_Item]]:
    """Yield `items` in lists. Each ends as soon as its items' `share`s add up to one."""
    batch, filled = [], 0.0
    for item in items:
        batch.append(item)
        filled += share(item)
        if filled >= 1:
            yield batch
            batch, filled = [], 0.0
    if batch:
        yield batch


def _share(taken: Iterator[int], task: _Task[_Result]) -> float:
    """Of a thread's batch. Batches start small, so that a few photos still reach every core."""
    if not task.work:
        return 1 / MOST_PHOTOS
    most = min(1 + next(taken) // 4, MOST_PHOTOS)
    return max(1 / most, _file_bytes(task.source) / MOST_FILE_BYTES)


def _file_bytes(source: Source) -> float:
    """Or about what a file of it would take. What is in doubt goes alone."""
    if isinstance(source, bytes):
        return len(source)
    if isinstance(source, np.ndarray):
        return source.size / COMPRESSION
    with suppress(OSError, TypeError, ValueError):
        return os.path.getsize(source)  # type: ignore[arg-type]
    return MOST_FILE_BYTES


def _attempt(batch: list[_Task[_Result]]) -> list[_Result | PhotoError | None]:
    outcomes: list[_Result | PhotoError | None] = []
    for work, alike in groupby(batch, lambda task: task.work):
        tasks = list(alike)
        try:
            outcomes += work([task.source for task in tasks]) if work else [None] * len(tasks)
        except PhotoError as error:
            if len(tasks) == 1:
                outcomes.append(error.detached(tasks[0].name))
            else:
                outcomes += (_attempt([task])[0] for task in tasks)
    return outcomes


def _are_idle(batch: list[_Task[_Result]]) -> bool:
    return not any(task.work for task in batch)
