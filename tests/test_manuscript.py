"""Checking a whole results table."""

import numpy as np
import pandas as pd
import pytest

from swarmclust.bounds.manuscript import COLUMNS, check_table
from swarmclust.bounds.spellings import datasets_named, number_in
from swarmclust.datasets import SOURCES
from swarmclust.files import DATA


def review(*rows, runs=None):
    return check_table(pd.DataFrame(rows, columns=COLUMNS), runs)


def published(name, **options):
    return pd.read_csv(DATA / "published" / f"{name}.csv", dtype=str, **options)


def impossible(found):
    return {(c.dataset, c.printed) for c in found.cells if c.check.verdict == "impossible"}


def faults(found):
    return [(fault.dataset, fault.algorithm, fault.kind) for fault in found.inconsistencies]


def test_the_goa_papers_table():
    found = check_table(published("goa_table03"), runs=10)
    assert len(found.cells) == 126
    assert impossible(found) == {("glass", "202.92"), ("glass", "208.91"), ("glass", "208.95")}
    assert faults(found) == [("iris", "goa-ls", "average"), ("art2", "goa-ls", "order")]
    assert "at least 96.693" in found.inconsistencies[0].sentence  # (9 * 96.6572 + 97.0203) / 10
    assert faults(check_table(published("goa_table03"))) == [("art2", "goa-ls", "order")]


@pytest.mark.parametrize("keep_default_na", [True, False])
def test_the_sso_papers_tables(keep_default_na):
    seven = check_table(published("sso_table07", keep_default_na=keep_default_na), runs=10)
    assert len(seven.cells) == 36  # four are NA
    assert (impossible(seven), faults(seven)) == ({("wine", "16,287")}, [])
    nine = check_table(published("sso_table09"), runs=10)
    irises = ["96.10", "96.29", "96.19", "95.14", "95.10", "95.49", "95.32", "95.45", "95.22"]
    wines = {("wine", "16,291"), ("wine", "16,283")}
    assert impossible(nine) == {("iris", value) for value in irises} | wines
    assert faults(nine) == [("iris", "ikibco", "copies"), ("wine", "issokc", "copies")]


def test_real_runs_are_never_called_inconsistent_however_they_are_printed():
    rng = np.random.default_rng(0)
    statistics = {"best": np.min, "mean": np.mean, "median": np.median, "worst": np.max}
    for _ in range(200):
        runs = int(rng.integers(1, 12))
        values = rng.choice(100 + rng.exponential(size=2), runs)  # often at the extremes
        rows = []
        for name, statistic in statistics.items():
            digits = int(rng.integers(5))
            shorten = np.floor if rng.random() < 0.5 else np.round
            value = shorten(statistic(values) * 10**digits) / 10**digits
            rows.append(["iris", "A", name, f"{value:.{digits}f}"])
        assert faults(review(*rows, runs=runs)) == []


@pytest.mark.parametrize(
    ("average", "kinds"),
    [
        ("99.90", ["order"]),
        ("100.90", ["average"]),
        ("101.00", []),  # nine runs of 100 and one of 110
        ("109.00", []),
        ("109.10", ["average"]),
        ("110.10", ["order"]),
    ],
)
@pytest.mark.parametrize("dataset", ["Iris", "Zoo"])
def test_the_limits_of_an_average(dataset, average, kinds):
    values = {"Min": "100,000", "Avg.": average, "Max": "110.00"}
    found = review(*([dataset, "A", *pair] for pair in values.items()), runs=10)
    assert [fault.kind for fault in found.inconsistencies] == kinds


@pytest.mark.parametrize(
    ("dataset", "first", "second", "differ"),
    [
        ("Iris", "96.6555", "96.5403", True),
        ("Iris", "96.6555", "96.65", False),
        ("Iris", "97", "96.5403", False),
        ("CMC", "5693.73", "5532.19", True),
        ("CMC", "5693.73", "5699.10", False),
        ("CMC", "5542.18", "5532.19", False),  # k-means on the same data
    ],
)
def test_cells_that_need_different_copies(dataset, first, second, differ):
    found = review([dataset, "A", "best", first], [dataset, "B", "best", second])
    assert faults(found) == ([(dataset.lower(), "B", "copies")] if differ else [])


@pytest.mark.parametrize(
    ("text", "names"),
    [
        *((source.title, [name]) for name, source in SOURCES.items()),
        ("Contraceptive Method Choice (CMC)", ["cmc"]),
        ("Fisher's Iris data set", ["iris"]),
        ("Haberman’s Survival", ["haberman"]),
        ("E. coli", ["ecoli"]),
        ("Statlog (Heart)", ["heart"]),
        ("Balance-Scale", ["balance"]),
        ("Art 1", ["art1"]),
        ("Breast Cancer Wisconsin (Original)", ["cancer"]),
        ("Breast Cancer Wisconsin (Diagnostic)", ["wdbc"]),
        ("Wisconsin breast cancer", ["cancer", "wdbc"]),
        ("Wine Quality", []),
        ("Lung cancer", []),
        ("Heart (Cleveland)", []),
        ("Iris (normalized)", []),
        ("Glass (k = 2)", []),
        ("", []),
    ],
)
def test_names_as_papers_spell_them(text, names):
    assert datasets_named(text) == names


@pytest.mark.parametrize(
    "cell",
    [
        "96.60 ± 0.02",
        "96.60+/-0.02",
        "96.60 (2.1E-02)",
        "**96.60**",
        "96.60*",
        "96.60 (+)",
        "96.60 ≈",
        r"\textbf{96.60}",
        r"$\mathbf{96.60} \pm 0.02$",
    ],
)
def test_a_cell_keeps_its_printed_digits(cell):
    assert number_in(cell) == "96.60"


def test_what_cannot_be_judged_is_listed():
    found = review(
        ["Breast cancer", "A", "best", "2964.39"],
        ["Zoo", "A", "best", "101.2"],
        ["W/T/L", "A", "", "3/1/0"],
        ["Iris", "A", "Std", "0.02"],
        ["Iris", "A", "Best time", "0.5"],
        ["Iris", "A", "best", "–"],
    )
    assert [cell.check for cell in found.cells] == [None, None]
    assert list(found.unchecked) == ["Breast cancer", "Zoo", "W/T/L", "Std", "Best time"]


@pytest.mark.parametrize("last", [["mean", "9x.1"], ["mean", "-97"], ["min", "97"], ["mean", 97.0]])
def test_bad_input_names_its_row(last):
    with pytest.raises(ValueError, match="Row 1"):
        review(["Iris", "A", "best", "97"], ["Iris", "A", *last])
