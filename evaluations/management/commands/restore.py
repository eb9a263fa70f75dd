from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from evaluations.management.base import MutseCommand
from evaluations.operations.backups import holds_data, providers_without_their_key, restore_backup
from evaluations.operations.locks import is_being_served


class Command(MutseCommand):
    help = "Read a backup into this installation's database, SQLite or PostgreSQL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--overwrite", action="store_true", help="replace what is there")

    def handle(self, *args: Any, file: Path, overwrite: bool, **options: Any) -> None:
        self.migrate()
        if is_being_served():
            raise CommandError("A server is using this database. Stop it first.")
        if holds_data() and not overwrite:
            raise CommandError("This database has users or texts. --overwrite replaces all of it.")
        restore_backup(file)
        self.stdout.write("Restored. Everyone must log in again.")
        for provider in providers_without_their_key():
            variable = f", or set {provider.key_variable}" if provider.key_variable else ""
            self.stdout.write(f"To use {provider}, enter its key again in Settings{variable}.")
