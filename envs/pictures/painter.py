"""Shapes to pixels, with pygame. It needs no display."""

import os
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from math import ceil, floor
from operator import itemgetter

import numpy as np

from ..records import Array
from .art import Art, Track
from .shapes import HEIGHT, NIGHT, WIDTH, Box, Disc, Label, Polygon, Shape, Sprite, Stamp

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
import pygame

FINENESS = 3  # Curves are drawn this many times too large, then shrunk.


@lru_cache(maxsize=512)
def _lettering(label: Label) -> tuple[pygame.Surface, pygame.Rect]:
    pygame.font.init()  # Another user of pygame may have shut it down.
    font = pygame.font.Font(_font_file(), label.size)
    text = font.render(label.text, True, label.colour[:7])
    place = round(label.x - label.anchor * text.width), round(label.y - text.height / 2)
    return text, text.get_rect(topleft=place)


@cache
def _font_file() -> str:
    return str(files("pygame") / pygame.font.get_default_font())


def _bounds(shape: Shape) -> pygame.Rect:
    match shape:
        case Label():
            return _lettering(shape)[1]
        case Disc(x, y, radius):
            xs, ys = (x - radius, x + radius), (y - radius, y + radius)
        case Box(x, y, width, height):
            xs, ys = (x, x + width), (y, y + height)
        case Polygon(points):
            xs, ys = zip(*points, strict=True)
    left, top = floor(min(xs)), floor(min(ys))
    return pygame.Rect(left, top, ceil(max(xs)) - left, ceil(max(ys)) - top)


def _draw(surface: pygame.Surface, shape: Shape, bounds: pygame.Rect, scale: int) -> None:
    def at(x: float, y: float) -> tuple[float, float]:
        return (x - bounds.left) * scale, (y - bounds.top) * scale

    match shape:
        case Disc(x, y, radius, colour, ring):
            pygame.draw.circle(surface, colour, at(x, y), radius * scale, round(ring * scale))
        case Box(x, y, width, height, colour, rounding):
            box = (*at(x, y), width * scale, height * scale)
            pygame.draw.rect(surface, colour, box, border_radius=round(rounding * scale))
        case Polygon(points, colour):
            pygame.draw.polygon(surface, colour, [at(*point) for point in points])


@lru_cache(maxsize=1024)
def _painted(sprite: Sprite) -> tuple[pygame.Surface, int, int]:
    bounds = _bounds(sprite[0]).unionall([_bounds(shape) for shape in sprite[1:]])
    figures = [shape for shape in sprite if not isinstance(shape, Label)]
    is_curved = any(not isinstance(shape, Box) for shape in figures)
    scale = FINENESS if is_curved else 1
    surface = pygame.Surface((bounds.width * scale, bounds.height * scale), pygame.SRCALPHA)
    if figures:  # Edges fade into this colour as they shrink, and not into black.
        surface.fill(figures[0].colour[:7] + "00")
    for shape in figures:
        _draw(surface, shape, bounds, scale)
    if is_curved:
        surface = pygame.transform.smoothscale(surface, bounds.size)
    for shape in sprite:
        if isinstance(shape, Label):
            text, place = _lettering(shape)
            surface.blit(text, place.move(-bounds.left, -bounds.top))
    return surface, bounds.left, bounds.top


def _stamp(surface: pygame.Surface, stamps: Iterable[Stamp]) -> pygame.Surface:
    for x, y, sprite in stamps:
        image, left, top = _painted(sprite)
        surface.blit(image, (x + left, y + top))
    return surface


@lru_cache(maxsize=4)
def _backdrop(art: Art) -> pygame.Surface:
    surface = pygame.Surface((WIDTH, HEIGHT), depth=32)
    surface.fill(NIGHT)
    return _stamp(surface, art.backdrop)


def _paint(art: Art, tracks: Sequence[Track], picture: int) -> Array:
    surface = _backdrop(art).copy()
    for layer in tracks:
        _stamp(surface, layer[bisect_right(layer, picture, key=itemgetter(0)) - 1][1])
    pixels = np.empty((HEIGHT, WIDTH, 3), np.uint8)
    pygame.image.frombuffer(pixels.data, (WIDTH, HEIGHT), "RGB").blit(surface)
    return pixels


def paint_still(art: Art, states: Array, viewer: int) -> Array:
    return _paint(art, art.tracks(states, viewer, [art.still]), 0)


def paint_film(
    art: Art, states: Array, viewer: int, pictures: Iterable[int] | None = None
) -> Iterator[Array]:
    """Every state at each of the art's moments, or just those `pictures`."""
    tracks = art.tracks(states, viewer, art.moments) if len(states) else []
    every = range(len(states) * len(art.moments))
    return (_paint(art, tracks, picture) for picture in (every if pictures is None else pictures))
