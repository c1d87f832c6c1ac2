"""Start-up time and memory, each measured in a process of its own. Linux only."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

FIRST_STEP = """
from time import perf_counter
began = perf_counter()
from cogzoo.envs import make_batch
batch = make_batch({id!r}, 4096)
batch.step(batch.reset(seed=0).action_mask.argmax(axis=-1))
print(perf_counter() - began)
"""
LARGEST_BATCH = 65_536


def _in_a_process(*arguments: str, **variables: str) -> Any:
    command = [sys.executable, *arguments]
    return json.loads(subprocess.check_output(command, env={**os.environ, **variables}))


def measure_footprint(id: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as cache:
        program = FIRST_STEP.format(id=id)
        cold, *warm = (_in_a_process("-c", program, NUMBA_CACHE_DIR=cache) for _ in range(6))
    return {"id": id, "cold": cold, "warm": median(warm), **_in_a_process(__file__, id)}


def _resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def _memory(id: str) -> dict[str, float]:
    import pettingzoo

    from cogzoo.envs import make_batch

    def cost_a_game(games: int) -> tuple[float, float]:
        before, batch, seconds = _resident_bytes(), make_batch(id, games), 0.0
        step = batch.reset(seed=0)
        for _ in range(6):
            actions, began = step.action_mask.argmax(axis=-1), perf_counter()
            batch.step(actions, out=step)
            seconds += perf_counter() - began
        return seconds / games, (_resident_bytes() - before) / games

    cost_a_game(1)
    small, large = cost_a_game(LARGEST_BATCH), cost_a_game(10 * LARGEST_BATCH)
    env = pettingzoo.make("parallel", f"cogzoo/{id}-v0")
    env.reset(seed=0)
    before = _resident_bytes()
    for _ in range(1_000_000):
        env.reset()
    return {
        "state": env.game.state.itemsize,
        "time_tenfold": large[0] / small[0],
        "memory_tenfold": large[1] / small[1],
        "growth": _resident_bytes() - before,
    }


if __name__ == "__main__":
    print(json.dumps(_memory(sys.argv[1])))
