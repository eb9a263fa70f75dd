"""The `mutse` command: Django's management utility, serving by default."""

import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "mutse.settings"
    arguments = sys.argv[1:]
    if not arguments or arguments[0].startswith(("--host", "--port")):
        arguments.insert(0, "serve")
    if not arguments[0].startswith("-"):
        arguments[0] = arguments[0].replace("-", "_")
    execute_from_command_line(["mutse", *arguments])
