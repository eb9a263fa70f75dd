"""What MuTSE's commands share."""

import json
import os
from argparse import ArgumentParser, BooleanOptionalAction
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError
from django.db import OperationalError

from evaluations.exchange.files import BadFile, File
from evaluations.exchange.tables import Table, read_table
from evaluations.operations import startup


class MutseCommand(BaseCommand):
    requires_system_checks = ()

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except BadFile as error:
            raise CommandError(str(error)) from None
        except ValidationError as error:
            raise CommandError(error.messages[0]) from None
        except BrokenPipeError:  # as under `| head`
            os._exit(0)
        except (OSError, OperationalError) as error:
            raise CommandError(" ".join(str(error).split())) from None

    def migrate(self) -> None:
        startup.migrate()

    def print_json(self, value: object) -> None:
        self.stdout.write(json.dumps(value))

    def tell(self, message: str) -> None:
        self.stderr.write(message, style_func=str)


class FileCommand(MutseCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", metavar="FILE", type=Path, nargs="+")
        parser.add_argument(
            "--lines", action=BooleanOptionalAction, help="plain files hold one text a line"
        )

    def read_table(self, options: dict[str, Any]) -> Table:
        return read_table([File.at(path) for path in options["files"]], by_line=options["lines"])
