"""A file as it comes in, from an upload or the command line."""

import io
import zipfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath
from typing import Self

MAX_BYTES = 50_000_000


class BadFile(Exception):
    """Names the file, the row where there is one, and the cause."""

    def __init__(self, name: str, cause: str, row: int | None = None) -> None:
        super().__init__(f"{name}, row {row}: {cause}" if row else f"{name}: {cause}")


def check_size(name: str, size: int, state: str = "") -> None:
    if size > MAX_BYTES:
        raise BadFile(
            name, f"it is {size / 1e6:,.0f} MB{state}; the limit is {MAX_BYTES // 10**6} MB"
        )


@dataclass(frozen=True)
class File:
    name: str
    data: bytes

    @classmethod
    def at(cls, path: Path) -> Self:
        try:
            check_size(path.name, path.stat().st_size)
            with path.open("rb") as stream:
                data = stream.read(MAX_BYTES + 1)  # A pipe has no size to ask for.
        except OSError as error:
            raise BadFile(str(path), (error.strerror or "it cannot be read").lower()) from None
        check_size(path.name, len(data))
        return cls(path.name, data)

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    @cached_property
    def text(self) -> str:
        from ftfy import guess_bytes

        try:
            text = guess_bytes(self.data)[0]
        except UnicodeError:
            text = "\x00"
        if "\x00" in text:
            raise BadFile(self.name, "it is not text in UTF-8, UTF-16 or Windows-1252")
        return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

    def archive(self) -> zipfile.ZipFile:
        """Word and Excel files are archives, and a small one can unpack huge."""
        archive = zipfile.ZipFile(io.BytesIO(self.data))
        check_size(self.name, sum(each.file_size for each in archive.infolist()), " unpacked")
        return archive
