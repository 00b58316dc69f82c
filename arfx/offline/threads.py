"""Overlapping decoding and encoding with the work between them, through short queues."""

import os
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import TypeVar

T = TypeVar("T")


def ahead(items: Generator[T, None, None], *, heavy: bool = False) -> Generator[T, None, None]:
    """The same items, made on another thread a few before they are wanted."""
    with closing(items), _worker() as pool:
        pending = deque(pool.submit(next, items, None) for _ in range(_depth(heavy)))
        while (item := pending.popleft().result()) is not None:
            pending.append(pool.submit(next, items, None))
            yield item


@contextmanager
def behind(consume: Callable[[T], None], *, heavy: bool = False) -> Iterator[Callable[[T], None]]:
    """Yield a function that hands items to `consume` on another thread, and raises its errors."""
    pending: deque[Future[None]] = deque()
    with _worker() as pool:
        pool.submit(_give_way)

        def hand_over(item: T) -> None:
            if len(pending) >= _depth(heavy):
                pending.popleft().result()
            pending.append(pool.submit(consume, item))

        yield hand_over
        for remaining in pending:
            remaining.result()


def _depth(heavy: bool) -> int:
    return 1 if heavy else 3


def _give_way() -> None:
    """Drawing is serial and sets the pace, so the encoder gets the cores that it leaves idle."""
    if sys.platform == "linux":  # only there is this a thread's own, and passed to those it starts
        os.nice(5)


@contextmanager
def _worker() -> Iterator[ThreadPoolExecutor]:
    pool = ThreadPoolExecutor(1)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
