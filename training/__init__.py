"""Self-play, agents by name, and evaluation. Torch is imported only by what needs it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .agent import load_agent
    from .evaluation import evaluate
    from .run import train

__all__ = ["evaluate", "load_agent", "train"]
_MODULES = {"evaluate": ".evaluation", "load_agent": ".agent", "train": ".run"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)
