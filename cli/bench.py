"""`cogzoo bench`"""

from argparse import Namespace
from functools import partial

from ..envs import make_batch
from ..envs.game import GAMES
from .timing import Script, in_turns

STEPS, ROUNDS = 60, 7
LINE = "{:<20} {:>14} {:>13} {:>9} {:>9} {:>8}"


def run(arguments: Namespace) -> None:
    ids = arguments.id or list(GAMES)
    batches = [make_batch(id, arguments.games, threads=arguments.threads) for id in ids]
    print(f"{arguments.games:,} games, threads={arguments.threads}, random legal actions, out=")
    print(
        LINE.format("id", "agent-steps/s", "bytes a seat", "step ms", "copy ms", "x copy"),
        flush=True,
    )
    for batch in batches:
        script, seats = Script(batch, STEPS), batch.num_games * batch.num_seats
        step, copy = in_turns(
            ROUNDS,
            step=partial(script.seconds, script.step_into_out),
            copy=partial(script.seconds, script.copy_output),
        ).values()
        figures = (
            f"{seats / step:,.0f}",
            script.bytes // seats,
            f"{step * 1e3:.3f}",
            f"{copy * 1e3:.3f}",
        )
        print(LINE.format(batch.game.id, *figures, f"{step / copy:.2f}"), flush=True)
