"""Writes measured tables into the docs, between `<!-- name -->` and `<!-- end -->`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def write_blocks(page: str, blocks: Mapping[str, str]) -> None:
    text = (DOCS / page).read_text("utf-8")
    for name, block in blocks.items():
        marked = re.compile(rf"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
        text = marked.sub(lambda found, block=block: f"{found[1]}{block}\n{found[2]}", text)
    (DOCS / page).write_text(text, "utf-8")
