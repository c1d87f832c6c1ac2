"""The tables of docs/libraries.md, from the pins and the latest figures."""

from collections.abc import Iterator
from typing import Any

from benchmarks.pages import table, write_blocks

from .libraries import EXTREMES, LIBRARIES, ROOT

Row = tuple[str, ...]


def _pins(name: str) -> list[str]:
    """Those above the file's blank line. The rest serve only our checks."""
    text = (ROOT / "interop" / "requirements" / f"{name}.txt").read_text()
    return [line for line in text.partition("\n\n")[0].splitlines() if not line.startswith("#")]


def _short(rate: float) -> str:
    return f"{rate / 1e6:.1f}M" if rate >= 1e6 else f"{rate / 1e3:.{int(rate < 1e4)}f}k"


def _commands() -> Iterator[Row]:
    for name, library in LIBRARIES.items():
        pins = " ".join(f'"{pin}"' if "[" in pin else pin for pin in _pins(name))
        command = f"python examples/libraries/{library.example} rumor"
        yield library.title, f"`pip install . {pins}`", f"`{command}`"


def _training(figures: dict[str, Any]) -> Iterator[Row]:
    for name, library in LIBRARIES.items():
        if name in figures:
            rumor, plans = figures[name]["rumor"], figures[name]["hidden_agenda_plan"]
            yield (
                f"{library.title} {rumor['version']}",
                _short(rumor["rate"]),
                _short(plans["rate"]),
                f"{rumor['masked']:.0%}, {plans['masked']:.0%}",
                "{:.2f} to {:.2f}".format(*rumor["scores"]),
                f"{rumor['seconds']:.0f}",
            )


def _pairs(by_game: dict[str, Any], *pairs: tuple[str, str]) -> Iterator[Row]:
    for game, rates in by_game.items():
        row = (f"`{game}`",)
        for ours, other in pairs:
            ratio = rates[ours] / rates[other]
            row += (_short(rates[ours]), _short(rates[other]), f"{ratio:.{2 * (ratio < 10)}f}")
        yield row


def write(figures: dict[str, Any]) -> None:
    speed = figures["speed"]
    seat = _pairs(speed.get("seat", {}), ("env", "batch_of_one"), ("vector", "batch"))
    torchrl = _pairs(speed.get("torchrl", {}), ("batched", "wrapper"))
    training = ("Library", "Rumor", "Hidden Agenda", "Masked actions", "Honest score", "Seconds")
    blocks = {
        "commands": table(("Library", "Install, in a clone", "Run"), _commands()),
        "training": table(training, _training(figures["libraries"])),
        "torchrl": table(("Game", "`BatchEnv`", "`PettingZooWrapper`", "Ratio"), torchrl),
        "seat": table(("Game", "Env", "Batch of 1", "Ratio", "Vector", "Batch", "Ratio"), seat),
        "versions": "\n".join(f"- {name}: `{'`, `'.join(_pins(name))}`" for name in EXTREMES),
    }
    write_blocks("libraries.md", blocks)
