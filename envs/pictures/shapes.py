"""The four shapes that all art is made of. Colours are "#rrggbb" or "#rrggbbaa"."""

from math import cos, hypot, sin, tau
from typing import NamedTuple

WIDTH, HEIGHT = 1080, 760
NIGHT, PANEL, PAPER, GREY, DIM = "#11151f", "#1b2232", "#f2f4f8", "#a3adc2", "#5c6885"
ALARM, GOLD = "#ff4d5e", "#ffd166"


class Disc(NamedTuple):
    x: float
    y: float
    radius: float
    colour: str
    ring: float = 0  # the width of its outline, if it is hollow


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    colour: str
    rounding: float = 0


class Polygon(NamedTuple):
    points: tuple[tuple[float, float], ...]
    colour: str


class Label(NamedTuple):
    """Centred on `y`. In a stamp, labels lie over all other shapes."""

    x: float
    y: float
    text: str
    size: int
    colour: str = PAPER
    anchor: float = 0.5  # 0 starts it at `x`, and 1 ends it there


Shape = Disc | Box | Polygon | Label
Sprite = tuple[Shape, ...]
Stamp = tuple[int, int, Sprite]
"""Shapes at a place. Painters keep each sprite that they meet, so art should reuse them."""


def _polygon(points: list[tuple[float, float]], colour: str) -> Polygon:
    return Polygon(tuple((round(x, 1), round(y, 1)) for x, y in points), colour)


def gear(radius: float, colour: str, teeth: int = 8) -> Polygon:
    outline = ((-0.3, 0.8), (-0.18, 1), (0.18, 1), (0.3, 0.8))
    corners = [
        (tau * (n + turn) / teeth, far * radius) for n in range(teeth) for turn, far in outline
    ]
    return _polygon([(far * cos(angle), far * sin(angle)) for angle, far in corners], colour)


def diamond(x: float, y: float, radius: float, colour: str) -> Polygon:
    half = 0.8 * radius
    return _polygon([(x, y - radius), (x + half, y), (x, y + radius), (x - half, y)], colour)


def bar(
    dx: float, dy: float, width: float, colour: str, gap: float = 0, head: float = 0
) -> Polygon:
    """From (0, 0) to (dx, dy), but `gap` short of both. A `head` makes it an arrow."""
    length = hypot(dx, dy) or 1
    end, neck = length - gap, length - gap - head
    side = [(gap, width / 2), (neck, width / 2), *[(neck, 0.6 * head), (end, 0)] * (head > 0)]
    outline = side + [(along, -across) for along, across in reversed(side)]
    return _polygon(
        [((a * dx - b * dy) / length, (a * dy + b * dx) / length) for a, b in outline], colour
    )
