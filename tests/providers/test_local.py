import asyncio

import pytest

from evaluations.providers import local
from evaluations.providers.chat import ProviderError, Reply, Request

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def test_prompts_stream_together_and_each_ends_by_itself():
    short, long = Reply(), Reply()
    questions = ["What is the capital of France? Answer in one word.", "Write a very long story."]

    async def run():
        first, second = (
            asyncio.create_task(local.complete(Request(MODEL, question, 40), reply))
            for question, reply in zip(questions, [short, long], strict=True)
        )
        await first
        so_far = long.answer
        await second
        return so_far

    so_far = asyncio.run(run())
    assert "Paris" in short.answer
    assert not short.fault
    assert (long.finish_reason, long.completion_tokens) == ("length", 40)
    assert 0 < len(so_far) < len(long.answer)


def test_a_text_too_long_for_the_model_is_refused():
    with pytest.raises(ProviderError, match=r"too long for this model.*8,192"):
        asyncio.run(local.complete(Request(MODEL, "word " * 7500, 1024), Reply()))


def test_a_model_that_cannot_load_says_so(tmp_path):
    with pytest.raises(ProviderError, match="could not be downloaded or loaded"):
        asyncio.run(local.complete(Request(str(tmp_path), "Hi.", 5), Reply()))
