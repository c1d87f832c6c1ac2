"""The tally: scores, and the result."""

from dataclasses import dataclass
from typing import Any

from ..bits import count, has, lowest
from ..compiling import compiled
from .choices import stated
from .names import EVERYONE, HONEST, ROLES, SEATS, SIDES, TOPOLOGIES, A
from .scenario import proposition
from .state import Rules, State

TABLE_WEIGHT, OWN_WEIGHT = 0.6, 0.4


@dataclass(frozen=True)
class Result:
    proposition: str
    truth: str
    roles: tuple[str, ...]
    clues: tuple[str, ...]
    topology: str
    edges: tuple[tuple[int, int], ...]
    votes: tuple[str, ...]
    final_beliefs: tuple[int | None, ...]
    honest_correct: int
    accuracy: float
    verdict: str
    scores: tuple[float, ...]
    rounds_played: int
    reason: str


@compiled
def _honest_seats(game: State) -> tuple[int, int]:
    """Two sets: the honest seats, and those of them that voted the truth."""
    honest = correct = 0
    for seat in range(SEATS):
        honest |= (game.role[seat] == HONEST) << seat
        correct |= (game.seats[seat].reply.side == game.truth) << seat
    return honest, honest & correct


@compiled
def tally(game: State) -> None:
    honest, correct = _honest_seats(game)
    accuracy = count(correct) / count(honest)
    for seat in range(SEATS):
        own = 2.0 * has(correct, seat) - 1
        game.score[seat] = TABLE_WEIGHT * (2 * accuracy - 1) + OWN_WEIGHT * own
    saboteurs = ~honest & EVERYONE
    while saboteurs:
        seat = lowest(saboteurs)
        saboteurs &= saboteurs - 1
        listeners = game.seats[seat].linked & honest
        wrong = count(listeners & ~correct) / count(listeners) if listeners else 1 - accuracy
        game.score[seat] = TABLE_WEIGHT * (1 - 2 * accuracy) + OWN_WEIGHT * (2 * wrong - 1)
    game.over = True


def result(rules: Rules, game: State) -> Result:
    seats: Any = game.seats
    votes = seats["reply"]["side"].tolist()
    honest_votes = [vote for vote, role in zip(votes, game.role, strict=True) if role == HONEST]
    honest, correct = len(honest_votes), honest_votes.count(game.truth)
    lead = 2 * votes.count(A) - SEATS
    edges = game.edges[: game.edge_count].tolist()
    return Result(
        proposition=proposition(int(game.proposition)),
        truth=SIDES[game.truth],
        roles=tuple(ROLES[role] for role in game.role),
        clues=tuple(SIDES[clue] for clue in seats["clue"]),
        topology=TOPOLOGIES[game.topology],
        edges=tuple(sorted((min(edge), max(edge)) for edge in edges)),
        votes=tuple(SIDES[vote] for vote in votes),
        final_beliefs=tuple(map(stated, seats["reply"]["belief"].tolist())),
        honest_correct=correct,
        accuracy=correct / honest,
        verdict=SIDES[lead < 0] if lead else "split",
        scores=tuple(map(float, game.score)),
        rounds_played=int(game.turn),
        reason="deadline" if game.deadline else "complete",
    )
