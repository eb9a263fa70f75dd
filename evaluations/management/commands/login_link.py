from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from evaluations.links import login_path
from evaluations.management.base import MutseCommand
from evaluations.models import User


class Command(MutseCommand):
    help = "Print a one-time link with which a user sets a new password and logs in."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user")
        parser.add_argument(
            "--url",
            default=settings.PUBLIC_URL or "http://127.0.0.1:8000",
            help="where MuTSE is served",
        )

    def handle(self, *args: Any, user: str, url: str, **options: Any) -> None:
        self.migrate()
        active = User.objects.filter(is_active=True)
        if not (account := active.filter(username=user).first()):
            names = ", ".join(map(str, active.filter(role=User.Role.ADMINISTRATOR))) or "none yet"
            raise CommandError(f"No active user is called “{user}”. Administrators: {names}.")
        self.stdout.write(url.rstrip("/") + login_path(account))
