"""Each game as the env played it, and as the library recorded it.

Each process appends to a file of its own in `$COGZOO_LEDGER`, since libraries play in workers.
"""

import json
import os
import time
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, TextIO

import numpy as np

FOLDER = "COGZOO_LEDGER"
Entry = dict[str, Any]


@cache
def _file(pid: int) -> TextIO:
    return (Path(os.environ[FOLDER]) / f"{pid}.jsonl").open("a", buffering=1)


def note(kind: str, **fields: Any) -> None:
    print(json.dumps({"kind": kind, "time": time.time(), **fields}), file=_file(os.getpid()))


def note_returns(games: Iterable[Any], **fields: Any) -> None:
    """The library's own record: a return for each seat of each game."""
    for returns in games:
        note("recorded", returns=np.ravel(returns).tolist(), **fields)


def read(kind: str) -> list[Entry]:
    files = Path(os.environ[FOLDER]).glob("*.jsonl")
    entries = (json.loads(line) for file in files for line in file.read_text().splitlines())
    return sorted((each for each in entries if each["kind"] == kind), key=lambda e: e["time"])
