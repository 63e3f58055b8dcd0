"""Where downloads and slow derived files are kept. Deleting any of it only costs time."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """Return FUSIFORM_CACHE, or else the user's cache folder. It may not exist yet."""
    return Path(os.environ.get("FUSIFORM_CACHE") or user_cache_path("fusiform"))


def in_data_folder(*names: str) -> Path | None:
    """Return FUSIFORM_DATA/`names` if it exists. That folder is searched before any download."""
    data = os.environ.get("FUSIFORM_DATA")
    return Path(data, *names) if data and Path(data, *names).exists() else None
