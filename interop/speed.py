"""Times our faces beside what they replace: python -m interop.speed seat|torchrl GAME FIGURES"""

import json
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from cogzoo.cli.timing import in_turns, legal_actions
from cogzoo.envs import make_batch
from cogzoo.wrappers import SeatEnv, SeatVectorEnv

from .checks import require

ROUNDS, MANY_GAMES, TORCHRL_GAMES = 5, 1024, 256
LEAST_TORCHRL_GAIN = 10
Timer = Callable[[], float]


def _seat_timer(env: Any, steps: int) -> Timer:
    """Seconds for a step, its share of resets included and the drawing of actions left out."""
    generator, single = np.random.default_rng(0), isinstance(env, SeatEnv)
    env.reset(seed=0)

    def seconds() -> float:
        spent = 0.0
        for _ in range(steps):
            actions = legal_actions(env.action_masks(), generator)
            began = perf_counter()
            _, _, terminated, _, _ = env.step(actions)
            if single and terminated:
                env.reset()
            spent += perf_counter() - began
        return spent / steps

    return seconds


def _batch_timer(game: str, num_games: int, steps: int) -> Timer:
    """The same table of bots, as a bare batch that writes into its last step."""
    batch = SeatVectorEnv(game, num_envs=num_games).batch
    generator, step = np.random.default_rng(0), batch.reset(0)

    def seconds() -> float:
        spent = 0.0
        for _ in range(steps):
            actions = legal_actions(step.action_mask, generator)
            began = perf_counter()
            batch.step(actions, out=step)
            spent += perf_counter() - began
        return spent / steps

    return seconds


def seat(game: str) -> dict[str, float]:
    """Game steps a second."""
    one = in_turns(
        ROUNDS, env=_seat_timer(SeatEnv(game), 3000), batch_of_one=_batch_timer(game, 1, 3000)
    )
    many = in_turns(
        ROUNDS,
        vector=_seat_timer(SeatVectorEnv(game, num_envs=MANY_GAMES), 120),
        batch=_batch_timer(game, MANY_GAMES, 120),
    )
    rates = {name: 1 / seconds for name, seconds in one.items()}
    return rates | {name: MANY_GAMES / seconds for name, seconds in many.items()}


def torchrl(game: str) -> dict[str, float]:
    """Agent-steps a second in TorchRL's own random rollouts, with the state."""
    from torchrl.envs import PettingZooWrapper, check_env_specs

    from cogzoo.wrappers.torchrl import BatchEnv

    def seconds(env: Any) -> float:
        began = perf_counter()
        data = env.rollout(60, break_when_any_done=False)
        return (perf_counter() - began) / data["player", "action"].numel()

    parallel = import_module(f"cogzoo.envs.{game}_v0").parallel_env(mask="info")
    envs = {
        "wrapper": PettingZooWrapper(parallel, return_state=True),
        "batched": BatchEnv(make_batch(game, TORCHRL_GAMES), state=True),
    }
    check_env_specs(envs["batched"], break_when_any_done="both")
    times = in_turns(ROUNDS, **{name: partial(seconds, env) for name, env in envs.items()})
    gain = times["wrapper"] / times["batched"]
    require(gain >= LEAST_TORCHRL_GAIN, f"BatchEnv is only {gain:.1f} times the wrapper")
    return {name: 1 / each for name, each in times.items()}


if __name__ == "__main__":
    face, game, figures = sys.argv[1:]
    rates = {"seat": seat, "torchrl": torchrl}[face](game)
    Path(figures).write_text(json.dumps({name: round(rate) for name, rate in rates.items()}))
