"""The learner's rollout: only real decisions, each linked to its seat's next.

Rows with a single legal action are never stored. Rewards that arrive while a seat is idle go to
its latest decision, which waits, across rollouts if need be, until the seat decides again or its
game ends. So each decision is learned from once, with its whole return.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..envs.records import Array

OPEN, LAST, CUT = -1, -2, -3  # in place of the next decision's row


class Minibatch(NamedTuple):
    inputs: Tensor
    legal: Tensor
    actions: Tensor
    log_probs: Tensor
    advantages: Tensor
    returns: Tensor


class Decisions:
    def __init__(
        self,
        seats: int,
        steps: int,
        input_shape: tuple[int, ...],
        actions: int,
        gamma: float,
        gae_lambda: float,
    ) -> None:
        self.gamma, self.gae_lambda = gamma, gae_lambda
        capacity = seats * (steps + 1)
        self.inputs = np.empty((capacity, *input_shape), np.float32)
        self.legal = np.empty((capacity, actions), bool)
        self.actions, self.following, self.teams = np.empty((3, capacity), np.int64)
        self.log_probs, self.values, self.rewards, self.discounts = np.empty(
            (4, capacity), np.float32
        )
        self.advantages, self.returns = np.zeros((2, capacity), np.float32)
        self.latest = np.full(seats, OPEN)  # each seat's open row
        self.step_starts = [0]

    @property
    def size(self) -> int:
        return self.step_starts[-1]

    def open_rows(self, seats: Array, teams: Array) -> slice:
        """Rows for a new decision of each of those seats, for the caller to fill.

        `teams` has one number for each role of each game.
        """
        rows = slice(self.size, self.size + len(seats))
        self.step_starts.append(rows.stop)
        self.teams[rows] = teams
        new, earlier = np.arange(rows.start, rows.stop), self.latest[seats]
        self.following[earlier[earlier >= 0]] = new[earlier >= 0]
        self.latest[seats] = new
        self.following[rows], self.rewards[rows], self.discounts[rows] = OPEN, 0, 1
        return rows

    def pay(self, reward: Array, terminated: Array, truncated: Array) -> None:
        """After each env step. All three are by seat."""
        seats = np.flatnonzero(self.latest >= 0)
        rows = self.latest[seats]
        self.rewards[rows] += self.discounts[rows] * reward[seats]
        self.discounts[rows] *= self.gamma
        self.following[rows[terminated[seats]]] = LAST
        # With no next decision, it only lends its value to the one before it.
        self.following[rows[truncated[seats]]] = CUT
        self.latest[terminated | truncated] = OPEN

    def estimate_advantages(self) -> Array:
        """GAE along each seat's decisions. Returns the rows that are ready to learn from."""
        following = self.following[: self.size]
        ready = (following >= 0) | (following == LAST)
        for stop, start in zip(self.step_starts[:0:-1], self.step_starts[-2::-1], strict=True):
            rows = slice(start, stop)
            goes_on = following[rows] >= 0
            after = np.where(goes_on, following[rows], start)
            ahead = np.where(
                goes_on, self.values[after] + self.gae_lambda * self.advantages[after], 0
            )
            target = self.rewards[rows] + self.discounts[rows] * ahead
            self.advantages[rows] = np.where(ready[rows], target - self.values[rows], 0)
            self.returns[rows] = target
        return np.flatnonzero(ready)

    def credit_teams(self, share: float) -> None:
        """Adds a share of the advantages of teammates who decided at the same step.

        What a seat says helps those who hear it, and shows in their values long before it shows
        in its own return. A game's last decisions can help nobody, so they get none.
        """
        for start, stop in pairwise(self.step_starts):
            teams, own = self.teams[start:stop], self.advantages[start:stop]
            teammates = np.bincount(teams, own)[teams] - own
            own += share * teammates * (self.following[start:stop] >= 0)

    def minibatches(
        self, rows: Array, size: int, generator: np.random.Generator
    ) -> Iterator[Minibatch]:
        """One epoch. All have one shape, for bf16 kernels, so a few rows repeat or are left out."""
        count = max(1, round(len(rows) / size))
        columns = [torch.from_numpy(getattr(self, name)) for name in Minibatch._fields]
        for picked in torch.from_numpy(np.resize(generator.permutation(rows), (count, size))):
            yield Minibatch(*(column.index_select(0, picked) for column in columns))

    def keep_open_rows(self) -> None:
        seats = np.flatnonzero(self.latest >= 0)
        rows = self.latest[seats]
        for name in (*Minibatch._fields, "following", "teams", "values", "rewards", "discounts"):
            column = getattr(self, name)
            column[: len(rows)] = column[rows]
        self.latest[seats] = np.arange(len(rows))
        self.step_starts = [0, len(rows)]
