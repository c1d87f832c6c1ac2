"""How rules become machine code, and how that code is cached between processes."""

import gc
import hashlib
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import config
from numba.extending import register_jitable

from .linking import LinkOnly

F = TypeVar("F", bound=Callable[..., Any])

# Rules allocate nothing and raise nothing, so they need neither reference counts nor zero checks.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_rewrites": True}
KERNEL_OPTIONS: dict[str, Any] = {**OPTIONS, "nogil": True, "no_cfunc_wrapper": True}

_kernels: dict[str, tuple[Any, Callable[..., Any]]] = {}  # dispatchers, and their entry points


def compiled(function: F) -> F:
    """Marks a function that kernels may call. It is compiled along with them."""
    return register_jitable(forceinline=True, pipeline_class=LinkOnly, **OPTIONS)(function)


@cache
def _digest(folder: Path) -> str:
    sources = b"".join(path.read_bytes() for path in sorted(folder.glob("*.py")))
    return hashlib.sha256(sources).hexdigest()


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Numba makes so many objects that collecting them takes a seventh of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def compile_kernel(loop: Callable[..., Any], *examples: Any) -> Callable[..., Any]:
    """Compiles `loop`, a closure over a game's functions, for arguments like `examples`.

    The result checks neither the types of its arguments nor any bounds.
    """
    signature = tuple(map(numba.typeof, examples))
    functions = [loop, *inspect.getclosurevars(loop).nonlocals.values()]
    folders = sorted({Path(inspect.getfile(function)).parent for function in functions})
    identity = (
        [f"{function.__module__}.{function.__qualname__}" for function in functions],
        [_digest(folder) for folder in folders],
        [str(getattr(example, "dtype", "")) for example in examples],
        [getattr(kind, "ndim", 0) for kind in signature],
        config.BOUNDSCHECK,  # pyright: ignore[reportAttributeAccessIssue]
    )
    # Numba keys its cache on the loop's own file and name alone. A name for each build keeps out
    # stale code, and keeps processes that build different kernels out of each other's files.
    name = f"{loop.__name__}_{hashlib.sha256(repr(identity).encode()).hexdigest()[:20]}"
    if name not in _kernels:
        loop.__qualname__ = name
        kernel: Any = numba.njit(**KERNEL_OPTIONS)(loop)
        with suppress(RuntimeError):  # No folder is writable, so each process compiles for itself.
            kernel.enable_caching()
        with _collector_paused():
            _kernels[name] = kernel, kernel.compile(signature)
    return _kernels[name][1]
