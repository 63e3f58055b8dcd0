"""Writing a result without ever leaving half of one."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO

from fusiform.errors import DataError
from fusiform.io.photos import PathLike, is_photo


@contextmanager
def replacing(
    path: PathLike, *, over_photo: bool = False, permissions_of: PathLike | None = None
) -> Iterator[IO[bytes]]:
    """Open a file that takes the place of another once it is complete.

    Enter it before long work, so that a path that cannot be written fails at once.

    Parameters
    ----------
    path
        The file to make or replace.
    over_photo
        Whether that may be a photo.
    permissions_of
        A file whose group and permissions it takes. Otherwise only its owner can read it.

    Yields
    ------
    file
        Open for writing bytes.

    Raises
    ------
    DataError
        If `path` is a folder, a device, a database, or a photo that may not be replaced.
    """
    if os.path.exists(path) and not os.path.isfile(path):
        raise DataError(f"{os.fspath(path)} is a folder or a device; give the name of a file")
    if not over_photo and is_photo(path, or_video=True):
        raise DataError(f"{os.fspath(path)} is a photo, and will not be overwritten")
    if _is_memory(path):
        raise DataError(f"{os.fspath(path)} is a memory or a database, and will not be overwritten")
    path = Path(path).resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    # The draft's name follows from the file's, so what a killed run leaves is cleared by the next.
    draft = path.with_name(f".{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:16]}.part")
    draft.unlink(missing_ok=True)
    with open(draft, "xb", opener=partial(os.open, mode=0o600)) as file:
        own = os.fstat(file.fileno())
        try:
            yield file
            if permissions_of:
                _share(draft, os.stat(permissions_of))
            file.flush()
            os.fsync(file.fileno())
            file.close()
            if not _is_still(draft, own):
                raise DataError(f"{path} is being written by another process")
            draft.replace(path)
        finally:
            file.close()
            if _is_still(draft, own):
                draft.unlink()


def _is_still(path: Path, status: os.stat_result) -> bool:
    with suppress(OSError):
        return os.path.samestat(path.stat(), status)
    return False


def _is_memory(path: PathLike) -> bool:
    with suppress(OSError), open(path, "rb") as file:
        return file.read(16) == b"SQLite format 3\0"
    return False


def _share(path: Path, model: os.stat_result) -> None:
    mode = model.st_mode & 0o666 | 0o600
    if os.stat(path).st_gid != model.st_gid:
        try:
            os.chown(path, -1, model.st_gid)
        except OSError:
            mode &= ~0o060  # Those rights were meant for another group.
    os.chmod(path, mode)
