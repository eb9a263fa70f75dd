"""Provider keys typed into Settings. They live in an owner-only file, never in the database."""

import json
import tempfile
from pathlib import Path

from django.conf import settings
from filelock import FileLock


def read_key(provider_id: int, base_url: str) -> str:
    """A key is bound to the base URL it was typed for, so it cannot be sent anywhere else."""
    entry = _entries().get(str(provider_id), {})
    return entry["key"] if entry.get("base_url") == base_url else ""


def write_key(provider_id: int, base_url: str, key: str) -> None:
    """An empty key forgets the stored one."""
    with FileLock(_path().with_suffix(".lock")):
        entries = _entries()
        entries.pop(str(provider_id), None)
        if key:
            entries[str(provider_id)] = {"base_url": base_url, "key": key}
        # A temporary file is made with mode 600, and the rename is atomic.
        with tempfile.NamedTemporaryFile("w", dir=settings.DATA_DIR, delete=False) as file:
            json.dump(entries, file)
        Path(file.name).replace(_path())


def _entries() -> dict[str, dict[str, str]]:
    return json.loads(_path().read_text()) if _path().exists() else {}


def _path() -> Path:
    return settings.DATA_DIR / "provider-keys.json"
