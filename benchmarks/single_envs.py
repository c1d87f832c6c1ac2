"""One PettingZoo env, beside an env that only returns fresh arrays of the same size."""

from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
import pettingzoo
from pettingzoo.utils.conversions import parallel_to_aec

from cogzoo.cli.timing import in_turns
from cogzoo.envs.checking import legal_actions

STEPS = 2000


class DoesNothing(pettingzoo.ParallelEnv):
    def __init__(self, like: Any) -> None:
        self.metadata, self.render_mode = like.metadata, None
        self.possible_agents = like.possible_agents
        self.observation_space, self.action_space = like.observation_space, like.action_space
        self.shape, self.actions = like.observation_shape, len(like.action_names)

    def observe(self) -> dict[str, Any]:
        return {
            agent: {
                "observation": np.zeros(self.shape, np.float32),
                "action_mask": np.zeros(self.actions, np.int8),
            }
            for agent in self.agents
        }

    def reset(self, seed: int | None = None, options: Any = None) -> Any:
        self.agents = self.possible_agents.copy()
        return self.observe(), {agent: {} for agent in self.agents}

    def step(self, actions: Any) -> Any:
        agents = self.agents
        ends = dict.fromkeys(agents, False), dict.fromkeys(agents, False)
        return self.observe(), dict.fromkeys(agents, 0.0), *ends, {agent: {} for agent in agents}


def draw_moves(env: Any, seed: int) -> list[dict[str, int]]:
    generator, moves = np.random.default_rng(), []
    observations, _ = env.reset(seed=seed)
    for _ in range(STEPS):
        masks = np.array([seen["action_mask"] for seen in observations.values()])
        moves.append(dict(zip(env.agents, legal_actions(masks, generator).tolist(), strict=True)))
        observations, *_ = env.step(moves[-1])
        if not env.agents:
            observations, _ = env.reset()
    return moves


def parallel_seconds(env: Any, seed: int, moves: list[dict[str, int]]) -> float:
    env.reset(seed=seed)
    began = perf_counter()
    for actions in moves:
        env.step(actions)
        if not env.agents:
            env.reset()
    return perf_counter() - began


def aec_seconds(env: Any, seed: int, moves: list[dict[str, int]]) -> float:
    env.reset(seed=seed)
    left = [action for actions in reversed(moves) for action in reversed(actions.values())]
    began = perf_counter()
    while left:
        for _ in env.agent_iter():
            _, _, terminated, truncated, _ = env.last()
            env.step(None if terminated or truncated else left.pop())
            if not left:
                break
        env.reset()
    return perf_counter() - began


def time_single_env(id: str, config: dict[str, str]) -> dict[str, Any]:
    parallel, aec = (
        pettingzoo.make(form, f"cogzoo/{id}-v0", **config) for form in ("parallel", "aec")
    )
    seed = int(np.random.default_rng().integers(2**62))
    play = seed, draw_moves(parallel, seed)
    seconds = in_turns(
        5,
        parallel=partial(parallel_seconds, parallel, *play),
        parallel_nothing=partial(parallel_seconds, DoesNothing(parallel), *play),
        aec=partial(aec_seconds, aec, *play),
        aec_nothing=partial(aec_seconds, parallel_to_aec(DoesNothing(parallel)), *play),
    )
    rates = {name: STEPS * parallel.game.seats / each for name, each in seconds.items()}
    return {"id": id, "config": config, **rates}
