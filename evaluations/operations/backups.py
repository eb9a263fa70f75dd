"""A backup is a SQLite database of MuTSE's own tables, whichever database it was taken from.

So an old backup is brought up to date by the ordinary migrations, on a copy, as it is restored.
"""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.management import CommandError
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection, connections, transaction
from django.db.backends.sqlite3.base import DatabaseWrapper
from django.db.migrations.executor import MigrationExecutor

from evaluations.models import EvaluationSession, Provider, Study, Upload, User

OWN_APPS = ["evaluations", "campaigns"]
FILE_ALIAS = "backup"
ROWS_AT_ONCE = 200


def write_backup(path: Path) -> None:
    """The file appears only once it is whole. Logins, keys and the secret key are not in it."""
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        (draft := Path(scratch, "backup")).touch(mode=0o600)
        with _opened(draft) as executor:
            _bring_up_to_date(executor)
            with _snapshot(), transaction.atomic(FILE_ALIAS):
                _copy_rows(DEFAULT_DB_ALIAS, FILE_ALIAS)
        draft.rename(path)


def restore_backup(path: Path) -> None:
    """Replaces everything in one transaction, so a failure leaves the database as it was."""
    with tempfile.TemporaryDirectory() as scratch:
        try:
            with _opened(Path(shutil.copy(path, scratch))) as executor:
                applied = {key for key in executor.loader.applied_migrations if key[0] in OWN_APPS}
                if not applied or not applied <= executor.loader.graph.nodes.keys():
                    raise CommandError(f"{path} is not a backup from this or an earlier MuTSE.")
                _bring_up_to_date(executor)
                _replace_everything()
        except DatabaseError as error:
            raise CommandError(
                f"{path} could not be restored ({error}). Nothing changed."
            ) from None


def holds_data() -> bool:
    return any(model.objects.exists() for model in [User, EvaluationSession, Study])  # type: ignore[attr-defined]


def providers_without_their_key() -> list[Provider]:
    providers = Provider.objects.filter(needs_key=True, is_enabled=True)
    return [each for each in providers if not each.key and each.language_models.exists()]


@transaction.atomic
def _replace_everything() -> None:
    logins_and_logs = [apps.get_model(name) for name in ["sessions.Session", "admin.LogEntry"]]
    with connection.cursor() as cursor:
        for model in [*_own_models(), Upload, *logins_and_logs]:
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")
        _copy_rows(FILE_ALIAS, DEFAULT_DB_ALIAS)
        for statement in connection.ops.sequence_reset_sql(no_style(), _own_models()):
            cursor.execute(statement)


def _copy_rows(source: str, target: str) -> None:
    """In any order: foreign keys are checked when the transaction ends."""
    for model in _own_models():
        rows = model._base_manager.using(source).order_by("pk").iterator(ROWS_AT_ONCE)
        while batch := list(islice(rows, ROWS_AT_ONCE)):
            model._base_manager.using(target).bulk_create(batch)


def _own_models() -> list[Any]:
    configs = map(apps.get_app_config, OWN_APPS)
    return [
        m for each in configs for m in each.get_models(include_auto_created=True) if m != Upload
    ]


def _bring_up_to_date(executor: MigrationExecutor) -> None:
    executor.migrate([node for node in executor.loader.graph.leaf_nodes() if node[0] in OWN_APPS])


@contextmanager
def _opened(path: Path) -> Iterator[MigrationExecutor]:
    plain = {"ENGINE": "django.db.backends.sqlite3", "NAME": path, "OPTIONS": {}}
    connections[FILE_ALIAS] = file = DatabaseWrapper(connection.settings_dict | plain, FILE_ALIAS)
    try:
        yield MigrationExecutor(file)
    finally:
        file.close()
        del connections[FILE_ALIAS]


@contextmanager
def _snapshot() -> Iterator[None]:
    """Reads see one moment, and writers carry on. atomic() would take SQLite's write lock."""
    is_sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
