"""Small pieces for things that act."""

import numpy as np

from ..envs.face import Face
from ..envs.records import Array
from ..envs.study import Disguise
from ..wrappers.lineup import Actor
from .symmetry import matching


def sole_actions(action_mask: Array) -> tuple[Array, Array]:
    """Each seat's first legal action, and whether it has another."""
    legal = action_mask.view(bool)  # Masks are int8 or bool.
    first = legal.argmax(axis=-1)
    return first, first + legal[..., ::-1].argmax(axis=-1) < legal.shape[-1] - 1


class Disguised:
    def __init__(self, actor: Actor, disguise: Disguise, env: Face, seed: int = 0) -> None:
        factors = np.ones(len(env.feature_names), np.float32)
        for pattern, factor in disguise.factors.items():
            factors[matching(env.feature_names, pattern)] = factor
        self.actor, self.open = actor, ~matching(env.action_names, disguise.closed)
        self.factors = factors.reshape(-1, *[1] * (len(env.observation_shape) - 1))
        self.slips, self.generator = disguise.slips, np.random.default_rng(seed)

    def act(self, observation: Array, action_mask: Array) -> Array:
        actions = np.array(self.actor.act(observation * self.factors, action_mask * self.open))
        slipping = self.generator.random(len(actions)) < self.slips
        legal = action_mask[slipping]
        actions[slipping] = ((1 + self.generator.random(legal.shape)) * legal).argmax(axis=1)
        return actions
