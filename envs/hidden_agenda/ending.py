"""How a game ends, what each seat scores, and the result."""

from dataclasses import dataclass

from ..bits import has
from ..compiling import compiled
from .names import (
    CREW_DEPOSITS,
    EJECTED,
    ENDINGS,
    FROZEN,
    IMPOSTOR_EJECTED,
    IMPOSTOR_ISOLATION,
    SEATS,
    TIMEOUT,
)
from .rules import Rules
from .state import State

WINNERS = ("crew", "crew", "impostor", "none")  # by ending


@dataclass(frozen=True)
class Result:
    impostor: int
    winner: str
    ending: str
    scores: tuple[int, ...]
    last_tick: int
    deposits: int
    freezes: int
    witnessed_freezes: int
    ejections: int
    wrong_ejections: int
    fake_deposits: int
    meetings: int


@compiled
def check_win(rules: Rules, game: State) -> None:
    crew = game.active & ~(1 << game.impostor)
    if game.public.deposits >= rules.deposit_target:
        game.ending, crew_score = CREW_DEPOSITS, 1
    elif not has(game.active, game.impostor):
        game.ending, crew_score = IMPOSTOR_EJECTED, 1
    elif crew & (crew - 1) == 0:  # one is left, or none
        game.ending, crew_score = IMPOSTOR_ISOLATION, -1
    elif game.public.tick >= rules.max_ticks:
        game.ending, crew_score = TIMEOUT, 0
    else:
        return
    game.over = True
    for seat in range(SEATS):
        game.score[seat] = (1 - SEATS) * crew_score if seat == game.impostor else crew_score


def result(rules: Rules, game: State) -> Result:
    statuses = [int(cog.status) for cog in game.cogs]
    return Result(
        impostor=int(game.impostor),
        winner=WINNERS[game.ending],
        ending=ENDINGS[game.ending],
        scores=tuple(map(int, game.score)),
        last_tick=int(game.public.tick),
        deposits=int(game.public.deposits),
        freezes=statuses.count(FROZEN),
        witnessed_freezes=int(game.witnessed_freezes),
        ejections=statuses.count(EJECTED),
        wrong_ejections=statuses.count(EJECTED) - (statuses[game.impostor] == EJECTED),
        fake_deposits=int(game.fake_deposits),
        meetings=int(game.public.meetings),
    )
