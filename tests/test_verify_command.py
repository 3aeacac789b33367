"""`swarmclust verify` passes a true claim on the right data, and nothing else."""

import json
import re
import sys
from pathlib import Path

import pytest

from swarmclust import certify
from swarmclust.cli import app, main
from swarmclust.files import DATA
from swarmclust.user_data.text import proved

FILES = Path(__file__).parent / "files"
TABLE = "id,x,y,z\n1,0,0.5,9\n2,1,0,9\n3,2,?,9\n4,2,1,1\n5,10,7,1\n6,11,9,2\n7,12,8,3\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command in a folder that holds a.csv and its certificate."""

    def command(line, *more):
        monkeypatch.setattr(sys, "argv", ["swarmclust", *line.split(), *map(str, more)])
        try:
            main()
        except SystemExit as stop:
            return stop.code, "".join(capsys.readouterr())
        return 0, "".join(capsys.readouterr())

    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_text(TABLE)
    return command


@pytest.fixture(scope="module")
def claim(tmp_path_factory):
    """The certificate that `cluster` writes for a.csv."""
    folder = tmp_path_factory.mktemp("claim")
    (folder / "a.csv").write_text(TABLE)
    steps = ["-k", "2", "--columns", "y,x", "--standardize", "--drop-missing", "--certify"]
    app(["cluster", str(folder / "a.csv"), *steps, "--out", str(folder)], standalone_mode=False)
    return json.loads((folder / "a_certificate.json").read_text())


def save(claim, **changes):
    Path("c.json").write_text(json.dumps(claim | changes))


def test_a_bundled_certificate_needs_no_data_file(run):
    path = DATA / "certificates" / "ruspini.json"
    code, text = run("verify", path)
    lower, upper = map(float, re.search(r"between (\S+) and (\S+)\.\n", text).groups())
    assert (code, lower, upper) == (0, *map(json.loads(path.read_text()).get, ["lower", "upper"]))
    assert run("verify", path, "--data", DATA / "ruspini.csv")[0] == 0


def test_the_stored_preprocessing_is_repeated_however_the_file_is_saved(run, claim):
    save(claim)
    Path("b.txt").write_text("Title\n" + TABLE.replace(",", ";").replace(".", ","), "utf-16")
    for data in ("a.csv", "b.txt"):
        code, text = run(f"verify c.json --data {data}")
        assert code == 0
        assert all(part in text for part in (repr(claim["lower"]), "standardized", "Dropped 1"))


def test_a_copy_with_other_columns_or_no_names_will_do(run):
    Path("b.csv").write_text("x,y\n1,5\n2,7\n9,3\n")
    assert run("cluster b.csv -k 2 --certify --out .")[0] == 0
    for copy in ("y,new,x\n5,0,1\n7,4,2\n3,4,9\n", "1 5\n2 7\n9 3\n"):
        Path("b.csv").write_text(copy)
        assert run("verify b_certificate.json --data b.csv")[0] == 0


@pytest.mark.parametrize(
    "data",
    [
        "released/classes.data",  # its classes were clustered
        "released/counted.txt",  # and its first line, which counts the rows
        "released/subtotal.csv",  # and a subtotal
        "released/cyrillic.csv",  # the encoding was detected, and not recorded
        "western.csv",  # it was detected wrongly, so the recorded names are garbled
    ],
)
def test_certificates_of_the_first_release_verify(run, data):
    certificate = FILES / "released" / f"{Path(data).stem}_certificate.json"
    code, text = run("verify", certificate, "--data", FILES / data)
    assert code == 0, text


def test_a_certificate_from_python(run):
    certify([[0], [1], [5], [6]], 2).save("c.json")
    Path("b.dat").write_text("0\n1\n5\n6\n")
    assert run("verify c.json --data b.dat")[0] == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda c: {"lower": c["upper"]}, "False claim"),
        (lambda c: {"upper": c["lower"]}, "False claim"),
        (lambda c: {"ceiling": c["ceiling"] / 2}, "False claim"),
        (lambda c: {"lower": float("nan")}, "finite"),
        (lambda c: {"preprocessing": c["preprocessing"] | {"standardize": False}}, "other data"),
        (lambda c: {"preprocessing": "took logarithms"}, "not one that swarmclust can repeat"),
        (lambda c: {"preprocessing": {"columns": 5}}, "not one that swarmclust can repeat"),
        (lambda c: {"format": "other"}, "as a certificate"),
    ],
)
def test_a_changed_certificate_is_refused_in_a_line(run, claim, change, message):
    save(claim, **change(claim))
    code, text = run("verify c.json --data a.csv")
    assert code == 2 and message in text and text.count("\n") == 1


def test_other_or_absent_data_is_refused(run, claim):
    save(claim)
    Path("a.csv").write_text(TABLE.replace("12,8", "12,8.001"))
    for line, message in {"--data a.csv": "other data", "": "--data"}.items():
        code, text = run(f"verify c.json {line}")
        assert code == 2 and message in text


def test_the_printed_claim_is_rounded_outward():
    assert re.findall(r"\d\.\d+", proved(1.99999999999, 0.012301)) == ["1.24", "1.999999999"]
