"""Threads over photos, or within a lone one. Kernels, decoders and BLAS all release the GIL."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from contextvars import ContextVar
from functools import lru_cache
from itertools import chain, islice
from typing import Any, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

GRACE_SECONDS = 0.5
_allowance: ContextVar[int | None] = ContextVar("cores", default=None)


class _SharedLimit:
    """A setting of the whole process, in force for as long as any thread wants it."""

    def __init__(self, apply: Callable[[], AbstractContextManager[object]]) -> None:
        self._apply = apply
        self._lock = threading.Lock()
        self._users = 0
        self._restore = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._restore.enter_context(self._apply())
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._restore.close()


@lru_cache(maxsize=1)
def _libraries(_imported: int) -> ThreadpoolController:
    """Finding them takes as long as a small photo does, and only an import can add one."""
    return ThreadpoolController()


@contextmanager
def _serial_opencv() -> Iterator[None]:
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        yield
    finally:
        cv2.setNumThreads(threads)


_one_blas_thread = _SharedLimit(
    lambda: _libraries(len(sys.modules)).limit(limits=1, user_api="blas")
)
_one_opencv_thread = _SharedLimit(_serial_opencv)


def available_cores() -> int:
    """Return how many cores this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def allowed_cores() -> int:
    """Return how many of them the work that this thread is doing may use."""
    return _allowance.get() or available_cores()


@contextmanager
def on_cores(cores: int | None = None) -> Iterator[None]:
    """Do one photo's work on so many cores: by default, all that this thread has been allowed.

    BLAS gets one, as the products are small and its idle threads spin.
    """
    cores = cores or allowed_cores()
    token = _allowance.set(cores)
    try:
        with _one_blas_thread, _one_opencv_thread if cores < available_cores() else nullcontext():
            yield
    finally:
        _allowance.reset(token)


def shared_map(work: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    """Return `work` done on each of `items`, by whichever cores have no photo of their own."""
    cores = allowed_cores()
    if min(cores, len(items)) <= 1:
        return [work(item) for item in items]
    results: dict[int, _Result] = {}
    waiting = enumerate(items)

    def take_parts() -> None:
        for index, item in waiting:
            results[index] = work(item)

    # This thread works too. If it slept, its helpers would often be woken on one core.
    with _one_blas_thread:
        helping = [_helpers(cores - 1, os.getpid()).submit(take_parts) for _ in range(cores - 1)]
        token = _allowance.set(1)
        try:
            take_parts()
        finally:
            _allowance.reset(token)
            deque(waiting, maxlen=0)  # After a failure, the helpers start nothing more.
        for helper in helping:
            if not helper.cancel():
                helper.result()
    return [results[index] for index in range(len(items))]


def shared_rows(
    work: Callable[[NDArray[Any]], NDArray[Any]], rows: NDArray[Any], least: int
) -> NDArray[Any]:
    """Return `work(rows)`, done in parts of at `least` so many rows as `shared_map` does them."""
    parts = min(allowed_cores(), len(rows) // least)
    return (
        work(rows) if parts < 2 else np.concatenate(shared_map(work, np.array_split(rows, parts)))
    )


def ordered_map(
    work: Callable[[_Item], _Result],
    items: Iterable[_Item],
    jobs: int | None = None,
    trivial: Callable[[_Item], bool] = lambda _: False,
) -> Generator[_Result, None, None]:
    """Map on threads, reading only a few items ahead so that memory stays bounded.

    Parameters
    ----------
    work, items
        The function, and what to call it on. What it raises is raised here.
    jobs
        Threads; all cores by default. A lone item gets them all.
    trivial
        Says which items are too quick to be worth a thread.

    Yields
    ------
    object
        Each result, in order.

    Raises
    ------
    ValueError
        If `jobs` is under 1.
    """
    if jobs is not None and jobs < 1:
        raise ValueError(f"jobs must be at least 1, not {jobs}")
    jobs = jobs or available_cores()
    remaining = iter(items)
    first = list(islice(remaining, 2))
    if len(first) == 1:
        with on_cores(jobs):
            result = work(first[0])
        yield result
        return
    pending: deque[Future[_Result]] = deque()
    pool = _pool(jobs)
    try:
        for item in chain(first, remaining):
            if not pending and trivial(item):
                yield work(item)
                continue
            pending.append(pool.submit(_on_one_core, work, item))
            while pending and (len(pending) > 4 * jobs or pending[0].done()):
                yield _oldest(pending)
        while pending:
            yield _oldest(pending)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        # Brief work is seen through. Ctrl-C must not wait for the compiler or a download.
        wait(filter(Future.running, pending), timeout=GRACE_SECONDS)


def _on_one_core(work: Callable[[_Item], _Result], item: _Item) -> _Result:
    """The limits last as long as the work, so a paused iterator does not hold them."""
    with _one_blas_thread, _one_opencv_thread:
        return work(item)


def _oldest(pending: deque[Future[_Result]]) -> _Result:
    result = pending[0].result()
    pending.popleft()
    return result


def _pool(threads: int) -> ThreadPoolExecutor:
    """Threads that start none of their own."""
    return ThreadPoolExecutor(threads, initializer=_allowance.set, initargs=(1,))


@lru_cache(maxsize=4)
def _helpers(threads: int, _process: int) -> ThreadPoolExecutor:
    """Kept, as starting threads costs what they save. A forked process needs its own."""
    return _pool(threads)
