"""`Lineup`: agents in some of an env's seats. To the caller they look as bots' seats do."""

from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np
from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.utils.wrappers import BaseParallelWrapper, BaseWrapper

from ..envs import Step
from ..envs.lineups import places
from ..envs.records import Array
from .forms import BATCH, Wrapper


class Actor(Protocol):
    def act(self, observation: Array, action_mask: Array) -> Array:
        """Takes (seats, ...) arrays, and returns an integer action for each seat."""
        ...


def check_actor(actor: Any, env: Any) -> Actor:
    if not callable(getattr(actor, "act", None)):
        raise TypeError(f"an agent needs a method act(observation, action_mask), unlike {actor!r}")
    for kind in ("feature_names", "action_names"):
        own, needed = getattr(actor, kind, None), getattr(env, kind)
        if own is not None and tuple(own) != needed:
            odd = sorted(set(own) ^ set(needed))[:3] or "their order"
            raise ValueError(
                f"the agent does not fit {env.game.id} with this config: its {len(own)} {kind} "
                f"differ from the env's {len(needed)}, as in {odd}"
            )
    shape = getattr(actor, "observation_shape", env.observation_shape)
    if tuple(shape) != env.observation_shape:
        raise ValueError(
            f"the agent reads observations of shape {shape}, not {env.observation_shape}"
        )
    return actor


def _choices(actor: Actor, observation: Array, action_mask: Array) -> Array:
    chosen, shape = np.asarray(actor.act(observation, action_mask)), action_mask.shape[:1]
    if chosen.shape != shape or chosen.dtype.kind not in "iu":
        given = f"{chosen.dtype} of shape {chosen.shape}"
        raise ValueError(f"act must return integers of shape {shape}, not {given}")
    return chosen


def let_act(actor: Actor, step: Step, seats: Array, actions: Array) -> None:
    """Writes the actor's choices for the marked (game, seat) places into `actions`."""
    if seats.any():
        actions[seats] = _choices(actor, step.observation[seats], step.action_mask[seats])


class Lineup(Wrapper):
    """Wraps a batch, a parallel env or an AEC env, and takes its form.

    `agents` maps a role or a seat number to any object with `act`. Those seats show the caller
    only the action `wait`, and what the caller gives for them is ignored.
    """

    def __init__(self, env: Any, agents: Mapping[Any, Actor]) -> None:
        super().__init__(env)
        self._actors: list[Actor] = []
        self._seating = np.full((len(env.game.roles), env.game.seats), -1)
        for _, actor, index in places(env.game, "agents", agents):
            self._seating[index] = len(self._actors)
            self._actors.append(check_actor(actor, env))
        self._only_wait = np.array([name == "wait" for name in env.action_names], np.int8)
        self._only_wait.flags.writeable = False  # Every closed mask is this one array.


class _BatchLineup(Lineup, form=BATCH):
    def reset(self, seed: int | None = None) -> Step:
        return self._let_agents_choose(self.env.reset(seed))

    def step(self, actions: Any, out: Step | None = None) -> Step:
        actions = self.env.check_actions(actions)
        chosen = np.where(self._taken, self._planned, actions)
        return self._let_agents_choose(self.env.step(chosen, out))

    def _let_agents_choose(self, step: Step) -> Step:
        sitting = np.where(step.controlled, self._seating[step.role, np.arange(self.num_seats)], -1)
        self._taken, self._planned = sitting >= 0, np.zeros(sitting.shape, np.int64)
        for index, actor in enumerate(self._actors):
            let_act(actor, step, sitting == index, self._planned)
        step.action_mask[self._taken], step.controlled[self._taken] = self._only_wait, False
        return step


class _EnvLineup(Lineup):
    def _take_seats(self) -> None:
        roles = [self.env.game.roles.index(role) for role in self.env.roles.values()]
        sitting = zip(
            self.env.possible_agents, self._seating[roles, range(len(roles))], strict=True
        )
        self._sitting = {agent: self._actors[index] for agent, index in sitting if index >= 0}

    def _choose(self, agent: str, observation: Any, info: dict[str, Any]) -> int:
        if isinstance(observation, dict):
            observation, info = observation["observation"], observation
        return _choices(self._sitting[agent], observation[None], info["action_mask"][None])[0]

    def _closed(self, agent: str, holder: Any) -> Any:
        """An observation or an info, with a taken seat's mask closed."""
        if agent in self._sitting and isinstance(holder, dict) and "action_mask" in holder:
            return {**holder, "action_mask": self._only_wait}
        return holder

    def _all_closed(self, holders: dict[str, Any]) -> dict[str, Any]:
        return {agent: self._closed(agent, holder) for agent, holder in holders.items()}


class _ParallelLineup(_EnvLineup, BaseParallelWrapper, form=ParallelEnv):
    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        self._seen = self.env.reset(seed=seed, options=options)
        self._take_seats()
        return tuple(map(self._all_closed, self._seen))

    def step(self, actions: dict[str, Any]) -> Any:
        if self.env.agents:
            observations, infos = self._seen
            chosen = {
                seat: self._choose(seat, observations[seat], infos[seat]) for seat in self._sitting
            }
            actions = {**actions, **chosen}
        observations, *outcome, infos = self.env.step(actions)
        self._seen = observations, infos
        return self._all_closed(observations), *outcome, self._all_closed(infos)


class _AECLineup(_EnvLineup, BaseWrapper, form=AECEnv):
    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self.env.reset(seed=seed, options=options)
        self._take_seats()

    def observe(self, agent: str) -> Any:
        return self._closed(agent, self.env.observe(agent))

    @property
    def infos(self) -> dict[str, Any]:  # pyright: ignore[reportIncompatibleVariableOverride]
        return self._all_closed(self.env.infos)

    def step(self, action: Any) -> None:
        observation, _, terminated, truncated, info = self.env.last()
        if self.env.agent_selection in self._sitting and not (terminated or truncated):
            action = self._choose(self.env.agent_selection, observation, info)
        self.env.step(action)
