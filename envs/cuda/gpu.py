"""Programs as CUDA kernels, launched on torch's current stream. Only this file uses numba-cuda."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import torch
from numba import cuda as numba_cuda
from numba.cuda.extending import overload  # pyright: ignore[reportAttributeAccessIssue]

from ..compiling import MARKED, as_itself
from .programs import THREADS, EachItem, Launch, Tiled

cuda: Any = numba_cuda


@cache
def _take_up(function: Callable[..., Any]) -> None:
    overload(function, {"forceinline": True}, strict=False)(as_itself(function))


def kernel_of(program: EachItem | Tiled) -> Callable[[Launch], None]:
    for function in MARKED:
        _take_up(function)
    if isinstance(program, EachItem):
        work = program.work

        def each_item(launch: Launch) -> None:
            work(launch, cuda.grid(1))

        return each_item
    (clear, write, store), float_count, byte_count = program.phases, program.floats, program.bytes

    def tiled(launch: Launch) -> None:
        floats = cuda.shared.array(float_count, np.float32)
        bytes = cuda.shared.array(byte_count, np.int8)
        block, thread = np.int64(cuda.blockIdx.x), np.int64(cuda.threadIdx.x)
        clear(launch, floats, bytes, block, thread)
        cuda.syncthreads()
        write(launch, floats, bytes, block, thread)
        cuda.syncthreads()
        store(launch, floats, bytes, block, thread)

    return tiled


@cache
def _compiled(program: EachItem | Tiled) -> Any:
    return cuda.jit(launch_bounds=THREADS)(kernel_of(program))


class Gpu:
    def __init__(self, name: str) -> None:
        if not (torch.cuda.is_available() and cuda.is_available()):
            cause = (
                "no CUDA GPU was found" if torch.version.cuda else "this torch has no CUDA support"
            )
            raise ValueError(f'device={name!r} cannot be used, since {cause}: use device="cpu"')
        index = torch.device(name).index
        index = torch.cuda.current_device() if index is None else index
        if index >= torch.cuda.device_count():
            raise ValueError(
                f"device must be cuda:0 to cuda:{torch.cuda.device_count() - 1}, not {name}"
            )
        self.device = torch.device("cuda", index)
        cuda.config.CUDA_LOW_OCCUPANCY_WARNINGS = False  # A batch's size is the caller's to choose.

    def run(self, program: EachItem | Tiled, launch: Launch) -> None:
        with cuda.gpus[self.device.index]:
            stream = cuda.external_stream(torch.cuda.current_stream(self.device).cuda_stream)
            _compiled(program)[program.blocks(launch.slots), THREADS, stream](launch)
