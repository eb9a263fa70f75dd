"""Agreements between processes that share a database, through locks that end with the process."""

import secrets
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from django.conf import settings
from django.core.management import CommandError
from django.db import Error, connection
from django.utils.crypto import salted_hmac
from filelock import FileLock, Timeout

MIGRATING, SERVING = 4_100, 4_101  # arbitrary classes of PostgreSQL advisory lock
SECONDS_BETWEEN_RENEWALS = 2
NO_SHARED_LAYER = (
    "Another server is using this database, and the two have no shared channel layer. "
    "Stop it, or give both a PostgreSQL DATABASE_URL and a REDIS_URL."
)


@contextmanager
def migrating() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_DIR / "migrating.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s, 0)", [MIGRATING])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s, 0)", [MIGRATING])


def join_the_servers() -> None:
    """Refuses a server that could not work beside those that are running."""
    if connection.vendor == "sqlite":
        if not _take_sqlite():
            raise CommandError(NO_SHARED_LAYER)
        return
    # Servers that can work together hold the same even number; a lone one holds an odd one.
    shared = zlib.crc32(salted_hmac("mutse.servers", "").digest()) >> 2 << 1
    mark = shared if settings.HAS_WORKERS else secrets.randbits(30) << 1 | 1
    _hold(mark)
    others = _serving_marks() - {mark}
    if others and any(each % 2 for each in {mark, *others}):
        raise CommandError(NO_SHARED_LAYER)
    if others:
        raise CommandError("A running server has another MUTSE_SECRET_KEY. Give all the same one.")
    threading.Thread(target=_keep_holding, args=[mark], name="serving-mark", daemon=True).start()


def is_being_served() -> bool:
    return not _take_sqlite() if connection.vendor == "sqlite" else bool(_serving_marks())


def _hold(mark: int) -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock_shared(%s, %s)", [SERVING, mark])


def _keep_holding(mark: int) -> None:
    """A restart of PostgreSQL drops every lock."""
    while True:
        time.sleep(SECONDS_BETWEEN_RENEWALS)
        try:
            _hold(mark)
        except Error:
            connection.close()


def _serving_marks() -> set[int]:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT objid FROM pg_locks JOIN pg_database ON pg_database.oid = database"
            " WHERE datname = current_database() AND classid = %s",
            [SERVING],
        )
        return {mark for (mark,) in cursor.fetchall()}


def _take_sqlite() -> bool:
    """Until this process ends."""
    try:
        _serving_lock().acquire(timeout=0)
    except Timeout:
        return False
    return True


@cache
def _serving_lock() -> FileLock:
    return FileLock(f"{connection.settings_dict['NAME']}.serving.lock")
