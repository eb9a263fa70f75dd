"""Analyses stored replies, off the event loop."""

import asyncio
import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from channels.db import database_sync_to_async

from alignment.document import TextTooLarge
from alignment.parsing import parse_output
from evaluations.activity import is_anyone_rating
from evaluations.analysis import (
    analyse,
    embedder,
    estimate_source,
    redo_fallbacks,
    store_analysis,
    warm_up,
)
from evaluations.generation import claims
from evaluations.generation.hints import hint_changed
from evaluations.generation.loops import Loop
from evaluations.models import Analysis, EvaluationSession, Output, Study

SECONDS_BEFORE_WARM_UP = 0.3
RECENT_CHARACTERS = 2_000
LANES = 2  # While one output is linked, which takes one core, the next is embedded.

Drafts = Sequence[tuple[EvaluationSession, str]]

logger = logging.getLogger(__name__)

# Threads of its own: the default one for database work also authenticates sockets.
_executor = ThreadPoolExecutor(LANES, "analysis")


class Analyst:
    def __init__(self, study: Study | None) -> None:
        self._has_work = asyncio.Event()
        self._in_hand: set[Output] = set()
        # With every lane at work no core is ever free, and a rating takes twice as long.
        self._lanes = [Analysing(study, self._in_hand, gives_way=n > 0) for n in range(LANES)]

    def wake(self) -> None:
        self._has_work.set()
        for lane in self._lanes:
            lane.wake()

    async def run(self) -> None:
        with suppress(TimeoutError):  # Unless there is work, let the first page go ahead.
            async with asyncio.timeout(SECONDS_BEFORE_WARM_UP):
                await self._has_work.wait()
        with suppress(Exception):  # The same fault will meet the first output, and show there.
            await asyncio.wrap_future(_executor.submit(warm_up))
        async with asyncio.TaskGroup() as tasks:
            for lane in self._lanes:
                tasks.create_task(lane.run())

    async def read_ahead(self, drafts: Drafts) -> None:
        """Embed the sentences that are whole already, so that a column is linked as it ends."""
        if any(not output.rank for output in list(self._in_hand)):
            return  # Somebody is waiting for a column that has ended already.
        await asyncio.wrap_future(_executor.submit(_embed_whole_sentences, drafts))


class Analysing(Loop):
    """One lane. It leaves what another has in hand, even if that outlasts its lease."""

    def __init__(self, study: Study | None, in_hand: set[Output], gives_way: bool) -> None:
        super().__init__()
        self.study, self.in_hand, self.gives_way = study, in_hand, gives_way

    async def step(self) -> None:
        analyse_next = database_sync_to_async(
            self._analyse_next, thread_sensitive=False, executor=_executor
        )
        while not (self.gives_way and is_anyone_rating()) and (session_id := await analyse_next()):
            await hint_changed([session_id])

    def _analyse_next(self) -> int | None:
        output = claims.claim_for_analysis(
            self.study, other_than=[each.pk for each in list(self.in_hand)]
        )
        if not output:
            redo_fallbacks()
            return None
        self.in_hand.add(output)
        try:
            store_analysis(output, _analysis_of(output))
        finally:
            self.in_hand.discard(output)
        return output.session_id


def _analysis_of(output: Output) -> Analysis | None:
    try:
        estimate_source(output.session)
        return analyse(output, output.session)
    except Exception:  # One text must not hold up the queue. Its column offers another try.
        logger.exception("Output %s could not be analysed", output.pk)
        return None


def _embed_whole_sentences(drafts: Drafts) -> None:
    if not embedder().is_loaded:
        return
    for session in {session for session, _ in drafts}:
        embedder().embed(session.document.sentences)
    for session, text in drafts:
        with suppress(TextTooLarge):
            sentences = parse_output(text[-RECENT_CHARACTERS:], session.language).sentences
            if whole := sentences[len(text) > RECENT_CHARACTERS : -1]:
                embedder().embed(whole)
