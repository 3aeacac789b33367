"""The logic behind the notebooks in beyond/, on made-up runs."""

import pandas as pd
import pytest

from swarmclust.beyond import equal_budget, gaps


def runs_at(**objectives):
    rows = [
        (dataset, name.replace("_", "-"), "", best * factor)
        for dataset, best in (("iris", 96.6555), ("wine", 16292.1846))
        for name, factor in objectives.items()
    ]
    runs = pd.DataFrame(rows, columns=["dataset", "algorithm", "variant", "objective"])
    return gaps.with_gaps(runs).assign(reached=0.0)


def test_gaps_are_percents_above_the_best_known_value():
    table = gaps.by_dataset(runs_at(sso=1.02, pso=1), "gap", ["wine", "vowel", "iris"])
    assert list(table) == ["Wine", "Vowel", "Iris", "all"]
    assert set(table.pop("Vowel")) == {"not available"}
    assert table.loc["SSO"].tolist() == pytest.approx([2] * 3, abs=1e-3)
    assert table.loc["PSO†"].tolist() == pytest.approx([0] * 3, abs=1e-3)


@pytest.mark.parametrize(
    ("sso", "words"), [(1.1, "GOA-LS ranks first"), (1, "2 tie for first place")]
)
def test_no_winner_is_named_in_a_tie(sso, words):
    runs = runs_at(goa_ls=1, sso=sso, ilssokc=1.2)
    assert equal_budget.findings(runs, equal_budget.ranks(runs))[0] == words
