"""Large array calculations on several cores. NumPy lets other threads run while it computes."""

import functools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

Result = TypeVar("Result")
# How many threads a calculation may use. No result depends on it.
THREADS: ContextVar[int] = ContextVar("threads", default=1)


def in_order(tasks: Iterable[Callable[[], Result]], threads: int) -> Iterator[Result]:
    """Each task's result in turn, with up to `threads` of them under way while the next is being made."""
    if threads == 1:
        yield from (task() for task in tasks)
        return
    with ThreadPoolExecutor(threads) as pool:
        under_way: deque[Future[Result]] = deque()
        for task in tasks:
            if len(under_way) == threads:
                yield under_way.popleft().result()
            under_way.append(pool.submit(copy_context().run, task))
        while under_way:
            yield under_way.popleft().result()


class cached_property(functools.cached_property[Result]):
    """Without the lock by which Python 3.11 lets only one instance of a class compute at a time."""

    def __init__(self, function: Callable[[Any], Result]) -> None:
        super().__init__(function)
        self.lock = nullcontext()
