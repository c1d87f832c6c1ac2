"""A turn: a talk round or the ballot, and the deadline that can cut either short."""

from typing import Any

from ..bits import has
from ..compiling import compiled
from ..game import CALLER
from ..records import Array, copy, single, unsigned
from .choices import UNSTATED, is_vote
from .gossip import gossip_vote, sign
from .names import EMPTY, EVERYONE, NONE, SEATS
from .score import tally
from .state import Reply, Rules, State

PER_CONFIDENCE: Any = single(0.01)


@compiled
def step(rules: Rules, game: State, actions: Array, events: Array) -> None:
    take_replies(rules, game, actions)
    finish_turn(rules, game, events)


@compiled
def take_replies(rules: Rules, game: State, actions: Array) -> None:
    """A masked action is silence or, at the ballot, a vote for the seat's own clue."""
    at_ballot = game.turn == rules.rounds
    for index in range(SEATS):
        if game.controller[index] == CALLER:
            seat, action = game.seats[index], unsigned(actions[index])
            copy(seat.reply, rules.meanings[action])
            if is_vote(rules, actions[index]) != at_ballot:
                _fall_silent(seat.reply)
                seat.reply.side = seat.clue if at_ballot else NONE


@compiled
def finish_turn(rules: Rules, game: State, events: Array) -> None:
    if game.turn < rules.rounds:
        for index in range(SEATS):
            if has(game.unheard, index):
                _fall_silent(game.seats[index].reply)
        _deliver(game)
        _log_replies(game, game.turn, events)
        if not game.deadline:
            game.turn += 1
            return
        game.unheard = EVERYONE
    for index in range(SEATS):
        if has(game.unheard, index):
            _fall_silent(game.seats[index].reply)
            gossip_vote(game, index, game.seats[index].reply)
    _log_replies(game, rules.rounds, events)
    tally(game)


@compiled
def _fall_silent(reply: Reply) -> None:
    reply.side, reply.confidence, reply.belief, reply.message = NONE, 0, UNSTATED, EMPTY


@compiled
def _deliver(game: State) -> None:
    """A seat's words go on its own transcript, which only its neighbours' views open."""
    for index in range(SEATS):
        seat = game.seats[index]
        reply, heard = seat.reply, seat.transcript.latest
        if game.turn:
            copy(seat.transcript.round[game.turn - 1], heard)
        copy(seat.said[game.turn], reply)
        heard.claim = sign(reply.side)
        heard.confidence = single(reply.confidence * sign(reply.side)) * PER_CONFIDENCE
        seat.first_claim += sign(reply.side) * (seat.first_claim == 0)


@compiled
def _log_replies(game: State, turn: int, events: Array) -> None:
    if len(events):
        for index in range(SEATS):
            event = events[game.events_logged]
            game.events_logged += 1
            event.turn, event.seat = turn, index
            copy(event.reply, game.seats[index].reply)
