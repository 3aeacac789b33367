"""The other libraries' side of `speed.py`, which runs this in environments of their own.

It answers one JSON request per line. Each peer gets the fastest plain objective that its interface
allows: one `cdist` per solution, one per population, or a function that JAX compiles.
"""

import json
import sys
from importlib.metadata import version
from time import perf_counter

import numpy as np
from scipy.spatial.distance import cdist


class Task:
    def __init__(self, file: str, k: int) -> None:
        self.X = np.load(file)
        self.k = k
        self.evaluations = 0
        self.timings: dict[str, float] = {}  # from a peer that times itself
        self.lower, self.upper = np.tile(self.X.min(axis=0), k), np.tile(self.X.max(axis=0), k)
        self.upper = np.where(self.upper > self.lower, self.upper, self.lower + 1e-9)

    def one(self, x: np.ndarray) -> float:
        self.evaluations += 1
        return np.sqrt(cdist(x.reshape(self.k, -1), self.X, "sqeuclidean").min(axis=0)).sum()

    def many(self, population: np.ndarray) -> np.ndarray:
        self.evaluations += len(population)
        squares = cdist(np.reshape(population, (-1, self.X.shape[1])), self.X, "sqeuclidean")
        return np.sqrt(squares.reshape(len(population), self.k, -1).min(axis=1)).sum(axis=1)


def mealpy(task: Task, seed: int, name: str, agents: int, iterations: int) -> float:
    from mealpy import GA, GOA, FloatVar, SSpiderO

    kind = {"goa": GOA.OriginalGOA, "sso": SSpiderO.OriginalSSpiderO, "ga": GA.BaseGA}[name]
    problem = {"obj_func": task.one, "bounds": FloatVar(task.lower, task.upper), "log_to": None}
    model = kind(epoch=iterations, pop_size=agents)
    return model.solve(problem | {"minmax": "min"}, seed=seed).target.fitness


def niapy(task: Task, seed: int, name: str, agents: int, iterations: int) -> float:
    from niapy.algorithms.basic import ArtificialBeeColonyAlgorithm
    from niapy.problems import Problem
    from niapy.task import Task as NiaTask

    class Clustering(Problem):
        _evaluate = staticmethod(task.one)

    model = ArtificialBeeColonyAlgorithm(population_size=2 * agents, seed=seed)  # two to a source
    problem = Clustering(len(task.lower), task.lower, task.upper)
    return model.run(NiaTask(problem=problem, max_iters=iterations))[1]


def pyswarms(task: Task, seed: int, name: str, agents: int, iterations: int) -> float:
    from pyswarms.single import GlobalBestPSO

    np.random.seed(seed)  # noqa: NPY002 (it has no other seed)
    options, bounds = {"w": 0.72, "c1": 1.49, "c2": 1.49}, (task.lower, task.upper)
    swarm = GlobalBestPSO(agents, len(task.lower), options, bounds, bh_strategy="nearest")
    return swarm.optimize(task.many, iterations, verbose=False)[0]


def evosax(task: Task, seed: int, name: str, agents: int, iterations: int, runs: int) -> float:
    """Its PSO from rows of the data, compiled whole. `name` is the precision."""
    import jax
    import jax.numpy as jnp
    from evosax.algorithms import PSO

    jax.config.update("jax_enable_x64", name == "float64")
    X = jnp.asarray(task.X - task.X.mean(axis=0), dtype=name)
    lower, upper = X.min(axis=0), X.max(axis=0)

    def by_subtraction(Z):
        return jnp.sqrt(((Z[:, :, None] - X) ** 2).sum(axis=3).min(axis=1)).sum(axis=1)

    def by_product(Z):
        squares = (Z * Z).sum(axis=2)[..., None] - 2 * Z @ X.T
        return jnp.sqrt(jnp.abs(squares.min(axis=1) + (X * X).sum(axis=1))).sum(axis=1)

    def compiled(cost):
        swarm = PSO(agents, X[: task.k])
        rates = swarm.default_params.replace(
            inertia_coeff=0.72, cognitive_coeff=1.49, social_coeff=1.49
        )

        def step(state, key):
            Z, state = swarm.ask(key, state, rates)
            Z = Z.clip(lower, upper)
            return swarm.tell(key, Z, cost(Z), state, rates)[0], None

        def run(seed):
            keys = jax.random.split(jax.random.key(seed), iterations + 1)
            Z = X[jax.random.randint(keys[0], (agents, task.k), 0, len(X))]
            state = swarm.init(keys[0], Z, cost(Z), rates)
            return jax.lax.scan(step, state, keys[1:])[0].best_fitness

        return jax.jit(run)

    def timed(run, seed):
        started = perf_counter()
        objective = float(run(seed))
        return perf_counter() - started, objective

    # The first run compiles. The second chooses the objective, and only the faster one goes on.
    # On data as large as digits, subtraction is far the slower and is not tried.
    costs = [by_product] if X.size * task.k > 1e6 else [by_product, by_subtraction]
    both = {run: [timed(run, 0), timed(run, 1)] for run in map(compiled, costs)}
    run = min(both, key=lambda run: both[run][1][0])
    seconds, objectives = np.array(both[run] + [timed(run, seed) for seed in range(2, runs)]).T
    task.timings = {"seconds": np.median(seconds[1:]), "all_seconds": seconds.sum()}
    task.evaluations = agents * (iterations + 1)
    return np.median(objectives)


def kmedoids(task: Task, seed: int, target: float, time_limit: float) -> float:
    """FasterPAM, then Weiszfeld steps; again from another start until the target is met."""
    from kmedoids import fasterpam

    deadline, best = perf_counter() + time_limit, np.inf
    X, rng = task.X, np.random.default_rng(seed)
    centered = (X - X.mean(axis=0)).astype(np.float32)  # all distances, by the fastest way
    distances, norms = -2 * centered @ centered.T, (centered**2).sum(axis=1)
    distances += norms
    distances += norms[:, None]
    np.sqrt(np.abs(distances, out=distances), out=distances)
    np.fill_diagonal(distances, 0)
    while best > target and perf_counter() < deadline:
        start = rng.choice(len(X), task.k, replace=False)
        centers, last = X[fasterpam(distances, start, n_cpu=1).medoids], np.inf
        while best > target and perf_counter() < deadline:
            to_centers = cdist(centers, X)
            nearest = to_centers.min(axis=0)
            cost = nearest.sum()
            best = min(best, cost)
            if abs(cost - last) < 1e-9 * cost:  # the step off a medoid may go uphill
                break
            weights = (to_centers == nearest) / np.where(nearest > 0, nearest, np.inf)
            total = weights.sum(axis=1, keepdims=True)
            centers = np.divide(weights @ X, total, out=centers, where=total > 0)
            last = cost
    return best


if __name__ == "__main__":
    answers, sys.stdout = sys.stdout, sys.stderr  # some peers print
    for line in sys.stdin:
        request = json.loads(line)
        library, task = request.pop("library"), Task(request.pop("file"), request.pop("k"))
        started = perf_counter()
        objective = float(globals()[library](task, **request))
        answer = {"seconds": perf_counter() - started, "objective": objective}
        answer |= {"evaluations": task.evaluations, "version": version(library)} | task.timings
        print(json.dumps(answer), file=answers, flush=True)
