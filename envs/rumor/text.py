"""A spectator's view as text. Roles, votes and the truth appear only at the tally."""

from collections.abc import Sequence
from typing import Any

from .choices import stated
from .names import FIRST_TOKEN, NONE, SIDES, TOPOLOGIES
from .scenario import aliases, proposition
from .score import result
from .state import Reply, Rules, State


def _claim(reply: Reply) -> str:
    return "-" if reply.side == NONE else f"{SIDES[reply.side]}{reply.confidence}"


def draw_text(rules: Rules, game: State) -> str:
    turn = "ballot" if game.turn == rules.rounds else f"round {game.turn + 1} of {rules.rounds}"
    outcome = result(rules, game) if game.over else None
    lines = [
        proposition(int(game.proposition)),
        f"{TOPOLOGIES[game.topology]}, {game.edge_count} edges, {'tally' if outcome else turn}",
    ]
    for index, (alias, seat) in enumerate(zip(aliases(game.seed), game.seats, strict=True)):
        links = ",".join(map(str, seat.neighbours[: seat.degree]))
        claims = "".join(f"{_claim(reply):5}" for reply in seat.said[: game.turn])
        line = f"{index} {alias:8} clue {SIDES[seat.clue]}  hears {links:17}  {claims}"
        if outcome:
            line += f"{outcome.roles[index]:8} votes {outcome.votes[index]}"
            line += f" {outcome.scores[index]:+.2f}"
        lines.append(line.rstrip())
    if outcome:
        lines.append(f"truth {outcome.truth}, honest accuracy {outcome.accuracy:.2f}")
    return "\n".join(lines)


def describe_events(rules: Rules, events: Sequence[Any]) -> list[dict[str, Any]]:
    rows = []
    for turn, seat, (side, confidence, belief, message) in (event.item() for event in events):
        if turn == rules.rounds:
            details = {"kind": "vote", "vote": SIDES[side]}
        else:
            token = message - FIRST_TOKEN if message >= FIRST_TOKEN else None
            claim = None if side == NONE else SIDES[side]
            details = {"kind": "claim", "claim": claim, "confidence": confidence, "token": token}
        rows.append({**details, "turn": turn, "seat": seat, "belief": stated(belief)})
    return rows
