"""Any optimizer of the mealpy library, named as "mealpy:OriginalGWO". mealpy is no dependency."""

from collections.abc import Callable, Iterator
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


class Mealpy:
    """It takes the optimizer's own keywords, with `agents` as another name for `pop_size`."""

    def __init__(self, name: str, settings: dict[str, Any]) -> None:
        optimizers = import_mealpy().get_all_optimizers(verbose=False)
        check_name("optimizer of mealpy", name, optimizers)
        self.optimizer = optimizers[name]
        self.settings = {
            item.name: item.default
            for item in signature(self.optimizer).parameters.values()
            if item.default is not item.empty and item.name != "epoch"  # the budget sets that
        }
        if {"agents", "pop_size"} <= settings.keys():
            raise ValueError(f"Give {name} either agents or pop_size, which are the same.")
        for key, value in settings.items():  # mealpy itself would ignore a misspelled one
            check_name(f"parameter of {name}", key, ["agents", *self.settings])
            self.settings["pop_size" if key == "agents" else key] = value

    def search(self, problem: Problem, rng: Generator) -> Iterator[None]:
        """The steps of mealpy's `Optimizer.solve`, with a yield after each epoch."""
        seed = int(rng.integers(2**32))
        np.random.seed(seed)  # noqa: NPY002  # some optimizers draw from the global generator
        model = self.optimizer(epoch=self._epochs(problem), **self.settings)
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
            yield

    def _epochs(self, problem: Problem) -> int:
        """As many as the budget allows, since most optimizers pace themselves by epoch / epochs.

        What an epoch costs is counted in a short run on a sphere function, which sees no data.
        """
        epochs = min(budget_of(problem).max_iterations, MOST_EPOCHS)
        if problem.remaining == inf:
            return int(epochs)
        pilot = self.optimizer(epoch=PILOT_EPOCHS, **self.settings)
        pilot.solve(_task(lambda x: float(x @ x), problem), seed=0)
        per_epoch = max(1, pilot.nfe_counter - 1 - pilot.pop_size) / PILOT_EPOCHS
        affordable = ceil((problem.remaining - 1 - pilot.pop_size) / per_epoch)
        return int(min(epochs, max(1, affordable)))


def _task(function: Callable[[Array], Any], problem: Problem) -> dict[str, Any]:
    lower, upper = np.transpose(problem.bounds)
    box = import_mealpy().FloatVar(lb=lower, ub=upper)
    return {"obj_func": function, "bounds": box, "minmax": "min", "log_to": None}
