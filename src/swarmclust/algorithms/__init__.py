"""The algorithms by name, and each paper's settings for them.

An algorithm is any object with `search(problem, rng)`. It may also have `iterations` (its usual
number), `scoring`, and `finish(problem, rng)` with the `final_share` of the budget kept for it.
"""

import inspect
from typing import Any

from swarmclust.algorithms.aco import AntColony
from swarmclust.algorithms.bee_colony import BeeColony, KMeansBeeColony
from swarmclust.algorithms.genetic import EnhancedGenetic, KMeansGenetic
from swarmclust.algorithms.goa import Grasshopper, GrasshopperLocalSearch
from swarmclust.algorithms.ibco import ImprovedBees, KMeansImprovedBees
from swarmclust.algorithms.k_nm_pso import SimplexSwarm
from swarmclust.algorithms.kmeans import KMeans
from swarmclust.algorithms.kmedian import KMedian
from swarmclust.algorithms.local_search import LocalSearch
from swarmclust.algorithms.mealpy_adapter import MEALPY, optimizer_class
from swarmclust.algorithms.parameters import check_parameters, takes
from swarmclust.algorithms.pso import KMeansParticleSwarm, ParticleSwarm
from swarmclust.algorithms.settings import split_settings
from swarmclust.algorithms.sso import SocialSpider
from swarmclust.algorithms.sso_hybrids import Integrated, Interleaved, SpidersThenKMeans
from swarmclust.algorithms.user_file import load_class
from swarmclust.checks import check_name
from swarmclust.problem import STARTS

ALGORITHMS: dict[str, type] = {
    "kmedian": KMedian,
    "goa": Grasshopper,
    "goa-ls": GrasshopperLocalSearch,
    "ls": LocalSearch,
    "sso": SocialSpider,
    "ssokc": SpidersThenKMeans,
    "issokc": Integrated,
    "ilssokc": Interleaved,
    "kmeans": KMeans,
    "pso": ParticleSwarm,
    "kpso": KMeansParticleSwarm,
    "k-nm-pso": SimplexSwarm,
    "aco": AntColony,
    "abc": BeeColony,
    "kabc": KMeansBeeColony,
    "ega": EnhancedGenetic,
    "kga": KMeansGenetic,
    "ibco": ImprovedBees,
    "ikibco": KMeansImprovedBees,
}

# Our designs under a published name: the two papers give too little to rebuild the originals.
RECONSTRUCTIONS = ("pso", "kpso", "k-nm-pso", "aco", "abc", "kabc", "ega", "kga", "ibco", "ikibco")

# A preset lists only what differs from an algorithm's defaults.
_LITERAL_SSO = {
    "fitness": "mean_cluster",
    "distance_scale": "none",
    "attractor": "current_best",
    "noise": None,
}
_TABLE_10_PSO = {
    name: getattr(KMeansParticleSwarm, name)
    for name in ("agents", "inertia", "cognitive", "social", "max_velocity", "iterations")
}
PRESETS: dict[str, dict[str, dict[str, Any]]] = {
    "goa-paper": {name: {"centers": "mean"} for name in ("pso", "k-nm-pso", "abc")},
    "sso-paper": {"pso": _TABLE_10_PSO},
    "literal": {
        "goa-ls": {"max_sweeps": 1},
        **dict.fromkeys(("sso", "ssokc", "issokc", "ilssokc"), _LITERAL_SSO),
    },
}

USUAL_ITERATIONS = 200  # for an algorithm that names no number of its own


def build(
    algorithm: Any, dimension: int, preset: str | None, parameters: dict[str, Any]
) -> tuple[Any, int]:
    """Make an algorithm from checked parameters, and find its usual number of iterations."""
    if isinstance(algorithm, str):
        algorithm, parameters = split_settings(algorithm, parameters)
    settings: dict[str, Any] = {}
    if preset is not None:
        check_name("preset", preset, PRESETS)
        if isinstance(algorithm, str):
            settings |= PRESETS[preset].get(algorithm, {})
    iterations = settings.pop("iterations", None)
    if isinstance(algorithm, str) and algorithm.startswith(MEALPY):
        algorithm = optimizer_class(algorithm.removeprefix(MEALPY))
    elif isinstance(algorithm, str) and ".py" in algorithm:
        algorithm = load_class(algorithm)
    elif isinstance(algorithm, str):
        check_name("algorithm", algorithm, ALGORITHMS)
        algorithm = ALGORITHMS[algorithm]
    if not callable(getattr(algorithm, "search", None)):
        raise ValueError(f"{algorithm!r} is not an algorithm: it has no search(problem, rng).")
    settings |= parameters
    if "start" in settings and not takes(algorithm, "start"):  # it reaches `problem.population`
        check_name("start", settings.pop("start"), STARTS)
    if inspect.isclass(algorithm):
        algorithm = algorithm(**check_parameters(algorithm, settings))
    elif settings:
        raise ValueError(f"An algorithm object takes no parameters, got {', '.join(settings)}.")
    usual: Any = iterations or getattr(algorithm, "iterations", USUAL_ITERATIONS)
    return algorithm, usual(dimension) if callable(usual) else usual
