"""What a command makes sure of before it uses the database."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from evaluations.models import Round
from evaluations.operations.locks import migrating


def check_database() -> None:
    try:
        connection.ensure_connection()
    except DatabaseError as error:
        cause = " ".join(str(error).split())
        raise CommandError(
            f"The database cannot be opened ({cause}). Check DATABASE_URL."
        ) from None


def check_redis() -> None:
    if not settings.REDIS_URL:
        return
    if not settings.HAS_WORKERS:
        raise CommandError(
            "REDIS_URL needs a PostgreSQL DATABASE_URL beside it. Set both, or neither."
        )
    import redis

    try:
        redis.Redis.from_url(settings.REDIS_URL, socket_connect_timeout=5, socket_timeout=5).ping()
    except (redis.RedisError, ValueError) as error:
        raise CommandError(f"Redis cannot be reached ({error}). Check REDIS_URL.") from None


def has_pending_migrations() -> bool:
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    own = {app for app, _ in graph.nodes}
    if any(key[0] in own and key not in graph.nodes for key in executor.loader.applied_migrations):
        raise CommandError("The database is from a newer MuTSE. Upgrade this installation.")
    return bool(executor.migration_plan(graph.leaf_nodes()))


def migrate() -> None:
    check_database()
    with migrating():
        if has_pending_migrations() or not Round.objects.exists():
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def copy_aside(plan: list[Any] | None = None, **kwargs: object) -> None:
    """Before a migration changes a SQLite database that holds something."""
    if (
        plan
        and connection.vendor == "sqlite"
        and MigrationRecorder(connection).applied_migrations()
    ):
        path = Path(connection.settings_dict["NAME"])
        aside = path.with_name(
            f"{path.stem}-before-migration-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"
        )
        aside.touch(mode=0o600)
        with closing(sqlite3.connect(aside)) as copy:
            connection.connection.backup(copy)
