"""What MuTSE's commands share."""

import json
from typing import Any

from django.core.management import BaseCommand, CommandError, call_command

from evaluations.exchange.tables import BadFile


class MutseCommand(BaseCommand):
    requires_system_checks = ()

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except BadFile as error:
            raise CommandError(str(error)) from None

    def migrate(self) -> None:
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)

    def print_json(self, value: object) -> None:
        self.stdout.write(json.dumps(value))

    def tell(self, message: str) -> None:
        self.stderr.write(message, style_func=str)
