"""Verdicts, and tables in which text stays text."""

import csv
import io
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from swarmclust.files import HOME
from swarmclust.report.formats import show, to_csv, to_html, to_latex
from swarmclust.report.verdicts import verdict

ODD = ["=1+1", "@SUM(A1)", "-2+3", "-2.5", "[a]_b & 100% $x$ #{}~^", r"\input{x}", "<b>*†"]
TABLE = pd.DataFrame({"=name": ODD, "value": np.linspace(-1, 1, len(ODD))})


@pytest.mark.parametrize(
    ("ours", "printed", "metric", "expected"),
    [
        (100.5, 100, "sicd", "reproduced"),
        (100.51, 100, "sicd", "not reproduced"),
        (99.49, 100, "sicd", "better than published"),
        (89, 90, "accuracy", "reproduced"),
        (88.9, 90, "accuracy", "not reproduced"),
        (0.911, 0.9, "cosine", "better than published"),
        (0.89, 0.9, "f_measure", "reproduced"),
        (np.nan, 1, "sicd", "not available"),
        (1, np.nan, "sicd", "not published"),
    ],
)
def test_the_one_rule(ours, printed, metric, expected):
    assert verdict(ours, printed, metric) == expected


def test_numbers_for_the_eye():
    assert [show(x) for x in (96.655482, 16292.1846, 20000, np.nan)] == [
        "96.6555",
        "16,292.2",
        "20,000",
        "–",
    ]
    assert show(-1e-9, "+.2f") == "0.00"


def test_a_spreadsheet_sees_no_formula_and_every_number():
    header, *rows = csv.reader(io.StringIO(to_csv(TABLE)))
    assert header == ["'=name", "value"]
    assert [row[0] for row in rows[:4]] == ["'=1+1", "'@SUM(A1)", "'-2+3", "-2.5"]
    assert [float(row[1]) for row in rows] == TABLE["value"].tolist()


def test_html_shows_tags_as_text():
    page = to_html(TABLE, "<i>", {})
    assert "&lt;b&gt;" in page
    assert "<b>" not in page
    assert "<i>" not in page


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_odd_text_and_every_committed_table_compile(tmp_path):
    tables = [path.read_text(encoding="utf-8") for path in sorted(HOME.glob("figures/*.tex"))]
    body = "\n".join([to_latex(TABLE, "50% of a_b", {}), *tables])
    (tmp_path / "all.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs,longtable,pdflscape}}\begin{{document}}{body}"
        r"\end{document}",
        encoding="utf-8",
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]
