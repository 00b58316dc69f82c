"""Overlapping decoding and encoding with the work between them, through short queues."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import TypeVar

T = TypeVar("T")


def ahead(items: Generator[T, None, None], depth: int) -> Generator[T, None, None]:
    """The same items, made on another thread at most `depth` before they are wanted."""
    with closing(items), _worker() as pool:
        pending = deque(pool.submit(next, items, None) for _ in range(depth))
        while (item := pending.popleft().result()) is not None:
            pending.append(pool.submit(next, items, None))
            yield item


@contextmanager
def behind(consume: Callable[[T], None], depth: int) -> Iterator[Callable[[T], None]]:
    """Yield a function that hands items to `consume` on another thread, and raises its errors."""
    pending: deque[Future[None]] = deque()
    with _worker() as pool:

        def hand_over(item: T) -> None:
            if len(pending) >= depth:
                pending.popleft().result()
            pending.append(pool.submit(consume, item))

        yield hand_over
        for remaining in pending:
            remaining.result()


@contextmanager
def _worker() -> Iterator[ThreadPoolExecutor]:
    pool = ThreadPoolExecutor(1)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
