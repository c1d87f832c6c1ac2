"""Small pieces for things that act."""

from collections.abc import Sequence

import numpy as np

from ..envs.records import Array
from ..envs.study import Disguise
from ..wrappers.lineup import Actor
from .symmetry import matching


def sole_actions(action_mask: Array) -> tuple[Array, Array]:
    """Each seat's first legal action, and whether it has another."""
    legal = (
        action_mask.astype(bool, copy=False) if action_mask.itemsize > 1 else action_mask.view(bool)
    )
    first = legal.argmax(axis=-1)
    return first, first + legal[..., ::-1].argmax(axis=-1) < legal.shape[-1] - 1


class Disguised:
    def __init__(self, actor: Actor, disguise: Disguise, feature_names: Sequence[str]) -> None:
        self.actor, self.factors = actor, np.ones(len(feature_names), np.float32)
        for pattern, factor in disguise.factors.items():
            self.factors[matching(feature_names, pattern)] = factor

    def act(self, observation: Array, action_mask: Array) -> Array:
        return self.actor.act(observation * self.factors, action_mask)
