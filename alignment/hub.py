"""Models from Hugging Face, fetched once and then used without the network."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

# No pickled weights and no code: a model id is typed by a user.
_FILES = ["*.json", "*.jinja", "*.txt", "*.model", "model*.safetensors"]


def fetch_model(name: str, report: Callable[[str], None]) -> str:
    """The folder that holds the model, given as a hub id or as that folder itself."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import LocalEntryNotFoundError
    from tqdm.auto import tqdm

    class Progress(tqdm):  # type: ignore[type-arg]
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            kwargs.pop("name", None)
            kwargs.update(disable=False, file=io.StringIO())
            super().__init__(*args, **kwargs)

        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            if self.unit == "B" and self.total:
                report(f"{self.n / 1e6:,.0f} of {self.total / 1e6:,.0f} MB")

    if Path(name).is_dir():
        return name
    try:
        return snapshot_download(name, allow_patterns=_FILES, local_files_only=True)
    except LocalEntryNotFoundError:
        report("starting")
        return snapshot_download(name, allow_patterns=_FILES, tqdm_class=Progress)
