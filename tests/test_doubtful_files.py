"""A file gives the right numbers at once, or stops with advice that leads to them."""

import csv
import gzip
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from swarmclust import solve
from swarmclust.datasets import SOURCES, load_dataset
from swarmclust.user_data.loading import load_file
from swarmclust.user_data.structure import read_cells

FILES = Path(__file__).parent / "files"
EXPECTED = list(csv.DictReader((FILES / "expected.csv").read_text("utf-8").splitlines()))
POINTS = np.load(FILES / "points.npy")
ROWS = [",".join(map(str, row)) for row in POINTS]


def follow_advice(path, k=1, **options):
    """The file as loaded with the options that each refusal offers first, and those options."""
    for _ in range(3):
        try:
            return load_file(path, k, **options), options
        except ValueError as error:
            advice = re.search(r"pass ((--[a-z-]+ [\w,-]+ ?)+)", str(error))
            assert advice, error
        for name, value in re.findall(r"--(\S+) (\S+)", advice[1]):
            value = value.rstrip(",")
            options[name.replace("-", "_")] = int(value) if name == "skip-rows" else value
    raise AssertionError(f"The advice does not end: {options}")


@pytest.fixture
def write(tmp_path):
    def save(lines, encoding="utf-8", name="data.txt"):
        (tmp_path / name).write_text("\n".join(lines) + "\n", encoding)
        return tmp_path / name

    return save


@pytest.mark.parametrize("case", EXPECTED, ids=lambda case: case["file"])
def test_the_objective_is_right(case):
    loaded, options = follow_advice(FILES / case["file"], int(case["k"]))
    assert not options or case["must be"] == "right or stop"
    found = solve(loaded.dataset.X, loaded.dataset.k).objective
    assert found == pytest.approx(float(case["objective"]), abs=1e-3)


@pytest.mark.parametrize("name", [name for name in SOURCES if name != "vowel"])
@pytest.mark.parametrize("end", ["first", "last"])
@pytest.mark.parametrize("numbered", [False, True])
def test_the_fields_files_with_unnamed_classes_lead_to_their_features(write, name, end, numbered):
    data = load_dataset(name)
    table = np.c_[data.labels + 1, data.X] if end == "first" else np.c_[data.X, data.labels + 1]
    if numbered:
        table = np.c_[1_000_000 + 37 * np.arange(len(table))[::-1], table]
    path = write([",".join(map(str, row)) for row in table])
    with pytest.raises(ValueError, match="--columns all"):
        load_file(path, 1)
    if end == "last" or name not in ("cmc", "heart"):  # these also end in a column of codes
        assert follow_advice(path)[0].dataset.checksum == data.checksum
    assert load_file(path, 1, columns="all").dataset.X.tolist() == table.tolist()


@pytest.mark.parametrize("name", ["iris", "wine", "glass", "cancer", "balance", "haberman"])
def test_features_alone_raise_no_alarm(write, name):
    X = load_dataset(name).X
    assert load_file(write([",".join(map(str, row)) for row in X]), 1).dataset.X.shape == X.shape


def test_large_coordinates_are_no_identifiers(write):
    X = np.random.default_rng(0).integers(100_000, 900_000, (50, 2))
    assert load_file(write([f"{x} {y}" for x, y in X]), 1).dataset.X.tolist() == X.tolist()


def test_shuffled_row_numbers_are_not_clustered_beside_named_classes(write):
    order = np.random.default_rng(0).permutation(len(ROWS))
    path = write(
        ["patient,a,b,c,d,class", *(f"{n},{r},{n % 2}" for n, r in zip(order, ROWS, strict=True))]
    )
    loaded, options = follow_advice(path)
    assert options == {"columns": "2-5"} and loaded.label_column == "class"


@pytest.mark.parametrize("cell", ["{} kg", "${}", "USD {}", "<{}", "{} ± 0.1", "({})", "{}"])
@pytest.mark.parametrize("drop_missing", [False, True])
def test_a_column_that_holds_numbers_is_not_left_out_in_silence(write, cell, drop_missing):
    cells = ["not measured"] * 7 + [cell.format(1.5)] * 3
    path = write(["x,dose", *(f"{n}.5,{cell}" for n, cell in enumerate(cells))])
    with pytest.raises(ValueError, match=r"column 'dose'.*--columns 1"):
        load_file(path, 1, drop_missing=drop_missing)


@pytest.mark.parametrize(
    "preamble",
    [
        ["36,4"],
        ["Year,2024,7,1", "Site,3,5,1", "a,b,c,d"],
        ["report,of,the,year", "1,2,3,4", "", "a,b,c,d"],
        ["2019,2020,2021,2022"],
        ["400.5,401,401.5,402"],
    ],
)
def test_dropping_rows_does_not_turn_a_preamble_into_data(write, preamble):
    loaded, _ = follow_advice(write(preamble + ROWS), drop_missing=True)
    assert loaded.dataset.X.tolist() == POINTS.tolist()


@pytest.mark.parametrize("label", ["Subtotal", "Sub-total North", "North Total", "Total for 2024"])
@pytest.mark.parametrize("columns", [None, "3-6"])
def test_subtotals_are_not_clustered(write, label, columns):
    lines = ["region,shop,a,b,c,d"]
    for group in np.split(POINTS, 3):
        lines += [f"North,Ulm,{','.join(map(str, row))}" for row in group]
        lines.append(f",{label},{','.join(map(str, group.sum(axis=0).round(2)))}")
    lines.append(f"Grand Total,,{','.join(map(str, POINTS.sum(axis=0).round(2)))}")
    assert load_file(write(lines), 1, columns=columns).dataset.X.tolist() == POINTS.tolist()


