"""What a batch and a PettingZoo env both tell about their game."""

from .checks import check_choice
from .engine import Engine

RENDER_MODES = ("ansi",)


class Face:
    def __init__(self, engine: Engine, render_mode: str | None) -> None:
        self._engine = engine
        self.render_mode = check_choice("render_mode", render_mode, (None, *RENDER_MODES))
        self.game, self.config = engine.game, engine.config
        self.action_names = engine.setup.action_names
        self.feature_names = engine.setup.feature_names
        self.observation_shape = engine.setup.observation_shape
        self.state_names = engine.setup.state_names
        self.state_space = engine.state_space()

    @property
    def max_cycles(self) -> int | None:
        """The number of steps at which a game is truncated."""
        return self._engine.max_cycles

    @max_cycles.setter
    def max_cycles(self, value: int | None) -> None:
        self._engine.max_cycles = value

    def close(self) -> None:
        """There is nothing to release."""
