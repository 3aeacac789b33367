"""The audit on made-up results, and the comparisons beyond the papers against plain runs."""

import json

import numpy as np
import pytest

from swarmclust import load_dataset, solve


def value(algorithm, statistic, printed, verdict, standing="suboptimal", dataset="iris"):
    number = float(printed)
    return {
        **{"dataset": dataset, "algorithm": algorithm, "metric": "sicd", "statistic": statistic},
        **{"paper": printed, "ours": 97.0, "difference": 97.0 - number, "bound": 96.65},
        **{"verdict": verdict, "paper vs bound": standing},
    }


def save(out, name, values, full=True, finished=True):
    record = {"notebook": name, "files": [], "values": values, "claims": [], "scope": name}
    (out / "figures").mkdir(exist_ok=True)
    record |= {"full": full, "finished": finished}
    (out / "figures" / f"{name}.json").write_text(json.dumps(record))


def test_the_audit_counts_made_up_rows(notebook, tmp_path):
    table7 = [
        value("sso", "average", "96.6555", "reproduced", "optimal"),
        value("sso", "best", "95", "impossible", "impossible"),
        value("pso", "average", "500.0", "better than published"),
        value("aco", "average", "95.00", "impossible", "impossible"),
        value("aco", "average", "9.00", "not comparable", "not comparable", "art1"),
    ]
    table2 = [value("sso", "best", "95.10", "impossible", "impossible")]
    save(tmp_path, "sso_table07_sicd", {"SSO Table 7": table7})
    save(tmp_path, "sso_table02_metrics", {"SSO Table 2": table2}, full=False)
    save(tmp_path, "sso_table09_hybrids", {"SSO Table 9": table7[:1]}, finished=False)
    found = notebook("beyond_audit", datasets=["iris", "art1"], seeds=5)

    counts = found["counts"].set_index("role").iloc[:, 1:6]
    assert counts.loc["proposed"].tolist() == [1, 1, 0, 0, 0]
    assert counts.loc["rival"].tolist() == [2, 0, 1, 0, 1]
    assert found["counts"]["k-means would reproduce"].iloc[1] == 0
    assert sorted(found["impossible"]["paper"]) == ["95.00", "95.10"]
    assert "sso_table09_hybrids" in found["study"].inputs.missing
    assert "1 of the 2 notebooks" in found["study"].note
    assert "Art2" in " ".join(found["errata"]["claim"])  # its worst is below its average


def test_the_audit_alone_reads_the_committed_results(notebook):
    inputs = notebook("beyond_audit", seeds=2)["study"].inputs
    assert inputs.committed
    assert not inputs.missing


def test_the_readings_control_is_fair_and_the_right_way_round(notebook):
    found = notebook("beyond_readings", datasets="iris", seeds=4, budget=0.1, goa_iterations=3000)
    control = found["controls"].query("start == 'box' and sweeps == 1").iloc[0]
    iris = load_dataset("iris")

    def gap(algorithm, **settings):
        runs = [solve(iris.X, 3, algorithm, seed, max_sweeps=1, **settings) for seed in range(4)]
        return 100 * (np.mean([run.objective for run in runs]) / 96.655482 - 1)

    swarm, alone = gap("goa-ls", iterations=300), gap("ls", agents=50, start="box")
    assert control["gap % with the swarm"] == pytest.approx(swarm, abs=1e-4)
    assert control["gap % without"] == pytest.approx(alone, abs=1e-4)
    assert swarm < alone / 5
    assert (control["wins"], control["losses"]) == (1, 0)


def test_the_equal_budget_is_equal_and_starts_from_rows(notebook):
    chosen = {"datasets": "iris,wine", "algorithms": "goa,pso,kmedian", "evaluations": 500}
    found = notebook("beyond_equal_budget", **chosen)
    swarms = found["runs"].query("algorithm != 'kmedian'")
    assert set(swarms["start"]) == {"points"}
    assert set(swarms["evaluations"]) == {500}
    assert found["place"]["k-median"] == 1


def test_the_equal_budget_keeps_two_settings_of_one_algorithm_apart(notebook):
    chosen = {"datasets": "iris,wine", "algorithms": "sso,sso(agents=4)", "evaluations": 200}
    runs = notebook("beyond_equal_budget", **chosen)["runs"]
    variants = runs.groupby("method")["variant"].agg(set).to_dict()
    assert variants == {"SSO": {""}, "sso(agents=4)": {"agents=4"}}
