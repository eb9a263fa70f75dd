import asyncio
import logging
from contextlib import suppress

from django.db import OperationalError

logger = logging.getLogger(__name__)


class Loop:
    """Does a step whenever it is woken, and now and then for what other processes stored."""

    idle_seconds = 1.0

    def __init__(self) -> None:
        self._woken = asyncio.Event()

    def wake(self) -> None:
        self._woken.set()

    async def step(self) -> None:
        raise NotImplementedError

    async def run(self) -> None:
        while True:
            self._woken.clear()
            try:
                await self.step()
            except OperationalError as error:
                logger.warning("The database failed, and will be tried again: %s", error)
                await asyncio.sleep(self.idle_seconds)
            except Exception:
                logger.exception("%s failed and will try again", type(self).__name__)
                await asyncio.sleep(self.idle_seconds)
            with suppress(TimeoutError):
                async with asyncio.timeout(self.idle_seconds):
                    await self._woken.wait()
