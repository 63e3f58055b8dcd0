"""`ordered_map` on the workers of a Dask cluster. Dask redoes the work of a worker that dies."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar
from uuid import uuid4

from fusiform.errors import ClusterError
from fusiform.parallel import on_cores

Client = Any
"""A `distributed.Client`. Dask is optional, so its types are not imported."""
WAIT_SECONDS = 30
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


@contextmanager
def connected(address: str | None) -> Iterator[Client | None]:
    """Yield a client of the scheduler at `address`, or None for None, or raise ClusterError."""
    if address is None:
        yield None
        return
    try:
        import distributed
    except ImportError:
        raise ClusterError('--cluster needs Dask: pip install ".[cluster]"') from None
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise ClusterError(f"no Dask scheduler answers at {address}") from error
    with client:
        yield client


def remote_map(
    work: Callable[[_Item], _Result],
    items: Iterable[_Item],
    client: Client,
    trivial: Callable[[_Item], bool] = lambda _: False,
) -> Generator[_Result, None, None]:
    """Map on a cluster, a few tasks ahead for each of its threads.

    Parameters
    ----------
    work, items
        The function, and what to call it on. Both are sent to the workers.
    client
        The Dask client.
    trivial
        Says which items are done here instead.

    Yields
    ------
    object
        Each result, in order.

    Raises
    ------
    ClusterError
        If the cluster has no workers, or gives up.
    """
    pending: deque[tuple[_Item, Any]] = deque()
    ahead = 0

    def oldest() -> _Result:
        item, future = pending.popleft()
        return _awaited(future, client) if future else work(item)

    try:
        for item in items:
            future = None
            if not trivial(item):
                # Handed over in one piece, so that Dask does not search the item for its own keys.
                future = client.submit(_Task(work, item), key=f"fusiform-{uuid4().hex}")
            pending.append((item, future))
            if future and len(pending) >= ahead:
                ahead = 3 * max(sum(client.nthreads().values()), 1)
            while len(pending) > ahead:
                yield oldest()
        while pending:
            yield oldest()
    finally:
        client.cancel([future for _, future in pending if future])


class _Task:
    def __init__(self, work: Callable[[Any], Any], item: Any) -> None:
        self.work, self.item = work, item

    def __call__(self) -> Any:
        with on_cores(1):
            return self.work(self.item)


def _awaited(future: Any, client: Client) -> Any:
    from distributed import KilledWorker
    from distributed.client import FutureCancelledError

    while True:
        try:
            return future.result(timeout=WAIT_SECONDS)
        except TimeoutError:
            if not client.nthreads():
                raise ClusterError(
                    f"the cluster at {client.scheduler.address} has no workers"
                ) from None
        except (KilledWorker, FutureCancelledError) as error:
            raise ClusterError(f"the cluster gave up ({error}); run it again to go on") from error
