"""The `bots` keyword, turned into each seat's controller for each role that it may draw."""

from collections.abc import Mapping

import numpy as np

from .checks import check_choice
from .game import CALLER, Game
from .records import Array

Bots = Mapping[str, str] | Mapping[int, str] | Mapping[str | int, str]


def controllers(game: Game, bots: Bots | None) -> Array:
    """[role, seat]. A bot named for a seat takes it from one named for a role."""
    table = np.full((len(game.roles), game.seats), CALLER, np.uint8)
    if not isinstance(bots, Mapping | None):
        example = {game.roles[-1]: next(iter(game.bots), "bot")}
        raise ValueError(f"bots must map roles or seats to bots, like {example}, not {bots!r}")
    for key, name in sorted((bots or {}).items(), key=lambda entry: not isinstance(entry[0], str)):
        key = check_choice("a key of bots", key, (*game.roles, *range(game.seats)))
        roles = {key} if isinstance(key, str) else set(game.roles)
        able = [bot for bot, plays in game.bots.items() if roles.issubset(plays)]
        where = game.roles.index(key) if isinstance(key, str) else (slice(None), key)
        table[where] = 1 + list(game.bots).index(check_choice(f"bots[{key!r}]", name, able))
    return table
