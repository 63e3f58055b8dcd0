"""Writing a result without ever leaving half of one."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from fusiform.errors import DataError
from fusiform.photos import PathLike, is_photo


@contextmanager
def replacing(path: PathLike, *, over_photo: bool = False) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` once it is complete. Only its owner can read it.

    Enter it before long work, so that a path that cannot be written fails at once.
    """
    if os.path.exists(path) and not os.path.isfile(path):
        raise DataError(f"{os.fspath(path)} is a folder or a device; give the name of a file")
    if not over_photo and is_photo(path):
        raise DataError(f"{os.fspath(path)} is a photo, and will not be overwritten")
    path = Path(path).resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".part")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
