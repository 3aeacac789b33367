"""The other libraries' side of `speed.py`, which runs this in environments of their own.

It answers one JSON request per line. Each peer gets the fastest plain objective that its interface
allows: one `cdist` per solution, or one per population where it takes a population.
"""

import json
import sys
from importlib.metadata import version
from time import perf_counter

import numpy as np
from scipy.spatial.distance import cdist


class Task:
    def __init__(self, file: str, k: int) -> None:
        self.X, self.k, self.evaluations = np.load(file), k, 0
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
    from mealpy import ABC, GA, GOA, FloatVar, SSpiderO

    kinds = {"goa": GOA.OriginalGOA, "sso": SSpiderO.OriginalSSpiderO}
    kind = (kinds | {"abc": ABC.OriginalABC, "ga": GA.BaseGA})[name]
    problem = {"obj_func": task.one, "bounds": FloatVar(task.lower, task.upper), "log_to": None}
    model = kind(epoch=iterations, pop_size=agents)
    return model.solve(problem | {"minmax": "min"}, seed=seed).target.fitness


def niapy(task: Task, seed: int, name: str, agents: int, iterations: int) -> float:
    from niapy.algorithms.basic import ArtificialBeeColonyAlgorithm, GeneticAlgorithm
    from niapy.problems import Problem
    from niapy.task import Task as NiaTask

    class Clustering(Problem):
        _evaluate = staticmethod(task.one)

    if name == "abc":  # it counts bees, two to a food source
        model = ArtificialBeeColonyAlgorithm(population_size=2 * agents, seed=seed)
    else:
        model = GeneticAlgorithm(population_size=agents, seed=seed)
    problem = Clustering(len(task.lower), task.lower, task.upper)
    return model.run(NiaTask(problem=problem, max_iters=iterations))[1]


def pyswarms(task: Task, seed: int, name: str, agents: int, iterations: int) -> float:
    from pyswarms.single import GlobalBestPSO

    np.random.seed(seed)  # noqa: NPY002 (it has no other seed)
    options, bounds = {"w": 0.72, "c1": 1.49, "c2": 1.49}, (task.lower, task.upper)
    swarm = GlobalBestPSO(agents, len(task.lower), options, bounds, bh_strategy="nearest")
    return swarm.optimize(task.many, iterations, verbose=False)[0]


def cma(task: Task, seed: int, target: float, time_limit: float) -> float:
    """Restarts from random rows with a doubling population (IPOP), in units of each range."""
    from cma import CMAEvolutionStrategy

    rng, best, deadline = np.random.default_rng(seed), np.inf, perf_counter() + time_limit
    options = {"verbose": -9, "CMA_stds": task.upper - task.lower, "tolfun": 1e-6 * target}
    size = 4 + int(3 * np.log(len(task.lower)))
    while True:
        start = task.X[rng.choice(len(task.X), task.k, replace=False)].ravel()
        search = CMAEvolutionStrategy(
            start, 0.15, options | {"popsize": size, "seed": int(rng.integers(1, 2**31))}
        )
        while not search.stop():
            population = search.ask()
            costs = task.many(np.array(population))
            best = min(best, costs.min())
            if best <= target or perf_counter() > deadline:
                return best
            search.tell(population, costs.tolist())
        size *= 2


if __name__ == "__main__":
    answers, sys.stdout = sys.stdout, sys.stderr  # some peers print
    for line in sys.stdin:
        request = json.loads(line)
        library, task = request.pop("library"), Task(request.pop("file"), request.pop("k"))
        started = perf_counter()
        objective = float(globals()[library](task, **request))
        answer = {"seconds": perf_counter() - started, "objective": objective}
        answer |= {"evaluations": task.evaluations, "version": version(library)}
        print(json.dumps(answer), file=answers, flush=True)
