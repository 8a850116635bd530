"""Where evenhand keeps what outlives a run."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """The home of the answer cache and of downloaded data."""
    return Path(os.environ.get("EVENHAND_CACHE") or platformdirs.user_cache_dir("evenhand")).expanduser()
