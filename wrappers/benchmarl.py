"""A game as a BenchMARL task."""

# pyright: reportMissingImports=false

from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarl.environments import TaskClass

from ..envs import make_batch
from ..envs.registry import find_game
from .torchrl import GROUP, BatchEnv


class GameTask(TaskClass):
    """Takes `make_batch`'s keywords. BenchMARL runs each evaluation for `max_cycles` steps."""

    def __init__(self, id: str, max_cycles: int, **keywords: Any) -> None:
        super().__init__(find_game(id).id, {"max_cycles": max_cycles, **keywords})
        self.id = id

    @staticmethod
    def env_name() -> str:
        return "cogzoo"

    def get_env_fun(
        self, num_envs: int, continuous_actions: bool, seed: int | None, device: Any
    ) -> Callable[[], BatchEnv]:
        return partial(self._make_env, num_envs, seed, device)

    def _make_env(self, num_games: int, seed: int | None, device: Any) -> BatchEnv:
        env = BatchEnv(make_batch(self.id, num_games, **self.config), state=True, device=device)
        env.set_seed(seed)
        return env

    def supports_continuous_actions(self) -> bool:
        return False

    def supports_discrete_actions(self) -> bool:
        return True

    def max_steps(self, env: Any) -> int:
        return self.config["max_cycles"]

    def has_render(self, env: Any) -> bool:
        return self.config.get("render_mode") == "rgb_array"

    def group_map(self, env: Any) -> dict[str, list[str]]:
        return env.group_map

    def observation_spec(self, env: Any) -> Any:
        return _one_game(env, (GROUP, "observation"))

    def action_mask_spec(self, env: Any) -> Any:
        return _one_game(env, (GROUP, "action_mask"))

    def state_spec(self, env: Any) -> Any:
        return _one_game(env, "state")

    def info_spec(self, env: Any) -> None:
        return None

    def action_spec(self, env: Any) -> Any:
        return env.full_action_spec_unbatched


def _one_game(env: Any, key: Any) -> Any:
    """BenchMARL gives its networks all that a spec holds, so each spec has just its own key."""
    spec = env.full_observation_spec_unbatched.clone()
    for other in [*spec.keys(True, True)]:
        if other != key:
            del spec[other]
    if spec[GROUP].is_empty():
        del spec[GROUP]
    return spec
