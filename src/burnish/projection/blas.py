"""Taking the cores back from BLAS, for matrices too narrow for it to share out well."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

NARROW = 256  # BLAS shares out a product by its columns, and gains little with fewer than this
_LIMIT = threading.Lock()  # the count of threads is one setting for the whole process


@contextmanager
def single_threaded() -> Iterator[int]:
    """Hold BLAS to one thread, and yield how many it was allowed."""
    with _LIMIT:
        allowed = max((library["num_threads"] for library in _libraries().info()), default=1)
        if allowed > 1:
            with _libraries().limit(limits=1):
                yield allowed
            return
    yield 1


@cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
