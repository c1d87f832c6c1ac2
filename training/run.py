"""`train`: the Python form of `cogzoo train`."""

from collections.abc import Callable, Sequence
from math import prod
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..envs import make_batch
from ..envs.checks import check_choice, check_memory
from ..envs.extras import require
from ..envs.registry import find_game
from ..wrappers.actors import fitted
from .folder import claimed, settings_for
from .parts import Parts, name_of
from .players import load_player
from .scenarios import fixed_opponents
from .settings import Settings
from .symmetry import group, matching

if TYPE_CHECKING:
    from .agent import Agent
    from .session import Progress


def _check_against_the_env(id: str, settings: Settings, parts: Parts, is_new: bool) -> None:
    """Before the run's folder is made, so that a mistake leaves nothing behind."""
    env = make_batch(id, device=settings.device, **settings.config)
    if settings.device == "cpu":
        rows = settings.num_games * env.num_seats * (settings.rollout_steps + 2)
        check_memory("a rollout", 4 * rows * prod(env.observation_shape))
    leanings = settings.lean | settings.for_exploiters().lean
    patterns = [("lean", pattern, "action_names") for pattern in leanings]
    for key, pattern, names in [*patterns, ("ignore", settings.ignore or ".*", "feature_names")]:
        if not matching(getattr(env, names), pattern).any():
            hint = f"a pattern must match a whole name, as {pattern + '.*'!r} might"
            raise ValueError(f"{pattern!r} in {key} matches none of {id}'s {names}: {hint}")
    if settings.ignore_unless is not None:
        check_choice("ignore_unless", settings.ignore_unless, env.feature_names)
    plain = group(env.action_names, env.game.study.symmetry.peers).common
    for pattern in leanings:
        if np.delete(matching(env.action_names, pattern), plain).any():
            raise ValueError(f"{pattern!r} in lean must match only actions that name no seat")
    built_in = {*env.game.bots, *env.game.study.disguises}
    for name in {
        name for _, name in fixed_opponents(env.game, settings, parts.opponents)
    } - built_in:
        fitted(load_player(env.game, parts.opponents.get(name, name)), env)
    for name in settings.teachers.values():
        from .agent import load_agent

        if fitted(teacher := load_agent(name), env) is not teacher:
            raise ValueError(f"the teacher {name} must have been trained with this config")
    if settings.start and is_new:
        from .agent import load_agent
        from .policy import SeatPolicy

        agent = load_agent(settings.start, network=(parts.policy or SeatPolicy).network_class)
        plan = agent.network.plan
        own = {"width": plan.width, "peer_width": plan.peer_width}
        own["central_critic"] = bool(plan.critic_names)
        if fitted(agent, env) is not agent or any(
            getattr(settings, key) != own[key] for key in own
        ):
            raise ValueError(
                f"to start from {settings.start}, a run needs the settings {own}, and its config"
            )


def train(
    id: str,
    out: str | PathLike[str],
    *,
    resume: bool = False,
    policy: type | None = None,
    wrappers: Sequence[Callable[[Any], Any]] = (),
    callbacks: Sequence[Any] = (),
    on_progress: "Callable[[Progress], None] | None" = None,
    **settings: Any,
) -> "Agent":
    """Trains one agent in a league, keeps the run in the folder `out`, and returns the agent.

    `policy` is a subclass of `SeatPolicy`. Each of `wrappers` takes a batch and returns one.
    `callbacks` are Stable-Baselines3's. `settings` are the fields of `Settings`, and `against` may
    also hold functions, and objects with `act`.
    """
    require("train")
    game, folder, own = find_game(id), Path(out).expanduser(), {}
    if against := settings.get("against"):
        names = []
        for each in against if isinstance(against, list | tuple) else [against]:
            is_name = isinstance(each, str | PathLike)
            names.append(str(each) if is_name else f"{name_of(each)}_{len(own) + 1}")
            own |= {} if is_name else {names[-1]: each}
        settings["against"] = names
    parts = Parts(policy, wrappers, own)
    checked = settings_for(folder, game, settings, parts, resume)
    _check_against_the_env(id, checked, parts, is_new=not resume)
    with claimed(folder, game, checked, parts):
        from .session import Session  # Torch loads slowly, and by now the run can be resumed.

        return Session(id, folder, checked, parts, on_progress).run(list(callbacks))
