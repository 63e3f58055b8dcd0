"""Work on many photos, here or on a cluster, in which a bad photo stops nothing."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from fusiform.errors import PhotoError
from fusiform.io.photos import Source, located, name_of
from fusiform.parallel import ordered_map
from fusiform.remote import Client, remote_map

_Result = TypeVar("_Result")


def attempts(
    tasks: Iterable[tuple[Source, Callable[[Source], _Result] | None]],
    jobs: int | None,
    client: Client | None,
) -> Iterator[_Result | PhotoError | None]:
    """Do some work on each photo.

    Parameters
    ----------
    tasks
        Each photo, with what to do with it or None for nothing.
    jobs, client
        The number of threads, or a Dask client whose workers do the work.

    Returns
    -------
    iterator
        In order, each result, or its `PhotoError`, or None where there was no work.
    """
    named = (
        (name_of(source), located(source) if client else source, work) for source, work in tasks
    )
    if client:
        return remote_map(_attempt, named, client, _is_idle)
    return ordered_map(_attempt, named, jobs, _is_idle)


def _attempt(
    task: tuple[str, Source, Callable[[Source], _Result] | None],
) -> _Result | PhotoError | None:
    name, source, work = task
    try:
        return work(source) if work else None
    except PhotoError as error:
        return error.detached(name)


def _is_idle(task: tuple[str, Source, object]) -> bool:
    return task[2] is None
