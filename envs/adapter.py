"""What the parallel and AEC envs share: one game, its seats by name, and their spaces."""

import warnings
from typing import Any

import numpy as np
from gymnasium import spaces

from .checks import check_choice, check_whole
from .engine import STEP_DTYPES, Engine
from .face import RENDER_MODES, Face
from .records import Array

MASK_PLACES = ("observation", "info")
FLOAT32, INT8 = STEP_DTYPES[:2]


class Adapter(Face):
    def __init__(self, engine: Engine, render_mode: str | None, mask: str) -> None:
        super().__init__(engine, render_mode)
        self.mask = check_choice("mask", mask, MASK_PLACES)
        self.metadata = {
            "name": f"{engine.game.id}_v0",
            "render_modes": list(RENDER_MODES),
            "is_parallelizable": True,
        }
        self.possible_agents = [f"player_{seat}" for seat in range(engine.game.seats)]
        self.agents: list[str] = []
        self.observation_spaces = {
            agent: self._observation_space() for agent in self.possible_agents
        }
        self.action_spaces = {
            agent: spaces.Discrete(engine.action_count) for agent in self.possible_agents
        }
        self._actions = np.zeros((1, engine.game.seats), np.int64)
        self._scratch, self._shapes = engine.blank_step(1), engine.step_shapes(1)

    def _observation_space(self) -> spaces.Space[Any]:
        features = self._engine.observation_space()
        if self.mask == "info":
            return features
        action_mask = spaces.Box(0, 1, (self._engine.action_count,), np.int8)
        return spaces.Dict({"observation": features, "action_mask": action_mask})

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def _advance(self) -> int:
        """Plays `_actions`. Returns 1 if the game ended, or -1 if an action is out of range."""
        scratch = self._scratch
        return self._engine.advance(
            self._actions, scratch.reward, scratch.terminated, scratch.truncated, 0, 1
        )

    def _look(self) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
        """Every seat's observation and info, in new arrays."""
        engine, scratch = self._engine, self._scratch
        features, masks = np.empty(self._shapes[0], FLOAT32), np.empty(self._shapes[1], INT8)
        engine.observe(engine.games, features, masks, scratch.role, scratch.controlled, 0, 1)
        observations, infos = {}, {}
        seats = zip(self.possible_agents, features[0], masks[0], strict=False)
        if self.mask == "info":
            for agent, seen, mask in seats:
                observations[agent], infos[agent] = seen, {"action_mask": mask}
        else:
            for agent, seen, mask in seats:
                observations[agent], infos[agent] = {"observation": seen, "action_mask": mask}, {}
        return observations, infos

    def _outcome(self) -> tuple[dict[str, float], dict[str, bool], dict[str, bool]]:
        """Every seat's reward, termination and truncation."""
        game, agents = self._engine.games[0], self.possible_agents
        rewards = dict(zip(agents, game["score"].tolist(), strict=True))
        over, truncated = bool(game["over"]), bool(game["truncated"])
        return rewards, dict.fromkeys(agents, over), dict.fromkeys(agents, truncated)

    def _check_playing(self) -> None:
        game = self._engine.games[0]
        if not self.agents or game["over"] or game["truncated"]:
            self._engine.check_started()
            raise RuntimeError("the game is over: call reset() first")

    def _check_action(self, agent: str, action: Any) -> int:
        if isinstance(action, np.ndarray) and action.size == 1:
            action = action.item()
        return check_whole(f"the action of {agent}", action, 0, self._engine.action_count - 1)

    def state(self) -> Array:
        return self._engine.states(self._engine.games)[0]

    @property
    def roles(self) -> dict[str, str]:
        """Each seat's role in this game: for trainers and critics, never for a policy."""
        self._engine.check_started()
        roles = self._engine.games[0]["role"]
        return {
            agent: self.game.roles[roles[seat]] for seat, agent in enumerate(self.possible_agents)
        }

    @property
    def result(self) -> Any:
        """The finished game's outcome; None before its end, or if `max_cycles` cut it short."""
        return self._engine.result(self._engine.games[0])

    @property
    def events(self) -> list[dict[str, Any]]:
        """What happened in the latest step, as a spectator sees it."""
        return self._engine.latest_events(0)

    def render(self, mode: str | None = None) -> Any:
        if (mode or self.render_mode) is None:
            warnings.warn('render() needs an env made with render_mode="ansi"', stacklevel=2)
            return None
        if self.render_mode is None:
            check_choice("mode", mode, RENDER_MODES)
        return self._engine.draw_text(0)
