"""A file as people save it gives the clean file's numbers, or a message that names the cause."""

import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swarmclust.datasets import SOURCES, load_dataset
from swarmclust.files import DATA
from swarmclust.user_data.loading import load_file, rebuild

X = [[5.1, 3.5, -1.4], [4.9, 3.0, 0.25], [7.0, 3.2, 4.7], [6.4, 2.75, 4.5], [6.3, 3.3, 6.0]]
NAMES = ["länge", "width", "depth"]
FRAME = pd.DataFrame(X, columns=NAMES)
CLEAN = FRAME.to_csv(index=False, lineterminator="\n")
HEAD, BODY = CLEAN.split("\n", 1)


def german(text):
    return text.replace(",", ";").replace(".", ",")


def beside(heading, cells, text=CLEAN):
    """The table with one more column, at its left."""
    cells = [heading, *cells] if text is CLEAN else cells
    return "".join(f"{c},{line}\n" for c, line in zip(cells, text.splitlines(), strict=True))


@pytest.fixture
def read(tmp_path):
    def load(content, k=1, **options):
        path = tmp_path / "data[1].csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_file(path, k, **options)

    return load


WITH_HEADER = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "uneven tabs": CLEAN.replace(",", "\t").replace("4.9", "4.9\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": german(CLEAN),
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "spaces and decimal commas": german(CLEAN).replace(";", " "),
    "all quoted": FRAME.to_csv(index=False, quoting=1),
    "spaces, decimal commas and quotes": beside("town", ['"a, b"'] * 5)
    .replace(",", " ")
    .replace(".", ",")
    .replace("a  b", "a, b"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "cp1252": german(CLEAN).encode("cp1252"),
    "title": "Measurements, spring 2024\n\n" + CLEAN,
    "padded title": "Measurements,,\nRows:,5,\n,,\n" + CLEAN,
    "title over spaces": "Three flower sizes\n\n" + CLEAN.replace(",", " "),
    "group headings": "size,size,other\n\n" + CLEAN,
    "separator hint": "sep=;\n" + german(CLEAN),
    "comments": f"# made by a, b, c\n{HEAD}\n# first batch\n{BODY}",
    "numpy header": "# " + CLEAN.replace(",", " "),
    "units": f"{HEAD}\ncm,(cm),[mm]\n{BODY}",
    "empty rows": CLEAN.replace("\n", "\n\n  \n,,\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": HEAD + "\n" + BODY.replace("\n", ",\n"),
    "empty first column": beside("", [""] * 5),
    "footer": CLEAN + "\nSource: our survey of 2024\n",
    "total": beside("site", "abcde") + "Total,29.7,15.75,14.05\n",
    "repeated header": CLEAN.replace("7.0", f"{HEAD}\n7.0"),
    "index": FRAME.to_csv(),
    "filtered index": FRAME.set_axis([3, 17, 4, 90, 12]).to_csv(),
    "index saved twice": beside("Unnamed: 0", range(5)),
    "R's row names": HEAD + "\n" + beside("", ['"1"', '"2"', '"3"', '"4"', '"5"'], BODY),
    "id": beside("ID", [7, 3, 11, 5, 2]),
    "compound id": beside("CustomerID", [7, 3, 11, 5, 2]),
    "class": beside("Class", [1, 1, 2, 2, 3]),
    "earlier clusters": beside("cluster", [1, 1, 2, 2, 3]),
    "text": beside("note", ["1 2 3 4 5 6 7 8 x", '"a,\nb"', "", "x;y;z", "A5"]),
    "dates": beside("when", [f"2024-01-0{day}" for day in range(1, 6)]),
    "serial dates": beside("date", range(45000, 45005)),
    "underscores": beside("batch", [f"2024_0{month}" for month in range(1, 6)]),
    "minus sign": CLEAN.replace("-", "−"),
    "full-width digits": CLEAN.replace("5.1", "５．１"),
}
WITHOUT_HEADER = {
    "commas": BODY,
    "decimal commas": german(BODY),
    "spaces": BODY.replace(",", " "),
    "matlab": "% sizes\n" + "".join("".join(f"{x:16.7e}" for x in row) + "\n" for row in X),
    "fortran": "".join(" ".join(f"{x:.3E}".replace("E", "D") for x in row) + "\n" for row in X),
    "uci": BODY.replace("\n", ",Iris-setosa\n") + "\n",
    "numbered": beside("", range(1, 6), BODY),
    "title": "Sizes\n" + BODY,
    "names with spaces": beside("", [f"Plot {n}" for n in range(5)], BODY).replace(",", "\t"),
    "pandas' numbered columns": pd.DataFrame(X).to_csv(index=False),
    "pandas' numbered rows and columns": pd.DataFrame(X).to_csv(),
}


@pytest.mark.parametrize("name", WITH_HEADER)
def test_file_with_a_header_reads_as_the_clean_one(read, name):
    data = read(WITH_HEADER[name]).dataset
    assert (data.X.tolist(), list(data.features)) == (X, NAMES)


@pytest.mark.parametrize("name", WITHOUT_HEADER)
def test_file_without_names_reads_as_the_clean_one(read, name):
    assert read(WITHOUT_HEADER[name]).dataset.X.tolist() == X


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("1,2\n3,4\n5,6\n", {"sep": "comma"}, [[1, 2], [3, 4], [5, 6]]),
        ("0,0\n0,1\n9,9\n", {"sep": "comma"}, [[0, 0], [0, 1], [9, 9]]),
        ("4,53\n5,60\n10,150\n", {}, [[4, 53], [5, 60], [10, 150]]),
        ("1,-5\n2,5\n", {}, [[1, -5], [2, 5]]),
        ("351,418,127\n345,630,567\n", {}, [[351, 418, 127], [345, 630, 567]]),
        ("68,905\n70,120\n", {"decimal": ","}, [[68.905], [70.12]]),
        ("68,9\n70,12\n71\n", {}, [[68.9], [70.12], [71]]),
        ("Survey, 2024\nx\n1.5\n2\n", {}, [[1.5], [2]]),
        ("a,2024\nb,1999\nc,2001\n", {}, [[2024], [1999], [2001]]),
        (pd.Series([5, 7, 9]).to_csv(), {}, [[5], [7], [9]]),
        ("1,5;2,5\n3,5;4,5\n", {}, [[1.5, 2.5], [3.5, 4.5]]),
        ("8.125, 1.375, 2\n7.125, 4.125, 3\n", {}, [[8.125, 1.375, 2], [7.125, 4.125, 3]]),
        ("383,2 562,0\n55,2 524,0\n", {}, [[383.2, 562], [55.2, 524]]),
        ("100 200\n300 400\n", {}, [[100, 200], [300, 400]]),
        ("x y\n100 200\n300 400\n", {}, [[100, 200], [300, 400]]),
        ("x,y\n100,200\n300,400\n", {}, [[100, 200], [300, 400]]),
        ("x\n1 500\n2 500\n", {"sep": "tab"}, [[1500], [2500]]),
        ("x\n1,5\n2,5\n", {"sep": "tab"}, [[1.5], [2.5]]),
        ("x\n1\n2.5\n", {}, [[1], [2.5]]),
        ("body weight\n1\n2.5\n", {}, [[1], [2.5]]),
        ("x\n1,5\n2\n3,25\n", {}, [[1.5], [2], [3.25]]),
        ("x\n1,5\n2,5\n", {"decimal": ","}, [[1.5], [2.5]]),
        ("1,5\n2,5\n", {"decimal": ","}, [[1.5], [2.5]]),
        ("x\n1\n2\n", {"decimal": ","}, [[1], [2]]),
        ('x,y\n"1,234.5",1\n"2,345",2\n', {}, [[1234.5, 1], [2345, 2]]),
        ("x;y\n1.234,5;1\n2 345;2\n", {}, [[1234.5, 1], [2345, 2]]),
        ("x;y\n1.234;1\n987;2\n", {"decimal": ","}, [[1234, 1], [987, 2]]),
        ("x;y\n1.234;1\n987;2\n", {"decimal": "."}, [[1.234, 1], [987, 2]]),
        ("id,2019,2020\n7,1,2\n8,3,4\n", {}, [[1, 2], [3, 4]]),
        ("2019,2020\n1,2\n3,4\n", {"header": True}, [[1, 2], [3, 4]]),
        ("0,1,2\n1.5,2,3\n3,4,5\n", {"header": False}, [[0, 1, 2], [1.5, 2, 3], [3, 4, 5]]),
        ("9,9\n9,9\nx,y\n1,2\n", {"skip_rows": 2}, [[1, 2]]),
        ("x,y\n1,2\n".encode("utf-16-le"), {"encoding": "utf-16-le"}, [[1, 2]]),
        ("[[ 1.5 -2. ]\n [ 3.   4.5]]\n", {}, [[1.5, -2], [3, 4.5]]),
        ("A = [\n1.5, 2;\n3, 4.5;\n];\n", {}, [[1.5, 2], [3, 4.5]]),
        ("x:y\n1:2\n", {"sep": ":"}, [[1, 2]]),
        ("na,mg\n1,2\n3,4\n", {}, [[1, 2], [3, 4]]),
        ("x,400\n1.5,2.5\n3.5,4.5\n", {"header": True}, [[1.5, 2.5], [3.5, 4.5]]),
        ("width,no\n1,0\n3,1\n4,0\n", {}, [[1, 0], [3, 1], [4, 0]]),
        ("x,x\n1,2\n", {}, [[1, 2]]),
        ("x,y\n0.1,0.30000000000000004\n", {}, [[0.1, 0.1 + 0.2]]),
    ],
)
def test_small_files(read, content, options, expected):
    assert read(content, **options).dataset.X.tolist() == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        (HEAD, "no numbers"),
        (CLEAN.replace("3.2", ""), "line 4, column 'width'.*missing.*--drop-missing"),
        (CLEAN.replace("3.2", "high"), "line 4, column 'width': 'high' is not a number"),
        (CLEAN.replace("3.2", "inf"), "line 4, column 'width': 'inf'"),
        (CLEAN.replace("3.2", "1e300"), "line 4, column 'width': '1e300'"),
        (CLEAN.replace("5.1,3.5", "?,?"), "line 2, column 'länge'"),
        (CLEAN.replace("5.1,3.5,-1.4", "#N/A,#N/A,#N/A"), "line 2, column 'länge'"),
        (BODY.replace("5.1,3.5", "NA,NA"), "line 1, column 1.*missing"),
        (BODY.replace("5.1", "oops"), "line 1, column 1: 'oops'"),
        (BODY.replace("5.1,3.5", "oops,oops"), "line 1"),
        (BODY.replace("5.1", "oops").replace(",", " "), "line 1, column 1: 'oops'"),
        (BODY.replace("5.1,3.5,-1.4", "5.1"), "line 1"),
        ("oops,1.5\n2.5,3.5\n4.5,5.5\n", "line 1, column 1: 'oops'"),
        (CLEAN.replace("3.2", "3,2"), "line 4 has 4 fields where the table has 3"),
        (CLEAN.replace("3.2,", "").replace(",", " "), "line 4.*too few fields"),
        (german(CLEAN).replace("3,2", "3.2"), "line 4, column 'width'.*--decimal"),
        (german(CLEAN).replace("3,2", "3.210"), "line 4, column 'width'.*--decimal"),
        ("x;y\n1.234;1\n987;2\n", "line 2, '1.234'.*--decimal"),
        ("x\ty\n1,234\t1\n987\t2\n", "line 2, '1,234'.*--decimal"),
        ("x\n1,5\n2,5\n", "one number or two.*--sep comma"),
        (pd.DataFrame(np.arange(40).reshape(20, 2) ** 2).to_csv(index=False, sep=";"), "--header"),
        ("x,y,z,note\nUlm,1.5\nHof,2,3,a\nAue,4,5,b\nKiel,4,5,b\n", "line 2"),
        ("1,05\n2,50\n", "one number or two"),
        ("1,2\n3,4\n5,6\n", "one number or two.*--sep comma"),
        ("68,905\n70,120\n", "one number or two"),
        ("68,9\n70,12\n", "one number or two"),
        ("Weight, kg\n68,9\n70,1\n", "one number or two"),
        ("1,2\n3\n4,50\n", "line 2"),
        ("x,y\n1,2\n3\n4,50\n", "line 3, column 'y'"),
        ("Survey, 2024\na,1\nb,2\n", "line 1 .*may be a title.*--skip-rows 1"),
        ("Survey, 2024\n\na,1\nb,2\n", "line 1 .*may be a title"),
        ("x\n1 500\n2 500\n", "line 1 has 1 fields.*--sep"),
        ("x,y\n5,1,3,5\n4,9,3,1\n", "line 1 has 2 fields and the rows below it have 4"),
        ("id,x,y\n1,5.1,3.5,a\n2,4.9,3.1,b\n", "line 1 has 3 fields"),
        ("x,y\n$1.50,1\n$2.50,2\n", r"'\$1.50' is not a plain number"),
        ("x,y\n12%,1\n15%,2\n", "'12%' is not a plain number"),
        ("country,2019,2020,2021\na,1.5,2,3\nb,4,5,6\nc,7,8,9\n", "--header.*--no-header"),
        ("sepal length sepal width id\n" + BODY.replace(",", " "), "line 1 has 5 fields"),
        (beside("note", ["a", '"b', "c", "d", 'e"']), "line 3 has an unclosed quote"),
        ("id,name\n1,a\n2,b\n", "no column of numbers.*'id'.*'name'"),
        (bytes(range(256)) * 8, "Cannot read"),
        (b"PK\x03\x04 and no more", "workbook"),
        ("1," * 10_001 + "1\n", "columns must be.*10,000"),
    ],
    ids=lambda value: repr(value)[-30:],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(ValueError, match=message) as error:
        read(content)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": "widht"}, "Did you mean 'width'"),
        ({"columns": "1,1"}, "twice"),
        ({"columns": "2-9"}, "positions are 1 to 3"),
        ({"columns": "1,2", "label_column": 2}, "not among --columns"),
        ({"encoding": "klingon"}, "unknown encoding"),
        ({"encoding": "ascii"}, "not ascii text"),
        ({"sheet": "A"}, "not a workbook"),
        ({"sep": ";;"}, "one character"),
        ({"decimal": ";"}, "--decimal must be"),
        ({"skip_rows": 99}, "no rows after --skip-rows"),
        ({"k": None}, "no classes"),
        ({"k": 6}, "5 distinct rows"),
    ],
)
def test_wrong_options_are_named(read, options, message):
    with pytest.raises(ValueError, match=message):
        read(CLEAN, **options)


