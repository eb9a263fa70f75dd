import asyncio

from asgiref.sync import async_to_sync

from evaluations.generation.hints import hint_changed


@async_to_sync
async def ends_when_cancelled_after(turns):
    async def keep_hinting():
        for _ in range(50):
            await hint_changed([1])
            await asyncio.sleep(0)

    task = asyncio.create_task(keep_hinting())
    for _ in range(turns):
        await asyncio.sleep(0)
    assert task.cancel()
    await asyncio.wait([task])
    return task.cancelled()


def test_a_loop_can_be_stopped_at_any_moment_of_a_hint():
    assert [turns for turns in range(45) if not ends_when_cancelled_after(turns)] == []
