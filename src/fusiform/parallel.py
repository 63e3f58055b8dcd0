"""Threads over photos. The kernels, decoders and matrix products all release the GIL."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import TypeVar

import cv2
from threadpoolctl import threadpool_limits

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class _OneThreadEach:
    """Stops BLAS's and OpenCV's own threads from fighting ours, for as long as any map runs."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._restore = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            self._users += 1
            if self._users == 1:
                self._restore.enter_context(threadpool_limits(1, "blas"))
                self._restore.callback(cv2.setNumThreads, cv2.getNumThreads())
                cv2.setNumThreads(1)

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._restore.close()


one_thread_each = _OneThreadEach()


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def ordered_map(
    work: Callable[[_Item], _Result],
    items: Iterable[_Item],
    jobs: int | None = None,
    trivial: Callable[[_Item], bool] = lambda _: False,
) -> Iterator[_Result]:
    """Yield `work(item)` in order, reading only a few items ahead so that memory stays bounded.

    Items that are `trivial` skip the threads when they can.
    """
    if jobs is not None and jobs < 1:
        raise ValueError(f"jobs must be at least 1, not {jobs}")
    jobs = jobs or available_cores()
    pending: deque[Future[_Result]] = deque()
    with one_thread_each:
        pool = ThreadPoolExecutor(jobs)
        try:
            for item in items:
                if not pending and trivial(item):
                    yield work(item)
                    continue
                pending.append(pool.submit(work, item))
                while pending and (len(pending) > 4 * jobs or pending[0].done()):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
