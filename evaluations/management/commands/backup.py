from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from evaluations.management.base import MutseCommand
from evaluations.operations.backups import write_backup


class Command(MutseCommand):
    help = "Write everything to one consistent file. The server may keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        if file.exists():
            raise CommandError(f"{file} exists already. Give a new name.")
        if not file.parent.is_dir():
            raise CommandError(f"There is no folder {file.parent}.")
        self.migrate()
        write_backup(file)
        self.tell(f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB). It holds no provider keys.")
