"""Games recorded from the original implementations."""

import gzip
import json
import os
import re
from functools import cache
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("COGZOO_TRACES", Path(__file__).parents[2] / "shared" / "traces"))


@cache
def load(game):
    paths = sorted(FOLDER.glob(f"{game}-*.jsonl.gz"))
    if not paths:
        pytest.skip(f"no {game} traces in {FOLDER}: set COGZOO_TRACES to their folder")
    return [
        json.loads(line)
        for path in paths
        for line in gzip.decompress(path.read_bytes()).splitlines()
    ]


def snake_keys(row):
    return {re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", key): row[key] for key in row}
