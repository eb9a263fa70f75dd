import asyncio
import logging
import os
import signal
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from evaluations.analysis import warm_up
from evaluations.management.base import MutseCommand
from evaluations.operations.startup import check_redis

SECONDS_BEFORE_RESTART = 2

logger = logging.getLogger(__name__)


class Command(MutseCommand):
    help = "Make and analyse outputs for a lab's servers. Run as many as you like."

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.HAS_WORKERS:
            raise CommandError(
                "A worker needs a PostgreSQL DATABASE_URL and a REDIS_URL. "
                "Without them, `mutse serve` does this work itself."
            )
        check_redis()
        self.migrate()
        warm_up()
        self.tell("The worker is running (Ctrl-C stops it).")
        with suppress(asyncio.CancelledError):
            asyncio.new_event_loop().run_until_complete(_work())
        os._exit(0)  # Everything is stored. A normal exit would wait for a model that is writing.


async def _work() -> None:
    from procrastinate.contrib.django import app

    from evaluations.generation.jobs import stopping

    task = asyncio.current_task()
    assert task

    def stop() -> None:
        stopping.set()
        task.cancel()

    for each in [signal.SIGINT, signal.SIGTERM]:
        asyncio.get_running_loop().add_signal_handler(each, stop)
    connector: Any = app.connector
    while not stopping.is_set():  # Procrastinate's worker ends when it loses the database.
        try:
            with app.replace_connector(connector.get_worker_connector()):
                async with app.open_async():
                    # No time limit on the job under way: it may hold replies that are paid for.
                    await app.run_worker_async(delete_jobs="always", install_signal_handlers=False)
        except Exception as error:
            logger.warning("The worker lost the database and will try again: %s", error)
        await asyncio.sleep(SECONDS_BEFORE_RESTART)
