"""Where downloads and slow derived files are kept. Deleting any of it only costs time."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("FUSIFORM_CACHE") or user_cache_path("fusiform"))


def in_data_folder(*names: str) -> Path | None:
    """That place under FUSIFORM_DATA, which is searched before any download, if it exists."""
    data = os.environ.get("FUSIFORM_DATA")
    return Path(data, *names) if data and Path(data, *names).exists() else None
