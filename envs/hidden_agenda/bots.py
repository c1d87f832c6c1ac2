"""The scripted policies. Each makes a whole decision from its seat's view."""

import numpy as np

from ..bits import draw_below
from ..compiling import compiled
from ..game import CALLER
from .beam import nearest_target
from .choices import END_PLAN
from .decisions import add_job, conditions_met, new_plan, record_piece
from .meeting import votes_for
from .names import (
    ACTIVE,
    DEPOSIT_JOB,
    FIRST_JOB,
    GUARD,
    HUNT,
    LURK,
    MINE_JOB,
    NO_MEETING,
    NOBODY,
    ROLES,
    SEATS,
    SILENCE,
    SKIP,
    STRIKE,
    VOTE,
    WATCH,
    WORDS,
)
from .reasoning import (
    FAKE_POINTS,
    UNRANKED,
    best_seam,
    rank_suspects,
    room_last_seen,
    seen_freezer,
    stalest,
    suspicion,
    take_top,
)
from .routes import cell_goal
from .rules import Rules
from .state import Cog, State
from .view import active_in_view, known_cell

BOTS = {"miner": ROLES, "lurker": ROLES, "random": ROLES}
MINER, LURKER, RANDOM = range(1, len(BOTS) + 1)

SUSPECT_POINTS = FAKE_POINTS


@compiled
def _vote(cog: Cog, target: int, switch_if: int, switch_to: int) -> None:
    cog.decision.vote, cog.decision.line = target, WORDS
    cog.decision.switch_if, cog.decision.switch_to = switch_if, switch_to


@compiled
def _miner_crew(rules: Rules, game: State, seat: int) -> None:
    cog = game.cogs[seat]
    hands_full = cog.carry == rules.carry_cap
    if hands_full:
        add_job(rules, cog, DEPOSIT_JOB, 0)
    add_job(rules, cog, MINE_JOB, best_seam(rules, cog))
    if not hands_full:
        add_job(rules, cog, DEPOSIT_JOB, 0)
    stale = stalest(game, seat)
    if stale != SKIP:
        add_job(rules, cog, WATCH, stale)

    rank_suspects(rules, game, cog)
    top = take_top(game, seat)
    accuses = top != SKIP and suspicion(rules, game, cog, top) >= SUSPECT_POINTS
    _vote(cog, top if accuses else SKIP, seat, take_top(game, seat))


@compiled
def _miner_impostor(rules: Rules, game: State, seat: int) -> None:
    cog = game.cogs[seat]
    target, stale = nearest_target(rules, game), stalest(game, seat)
    in_company = active_in_view(game, cog) != 0
    if target != NOBODY and not in_company:
        add_job(rules, cog, HUNT, target)
    elif cog.freeze_cooldown == 0 and stale != SKIP:
        add_job(rules, cog, LURK, room_last_seen(rules, cog, stale))
        add_job(rules, cog, HUNT, stale)
    else:
        add_job(rules, cog, MINE_JOB, best_seam(rules, cog))
        add_job(rules, cog, GUARD if in_company else DEPOSIT_JOB, 0)

    for other in range(SEATS):
        drawn = votes_for(game.public, other)
        game.ranks[other] = drawn if drawn else UNRANKED
    top = take_top(game, seat)
    _vote(cog, stale if top == SKIP else top, seat, take_top(game, seat))


@compiled
def _lurker_crew(rules: Rules, game: State, seat: int) -> None:
    cog = game.cogs[seat]
    if game.public.tick == 0:
        cog.habit = best_seam(rules, cog)
    add_job(rules, cog, MINE_JOB, np.int64(cog.habit))
    add_job(rules, cog, DEPOSIT_JOB, 0)
    _vote(cog, seen_freezer(cog), NOBODY, NOBODY)


@compiled
def _lurker_impostor(rules: Rules, game: State, seat: int) -> None:
    cog = game.cogs[seat]
    for other in range(SEATS):
        walk = rules.distance[cell_goal(known_cell(game, cog, other)), cog.cell]
        game.ranks[other] = len(rules.cells) - walk
    add_job(rules, cog, STRIKE, take_top(game, seat))
    _vote(cog, SKIP, NOBODY, NOBODY)


@compiled
def _random(rules: Rules, game: State, seat: int) -> None:
    """Each piece is uniform over its legal choices."""
    cog = game.cogs[seat]
    for asked in range(VOTE, FIRST_JOB + rules.plan_steps):
        piece = rules.pieces[asked]
        if piece.choices == 0:
            continue
        unmet = ~conditions_met(game, seat, asked)
        choice = piece.first_choice + draw_below(game.bot_stream[seat], np.int64(piece.choices))
        while rules.needs[choice] & unmet:
            choice = piece.first_choice + draw_below(game.bot_stream[seat], np.int64(piece.choices))
        meaning = rules.meanings[choice]
        record_piece(rules, cog, asked, np.int64(meaning.first), np.int64(meaning.second))
        if asked >= FIRST_JOB and meaning.first == END_PLAN:
            break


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
            if bot == MINER:
                _miner_impostor(rules, game, seat)
            else:
                _lurker_impostor(rules, game, seat)
        elif bot == MINER:
            _miner_crew(rules, game, seat)
        else:
            _lurker_crew(rules, game, seat)
        if game.public.phase == NO_MEETING:  # The opening has no vote.
            cog.decision.vote = cog.decision.switch_if = cog.decision.switch_to = NOBODY
            cog.decision.line = SILENCE
