"""Tasks that never outlive the code that started them."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Iterable
from contextlib import asynccontextmanager
from typing import TypeVar

Result = TypeVar("Result")


@asynccontextmanager
async def started(work: Iterable[Awaitable[Result]]) -> AsyncIterator[list[asyncio.Task[Result]]]:
    """Like a TaskGroup, but errors stay unwrapped and leaving the block cancels what still runs."""
    tasks = [asyncio.ensure_future(item) for item in work]
    try:
        yield tasks
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def run_together(*work: Awaitable[None]) -> None:
    """Run until the first of them ends or fails."""
    async with started(work) as tasks:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            task.result()
