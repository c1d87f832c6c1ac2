"""What asking a language model cost, and how often it failed."""

from dataclasses import astuple, dataclass
from typing import Any


@dataclass
class Usage:
    asked: int = 0  # decisions
    failed: int = 0  # of those, the ones that got the rules' fallback
    retried: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    def add_tokens(self, reported: Any) -> None:
        """Servers may report none."""
        reported = reported if isinstance(reported, dict) else {}
        prompt, reply = (reported.get(f"{part}_tokens") for part in ("prompt", "completion"))
        self.prompt_tokens += prompt if isinstance(prompt, int) else 0
        self.reply_tokens += reply if isinstance(reply, int) else 0

    def cells(self) -> list[str]:
        """Under the HEADINGS."""
        if not self.asked:
            return ["-", "-"]
        return [
            f"{self.failed / self.asked:.1%} of {self.asked:,}",
            f"{self.prompt_tokens:,} + {self.reply_tokens:,}",
        ]


HEADINGS = ["failed replies", "tokens in + out"]
