"""Tables in which text stays text."""

import csv
import io
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from swarmclust.files import HOME
from swarmclust.report.formats import show, to_csv, to_html, to_latex

ODD = ["=1+1", "@SUM(A1)", "-2+3", "-2.5", "[a]_b & 100% $x$ #{}~^", r"\input{x}", "<b>*†"]
TABLE = pd.DataFrame({"=name": ODD, "value": np.linspace(-1, 1, len(ODD))})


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
    letters = "".join(map(chr, [*range(0x500), *range(0x1E00, 0x2300), 0x6570, 0x1F600]))
    world = pd.DataFrame({"text": [letters[n : n + 20] for n in range(0, len(letters), 20)]})
    ours = [to_latex(TABLE, "50% of a_b", {}, "a%b"), to_latex(world, "Ω ą Ж 数", {})]
    body = "\n".join([*ours, *tables])
    (tmp_path / "all.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs,longtable,pdflscape}}\begin{{document}}{body}"
        r"\end{document}",
        encoding="utf-8",
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]
