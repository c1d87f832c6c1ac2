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

if TYPE_CHECKING:
    from .agent import Agent
    from .session import Progress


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
    for name in {name for _, name in fixed_opponents(game, checked)}:
        if name not in game.bots and name not in game.study.disguises:
            from .agent import load_agent

            check_actor(load_agent(name), make_batch(id, **checked.config))
    with claimed(folder, game, checked):
        from .session import Session  # Torch loads slowly, and by now the run can be resumed.

        return Session(id, folder, checked, on_progress).run(list(callbacks))
