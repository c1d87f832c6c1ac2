"""Games as they ended."""

from functools import cached_property
from typing import Any

from .engine import Engine
from .records import Array


def _field(name: str) -> Any:
    return property(lambda finished: finished._records[name])


class Finished:
    """A copy of the latest game to end in some slots. Later steps do not change it."""

    seeds: Array = _field("seed")
    roles: Array = _field("role")
    scores: Array = _field("score")
    steps: Array = _field("steps")
    truncated: Array = _field("truncated")

    def __init__(self, engine: Engine, slots: Array) -> None:
        self._engine, self._bytes = engine, engine.finished_bytes.take(slots, axis=0)

    @cached_property
    def _records(self) -> Array:
        return self._bytes.reshape(-1).view(self._engine.game.state)

    def results(self) -> list[Any]:
        """None for a game that `max_cycles` cut short."""
        return [self._engine.result(record) for record in self._records]

    def observation(self) -> Array:
        return self._engine.look(self._records).observation

    def state(self) -> Array:
        return self._engine.states(self._records)
