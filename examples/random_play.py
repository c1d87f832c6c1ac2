"""Random legal play through the parallel API: python examples/random_play.py"""

from cogzoo.envs import hidden_agenda_v0
from cogzoo.wrappers import PlanStep

env = PlanStep(hidden_agenda_v0.parallel_env(render_mode="ansi"))
observations, infos = env.reset(seed=0)
while env.agents:
    actions = {
        agent: env.action_space(agent).sample(observations[agent]["action_mask"])
        for agent in env.agents
    }
    observations, rewards, terminations, truncations, infos = env.step(actions)

print(env.render())
print(env.unwrapped.result)
