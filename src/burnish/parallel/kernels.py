"""How burnish compiles a function.

Kernels release the GIL and run on Python threads, because Numba's own pools clash with OpenMP and
with callers' threads. Numba's cache misses an edit to a kernel called from another file, so a
kernel and the kernels it calls share a file.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from llvmlite.binding import Linkage
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache on disk, where a damaged file or a full disk costs only a compilation."""

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(signature, target_context)
        except Exception:  # unpickling damaged bytes can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def is_empty(self) -> bool:
        """An index that is out of date reads as empty, and a damaged one is as good as empty."""
        try:
            return not self._cache_file._load_index()
        except Exception:
            return True

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # a full disk, or a damaged index that could not be flushed
            super().save_overload(signature, compiled)


def kernel(function: Function) -> Function:
    """Compile on first use, once an install where there is somewhere to keep the result."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # neither the install nor the user's cache folder is writable
        compiled._cache = _ForgivingCache(function)  # as `enable_caching` sets Numba's own
    return cast(Function, compiled)


def awaits_caching(function: Any) -> bool:
    """Whether a kernel has somewhere to keep its machine code, and has none there yet."""
    cache = function._cache
    return isinstance(cache, _ForgivingCache) and cache.is_empty()


class _Unbuilt(JITCodeLibrary):  # type: ignore[misc]
    """A step's code, left as it is written out, for the kernel that inlines it to optimise.

    Numba would optimise each step and make machine code of it, and again as part of each caller.
    Through nested steps that was half of all compiling.
    """

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration and function.linkage == Linkage.external:
                function.linkage = Linkage.available_externally


class _StepCompiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        self.state.library = _Unbuilt(self.state.targetctx.codegen(), "step")
        return super().define_pipelines()


def inlined(function: Function) -> Function:
    """A small step of a kernel, compiled into each of its callers. Python runs it as it stands."""
    options = {"no_cpython_wrapper": True, "forceinline": True, "pipeline_class": _StepCompiler}
    return cast(Function, register_jitable(**options, **_OPTIONS)(function))
