"""Taking the cores back from BLAS, while burnish's own threads share out the work."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

NARROW = 256  # BLAS shares out a product by its columns, and gains little with fewer than this

# The count of threads is one setting for the whole process. Holds may overlap in any order, so each
# library's own count is noted by the first that meets it, and put back by the last to leave.
_LOCK = threading.Lock()
_holders: set[object] = set()
_allowed: dict[str, tuple[Any, int]] = {}  # by the library's path


@contextmanager
def single_threaded() -> Iterator[int]:
    """Hold BLAS to one thread, and yield how many it was allowed: 1 if it was held already."""
    holder = object()
    with _LOCK:
        _holders.add(holder)
        most = 1
        for library in _libraries(len(sys.modules)):
            threads = library.num_threads
            most = max(most, threads)
            _allowed.setdefault(library.filepath, (library, threads))
            _set_threads(library, 1)
    try:
        yield most
    finally:
        with _LOCK:
            _holders.remove(holder)
            while _allowed and not _holders:
                library, threads = _allowed.popitem()[1]
                _set_threads(library, threads)


def _set_threads(library: Any, threads: int) -> None:
    """threadpoolctl silently ignores every thread but the one that first set OpenBLAS's count."""
    release = getattr(library, "clear_controlling_thread", lambda force: None)
    release(force=True)
    library.set_num_threads(threads)
    release(force=True)


@lru_cache(maxsize=1)
def _libraries(n_modules: int) -> list[Any]:
    """The BLAS libraries that are loaded. The search is slow, and only an import can add one."""
    from threadpoolctl import ThreadpoolController

    return list(ThreadpoolController().select(user_api="blas").lib_controllers)
