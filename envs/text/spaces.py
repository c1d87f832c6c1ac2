"""Strings as Gymnasium and PettingZoo need to see them."""

from typing import Any

import numpy as np
from gymnasium import spaces


class Prompt(str):
    """A string. PettingZoo's checkers ask every observation for its `dtype`."""

    __slots__ = ()
    dtype = np.dtype(str)


class AnyText(spaces.Text):
    """Holds every string, in any script. Its samples are short and in ASCII."""

    def __init__(self) -> None:
        super().__init__(max_length=64, min_length=0)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)
