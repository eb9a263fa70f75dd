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
from evaluations.models import EvaluationSession, Study

SECONDS_BEFORE_WARM_UP = 0.3
RECENT_CHARACTERS = 2_000
LANES = 2  # While one output is linked, which takes one core, the next is embedded.

Drafts = Sequence[tuple[EvaluationSession, str]]

logger = logging.getLogger(__name__)

# Threads of its own: the default one for database work also authenticates sockets.
_executor = ThreadPoolExecutor(LANES, "analysis")


class Analyst(Loop):
    def __init__(self, study: Study | None) -> None:
        super().__init__()
        self.study = study

    async def run(self) -> None:
        with suppress(TimeoutError):  # Unless there is work, let the first page go ahead.
            await asyncio.wait_for(self._woken.wait(), SECONDS_BEFORE_WARM_UP)
        with suppress(Exception):  # The same fault will meet the first output, and show there.
            await asyncio.wrap_future(_executor.submit(warm_up))
        await super().run()

    async def read_ahead(self, drafts: Drafts) -> None:
        """Embed the sentences that are whole already, so that a column is linked as it ends."""
        await asyncio.wrap_future(_executor.submit(_embed_whole_sentences, drafts))

    async def step(self) -> None:
        lanes = (self._work_off_the_queue(gives_way=lane > 0) for lane in range(LANES))
        for failure in filter(None, await asyncio.gather(*lanes, return_exceptions=True)):
            raise failure

    async def _work_off_the_queue(self, gives_way: bool) -> None:
        """With every lane at work no core is ever free, and a rating takes twice as long."""
        analyse_next = database_sync_to_async(
            _analyse_next, thread_sensitive=False, executor=_executor
        )
        while not (gives_way and is_anyone_rating()):
            if not (session_id := await analyse_next(self.study)):
                return
            await hint_changed([session_id])


def _analyse_next(study: Study | None) -> int | None:
    output = claims.claim_for_analysis(study)
    if not output:
        redo_fallbacks()
        return None
    try:
        estimate_source(output.session)
        analysis = analyse(output, output.session)
    except Exception:  # One text must not hold up the queue. Its column offers another try.
        logger.exception("Output %s could not be analysed", output.pk)
        analysis = None
    store_analysis(output, analysis)
    return output.session_id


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
