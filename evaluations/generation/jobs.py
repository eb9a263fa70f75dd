"""The engine as a Procrastinate job, for a lab's workers.

A job is a call to work, not one output: claims in the database already share outputs out, hold
each provider to its limit, and take over from a worker that has died.
"""

import asyncio
import time
from contextlib import suppress

from channels.db import database_sync_to_async
from procrastinate.contrib.django import app
from procrastinate.exceptions import AlreadyEnqueued
from procrastinate.jobs import Status

from evaluations.analysis import redo_fallbacks
from evaluations.generation.claims import is_anything_left
from evaluations.generation.engine import Engine

SECONDS_BETWEEN_LOOKS = 0.25

stopping = asyncio.Event()


@app.periodic(cron="* * * * * */5")  # Finds what no page has called for, such as a lapsed lease.
@app.task(name="work", queueing_lock="work")
async def work(timestamp: int) -> None:
    await database_sync_to_async(redo_fallbacks)()
    if await database_sync_to_async(is_anything_left)():
        engine = Engine()
        try:
            while not stopping.is_set() and await engine.has_work():
                await asyncio.sleep(SECONDS_BETWEEN_LOOKS)
                engine.wake()
        finally:
            await engine.stop()
    for job in await app.job_manager.get_stalled_jobs():
        await app.job_manager.finish_job(job, Status.FAILED, delete_job=True)


def call_for_a_worker() -> None:
    with suppress(AlreadyEnqueued):
        app.configure_task("work").defer(timestamp=int(time.time()))
