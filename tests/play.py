"""What the tests share: every face of every game, and random legal play."""

from importlib import import_module
from itertools import combinations

import numpy as np
import pytest

from cogzoo.envs.game import GAMES

VARIANTS = [
    pytest.param(id, {"variant": variant}, id=f"{id}-{variant}")
    for id, game in GAMES.items()
    for variant in game.config.variants
]
OPTIONS = [pytest.param(id, {"message_tokens": 3}, id=f"{id}-tokens") for id in GAMES] + [
    pytest.param(id, {"observation": "grid", "message_tokens": 2}, id=f"{id}-grid")
    for id, game in GAMES.items()
    if hasattr(game.config, "observation")
]
OPTIONS += [
    pytest.param("hidden_agenda_plan", {"map": "ring"}, id="ring"),
    pytest.param("rumor", {"edges": list(combinations(range(10), 2))}, id="edges"),
    pytest.param(
        "rumor", {"message_tokens": 2, "messages": "shuffled", "claims": "shuffled"}, id="shuffled"
    ),
]
every_id = pytest.mark.parametrize("id", GAMES)
every_config = pytest.mark.parametrize(("id", "config"), VARIANTS + OPTIONS)


def module_of(id):
    return import_module(f"cogzoo.envs.{id}_v0")


def short(id):
    """Keywords for games that are over soon, yet have everything in them."""
    if not hasattr(GAMES[id].config, "max_ticks"):
        return {}
    return {
        "max_ticks": 300,
        "meeting_cadence_ticks": 40,
        "mine_ticks": 4,
        "freeze_cooldown_ticks": 20,
    }


def legal(action_mask, rng):
    return ((1 + rng.random(action_mask.shape)) * action_mask).argmax(axis=-1)


def legal_moves(observations, rng):
    return {agent: legal(seen["action_mask"], rng) for agent, seen in observations.items()}


def same(first, second):
    return all(np.array_equal(a, b) for a, b in zip(first, second, strict=True))


class LastLegal:
    """An actor with nothing but `act`."""

    def act(self, observation, action_mask):
        return action_mask.shape[-1] - 1 - action_mask[..., ::-1].argmax(axis=-1)