@pytest.mark.parametrize("name", [name for name in SOURCES if name != "vowel"])
def test_bundled_files_read_as_the_bundled_datasets(name):
    ours, known = load_file(DATA / SOURCES[name].file).dataset, load_dataset(name)
    assert (ours.checksum, ours.k, ours.features) == (known.checksum, known.k, known.features)
    assert ours.labels.tolist() == known.labels.tolist()


def test_all_that_is_left_out_is_said_and_can_be_overruled(read):
    content = "Title\nid,x,town,class,y\n7,1.5,Ulm,1,2\n9,2.5,Rom,2,3\n"
    notes = " ".join(read(content).notes)
    assert all(word in notes for word in ("'Title'", "'id'", "'town'", "'class'"))
    chosen = read(content, columns=["y", "class", 1])
    assert chosen.dataset.X.tolist() == [[2, 1, 7], [3, 2, 9]]
    assert chosen.dataset.labels is None
    assert read(content, None, label_column="town").dataset.k == 2


def test_dropped_rows_are_counted_and_their_labels_go_too(read):
    loaded = read(
        beside("label", "aabbc").replace("3.0", "?").replace("4.5", "x"), drop_missing=True
    )
    assert loaded.dataset.X.tolist() == [X[0], X[2], X[4]]
    assert loaded.dataset.labels.tolist() == [0, 1, 2]
    assert loaded.lines.tolist() == [2, 4, 6]
    assert "Dropped 2 of 5 rows" in loaded.notes[-1]


