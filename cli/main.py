"""The `cogzoo` command's arguments. What they need is imported only once they are parsed."""

import argparse
import sys
import tomllib
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

ID_HELP = "hidden_agenda_plan, hidden_agenda or rumor; module:id imports that module first"
TRAIN_EXTRA = ("torch", "stable_baselines3", "sb3_contrib", "safetensors", "tensorboard")
TRAIN_EXTRA += ("rich", "matplotlib", "filelock")


def _assignment(text: str) -> tuple[str, Any]:
    key, equals, value = map(str.strip, text.partition("="))
    if not (key and equals):
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE, not {text!r}")
    if value.lower() in ("true", "false"):
        value = value.lower()
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:  # a bare word
        return key, value


def _count(text: str) -> int:
    """An integer, which may be written 2e6 or 2_000_000."""
    try:
        if float(text).is_integer():
            return int(float(text))
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected a whole number, such as 5000 or 2e6, not {text!r}")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cogzoo", description="Hidden-role games for multi-agent RL."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    assignments: Any = {
        "type": _assignment,
        "action": "append",
        "default": [],
        "metavar": "KEY=VALUE",
    }

    train = commands.add_parser(
        "train", help="train an agent by league self-play, then evaluate it"
    )
    train.add_argument("id", help=ID_HELP)
    train.add_argument("--out", type=Path, required=True, metavar="DIR", help="the run's folder")
    budget = train.add_mutually_exclusive_group()
    budget.add_argument("--minutes", type=float, help="train for this long (default: 3)")
    budget.add_argument("--steps", type=_count, help="train for this many decisions")
    train.add_argument("--seed", type=int, help="default: 0")
    train.add_argument(
        "--against", action="append", metavar="BOT", help="only this bot or agent; may repeat"
    )
    train.add_argument("--role", help="learn only this role")
    train.add_argument("--threads", type=int, help="default: 2")
    train.add_argument(
        "--central-critic", action="store_true", default=None, help="the critic reads state()"
    )
    train.add_argument(
        "--bf16", action=argparse.BooleanOptionalAction, help="default: if the CPU has it"
    )
    train.add_argument("--resume", action="store_true", help="go on with the run in DIR")
    train.add_argument(
        "--settings", type=Path, metavar="TOML", help="a file of settings; flags override it"
    )
    train.add_argument("--set", **assignments, help="any other setting; may repeat")

    evaluate = commands.add_parser("eval", help="play agents or bots in the scenarios")
    evaluate.add_argument("id", help=ID_HELP)
    evaluate.add_argument(
        "--agent",
        action="append",
        required=True,
        metavar="NAME_OR_DIR",
        help="a shipped agent, a run's folder or a bot; repeat it for cross-play",
    )
    evaluate.add_argument("--scenario", action="append", help="only this scenario; may repeat")
    evaluate.add_argument("--seed", type=int, help="the first game's (default: the scenarios' own)")
    evaluate.add_argument("--threads", type=int, default=2, help="default: 2")
    evaluate.add_argument(
        "--best-response",
        type=_count,
        nargs="?",
        const=True,
        default=0,
        metavar="STEPS",
        help="train a fresh attacker against each role (default: about five minutes' worth)",
    )
    evaluate.add_argument("--no-random-play", action="store_true", help="leave out that column")
    evaluate.add_argument("--json", action="store_true", help="print JSON in place of the tables")
    evaluate.add_argument(
        "--out", type=Path, metavar="DIR", help="write the JSON and the plots here"
    )

    for command in (train, evaluate):
        command.add_argument("--games", type=_count, help="evaluate on this many games a scenario")
        command.add_argument("--config", **assignments, help="a keyword of the game; may repeat")

    bench = commands.add_parser("bench", help="time the batches beside a copy of their output")
    bench.add_argument("id", nargs="*", help="default: every game")
    bench.add_argument("--games", type=_count, default=4096, help="default: 4096")
    bench.add_argument("--threads", type=int, default=1, help="default: 1")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    name = f"cogzoo {arguments.command}"
    missing = [module for module in TRAIN_EXTRA if find_spec(module) is None]
    if missing and arguments.command != "bench":
        advice = 'install the extra "train": in a clone of cogzoo, pip install ".[train]"'
        print(f"{name}: {', '.join(missing)} not found; {advice} (cogzoo[train])", file=sys.stderr)
        return 1
    try:
        import_module(f".{arguments.command}", __package__).run(arguments)
    except (ValueError, OSError, ImportError, MemoryError) as error:
        print(f"{name}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(f"{name}: interrupted", file=sys.stderr)
        return 130
    return 0
