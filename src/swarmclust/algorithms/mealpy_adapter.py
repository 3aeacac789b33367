"""Any optimizer of the mealpy library, named as "mealpy:OriginalGWO". mealpy is no dependency."""

from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from inspect import signature
from math import ceil, inf
from typing import Any

import numpy as np
from numpy.random import Generator

from swarmclust.checks import Array, check_name
from swarmclust.problem import Problem, budget_of

MEALPY = "mealpy:"
MOST_EPOCHS = 100_000  # mealpy's own limit
PILOT_EPOCHS = 10


def import_mealpy() -> Any:
    try:
        return import_module("mealpy")
    except ModuleNotFoundError as error:
        raise ValueError(f"{error}. Install it with: pip install mealpy==3.0.2") from None


@cache
def optimizer_class(name: str) -> type:
    """An algorithm class for the optimizer of this name."""
    optimizers = import_mealpy().get_all_optimizers(verbose=False)
    check_name("optimizer of mealpy", name, optimizers)
    return type(name, (Mealpy,), {"optimizer": optimizers[name]})


class Mealpy:
    """It takes the optimizer's own keywords, with `agents` as another name for `pop_size`."""

    optimizer: Any

    def __init__(self, **settings: Any) -> None:
        self.settings = {
            item.name: item.default
            for item in signature(self.optimizer).parameters.values()
            if item.default is not item.empty and item.name != "epoch"  # the budget sets that
        }
        if {"agents", "pop_size"} <= settings.keys():
            raise ValueError("Give either agents or pop_size, which are the same.")
        for key, value in settings.items():  # mealpy itself would ignore a misspelled one
            check_name("parameter", key, ["agents", *self.settings])
            self.settings["pop_size" if key == "agents" else key] = value
        self.optimizer(**self.settings)  # which checks their values

    def search(self, problem: Problem, rng: Generator) -> Iterator[None]:
        """Some optimizers draw from NumPy's global generator, so that is seeded for the run."""
        seed = int(rng.integers(2**32))
        callers_state = np.random.get_state()  # noqa: NPY002
        np.random.seed(seed)  # noqa: NPY002
        try:
            yield from self._solve(problem, rng, seed)
        finally:
            np.random.set_state(callers_state)  # noqa: NPY002

    def _solve(self, problem: Problem, rng: Generator, seed: int) -> Iterator[None]:
        """The steps of mealpy's `Optimizer.solve`, with a yield after each epoch."""
        model = self._model(self._epochs(problem))
        model.check_problem(_task(problem.function, problem), seed)
        model.check_mode_and_workers("single", None)
        model.initialize_variables()
        population = problem.population(model.pop_size, rng)
        model.before_initialization(population.reshape(model.pop_size, -1))
        model.initialization()
        model.after_initialization()
        model.before_main_loop()
        yield
        for epoch in range(1, model.epoch + 1):
            model.evolve(epoch)
            ranked, model.g_best = model.update_global_best_agent(model.pop)
            if model.sort_flag:
                model.pop = ranked
            model.track_optimize_step(model.pop, epoch, 0.0)
            # `problem.best` leaves out a solution with an empty cluster, which mealpy may prefer.
            preferred = model.g_best.target.fitness < problem.best_cost * (1 - 1e-9)
            problem.answer = model.g_best.solution if preferred else None
            yield

    def _model(self, epochs: int) -> Any:
        model = self.optimizer(**self.settings)
        model.epoch = epochs  # afterwards, since some refuse their own defaults with few epochs
        return model

    def _epochs(self, problem: Problem) -> int:
        """As many as the budget allows, since most optimizers pace themselves by epoch / epochs.

        What an epoch costs is counted in a short run on a sphere function, which sees no data.
        """
        epochs = min(budget_of(problem).max_iterations, MOST_EPOCHS)
        if problem.remaining == inf:
            return int(epochs)
        pilot = self._model(PILOT_EPOCHS)
        pilot.solve(_task(lambda x: float(x @ x), problem), seed=0)
        per_epoch = max(1, pilot.nfe_counter - 1 - pilot.pop_size) / PILOT_EPOCHS
        affordable = ceil((problem.remaining - pilot.pop_size) / per_epoch)
        return int(min(epochs, max(1, affordable)))


def _task(function: Callable[[Array], Any], problem: Problem) -> dict[str, Any]:
    lower, upper = np.transpose(problem.bounds)
    box = import_mealpy().FloatVar(lb=lower, ub=upper)
    return {"obj_func": function, "bounds": box, "minmax": "min", "log_to": None}
