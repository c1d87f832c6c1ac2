"""Times a batch beside a copy of the bytes that it returns. `make bench` uses it too."""

from collections.abc import Callable
from statistics import median
from time import perf_counter

import numpy as np

from ..envs import Batch, Step
from ..envs.checking import legal_actions
from ..envs.records import Array

SETTLED_STEPS = 3000  # enough for memories to fill, and for games to end and fall out of step


class Script:
    """A stretch of random legal play, drawn beforehand so that timing leaves the drawing out."""

    def __init__(self, batch: Batch, steps: int, settle_seconds: float = 5) -> None:
        generator = np.random.default_rng()
        self.batch, self.step = batch, batch.reset(int(generator.integers(2**62)))
        self.actions: list[Array] = []
        deadline = perf_counter() + settle_seconds
        for _ in range(SETTLED_STEPS):
            if perf_counter() > deadline:
                break
            batch.step(legal_actions(self.step.action_mask, generator), out=self.step)
        self._start = batch.records.view(np.uint8).copy()
        for _ in range(steps):
            self.actions.append(legal_actions(self.step.action_mask, generator))
            batch.step(self.actions[-1], out=self.step)
        self._copy = Step(*(array.copy() for array in self.step))
        self.bytes = sum(array.nbytes for array in self.step)

    def seconds(self, call: Callable[[Array], object]) -> float:
        """For one step, when `call` takes each step's actions from the same starting state."""
        self.batch.records.view(np.uint8)[:] = self._start
        began = perf_counter()
        for actions in self.actions:
            call(actions)
        return (perf_counter() - began) / len(self.actions)

    def step_into_out(self, actions: Array) -> None:
        self.batch.step(actions, out=self.step)

    def copy_output(self, actions: Array) -> None:
        for target, source in zip(self._copy, self.step, strict=True):
            np.copyto(target, source)


def in_turns(rounds: int, **timers: Callable[[], float]) -> dict[str, float]:
    """Each timer's median. They take turns, so that a busy spell slows them all alike."""
    times = [[timer() for timer in timers.values()] for _ in range(rounds)]
    return dict(zip(timers, map(median, zip(*times, strict=True)), strict=True))
