"""Games by id, and the functions that make their PettingZoo envs."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import pettingzoo

from .adapter import Adapter
from .aec import GameAECEnv
from .checks import check_choice
from .engine import Engine
from .game import GAMES, Game
from .lineups import Bots
from .parallel import GameParallelEnv

KEYWORDS = ("bots", "max_cycles", "events", "mask", "render_mode")


def _make_env(
    form: type[Adapter],
    game: Game,
    /,
    *,
    bots: Bots | None = None,
    max_cycles: int | None = None,
    events: bool = False,
    mask: str = "observation",
    render_mode: str | None = None,
    **keywords: Any,
) -> Any:
    config = game.config.from_keywords(keywords, KEYWORDS)
    engine = Engine(
        game, config, 1, bots=bots, max_cycles=max_cycles, events=events, autoreset=False
    )
    return form(engine, render_mode, mask)


def register(
    game: Game, aec: type[Adapter] = GameAECEnv, parallel: type[Adapter] = GameParallelEnv
) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """Makes the id known, and returns its `env` and `parallel_env` functions."""
    GAMES[game.id] = game
    makers = partial(_make_env, aec, game), partial(_make_env, parallel, game)
    if hasattr(pettingzoo, "register"):  # PettingZoo has a registry from 1.27.
        pettingzoo.register("aec", f"cogzoo/{game.id}-v0", makers[0])
        pettingzoo.register("parallel", f"cogzoo/{game.id}-v0", makers[1])
    return makers


def find_game(id: str) -> Game:
    """Takes `rumor`, `cogzoo/rumor-v0`, or `module:id` for a module that registers its own."""
    if isinstance(id, str):
        module, _, id = id.rpartition(":")
        if module:
            import_module(module)
        id = id.removeprefix("cogzoo/").removesuffix("-v0").removesuffix("_v0")
    return GAMES[check_choice("the game's id", id, GAMES)]
