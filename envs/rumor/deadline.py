"""Rumor's PettingZoo envs: the shared adapters, with the forced ballot."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..aec import GameAECEnv
from ..checks import check_choice
from ..engine import Engine
from ..parallel import GameParallelEnv, Transition
from .names import EVERYONE


def _call_time(engine: Engine, replied: Iterable[int]) -> None:
    game = engine.games[0]
    game.deadline, game.unheard = True, EVERYONE - sum(1 << seat for seat in replied)


class RumorParallelEnv(GameParallelEnv):
    def force_ballot(self, actions: Mapping[str, Any] | None = None) -> Transition:
        """Ends the game as the deadline does. `actions` are the replies that came in time."""
        self._check_playing()
        seats = self.possible_agents
        replies = {
            seats.index(check_choice("an agent", agent, seats)): self._check_action(agent, action)
            for agent, action in (actions or {}).items()
        }
        self._actions[0] = [replies.get(seat, 0) for seat in range(len(seats))]
        _call_time(self._engine, replies)
        return self._transition(self._advance())


class RumorAECEnv(GameAECEnv):
    def force_ballot(self) -> None:
        """Ends the game as the deadline does. The moves already made this turn stand."""
        self._check_playing()
        _call_time(self._engine, range(self._seat))
        self._play_turn()
