"""The rules' words, each with the number that compiled code knows it by."""

ALIASES = (
    *("Sprocket", "Gizmo", "Ratchet", "Widget", "Bolt"),
    *("Piston", "Flywheel", "Rivet", "Tinker", "Gasket"),
)
SEATS = len(ALIASES)
EVERYONE = (1 << SEATS) - 1
MAX_DEGREE = SEATS - 1
MAX_EDGES = 20
MIN_ROUNDS, MAX_ROUNDS = 3, 6
PROPOSITIONS = 8

ROLES = ("honest", "saboteur")
HONEST, SABOTEUR = range(2)

SIDES = ("A", "B")
A, B, NONE = range(3)

TOPOLOGIES = ("ring", "smallworld", "clusters", "hub")
RING, SMALLWORLD, CLUSTERS, HUB = range(4)
UNPINNED = -1

# A message is empty, words that carry no token, or FIRST_TOKEN + a token.
EMPTY, WORDS, FIRST_TOKEN = range(3)
