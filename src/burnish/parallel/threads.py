"""Work spread over Python threads, for code that releases the GIL."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from itertools import pairwise
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_share: ContextVar[int | None] = ContextVar("share", default=None)


def cores(n_jobs: int | None = None) -> int:
    """The threads that `n_jobs` asks for: None and -1 mean every core, -2 all but one."""
    if n_jobs is not None and n_jobs > 0:
        return n_jobs
    return max(1, (_share.get() or _usable_cores()) + 1 + (n_jobs or -1))


@contextmanager
def share_of_cores(count: int) -> Iterator[None]:
    """Let "every core" mean so many, for work that runs beside its like."""
    token = _share.set(count)
    try:
        yield
    finally:
        _share.reset(token)


@cache
def _usable_cores() -> int:
    from joblib import cpu_count  # it knows affinity masks and containers' quotas

    return int(cpu_count())


def thread_map(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None
) -> list[Result]:
    """`work` on every item, in order. One thread or one item runs in the caller's thread."""
    items = list(items)
    threads = min(cores(threads), len(items))
    if threads <= 1:
        return [work(item) for item in items]
    context = copy_context()  # so that a message is rendered for the caller's face
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(lambda item: context.copy().run(work, item), items))


def spans(length: int, parts: int) -> list[slice]:
    """Cut `range(length)` into at most `parts` near-equal slices, and at least one."""
    parts = max(1, min(parts, length))
    return [slice(*ends) for ends in pairwise(length * part // parts for part in range(parts + 1))]
