"""Reading a printed value against the bound."""

import csv
import json
import runpy
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

from swarmclust import load_dataset
from swarmclust.bounds.certificate import bundled
from swarmclust.bounds.check import Printed, check
from swarmclust.cli import app
from swarmclust.files import DATA


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        ("96.10", 96.095, 96.11),
        ("96.1", 96.05, 96.2),
        ("96", 95.5, 97),
        ("16,292", 16291.5, 16293),
        (" 16 292.18 ", 16292.175, 16292.19),
        ("16.292,18", 16292.175, 16292.19),
        ("96,66", 96.655, 96.67),
        ("1.63E+04", 16250, 16400),
        ("1.63 × 10^4", 16250, 16400),
    ],
)
def test_a_printed_value_stands_for_an_interval(text, low, high):
    printed = Printed.read(text)
    assert (printed.low, printed.high) == pytest.approx((low, high))


@pytest.mark.parametrize(
    "text", ["", "nan", "inf", "-3", "1,2,3", "96.6.5", "1e999", "about 97", "96 65"]
)
def test_other_text_is_refused(text):
    with pytest.raises(ValueError, match="not an objective value"):
        Printed.read(text)


@pytest.mark.parametrize(
    ("dataset", "text", "verdict", "note"),
    [
        ("iris", "95.10", "impossible", "both versions"),
        ("iris", "96", "inconclusive", ""),
        ("iris", "97", "inconclusive", ""),
        ("iris", "96.66", "optimal", ""),
        ("iris", "96.65", "optimal", ""),  # truncated
        ("iris", "96.54", "optimal", "Fisher's"),
        ("iris", "96.60", "suboptimal", "Fisher's"),
        ("iris-fisher", "96.6555", "suboptimal", "other Iris"),
        ("iris", "97.3259", "suboptimal", "k-means' optimum"),
        ("iris", "78.94", "impossible", "squared distances"),
        ("iris", "78.85", "impossible", "(Fisher): It matches the optimum of squared"),
        ("iris", "96,655", "optimal", "decimal mark"),
        ("iris", "78,941", "impossible", "squared distances"),
        ("seeds", "311,798", "optimal", "decimal mark"),
        ("wine", "16,292", "optimal", "thousands"),
        ("wdbc", "149,474", "optimal", "thousands"),
        ("wine", "16.292", "optimal", "thousands separator"),
        ("wine", "16,291", "impossible", ""),
        ("wine", "1.63E+04", "inconclusive", ""),
        ("wine", "16530.54", "suboptimal", "cluster means"),
        ("cmc", "5693.73", "suboptimal", "label as a tenth feature"),
        ("glass", "202.92", "impossible", ""),
        ("vowel", "149,403.88", "suboptimal", ""),  # needs no copy of the data
        ("art1", "155.712", "not comparable", ""),
    ],
)
def test_verdicts(dataset, text, verdict, note):
    result = check(dataset, text)
    assert result.verdict == verdict
    assert note in " ".join(result.notes)


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("59.999", "impossible"),
        ("61.000", "inconclusive"),
        ("61.8808", "inconclusive"),
        ("61.900", "suboptimal"),
    ],
)
def test_nothing_is_optimal_where_the_bound_is_loose(monkeypatch, text, verdict):
    loose = replace(bundled("ecoli"), lower=60.5)
    monkeypatch.setattr("swarmclust.bounds.check.certificate", lambda name: loose)
    assert check("ecoli", text).verdict == verdict


def test_command_says_by_how_much():
    output = CliRunner().invoke(app, ["check", "wine", "16464.6643651", "--json"]).stdout
    assert json.loads(output)["verdict"] == "suboptimal"
    assert json.loads(output)["excess_percent"] == pytest.approx(1.0587, abs=1e-4)
    assert "1.059% above" in CliRunner().invoke(app, ["check", "wine", "16464.6643651"]).stdout


def test_stored_traps_come_from_the_code():
    with (DATA / "traps.csv").open() as file:
        stored = {
            r["trap"]: float(r["value"]) for r in csv.DictReader(file) if r["dataset"] == "iris"
        }
    traps = runpy.run_path(Path(__file__).parents[1] / "benchmarks" / "traps.py")["traps"]
    found = {what: value for what, value, _ in traps(load_dataset("iris"))}
    assert stored == pytest.approx(found, abs=1e-5)


def test_a_point_is_read_as_thousands_only_where_that_is_near_the_bound():
    assert check("wine", "16.295").value == 16295
    assert check("wine", "91.597").value == 91.597
    assert (check("iris", "96.655").value, check("iris", "96.655").notes) == (96.655, [])
