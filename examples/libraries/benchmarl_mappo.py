"""MAPPO self-play in BenchMARL. Any of its algorithms for discrete actions takes the same task."""

import argparse
from pathlib import Path

from benchmarl.algorithms import MappoConfig
from benchmarl.experiment import Experiment, ExperimentConfig
from benchmarl.models.mlp import MlpConfig

from cogzoo.wrappers.benchmarl import GameTask

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("game", choices=["rumor", "hidden_agenda_plan"])
parser.add_argument("--iterations", type=int, default=30)
args = parser.parse_args()

config = ExperimentConfig.get_from_yaml()
config.max_n_iters, config.max_n_frames = args.iterations, None
config.on_policy_n_envs_per_worker = 64
config.on_policy_collected_frames_per_batch = 2048
config.on_policy_minibatch_size = 256
config.on_policy_n_minibatch_iters = 2
config.lr, config.gamma = 2e-3, 1.0
config.evaluation_interval = 10 * 2048
config.loggers, config.save_folder = ["csv"], "runs"
Path(config.save_folder).mkdir(exist_ok=True)

algorithm = MappoConfig.get_from_yaml()
algorithm.share_param_critic = False  # The sides are opposed, so one value cannot serve all seats.
model = MlpConfig.get_from_yaml()
model.num_cells = [64, 64]

experiment = Experiment(
    task=GameTask(args.game, max_cycles=200),  # longer than any of these games
    algorithm_config=algorithm,
    model_config=model,
    seed=0,
    config=config,
)
experiment.run()
