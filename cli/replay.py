"""`cogzoo replay`"""

from argparse import Namespace

from ..envs import load_replay


def run(arguments: Namespace) -> None:
    outputs = [path for path in (arguments.html, arguments.gif) if path]
    if len({path.resolve() for path in (arguments.file, *outputs)}) <= len(outputs):
        raise ValueError("the replay, --html and --gif must all be different files")
    if arguments.seat is not None and not arguments.gif:
        raise ValueError("--seat goes with --gif; a page holds every view")
    replay = load_replay(arguments.file)
    if arguments.gif:
        replay.save_gif(arguments.gif, arguments.seat)
    if arguments.html:
        replay.save_html(arguments.html)
    print("\n".join(f"Wrote {path}" for path in outputs) or replay.story())
