"""Maps, propositions and trained agents, read with `importlib.resources`."""
