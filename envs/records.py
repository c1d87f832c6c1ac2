"""Records: annotated classes that describe NumPy structured dtypes.

Compiled rules receive the structured records; the classes give readers and pyright their fields.

    class Cog(Record):
        carry: U8
        plan: Annotated[list[Job], 5]  # a length, a tuple of labels, or the name of a size
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.extending import intrinsic

CACHE_LINE = 64

Flag = Annotated[bool, np.bool_]
I8 = Annotated[int, np.int8]
I16 = Annotated[int, np.int16]
I32 = Annotated[int, np.int32]
I64 = Annotated[int, np.int64]
# Fields that index arrays are unsigned, which spares Numba's test for a negative index.
U8 = Annotated[int, np.uint8]
U16 = Annotated[int, np.uint16]
U64 = Annotated[Any, np.uint64]
F32 = Annotated[float, np.float32]
F64 = Annotated[float, np.float64]
Array = np.ndarray[Any, Any]

# Casts for compiled code, typed as the plain numbers that they stand for.
signed: Callable[[Any], int] = np.int64  # pyright: ignore[reportAssignmentType]
unsigned: Callable[[Any], int] = np.uint64  # pyright: ignore[reportAssignmentType]
single: Callable[[Any], float] = np.float32  # pyright: ignore[reportAssignmentType]


class Record:
    """Subclasses list their fields as annotations, after those they inherit."""


R = TypeVar("R", bound=Record)


def _parse(hint: Any) -> tuple[Any, tuple[Any, ...]]:
    """A field's element (a record class or a NumPy scalar type) and its axes."""
    if get_origin(hint) is not Annotated:
        return hint, ()
    base, *details = get_args(hint)
    if get_origin(base) is list:
        element, inner_axes = _parse(get_args(base)[0])
        return element, (*details, *inner_axes)
    return details[0], tuple(details[1:])


def _fields(record: type[Record]) -> Iterator[tuple[str, Any, tuple[Any, ...]]]:
    for name, hint in get_type_hints(record, include_extras=True).items():
        yield name, *_parse(hint)


@cache
def _layout(record: type[Record], /, **sizes: int) -> np.dtype[Any]:
    def length(axis: int | str | tuple[str, ...]) -> int:
        return (
            sizes[axis] if isinstance(axis, str) else axis if isinstance(axis, int) else len(axis)
        )

    members = [
        (name, _layout(kind, **sizes) if issubclass(kind, Record) else kind, (*map(length, axes),))
        for name, kind, axes in _fields(record)
    ]
    return np.dtype(members, align=True)


def dtype_of(record: type[Record], /, **sizes: int) -> np.dtype[Any]:
    """Its scalars are `np.record`s, so plain Python reads fields as attributes too."""
    return np.dtype((np.record, _layout(record, **sizes)))


def copied(records: Array) -> Array:
    """NumPy copies bytes whole, but records field by field."""
    return records.view(np.uint8).copy().view(records.dtype)


_struct_type = cache(np.ctypeslib.as_ctypes_type)


def as_struct(records: Array) -> Any:
    """The first of some records as a ctypes view, which checks its indices."""
    return _struct_type(records.dtype).from_buffer(records.view(np.uint8).data)


def names_of(record: type[Record], prefix: str = "") -> list[str]:
    """The dotted name of each number in a record whose lists all have labels, in memory order."""
    names = []
    for name, kind, axes in _fields(record):
        paths = [prefix + name]
        for labels in axes:
            paths = [f"{path}.{label}" for path in paths for label in labels]
        for path in paths:
            names += names_of(kind, f"{path}.") if issubclass(kind, Record) else [path]
    return names


def overlay(record: type[R]) -> Callable[[Array, int], R]:
    """A compiled `f(row, start)` that views `row[start:]` as the record, to fill it by name."""
    record_type = from_dtype(_layout(record))

    def view(typing_context: Any, row: Any, start: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            data = context.make_array(row)(context, builder, arguments[0]).data
            first = builder.gep(data, [arguments[1]])
            return builder.bitcast(first, context.get_value_type(record_type))

        return record_type(row, types.intp), emit

    return intrinsic(view)  # pyright: ignore[reportReturnType]


def _is_for_gpu(builder: Any) -> bool:
    return builder.module.triple.startswith("nvptx")


def _product(typing_context: Any, first: Any, second: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if not _is_for_gpu(builder):
            return builder.fmul(*arguments)
        kind = ir.FunctionType(ir.DoubleType(), [ir.DoubleType()] * 2)
        multiply = cgutils.get_or_insert_function(builder.module, kind, "llvm.nvvm.mul.rn.d")
        return builder.call(multiply, arguments)

    return types.float64(types.float64, types.float64), emit


def _block(context: Any, builder: Any, kind: Any, value: Any) -> tuple[Any, Any]:
    """The address and the size in bytes of a record or a contiguous array."""
    if isinstance(kind, types.Record):
        return value, context.get_constant(types.intp, kind.size)
    array = context.make_array(kind)(context, builder, value)
    return array.data, builder.mul(array.nitems, array.itemsize)


def _fill(typing_context: Any, target: Any, byte: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        cgutils.memset(builder, *_block(context, builder, target, arguments[0]), arguments[1])

    return types.void(target, types.uint8), emit


def _copy(typing_context: Any, target: Any, source: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        to, _ = _block(context, builder, target, arguments[0])
        start, size = _block(context, builder, source, arguments[1])
        cgutils.raw_memcpy(builder, to, start, size, 1)

    return (types.void(target, source), emit) if target == source else None


def _prefetch(typing_context: Any, target: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        if _is_for_gpu(builder):
            return
        start, size = _block(context, builder, target, arguments[0])
        start, word = builder.bitcast(start, cgutils.voidptr_t), cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [start.type, word, word, word])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        with cgutils.for_range_slice(builder, size.type(0), size, size.type(CACHE_LINE)) as (at, _):
            builder.call(hint, [builder.gep(start, [at]), word(1), word(3), word(1)])

    return types.void(target), emit


product: Callable[[float, float], float] = intrinsic(_product)  # pyright: ignore[reportAssignmentType]
"""Compiled: rounded by itself, as on a CPU. A GPU would fuse it with a sum that follows."""
prefetch: Callable[[Any], None] = intrinsic(_prefetch)  # pyright: ignore[reportAssignmentType]
"""Compiled: asks the CPU to fetch a record or a contiguous array that is about to be written."""
# Numba's own slice and record assignments move one element at a time; these move whole blocks.
fill: Callable[[Any, int], None] = intrinsic(_fill)  # pyright: ignore[reportAssignmentType]
"""Compiled: `fill(target, byte)` sets every byte of a record or a contiguous array."""
copy: Callable[[Any, Any], None] = intrinsic(_copy)  # pyright: ignore[reportAssignmentType]
"""Compiled: `copy(target, source)`, for two records, or contiguous arrays, of one type and size."""
