"""mealpy's optimizers as entrants. mealpy is no dependency: .ci/mealpy runs this file with it."""

import json
from importlib.util import find_spec

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from swarmclust import load_dataset, objective_function, solve
from swarmclust.comparison.race import run_comparison

X = load_dataset("iris").X
with_mealpy = pytest.mark.skipif(not find_spec("mealpy"), reason="needs mealpy")


@pytest.mark.skipif(bool(find_spec("mealpy")), reason="needs mealpy to be absent")
def test_without_mealpy_the_error_says_how_to_get_it():
    with pytest.raises(ValueError, match="pip install mealpy"):
        solve(X, 3, "mealpy:OriginalGWO")


@with_mealpy
@pytest.mark.parametrize("name", ["OriginalGWO", "OriginalWOA", "OriginalTLO", "OriginalDE"])
def test_a_run_is_mealpys_own_from_our_first_population(name):
    import mealpy

    ours = solve(X, 3, f"mealpy:{name}(agents=10)", iterations=20, start="box")
    rng = np.random.default_rng(0)
    seed = int(rng.integers(2**32))
    first = rng.uniform(X.min(axis=0), X.max(axis=0), (10, 3, 4)).reshape(10, 12)
    function, bounds = objective_function(X, 3)
    task = {"obj_func": function, "bounds": mealpy.FloatVar(*np.transpose(bounds)), "log_to": None}
    model = mealpy.get_all_optimizers(verbose=False)[name](epoch=20, pop_size=10)
    best = model.solve(task, starting_solutions=first, seed=seed)
    if len(set(cdist(X, best.solution.reshape(3, 4)).argmin(axis=1))) == 3:
        assert ours.objective == pytest.approx(best.target.fitness)
    else:  # its empty cluster is given a row
        assert ours.objective < best.target.fitness
    assert (ours.start, ours.iterations, ours.evaluations) == ("box", 20, model.nfe_counter - 1)


@with_mealpy
@pytest.mark.parametrize(("name", "per_epoch"), [("OriginalGWO", 20), ("OriginalTLO", 40)])
def test_the_epochs_match_the_budget(name, per_epoch):
    capped = solve(X, 3, f"mealpy:{name}(agents=20)", max_evaluations=20 + 50 * per_epoch)
    counted = solve(X, 3, f"mealpy:{name}(agents=20)", iterations=50)
    assert (capped.evaluations, capped.objective) == (counted.evaluations, counted.objective)


@with_mealpy
def test_a_seed_repeats_an_optimizer_that_draws_from_the_global_generator():
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    first = solve(X, 3, "mealpy:L_SHADE(agents=20)", max_evaluations=300)
    assert (np.random.get_state()[1] == before).all()  # noqa: NPY002
    np.random.random()  # noqa: NPY002
    assert (
        solve(X, 3, "mealpy:L_SHADE(agents=20)", max_evaluations=300).objective == first.objective
    )


@with_mealpy
def test_compare_records_its_settings_and_its_start(tmp_path):
    algorithms = "mealpy:OriginalDE(cr=0.5),mealpy:OriginalGWO(pop_size=8, start='box')"
    runs = run_comparison("iris", algorithms, 200, 1, tmp_path, agents=10).runs
    evolution, wolves = map(json.loads, runs["parameters"])
    assert (evolution["pop_size"], evolution["cr"], wolves["pop_size"]) == (10, 0.5, 8)
    assert runs["start"].tolist() == ["points", "box"]
    assert runs["evaluations"].tolist() == [200, 200]


@with_mealpy
@pytest.mark.parametrize(
    ("text", "message"),
    [("GWO", "Unknown optimizer"), ("OriginalDE(cc=1)", "'cc'"), ("OriginalDE(cr=7)", "'cr'")],
)
def test_wrong_names_and_values_are_refused(text, message):
    with pytest.raises(ValueError, match=message):
        solve(X, 3, f"mealpy:{text}")
