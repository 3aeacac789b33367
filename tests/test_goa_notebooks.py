import pytest

from swarmclust import load_dataset
from swarmclust.experiment.grid import Method, run_grid
from swarmclust.report.tables import after_sweeps


@pytest.mark.parametrize("agents", [2, 20])
def test_a_run_holds_the_swarm_alone_and_the_single_sweep(agents, tmp_path):
    def runs(*method, **settings):
        method = Method(*method, agents=agents, iterations=60, **settings)
        return run_grid([load_dataset("iris"), load_dataset("art2")], [method], [0, 1], tmp_path)

    # With c = 0 all agents jump to the target, so that Step 5 ends the swarm early.
    for settings, early in ({}, False), ({"c_max": 0, "c_min": 0}, True):
        full = runs("goa-ls", **settings)
        assert (full["iterations"] < 60).all() == early
        real = {0: runs("goa", **settings), 1: runs("goa-ls", "literal", **settings), 1000: full}
        for sweeps, expected in real.items():
            found = after_sweeps(full, sweeps)
            assert found["objective"].tolist() == pytest.approx(expected["objective"], rel=1e-10)
            assert found["evaluations"].tolist() == expected["evaluations"].tolist()
    assert after_sweeps(full[:0], 1).empty
