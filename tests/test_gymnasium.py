"""One seat as a Gymnasium env, alone and in a vector. Warnings are errors."""

import copy
import pickle
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from play import LastLegal, legal, short

from cogzoo.envs import make_batch
from cogzoo.envs.game import GAMES
from cogzoo.wrappers import Lineup, SeatEnv, SeatVectorEnv, register_seat

every_seat = pytest.mark.parametrize(
    ("id", "role"), [(id, role) for id, game in GAMES.items() for role in game.roles]
)
bots_or_agents = pytest.mark.parametrize("opponents", [None, LastLegal()], ids=["bots", "agents"])


def make(id, **keywords):
    return gymnasium.make(f"cogzoo.wrappers:cogzoo/{id}-v0", **keywords)


def make_vec(id, num_envs, **keywords):
    return gymnasium.make_vec(f"cogzoo.wrappers:cogzoo/{id}-v0", num_envs, **keywords)


def play(env, seed):
    """Each step's observation and reward, to the end of one game."""
    observation, info = env.reset(seed=seed)
    observations, rewards, ended = [observation], [], False
    while not ended:
        assert np.array_equal(env.action_masks(), info["action_mask"])
        action = LastLegal().act(observation, info["action_mask"])
        observation, reward, terminated, truncated, info = env.step(action)
        observations.append(observation)
        rewards.append(reward)
        ended = terminated or truncated
    return observations, rewards


