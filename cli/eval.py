"""`cogzoo eval`"""

import json
from argparse import Namespace

from ..training.evaluation import SCENARIO_SEED, evaluate


def run(arguments: Namespace) -> None:
    if arguments.out and arguments.out.is_file():
        raise NotADirectoryError(f"--out must be a folder, and {arguments.out} is a file")
    report = evaluate(
        arguments.id,
        arguments.agent,
        scenarios=arguments.scenario,
        games=arguments.games,
        seed=SCENARIO_SEED if arguments.seed is None else arguments.seed,
        best_response=arguments.best_response,
        random_play=not arguments.no_random_play,
        threads=arguments.threads,
        config=dict(arguments.config) or None,
    )
    print(json.dumps(report.as_dict()) if arguments.json else report)
    if arguments.out:
        report.save(arguments.out)
