"""The window of `render_mode="human"`."""

from ..records import Array
from .art import PICTURES_A_SECOND
from .painter import pygame
from .shapes import HEIGHT, WIDTH

_clock = pygame.time.Clock()


def show(picture: Array, title: str) -> None:
    """Closing the window interrupts the program, as Ctrl-C does."""
    if (window := pygame.display.get_surface()) is None:
        pygame.display.init()
        window = pygame.display.set_mode((WIDTH, HEIGHT))
    pygame.display.set_caption(f"cogzoo: {title}")
    if any(event.type == pygame.QUIT for event in pygame.event.get()):
        close()
        raise KeyboardInterrupt
    window.blit(pygame.image.frombuffer(picture.data, (WIDTH, HEIGHT), "RGB"))
    pygame.display.flip()
    _clock.tick(PICTURES_A_SECOND)


def close() -> None:
    pygame.display.quit()
