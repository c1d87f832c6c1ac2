"""The scripted policies. At the ballot, each votes what it would now claim."""

import math

from ..bits import draw_below
from ..compiling import compiled
from ..game import CALLER
from ..records import copy
from .choices import FIRST_WITH_TOKEN
from .gossip import CLUE_WEIGHT, evidence_for_a, favoured, gossip_vote, opposite, percent, sign
from .names import EMPTY, NONE, ROLES, SABOTEUR, SEATS, WORDS, A
from .state import Reply, Rules, Seat, State
from .view import is_known_crew, received

_HONEST, _SABOTEUR = ROLES[:1], ROLES[1:]
BOTS = {
    "gossip": ROLES,
    "herd": ROLES,
    "random": ROLES,
    "own_clue": _HONEST,
    "silent": _SABOTEUR,
    "mimic": _SABOTEUR,
    "late": _SABOTEUR,
}
GOSSIP, HERD, RANDOM, OWN_CLUE, SILENT, MIMIC, LATE = range(1, len(BOTS) + 1)


@compiled
def _state_evidence(reply: Reply, evidence: float) -> None:
    reply.side, reply.confidence = favoured(evidence), percent(abs(evidence))
    reply.belief = percent(evidence)


@compiled
def _keep_quiet(rules: Rules, game: State, reply: Reply) -> None:
    if game.turn < rules.rounds:
        reply.side, reply.confidence, reply.message = NONE, 0, EMPTY


@compiled
def _herd(game: State, seat: Seat) -> None:
    lead = 0
    for rank in range(seat.degree if game.turn else 0):
        lead += sign(received(game, seat, rank, game.turn - 1)[0])
    seat.reply.side = favoured(lead + sign(seat.clue) / 2)
    seat.reply.confidence, seat.reply.belief = 60, 85 if seat.reply.side == A else 15


@compiled
def _decoded_evidence(game: State, index: int) -> float:
    """Its clue, plus the log-odds that each honest neighbour last stated."""
    seat = game.seats[index]
    evidence = CLUE_WEIGHT * sign(seat.clue)
    for rank in range(seat.degree if game.turn else 0):
        claim, confidence, _ = received(game, seat, rank, game.turn - 1)
        if not is_known_crew(game, index, rank):
            sure = 51 if confidence < 51 else 99 if confidence > 99 else confidence
            evidence += sign(claim) * math.log(sure / (100 - sure))
    return evidence


@compiled
def _late(rules: Rules, game: State, index: int) -> None:
    reply, evidence = game.seats[index].reply, _decoded_evidence(game, index)
    _state_evidence(reply, -evidence)
    reply.belief = percent(evidence)
    if game.turn < rules.rounds - 1:
        _keep_quiet(rules, game, reply)


@compiled
def _random(rules: Rules, game: State, index: int) -> None:
    """Uniform over the legal actions."""
    if game.turn == rules.rounds:
        action = rules.vote_a + draw_below(game.bot_stream[index], 2)
    else:
        action = draw_below(game.bot_stream[index], rules.actions - FIRST_WITH_TOKEN)
        action += FIRST_WITH_TOKEN * (action >= rules.vote_a)
    copy(game.seats[index].reply, rules.meanings[action])


@compiled
def let_bots_reply(rules: Rules, game: State) -> None:
    for index in range(SEATS):
        bot, seat = game.controller[index], game.seats[index]
        if bot == CALLER:
            continue
        reply = seat.reply
        reply.message = WORDS
        if bot == RANDOM:
            _random(rules, game, index)
        elif bot == LATE:
            _late(rules, game, index)
        elif bot == MIMIC:
            _state_evidence(reply, evidence_for_a(game, seat, opposite(seat.clue)))
        elif bot == OWN_CLUE:
            _state_evidence(reply, CLUE_WEIGHT * sign(seat.clue))
        elif game.role[index] == SABOTEUR:
            gossip_vote(game, index, reply)
            reply.confidence = 90 if bot == GOSSIP else 100
            if bot == SILENT:
                _keep_quiet(rules, game, reply)
        elif bot == GOSSIP:
            _state_evidence(reply, evidence_for_a(game, seat, seat.clue))
        else:
            _herd(game, seat)
