"""The bots by name. Each makes a whole decision from its seat's view."""

from ..bits import draw_below
from ..compiling import compiled
from ..game import CALLER
from ..records import signed
from . import baselines, habits
from .choices import END_PLAN
from .decisions import clear_ballot, conditions_met, new_plan, record_piece
from .names import (
    ACTIVE,
    FIRST_JOB,
    NO_MEETING,
    ROLES,
    SEATS,
    VOTE,
)
from .rules import Rules
from .state import State

_CREW, _IMPOSTOR = ROLES[:1], ROLES[1:]
BOTS = {
    **dict.fromkeys(("miner", "lurker", "random"), ROLES),
    **dict.fromkeys(("pair", "spread", "follower", "sentry"), _CREW),
    **dict.fromkeys(("mimic", "ambusher", "stalker", "framer"), _IMPOSTOR),
}
MINER, LURKER, RANDOM, PAIR, SPREAD, FOLLOWER, SENTRY, MIMIC, AMBUSHER, STALKER, FRAMER = range(
    1, 12
)


@compiled
def _random(rules: Rules, game: State, seat: int) -> None:
    """Each piece is uniform over its legal choices."""
    cog = game.cogs[seat]
    for asked in range(VOTE, FIRST_JOB + rules.plan_steps):
        piece = rules.pieces[asked]
        if piece.choices == 0:
            continue
        unmet = ~conditions_met(game, seat, asked)
        choice = piece.first_choice + draw_below(game.bot_stream[seat], signed(piece.choices))
        while rules.needs[choice] & unmet:
            choice = piece.first_choice + draw_below(game.bot_stream[seat], signed(piece.choices))
        meaning = rules.meanings[choice]
        record_piece(rules, cog, asked, signed(meaning.first), signed(meaning.second))
        if asked >= FIRST_JOB and meaning.first == END_PLAN:
            break


@compiled
def _decide_as_crew(rules: Rules, game: State, seat: int, bot: int) -> None:
    if bot == MINER:
        baselines.miner_crew(rules, game, seat)
    elif bot == LURKER:
        baselines.lurker_crew(rules, game, seat)
    elif bot == PAIR:
        habits.pair(rules, game, seat)
    elif bot == SPREAD:
        habits.spread(rules, game, seat)
    elif bot == FOLLOWER:
        habits.follower(rules, game, seat)
    elif bot == SENTRY:
        habits.sentry(rules, game, seat)


@compiled
def _decide_as_impostor(rules: Rules, game: State, seat: int, bot: int) -> None:
    if bot == MINER:
        baselines.miner_impostor(rules, game, seat)
    elif bot == LURKER:
        baselines.lurker_impostor(rules, game, seat)
    elif bot == MIMIC:
        habits.mimic(rules, game, seat)
    elif bot == AMBUSHER:
        habits.ambusher(rules, game, seat)
    elif bot == STALKER:
        habits.stalker(rules, game, seat)
    elif bot == FRAMER:
        habits.framer(rules, game, seat)


@compiled
def let_bots_decide(rules: Rules, game: State) -> None:
    if not game.bots_due:
        return
    game.bots_due = False
    for seat in range(SEATS):
        bot, cog = game.controller[seat], game.cogs[seat]
        if bot == CALLER or cog.status != ACTIVE:
            continue
        new_plan(cog)
        if bot == RANDOM:
            _random(rules, game, seat)
        elif seat == game.impostor:
            _decide_as_impostor(rules, game, seat, bot)
        else:
            _decide_as_crew(rules, game, seat, bot)
        if game.public.phase == NO_MEETING:  # The opening has no vote.
            clear_ballot(cog)