@every_seat
@bots_or_agents
def test_gymnasiums_checker_passes(id, role, opponents, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")  # It tries every render mode.
    check_env(make(id, role=role, opponents=opponents))


@every_seat
def test_sb3s_checker_passes_and_maskable_ppo_finds_the_masks(id, role):
    contrib = pytest.importorskip("sb3_contrib")
    from stable_baselines3.common.env_checker import check_env

    check_env(make(id, role=role))
    model = contrib.MaskablePPO("MlpPolicy", make(id, role=role), n_steps=16, batch_size=16)
    buffer = model.learn(16).rollout_buffer
    masks = buffer.action_masks.reshape(16, -1)
    assert masks[range(16), buffer.actions.astype(int).ravel()].all()
    assert not masks.all()


@every_seat
def test_the_seat_has_its_role_and_its_score_in_the_game_of_its_seed(id, role):
    env = make(id, role=role, opponents=LastLegal(), **short(id))
    twin = make_batch(id, autoreset=False, **short(id))
    for seed in range(4):
        observations, rewards = play(env, seed)
        step = twin.reset(seed)
        assert GAMES[id].roles[step.role[0, env.seat]] == role
        for observation in observations:
            assert np.array_equal(observation, step.observation[0, env.seat])
            step = twin.step(LastLegal().act(step.observation, step.action_mask))
        assert env.result == twin.finished().results()[0]
        assert sum(rewards) == pytest.approx(env.result.scores[env.seat])


@pytest.mark.parametrize(
    ("opponents", "saboteur"),
    [(None, "gossip"), ("mimic", "mimic"), ({"saboteur": "late"}, "late")],
)
def test_bots_play_every_other_seat(opponents, saboteur):
    env = make("rumor", opponents=opponents)
    for seed in range(5):
        play(env, seed)
        teammates = [
            seat
            for seat, role in enumerate(env.result.roles)
            if role == "honest" and seat != env.seat
        ]
        bots = {"saboteur": saboteur} | dict.fromkeys(teammates, "gossip")
        twin = make_batch("rumor", bots=bots, autoreset=False)
        step = twin.reset(seed)
        while not step.terminated[0]:
            step = twin.step(LastLegal().act(step.observation, step.action_mask))
        assert env.result == twin.finished().results()[0]


@bots_or_agents
def test_the_seats_number_hints_at_no_other_role(opponents):
    envs = make_vec("hidden_agenda_plan", 20_000, role="crew", opponents=opponents)
    envs.reset(seed=0)
    impostors = envs.batch.reset(0).role.argmax(axis=1)
    pairs = np.bincount(5 * envs.seats + impostors, minlength=25).reshape(5, 5)
    assert not pairs.diagonal().any()
    assert pairs[~np.eye(5, dtype=bool)] == pytest.approx(1000, abs=130)  # four deviations


@every_seat
@pytest.mark.parametrize("max_cycles", [4, None])
def test_the_vector_plays_what_single_envs_play(id, role, max_cycles):
    keywords = {"role": role, "max_cycles": max_cycles, **short(id)}
    envs, env = make_vec(id, 3, **keywords), make(id, **keywords)
    assert isinstance(envs, SeatVectorEnv)
    assert getattr(mode := envs.metadata["autoreset_mode"], "value", mode) == "SameStep"
    observations, infos = envs.reset(seed=5)
    steps, seeds = [(observations, None, None, None, infos)], [envs.batch.seeds]
    while sum(step[2][0] or step[3][0] for step in steps[1:]) < 3:
        assert np.array_equal(envs.action_masks(), steps[-1][-1]["action_mask"])
        steps.append(envs.step(LastLegal().act(None, envs.action_masks())))
        seeds.append(envs.batch.seeds)
    assert seeds[0].tolist() == [5, 6, 7]
    seen, info = env.reset(seed=5)  # Slot 0 and a single env go on to the same later games.
    for observations, rewards, terminations, truncations, infos in steps[1:]:
        seen, *outcome, info = env.step(LastLegal().act(seen, info["action_mask"]))
        assert outcome == [rewards[0], terminations[0], truncations[0]]
        if any(outcome[1:]):
            assert np.array_equal(infos["_final_obs"], terminations | truncations)
            assert np.array_equal(infos["final_obs"][0], seen)
            seen, info = env.reset()
        assert observations in envs.observation_space
        assert np.array_equal(observations[0], seen)


@bots_or_agents
def test_every_slot_is_paid_the_score_of_the_seat_that_it_had(opponents):
    envs = make_vec("hidden_agenda_plan", 16, opponents=opponents, **short("hidden_agenda_plan"))
    envs.reset(seed=0)
    rng, endings = np.random.default_rng(0), 0
    while endings < 100:
        seats = envs.seats
        _, rewards, terminations, _, infos = envs.step(legal(envs.action_masks(), rng))
        for slot in terminations.nonzero()[0]:
            finished, endings = envs.batch.finished(slot), endings + 1
            assert finished.roles[0, seats[slot]] == 0
            assert rewards[slot] == finished.scores[0, seats[slot]]
            assert np.array_equal(infos["final_obs"][slot], finished.observation()[0, seats[slot]])


class Paying:
    """A wrapped batch, with a reward in every step."""

    def __init__(self, batch):
        self.batch = batch

    def __getattr__(self, name):
        return getattr(self.batch, name)

    def step(self, actions, out=None):
        step = self.batch.step(actions, out)
        return step._replace(reward=step.reward + 1)


def test_wrapped_batches_are_taken_with_their_rewards():
    env = SeatEnv(Paying(make_batch("rumor", autoreset=False)))
    assert set(play(env, 0)[1][:-1]) == {1}
    envs = SeatVectorEnv(Paying(make_batch("rumor", 2)), "saboteur")
    envs.reset()
    assert envs.step([0, 0])[1].tolist() == [1, 1]


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_render_is_the_batchs(mode):
    env, envs = make("rumor", render_mode=mode), make_vec("rumor", 2, render_mode=mode)
    env.reset(seed=1)
    envs.reset(seed=0)
    assert np.array_equal(env.render(), envs.batch.render(1))
    assert np.array_equal(env.render(), envs.render()[1])


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_continues_the_game(clone):
    env = make("rumor")
    env.reset(seed=0)
    env.step(0)
    assert np.array_equal(clone(env).step(1)[0], env.step(1)[0])


def test_a_users_own_game_can_be_registered(monkeypatch):
    monkeypatch.setitem(GAMES, "mine", replace(GAMES["rumor"], id="mine"))
    register_seat("mine")
    try:
        assert make("mine").batch.game.id == make_vec("mine", 2).batch.game.id == "mine"
    finally:
        del gymnasium.registry["cogzoo/mine-v0"]


def started(env):
    env.reset(seed=0)
    return env


def ended(env):
    play(env, 0)
    return env


def with_no_open_seat():
    return SeatVectorEnv(Lineup(make_batch("rumor"), {"honest": LastLegal()}))


@pytest.mark.parametrize(
    ("mistake", "error", "words"),
    [
        (lambda: make("rumor", role="crew"), ValueError, "'honest', 'saboteur', not 'crew'"),
        (lambda: make("rumor", opponents="rumor/champion"), ValueError, "one of 'gossip'"),
        (lambda: make("rumor", opponents={3: "gossip"}), ValueError, "a key of opponents"),
        (lambda: make("rumor", opponents={"honest": "mimic"}), ValueError, "not 'mimic'"),
        (lambda: make("rumor", opponents=3), TypeError, "a method act"),
        (lambda: make("rumor", bots={"saboteur": "mimic"}), ValueError, "as opponents="),
        (lambda: make("rumor", round=3), ValueError, "rounds"),
        (lambda: SeatEnv(make_batch("rumor")), ValueError, "autoreset=False"),
        (lambda: SeatVectorEnv(make_batch("rumor"), rounds=3), ValueError, "not with a batch"),
        (lambda: with_no_open_seat().reset(), ValueError, "no honest seat"),
        (lambda: make("rumor").step(0), RuntimeError, "call reset"),
        (lambda: make_vec("rumor", 2).action_masks(), RuntimeError, "call reset"),
        (lambda: ended(make("rumor")).step(0), RuntimeError, "game is over"),
        (lambda: started(make("rumor")).step(14), ValueError, "from 0 to 13, not 14"),
        (lambda: started(make("rumor")).step(1.0), ValueError, "from 0 to 13, not 1.0"),
        (lambda: started(make_vec("rumor", 2)).step([0]), ValueError, r"shape \(2,\)"),
        (lambda: started(make_vec("rumor", 2)).step([0, 14]), ValueError, "from 0 to 13, not 14"),
        (lambda: make_vec("rumor", 2).reset(options={"reset_mask": 1}), ValueError, "reset_mask"),
    ],
)
def test_mistakes_are_named(mistake, error, words):
    with pytest.raises(error, match=words):
        mistake()


def test_a_refused_action_leaves_the_vector_playable():
    envs, twin = started(make_vec("rumor", 2)), started(make_vec("rumor", 2))
    with pytest.raises(ValueError, match="not 99"):
        envs.step([0, 99])
    assert np.array_equal(envs.step([1, 1])[0], twin.step([1, 1])[0])
