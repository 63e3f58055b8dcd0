"""Sharing an OpenCV network between threads."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from typing import Generic, TypeVar

import cv2

_Network = TypeVar("_Network")


class Replicas(Generic[_Network]):
    """An OpenCV network serves one thread at a time, so each borrows a copy from `make`."""

    def __init__(self, make: Callable[[], _Network]) -> None:
        self._make = make
        self._idle: SimpleQueue[_Network] = SimpleQueue()
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)

    @contextmanager
    def borrowed(self) -> Iterator[_Network]:
        """Yield a copy that no other thread is using."""
        try:
            network = self._idle.get_nowait()
        except Empty:
            network = self._make()
        yield network
        self._idle.put(network)
