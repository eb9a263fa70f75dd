import asyncio
import os
import socket
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from evaluations.generation import background
from evaluations.links import setup_path
from evaluations.management.base import MutseCommand
from evaluations.models import User
from evaluations.operations.locks import join_the_servers
from evaluations.operations.startup import check_redis

EVERY_ADDRESS = {"0.0.0.0", "::"}


class Command(MutseCommand):
    help = "Migrate the database, then serve MuTSE."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--host", default="127.0.0.1", help="default: 127.0.0.1, this machine only"
        )
        parser.add_argument("--port", type=int, default=8000, help="default: 8000")

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        from daphne.server import twisted_loop

        from evaluations.operations.serving import serve

        _check_address(host, port)
        check_redis()
        self.migrate()
        join_the_servers()
        name = "127.0.0.1" if host in EVERY_ADDRESS else f"[{host}]" if ":" in host else host
        settings.ALLOWED_HOSTS.append(name)
        greeting = _greeting(settings.PUBLIC_URL or f"http://{name}:{port}")

        def on_ready() -> None:
            twisted_loop.call_soon(background.start)
            self.stdout.write(greeting)
            self.stdout.flush()

        serve(host, port, on_ready)
        twisted_loop.run_until_complete(asyncio.wait_for(background.stop(), timeout=10))
        # Everything is stored. A normal exit would wait for models that are loading or writing.
        os._exit(0)


def _check_address(host: str, port: int) -> None:
    """Daphne would only log this failure, and exit as if all were well."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot serve on {host}:{port}: {error}. Try another --port.") from None


def _greeting(address: str) -> str:
    lines = [
        f"MuTSE is running at {address}/ (Ctrl-C stops it)",
        f"Its data is in {settings.DATA_DIR}",
    ]
    if not User.objects.has_administrator():
        lines += [
            "",
            "Open this one-time link to create the administrator:",
            address + setup_path(),
        ]
    return "\n".join(lines)
