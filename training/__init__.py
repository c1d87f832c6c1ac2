"""Self-play, players by name, and evaluation. Torch is imported only by what needs it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .agent import load_agent
    from .evaluation import evaluate
    from .language_model import LanguageModel
    from .mixed import play_games
    from .network import Network
    from .policy import SeatPolicy
    from .run import train

__all__ = [
    "LanguageModel",
    "Network",
    "SeatPolicy",
    "evaluate",
    "load_agent",
    "play_games",
    "train",
]
_MODULES = {
    "LanguageModel": ".language_model",
    "Network": ".network",
    "SeatPolicy": ".policy",
    "evaluate": ".evaluation",
    "load_agent": ".agent",
    "play_games": ".mixed",
    "train": ".run",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)
