"""What the engine derives and keeps. A damaged or unwritable cache only costs time."""

import hashlib
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from fusiform.io.cache import cache_folder

_CHECKSUM = hashlib.sha256().digest_size


def cached(label: str, key: str, make: Callable[[], bytes]) -> memoryview:
    """What `make` gives, from the cache if it is there and whole.

    Parameters
    ----------
    label
        The start of the file's name.
    key
        All that the content depends on, other than the engine's own source.
    make
        Called if need be. Its errors pass through.
    """
    digest = hashlib.sha256(_source_digest() + key.encode()).hexdigest()
    path = cache_folder() / "engine" / f"{label}-{digest[:16]}"
    with suppress(OSError):
        stored = memoryview(path.read_bytes())
        if hashlib.sha256(stored[_CHECKSUM:]).digest() == stored[:_CHECKSUM]:
            return stored[_CHECKSUM:]
    content = make()
    with suppress(OSError):
        _write(path, hashlib.sha256(content).digest() + content)
    return memoryview(content)


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(content)
        draft.replace(path)


@cache
def _source_digest() -> bytes:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).digest()
