"""Runs the checks, each in its own venv, and rewrites the tables: python -m interop.run NAME..."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from . import page
from .cluster import ISOLATED
from .libraries import EXTREMES, GAMES, LIBRARIES, ROOT

FIGURES = Path(__file__).with_name("figures.json")
TESTS = {
    **dict.fromkeys(EXTREMES, ("tests/test_conformance.py", "tests/test_gymnasium.py")),
    "torchrl": ("tests/test_torchrl.py",),
}
TIMED = {"torchrl": "torchrl", "newest": "seat"}  # the face that each venv times
TIMEOUT_SECONDS, SHOWN_LINES = 600, 30


def run_module(venv: str, *arguments: str) -> None:
    command = [str(ROOT / f".venv-{venv}" / "bin" / "python"), "-m", *arguments]
    subprocess.run(
        [*ISOLATED, *command] if venv == "rllib" else command,
        cwd=ROOT,
        env=os.environ | {"PYTHONPATH": str(ROOT), "OMP_NUM_THREADS": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=TIMEOUT_SECONDS,
        check=True,
    )


def measure(venv: str, module: str, subject: str) -> dict[str, Any]:
    by_game = {}
    with tempfile.TemporaryDirectory() as folder:
        figures = Path(folder) / "figures.json"
        for game in GAMES:
            run_module(venv, f"interop.{module}", subject, game, str(figures))
            by_game[game] = json.loads(figures.read_text())
            print(f"{module} {subject} {game}: {by_game[game]}", flush=True)
    return by_game


def check(name: str, figures: dict[str, Any]) -> None:
    if name in TESTS:
        run_module(name, "pytest", "--quiet", *TESTS[name])
        print(f"tests {name}: passed", flush=True)
    if name in LIBRARIES:
        figures["libraries"][name] = measure(name, "audit", name)
    if name in TIMED:
        figures["speed"][TIMED[name]] = measure(name, "speed", TIMED[name])


def main(names: list[str]) -> None:
    valid = [*LIBRARIES, *EXTREMES]
    if not names or set(names) - set(valid):
        sys.exit(f"LIBRARIES must be some of {valid}, not {names}")
    figures, failed = json.loads(FIGURES.read_text()), []
    for name in names:
        try:
            check(name, figures)
        except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
            output = (error.stdout or b"").decode(errors="replace").splitlines()
            print(*output[-SHOWN_LINES:], error, sep="\n", flush=True)
            failed.append(name)
        FIGURES.write_text(json.dumps(figures, indent=1) + "\n")
        page.write(figures)
    if failed:
        sys.exit(f"failed: {' '.join(failed)}")


if __name__ == "__main__":
    main(sys.argv[1:])
