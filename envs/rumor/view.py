"""What a seat may know.

That is the turn, the edge count, its own `Seat` record and role, and what the functions here
return. Observations, masks and bots read nothing else. A neighbour is named by its rank in the
seat's list.
"""

from ..compiling import compiled
from .names import EMPTY, NONE, SABOTEUR
from .state import Reply, Seat, State, Transcript


@compiled
def spoke(reply: Reply) -> bool:
    return (reply.side != NONE) | (reply.message != EMPTY)


@compiled
def transcript_of(game: State, seat: Seat, rank: int) -> Transcript:
    return game.seats[seat.neighbours[rank]].transcript


@compiled
def received(game: State, seat: Seat, rank: int, round: int) -> tuple[int, int, int]:
    """A neighbour's claim, confidence and message in a finished round."""
    reply = game.seats[seat.neighbours[rank]].said[round]
    return reply.side, reply.confidence * spoke(reply), reply.message


@compiled
def first_claim_of(game: State, seat: Seat, rank: int) -> int:
    return game.seats[seat.neighbours[rank]].first_claim


@compiled
def is_known_crew(game: State, index: int, rank: int) -> bool:
    neighbour = game.seats[index].neighbours[rank]
    return (game.role[index] == SABOTEUR) & (game.role[neighbour] == SABOTEUR)


@compiled
def known_crew_size(game: State, index: int) -> int:
    """0 for an honest seat, which is not told."""
    return game.saboteurs * (game.role[index] == SABOTEUR)
