"""Threads over photos. The kernels, decoders and matrix products all release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from threadpoolctl import threadpool_limits

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def ordered_map(
    work: Callable[[_Item], _Result], items: Iterable[_Item], jobs: int | None = None
) -> Iterator[_Result]:
    """Yield `work(item)` in order, reading only a few items ahead so that memory stays bounded."""
    if jobs is not None and jobs < 1:
        raise ValueError(f"jobs must be at least 1, not {jobs}")
    jobs = jobs or available_cores()
    pending: deque[Future[_Result]] = deque()
    # BLAS's own threads would only fight ours for the cores.
    with threadpool_limits(1, "blas"):
        pool = ThreadPoolExecutor(jobs)
        try:
            for item in items:
                pending.append(pool.submit(work, item))
                if len(pending) > 4 * jobs:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
