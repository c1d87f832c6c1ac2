"""How rules become machine code, and how that code is cached between processes."""

import gc
import hashlib
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar

import numba
from numba.core import config
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import overload

from .linking import LinkOnly

F = TypeVar("F", bound=Callable[..., Any])

# Rules allocate nothing and raise nothing, so they need neither reference counts nor zero checks.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_rewrites": True}
KERNEL_OPTIONS: dict[str, Any] = {**OPTIONS, "nogil": True, "no_cfunc_wrapper": True}

MARKED: list[Callable[..., Any]] = []  # for other targets to take up
_kernels: dict[Any, tuple[Any, Callable[..., Any]]] = {}  # dispatchers, and their entry points


def as_itself(function: F) -> Callable[..., F]:
    """An overload that compiles the function's own body, whatever the types."""
    return lambda *arguments, **keywords: function


def compiled(function: F) -> F:
    """Marks a function that kernels may call. It is compiled along with them."""
    options: Any = {"forceinline": True, "pipeline_class": LinkOnly, **OPTIONS}
    overload(function, options, strict=False, target="cpu")(as_itself(function))
    MARKED.append(function)
    return function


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


def _build(loop: Callable[..., Any], functions: tuple[Any, ...], examples: tuple[Any, ...]) -> Any:
    folders = sorted({Path(inspect.getfile(function)).parent for function in (loop, *functions)})
    identity = (
        [f"{function.__module__}.{function.__qualname__}" for function in (loop, *functions)],
        [_digest(folder) for folder in folders],
        list(map(str, _kinds(examples))),
        config.BOUNDSCHECK,  # pyright: ignore[reportAttributeAccessIssue]
    )
    # Numba keys its cache on the loop's own file and name alone. A name for each build keeps out
    # stale code, and keeps processes that build different kernels out of each other's files.
    build = hashlib.sha256(repr(identity).encode()).hexdigest()[:20]
    loop = FunctionType(loop.__code__, loop.__globals__, closure=loop.__closure__)
    loop.__qualname__ = f"{loop.__name__}_{build}"
    dispatcher: Any = numba.njit(**KERNEL_OPTIONS)(loop)
    with suppress(RuntimeError):  # No folder is writable, so each process compiles for itself.
        dispatcher.enable_caching()
    with _collector_paused():
        return dispatcher, dispatcher.compile(tuple(map(numba.typeof, examples)))


def _kinds(examples: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(
        (each.dtype, each.ndim) if hasattr(each, "dtype") else type(each) for each in examples
    )


def compile_kernel(loop: Callable[..., Any], *examples: Any) -> Callable[..., Any]:
    """Compiles `loop`, a closure over a game's functions, for arguments like `examples`.

    The result checks neither the types of its arguments nor any bounds.
    """
    functions = tuple(cell.cell_contents for cell in loop.__closure__ or ())
    key = (loop.__code__, functions, _kinds(examples))
    with global_compiler_lock:
        if key not in _kernels:
            _kernels[key] = _build(loop, functions, examples)
    return _kernels[key][1]