def test_names_that_only_resemble_totals_are_data(write):
    names = ["Alien", "Heat", "Up", "Total Recall", "average", "Mean Girls", "Jaws", "average"]
    path = write(["film,a,b,c,d", *map(",".join, zip(names, ROWS, strict=False))])
    assert load_file(path, 1).dataset.X.tolist() == POINTS[:8].tolist()


@pytest.mark.parametrize("rows", [3, 200, 5000])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_western_names_are_kept(write, rows, encoding):
    loaded = load_file(
        write(["Länge;Größe", *(f"{n},5;{n % 7},25" for n in range(rows))], encoding), 1
    )
    assert loaded.dataset.features == ("Länge", "Größe")
    assert ("--encoding" in " ".join(loaded.notes)) == (encoding == "cp1252")


def test_other_encodings_are_read_when_named_and_a_byte_order_mark_enters_no_name(write):
    path = write(["Длина,Ширина", "1.5,2.5"], "cp1251")
    assert load_file(path, 1, encoding="cp1251").dataset.features == ("Длина", "Ширина")
    path = write(['"x",y', "1.5,2.5"], "utf-8-sig")
    assert load_file(path, 1, encoding="cp1252").dataset.features == ("x", "y")


def test_arff_with_strings_gaps_and_tight_spacing(tmp_path):
    text = (
        "@relation r\n@attribute name string\n@attribute 'x 1' real[0,9]\n@attribute y integer\n"
        "@attribute kind{süß,'so so'}\n@data\n'a, b',1.5,2,süß\n% left out\nc,?,3,süß\n"
        "d,2.5,4,'so so'\n"
    )
    path = tmp_path / "a.arff.gz"
    path.write_bytes(gzip.compress(text.encode()))
    with pytest.raises(ValueError, match="line 9, column 'x 1'"):
        load_file(path)
    data = load_file(path, drop_missing=True).dataset
    assert (data.X.tolist(), data.features, data.k) == ([[1.5, 2], [2.5, 4]], ("x 1", "y"), 2)


def test_arrays_keep_every_digit_and_their_first_row(tmp_path):
    X = np.r_[[[0, 1, 2]], np.random.default_rng(0).normal(size=(9, 3))]
    for array in (X, X.astype(np.float32), X[:, 0]):
        np.save(tmp_path / "a.npy", array)
        found = load_file(tmp_path / "a.npy", 1).dataset.X
        assert found.tolist() == array.reshape(10, -1).tolist()


@pytest.mark.parametrize(
    ("name", "save", "message"),
    [
        ("a.mat", lambda path: savemat(path, {"X": POINTS}), "MATLAB"),
        ("a.dat", lambda path: path.write_bytes(b"PAR1\x15\x04\xff"), "Parquet"),
        ("a.npz", lambda path: np.savez(path, POINTS), "npz"),
        ("a.json", lambda path: pd.DataFrame(POINTS).to_json(path), "json"),
        ("a.npy", lambda path: np.save(path, np.zeros((2, 2, 2))), "no table"),
        ("a.npy", lambda path: np.save(path, np.array([{}])), "allow_pickle"),
        ("a.gz", lambda path: path.write_bytes(gzip.compress(b"1.5,2\n" * 99)[:-9]), "a.gz"),
        (
            "a.arff",
            lambda path: path.write_text("@relation r\n@attribute x real\n@data\n{0 1.5}\n"),
            "sparse",
        ),
    ],
)
def test_what_is_not_read_is_refused_by_its_name(tmp_path, name, save, message):
    save(tmp_path / name)
    with pytest.raises(ValueError, match=message) as error:
        load_file(tmp_path / name, 1)
    assert "--encoding" not in str(error.value)


@pytest.mark.parametrize("sep", [",", ";", "\t", "|"])
@pytest.mark.parametrize("value", ["96.660", "96.66 ± 0.02", "96.66 (0.02)", "9.666E+01"])
def test_cells_are_read_as_text(write, sep, value):
    rows = [["data set", "GOA LS"], ["Iris", value], ["Breast Cancer", value]]
    assert read_cells(write(map(sep.join, rows))) == list(enumerate(rows, 1))


@pytest.mark.parametrize("top", [350, 900])
def test_small_identifiers_with_gaps_are_not_clustered(write, top):
    iris = load_dataset("iris").X
    numbers = np.random.default_rng(0).choice(top, len(iris), replace=False)
    path = write(pd.DataFrame(iris, numbers).to_csv(header=False).splitlines())
    np.testing.assert_array_equal(follow_advice(path)[0].dataset.X, iris)


def test_identifiers_given_as_the_label_do_not_hide_a_class(write):
    iris = load_dataset("iris")
    rows = np.c_[np.arange(150) * 7919, iris.labels, iris.X]
    path = write(",".join(f"{value:.10g}" for value in row) for row in rows)
    np.testing.assert_array_equal(follow_advice(path, label_column="first")[0].dataset.X, iris.X)


@pytest.mark.parametrize("form", ["unlabelled sums", "an index with fractions"])
def test_what_a_tool_adds_to_a_table_is_not_clustered(write, form):
    iris = load_dataset("iris").X
    table = pd.DataFrame(iris, np.arange(150) / 2, list("abcd"))
    if form == "unlabelled sums":
        table.loc[-1] = iris.sum(axis=0).round(1)
    path = write(table.to_csv(index=form != "unlabelled sums").splitlines())
    np.testing.assert_array_equal(load_file(path, 3).dataset.X, iris)
