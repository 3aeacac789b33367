import numpy as np
import pandas as pd
import pytest
from scipy import stats

from swarmclust.report import plots
from swarmclust.report.published import published
from swarmclust.report.theme import panels
from swarmclust.stats import ALPHA, friedman, tied_ranks

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def best():
    rows = published("goa_table03").query("statistic == 'best'")
    return rows.pivot(index="dataset", columns="algorithm", values="value")


@pytest.fixture(scope="module")
def table12():
    return published("goa_table12").set_index(["algorithm", "against"])["value"]


def on_pairs(test, table12):
    return test.pairwise.stack()[table12.index]


def random_table(seed):
    """Small whole numbers, so that there are ties."""
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.integers(1, 7, (rng.integers(4, 12), rng.integers(3, 8))))


def test_printed_best_rows_give_table_11(best):
    test = friedman(best)
    assert test.statistic == pytest.approx(22.465116, abs=5e-7)
    assert test.pvalue == pytest.approx(0.000427, abs=5e-7)
    ranks = published("goa_table11").query("statistic == 'mean rank'")
    assert test.ranks.round(2).to_dict() == ranks.set_index("algorithm")["value"].to_dict()


def test_table_12_comes_out_only_with_n_and_k_swapped(best, table12):
    swapped = on_pairs(friedman(best, variance="swapped"), table12)
    assert swapped.to_numpy() == pytest.approx(table12.to_numpy(), abs=6e-6)
    textbook = on_pairs(friedman(best), table12)
    assert ((textbook - table12).abs() > 1e-4).sum() == 12  # all but two capped, and one near 0


def test_the_textbook_form_flips_one_verdict(best, table12):
    textbook = on_pairs(friedman(best), table12)
    flipped = textbook[(textbook < ALPHA) != (table12 < ALPHA)]
    assert flipped.to_dict() == {("ega", "k-nm-pso"): pytest.approx(0.0551, abs=5e-5)}


@pytest.mark.parametrize("seed", range(10))
def test_agrees_with_scipy(seed):
    table = random_table(seed)
    test, expected = friedman(table), stats.friedmanchisquare(*table.to_numpy().T)
    assert (test.statistic, test.pvalue) == pytest.approx(tuple(expected))
    assert test.ranks.to_numpy() == pytest.approx(table.rank(axis=1).mean().to_numpy())


@pytest.mark.parametrize("seed", range(5))
def test_pairwise_is_conovers_formula_with_holms_steps(seed):
    table = random_table(seed)
    (n, k), ranks = table.shape, table.rank(axis=1).to_numpy()
    t1, sums = stats.friedmanchisquare(*ranks.T).statistic, ranks.sum(axis=0)
    spread, freedom = (ranks**2).sum() - n * k * (k + 1) ** 2 / 4, (n - 1) * (k - 1)
    scale = np.sqrt(2 * n * (1 - t1 / (n * (k - 1))) * spread / freedom)
    raw = sorted(
        (2 * stats.t.sf(abs(sums[a] - sums[b]) / scale, freedom), a, b)
        for a in range(k)
        for b in range(a)
    )
    pairwise, holm = friedman(table).pairwise, 0
    for place, (p, a, b) in enumerate(raw):
        holm = min(1, max(holm, p * (len(raw) - place)))
        assert pairwise.loc[a, b] == pairwise.loc[b, a] == pytest.approx(holm)


@pytest.mark.parametrize("level", [1e-3, 96.6555, -5.0])
def test_differences_of_1e_12_tie(level):
    table = pd.DataFrame([level + 1e-12 * np.arange(3)] * 8)
    assert friedman(table).pvalue == 1
    assert friedman(table, tolerance=0).pvalue == pytest.approx(0.000335, abs=1e-6)


def test_ties_do_not_chain():
    assert tied_ranks(np.array([1.016, 1.008, 1.0]), 0.01).tolist() == [3, 1.5, 1.5]


def test_identical_rankings():
    test = friedman(pd.DataFrame([[1, 2, 2], [10, 30, 30], [5, 6, 6]]))
    assert test.statistic == pytest.approx(6)  # its maximum, n(k - 1)
    assert test.pairwise.to_numpy().tolist() == [[1, 0, 0], [0, 1, 1], [0, 1, 1]]


@pytest.mark.parametrize("variance", ["textbook", "swapped"])
@pytest.mark.parametrize("value", [0.0, 7.5])
def test_all_values_equal(value, variance):
    test = friedman(pd.DataFrame(np.full((4, 3), value)), variance=variance)
    assert (test.statistic, test.pvalue, test.ranks.tolist()) == (0, 1, [2, 2, 2])
    assert (test.pairwise == 1).all(axis=None)


@pytest.mark.parametrize("cell", [np.nan, None, pd.NA, np.inf, "not available"])
def test_a_missing_cell_is_refused(best, cell):
    table = best.astype(object)
    table.loc["wine", "abc"] = cell
    with pytest.raises(ValueError, match="abc on wine is missing"):
        friedman(table)


def test_other_bad_input_is_refused(best):
    for table in best.iloc[:1], best.iloc[:, :1], pd.DataFrame():
        with pytest.raises(ValueError, match="at least 2 datasets and 2 algorithms"):
            friedman(table)
    with pytest.raises(ValueError, match="variance"):
        friedman(best, variance="swaped")
    with pytest.raises(ValueError, match="not positive"):
        friedman(pd.DataFrame([[1, 2, 3], [1, 2, 3]]), variance="swapped")


def test_the_diagram_joins_exactly_the_pairs_that_do_not_differ(best):
    test, (_, (ax,)) = friedman(best), panels()
    plots.critical_difference(ax, test)
    bars = [set(line.get_xdata()) for line in ax.lines if len(set(line.get_ydata())) == 1]
    for (a, b), p in test.pairwise.stack().items():
        assert any({test.ranks[a], test.ranks[b]} <= bar for bar in bars) == (p >= ALPHA)
    assert {"GOA-LS (1.43)", "ACO† (5.43)"} < {text.get_text().strip() for text in ax.texts}