def test_a_gap_in_the_labels_matters_only_if_they_were_asked_for(read):
    content = beside("label", ["a", "", "b", "b", "a"])
    assert read(content).dataset.X.tolist() == X
    assert read(content).dataset.labels is None
    with pytest.raises(ValueError, match="line 3, column 'label'"):
        read(content, label_column="label")


def test_the_end_of_a_long_file_is_judged_too(read):
    content = "x,y,late\n" + "1.5,2.5,\n" * 15_000 + "3.5,4.5,6\n"
    with pytest.raises(ValueError, match="line 2, column 'late'"):
        read(content)
    with pytest.raises(ValueError, match="line 15003, column 'y': 'z'"):
        read(content + "1,z,1\n", columns="x,y")
    assert read(content, columns="x,y").dataset.X.sum() == 15_000 * 4 + 8


def test_preprocessing_rebuilds_the_standardized_data(read):
    loaded = read(beside("same", [0.1] * 5), standardize=True, columns="1-3")
    expected = (np.array(X) - np.mean(X, axis=0)) / np.std(X, axis=0)
    np.testing.assert_allclose(loaded.dataset.X, np.c_[np.zeros(5), expected[:, :2]], atol=1e-14)
    again = rebuild(loaded.path, json.loads(json.dumps(loaded.preprocessing)))
    assert again.dataset.checksum == loaded.dataset.checksum


def test_workbooks(tmp_path):
    path, book = tmp_path / "book.xlsx", openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Data")
    for row in [[], [None, "Sizes"], [], *([None, *row] for row in [NAMES, *X])]:
        sheet.append(row)
    sheet["B5"] = "5.1"  # a number stored as text
    book.save(path)
    data = load_file(path, 2).dataset
    assert (data.X.tolist(), list(data.features)) == (X, NAMES)

    sheet["C7"] = None
    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(ValueError, match=r"several sheets.*--sheet"):
        load_file(path, 2)
    with pytest.raises(ValueError, match="line 7, column 'width'"):
        load_file(path, 2, sheet="Data")
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("data.csv", CLEAN)
    with pytest.raises(ValueError, match="archive"):
        load_file(path, 2)


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(
    text=st.text('012.,;\t "\n\nx#-e%', max_size=40), header=st.sampled_from([None, True, False])
)
def test_any_text_is_read_or_refused_in_our_words(tmp_path_factory, text, header):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(text)
    try:
        loaded = load_file(path, 1, header=header)
    except ValueError as error:
        assert str(error).startswith("Cannot read any.csv: ") and str(error)[-1] in ".,"
    else:
        assert len(loaded.lines) == len(loaded.dataset.X) > 0
