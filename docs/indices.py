"""`make docs`: rewrites the lists of indices in the games' pages."""

import re
from pathlib import Path

from cogzoo.envs import make_batch

COLUMNS = 3
BLOCK = re.compile(r"(<!-- indices: (\w+) (\w+) ?(\w*) -->\n).*?(<!-- end -->)", re.DOTALL)


def _listing(match: re.Match[str]) -> str:
    opening, id, attribute, observation, closing = match.groups()
    names = getattr(
        make_batch(id, **({"observation": observation} if observation else {})), attribute
    )
    cells = [f"{index:3} {name:34}" for index, name in enumerate(names)]
    height = -(-len(cells) // COLUMNS)
    lines = "\n".join("".join(cells[row::height]).rstrip() for row in range(height))
    summary = f"<code>{id}</code>: all {len(names)} {observation} {attribute}".replace("  ", " ")
    details = f"<details><summary>{summary}</summary>\n\n```text\n{lines}\n```\n\n</details>"
    return f"{opening}{details}\n{closing}"


def pages() -> dict[Path, str]:
    paths = sorted(Path(__file__).parent.glob("*.md"))
    return {path: BLOCK.sub(_listing, path.read_text("utf-8")) for path in paths}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
