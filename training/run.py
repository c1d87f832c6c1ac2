"""`train`: the Python form of `cogzoo train`."""

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..envs import make_batch
from ..envs.registry import find_game
from ..wrappers.lineup import check_actor
from .folder import claimed, settings_for
from .scenarios import fixed_opponents
from .settings import Settings
from .symmetry import matching

if TYPE_CHECKING:
    from .agent import Agent
    from .session import Progress


def _check_against_the_env(id: str, settings: Settings) -> None:
    """Before the run's folder is made, so that a mistake leaves nothing behind."""
    env = make_batch(id, **settings.config)
    if settings.ignore and not matching(env.feature_names, settings.ignore).any():
        raise ValueError(f"ignore={settings.ignore!r} matches none of {id}'s feature_names")
    built_in = {*env.game.bots, *env.game.study.disguises}
    agents = {name for _, name in fixed_opponents(env.game, settings)} - built_in
    for name in agents | ({settings.start} if settings.start else set()):
        from .agent import load_agent

        agent = load_agent(name)
        check_actor(agent, env)
        plan = agent.network.plan
        own = {
            "width": plan.width,
            "peer_width": plan.peer_width,
            "central_critic": bool(plan.critic_names),
        }
        if name == settings.start and any(getattr(settings, key) != own[key] for key in own):
            raise ValueError(f"to start from {name}, a run needs the settings {own}")


def train(
    id: str,
    out: str | PathLike[str],
    *,
    resume: bool = False,
    callbacks: Sequence[Any] = (),
    on_progress: "Callable[[Progress], None] | None" = None,
    **settings: Any,
) -> "Agent":
    """Trains one agent in a league, keeps the run in the folder `out`, and returns the agent.

    `callbacks` are Stable-Baselines3's. `settings` are the fields of `Settings`.
    """
    game, folder = find_game(id), Path(out).expanduser()
    checked = settings_for(folder, game, settings, resume)
    _check_against_the_env(id, checked)
    with claimed(folder, game, checked):
        from .session import Session  # Torch loads slowly, and by now the run can be resumed.

        return Session(id, folder, checked, on_progress).run(list(callbacks))
