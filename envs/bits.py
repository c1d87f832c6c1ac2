"""Sets of seats as the bits of an integer, and the SplitMix64 generator."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .compiling import compiled
from .records import U64, Record

GAMMA = np.uint64(0x9E3779B97F4A7C15)


class Stream(Record):
    state: U64


@compiled
def has(members: int, member: int) -> bool:
    return (members >> member) & 1 != 0


def _lowest(typing_context: Any, members: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.trunc(builder.cttz(arguments[0], cgutils.true_bit), cgutils.int8_t)

    return types.uint8(types.int64), emit


def _count(typing_context: Any, members: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


lowest: Callable[[int], int] = intrinsic(_lowest)  # pyright: ignore[reportAssignmentType]
"""Compiled: the lowest member of a set that is not empty."""
count: Callable[[int], int] = intrinsic(_count)  # pyright: ignore[reportAssignmentType]
"""Compiled: the size of a set."""


@compiled
def mix(z: Any) -> Any:
    """SplitMix64's output function: a one-to-one hash of an unsigned 64-bit word."""
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@compiled
def derive_seed(seed: int, first: int, second: int) -> Any:
    word = mix(np.uint64(seed) + GAMMA)
    word = mix((word ^ np.uint64(first)) + GAMMA)
    return np.int64(mix((word ^ np.uint64(second)) + GAMMA))


@compiled
def seed_stream(stream: Stream, seed: int) -> None:
    stream.state = np.uint64(seed) ^ GAMMA


@compiled
def draw_below(stream: Stream, limit: int) -> Any:
    if limit <= 1:
        return 0
    stream.state += GAMMA
    return np.int64(mix(stream.state) % np.uint64(limit))
