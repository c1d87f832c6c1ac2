"""Rumor's config."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any, ClassVar

from ..checks import check_whole
from ..config import Config, choice, setting, whole
from .names import MAX_ROUNDS, MIN_ROUNDS, TOPOLOGIES


def _check_confidences(name: str, values: Any) -> tuple[int, ...]:
    if isinstance(values, Iterable) and not isinstance(values, str | bytes):
        levels = [check_whole(f"each of {name}", value, 0, 100) for value in islice(values, 102)]
        if levels and len(set(levels)) == len(levels):
            return tuple(levels)
    raise ValueError(
        f"{name} must list different integers from 0 to 100, like [50,100], not {values!r}"
    )


@dataclass(frozen=True, kw_only=True)
class RumorConfig(Config):
    variants: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "standard": {},
        "bridged": {"topology": "clusters"},
    }

    rounds: int = whole(5, MIN_ROUNDS, MAX_ROUNDS)
    topology: str | None = choice(None, *TOPOLOGIES)
    saboteurs: int | None = choice(None, 2, 3)
    confidences: tuple[int, ...] = setting((0, 25, 50, 75, 100), _check_confidences)
