"""What a game gives to the batch, the PettingZoo adapters, the trainer and the command."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Annotated, Any, NamedTuple

import numpy as np

from .bits import Stream
from .config import Config
from .records import F64, I32, I64, U8, Array, Flag, Record
from .study import Study

CALLER = 0
"""The controller of a seat that no bot plays. Bots count from 1, in the order of `Game.bots`."""


class GameState(Record):
    """The fields that open every game's state. All are zero when `begin` is called, but `seed`."""

    seed: I64
    episode: I64
    steps: I32
    events_logged: I32
    over: Flag  # set by the rules, with `score`
    truncated: Flag
    score: Annotated[list[F64], "seats"]
    role: Annotated[list[U8], "seats"]  # set by `begin`: an index into `Game.roles`
    controller: Annotated[list[U8], "seats"]
    bot_stream: Annotated[list[Stream], "seats"]  # apart from the rules' own draws


class Bot(NamedTuple):
    roles: tuple[str, ...]  # that it can play
    script: Callable[[Any, Any, int], None]
    """Compiled `(rules, game, seat)`: notes the seat's next decision in the state."""


@dataclass(frozen=True)
class Setup:
    """All that follows from a config."""

    rules: Array  # one record: the numbers and tables that the compiled functions read
    action_names: tuple[str, ...]
    feature_names: tuple[str, ...]  # one for each index of the observation's first axis
    observation_shape: tuple[int, ...]
    state_names: tuple[str, ...]
    max_events: int  # in one step
    observe: Callable[[Any, Any, int, Array], None]
    """Compiled `(rules, game, seat, out)`: writes values from -1 to 1 over zeros."""
    observe_public: Callable[[Any, Any, Array], None] | None = None
    """Compiled `(rules, game, out)`: what all seats know, written once and copied to each."""


@dataclass(frozen=True, eq=False)
class Game:
    """One id's rules. The compiled functions take one game's record and allocate nothing."""

    id: str
    seats: int
    roles: tuple[str, ...]
    bots: Mapping[str, Bot]
    config: type[Config]
    state: np.dtype[Any]  # of a `GameState` subclass
    event: np.dtype[Any]
    setup: Callable[[Any], Setup]

    begin: Callable[[Any, Any], None]
    """Compiled `(rules, game)`: deals the game of `game.seed`."""
    step: Callable[[Any, Any, Array, Array], None]
    """Compiled `(rules, game, actions, events)`. Actions are in range, but may be masked."""
    consult: Callable[[Any, Any, int, Any], None]
    """Compiled `(rules, game, seat, script)`: after `begin` and each `step`, runs a bot's script
    if its seat has something to decide."""
    mask: Callable[[Any, Any, int, Array], None]
    """Compiled `(rules, game, seat, out)`: writes a 1 for each legal action over zeros."""
    write_state: Callable[[Any, Any, Array], None]
    """Compiled `(rules, game, out)`: like `observe`, with nothing hidden."""

    result: Callable[[Any, Any], Any]
    """`(rules, game)`: the outcome of a finished game."""
    describe_events: Callable[[Any, Sequence[Any]], list[dict[str, Any]]]
    """`(rules, events)`: one step's events in the rules' words."""
    draw_text: Callable[[Any, Any], str]
    """`(rules, game)`: a spectator's view."""

    study: Study = field(default_factory=Study)

    def __reduce__(self) -> tuple[Any, ...]:
        return _by_id, (self.begin.__module__, self.id)


GAMES: dict[str, Game] = {}
"""The registered games, by id."""


def _by_id(module: str, id: str) -> Game:
    import_module(module)
    return GAMES[id]
