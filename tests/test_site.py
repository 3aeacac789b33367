"""The site, built from the committed notebooks and a few made here, and read in Chromium."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import nbformat
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from playwright.sync_api import sync_playwright

from swarmclust.experiment import catalogue
from swarmclust.files import HOME, write_whole
from swarmclust.report.page import Page
from swarmclust.report.theme import panels
from swarmclust.reproduce.site import build
from swarmclust.reproduce.site.build import MANIFEST, build_site

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 800}
ITEMS = {
    "goa": [*(f"Table {n}" for n in range(1, 13)), *(f"Figure {n}" for n in range(1, 5))],
    "sso": [*(f"Table {n}" for n in range(1, 12)), *(f"Figure {n}" for n in range(1, 6))],
}
MADE = "notebooks/sso/sso_table04_distances.html"
USERS_TEXT = '<img src=x onerror="alert(1)"> $a$ *b* {ref}`c`'
DIED = "sso_table02_metrics failed: its <kernel> died."
COLUMNS = [f"c{n:02}x" for n in range(12)]


class Recorder(Page):
    """Keeps what a notebook would show."""

    def __init__(self, name, out):
        super().__init__(name, out / "figures")
        self.outputs = []

    def publish(self, bundle, **facts):
        self.outputs.append(new_output("display_data", bundle, metadata={"swarmclust": facts}))


def saved(out, name):
    return out / catalogue.paths()[name].relative_to(HOME)


def save(out, name, prose, outputs):
    cells = [
        new_markdown_cell(prose),
        new_code_cell("seeds = 3", execution_count=1, metadata={"tags": ["parameters"]}),
        new_code_cell("shown = 1 < 2", execution_count=2, outputs=outputs),
    ]
    write_whole(saved(out, name), nbformat.writes(new_notebook(cells=cells)))


def add_reduced_run(out):
    page = Recorder("sso_table04_distances", out)
    page.write("Not the paper profile.", scope="Not the paper profile.", parameters={"seeds": 10})
    page.write(USERS_TEXT)
    rows = [("first", "best", column, 1.0, 123456.789, "impossible") for column in COLUMNS]
    table = pd.DataFrame(rows, columns=["a", "b", "dataset", "paper", "ours", "verdict"])
    page.layout(table, "Wide.", ["a", "b"], ["dataset"])
    figure, (ax,) = panels()
    ax.plot([0, 1])
    page.figure(figure, USERS_TEXT, "sso_table04_picture")
    page.write("Verdict.", verdict="4 impossible, 3 reproduced")
    prose = "# SSO Table 4: a < b & c\nSee $\\frac{x_i}{2}$, `goa.py` and [nothing](absent.md)."
    prose += "\n\n$$\\begin{aligned} a &= b \\\\ &< c \\end{aligned}$$"
    save(out, page.name, prose, page.outputs)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The committed results, but for one reduced run, two failures and one notebook not run."""
    out = tmp_path_factory.mktemp("my results #1")
    for name in ("notebooks", "figures"):
        shutil.copytree(HOME / name, out / name)
    add_reduced_run(out)
    warning = new_output("stream", name="stderr", text=f"{sys.prefix}/lib/a.py:1: Warning")
    error = new_output("error", ename="OSError", evalue=f"<{out}/a>", traceback=[f"{HOME}/b"])
    save(out, "sso_table01_datasets", "# SSO Table 1: the datasets", [warning, error])
    saved(out, "sso_table02_metrics").unlink()
    saved(out, "sso_table03_iterations").unlink()
    return build_site(out, "quick", [DIED]).parent


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def page(browser):
    """A tab that fails its test on any error, missing file or request to the network."""
    tab, faults = browser.new_page(offline=True, viewport=DESKTOP), []
    tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.on("requestfailed", lambda r: "ABORTED" in r.failure or faults.append(r.url))
    tab.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))
    yield tab
    tab.close()
    assert faults == []


def pages(site):
    return [path for path in sorted(site.rglob("*.html")) if "_static" not in path.parts]


def test_every_link_leads_to_a_file_of_the_site_and_to_its_anchor(site):
    texts = {path: path.read_text("utf-8") for path in pages(site)}
    broken = []
    for path, text in texts.items():
        for link in set(re.findall(r'<(?:a|img|script|link)\b[^>]*? (?:href|src)="([^"]*)"', text)):
            parts = urlsplit(link)
            target = (path.parent / unquote(parts.path)).resolve() if parts.path else path
            anchor = not parts.fragment or f'id="{parts.fragment}"' in texts.get(target, "")
            if not parts.scheme and not (target.is_file() and site in target.parents and anchor):
                broken.append((path.name, link))
    assert len(texts) > len(catalogue.paths())
    assert broken == []


def test_no_file_names_a_local_folder(site):
    for path in filter(Path.is_file, site.rglob("*")):
        content = path.read_bytes()
        for folder in (bytes(Path(folder)) for folder in (site.parent, HOME, sys.prefix)):
            assert folder not in content or not re.search(rb"(?<!\w)" + re.escape(folder), content)


def test_every_page_is_whole_and_loses_no_column_on_a_desktop_a_phone_or_paper(site, page):
    cut_off = """() => [...document.querySelectorAll("article table")].filter(table =>
        table.getBoundingClientRect().right > table.parentElement.getBoundingClientRect().right + 1
        ).map(table => table.rows[0].innerText)"""
    for path in (path for path in pages(site) if site / "src" not in path.parents):
        page.emulate_media(media="screen")
        page.set_viewport_size(DESKTOP)
        page.goto(path.as_uri())
        assert page.evaluate(cut_off) == [], path.name
        faults = page.evaluate("""() => [
            ...[...document.images].filter(i => !i.naturalWidth || !i.alt || !i.closest("a"))
                .map(i => i.src),
            ...[...document.querySelectorAll("math")].map(m => m.textContent)
                .filter(text => /\\\\[a-z]|&/i.test(text)),
        ]""")
        assert faults == [], path.name
        page.set_viewport_size(PHONE)
        assert page.evaluate("document.documentElement.scrollWidth") == 390, path.name
        page.emulate_media(media="print")
        page.set_viewport_size({"width": 718, "height": 1000})  # A4 less margins of 1 cm
        assert page.evaluate(cut_off) == [], path.name


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not on PATH.")
def test_a_wide_table_is_printed_whole(site, page, tmp_path):
    page.goto((site / MADE).as_uri())
    page.pdf(path=tmp_path / "page.pdf", format="A4")
    text = subprocess.check_output(["pdftotext", tmp_path / "page.pdf", "-"], text=True)
    assert re.findall(r"c\d\dx", text) == COLUMNS


def test_a_phone_keeps_row_labels_in_view_enlarges_a_figure_and_has_a_menu(site, page):
    page.set_viewport_size(PHONE)
    page.goto((site / MADE).as_uri())
    last = page.locator("table.layout td").last
    assert last.bounding_box()["x"] > 390
    last.scroll_into_view_if_needed()
    boxes = [cell.bounding_box() for cell in page.locator("table.layout tbody th").all()]
    edges = [edge for box in boxes for edge in (box["x"], box["x"] + box["width"] - 2)]
    edges = [0, *edges, last.bounding_box()["x"], 390]
    assert edges == sorted(edges)
    page.get_by_alt_text(USERS_TEXT).click()
    page.wait_for_url("**/figures/sso_table04_picture.png")
    page.go_back()
    page.locator(".primary-toggle:visible").click()
    page.get_by_role("link", name="Install and run").click()
    page.wait_for_url("**/README.html")


def test_the_first_page_has_the_findings_and_a_marked_row_for_every_item(site, page):
    page.goto((site / "index.html").as_uri())
    article = nbformat.read(catalogue.paths()["findings"], as_version=4)
    assert article.cells[0].source.splitlines()[0][2:] in page.title()
    for paper, items in ITEMS.items():
        assert page.locator(f"table#{paper} th").all_inner_texts() == items
    assert page.locator("table#sso .outcome").all_inner_texts()[:4] == [
        "failed",
        "failed",
        "not run",
        "✗ 4 impossible ✓ 3 reproduced reduced run",
    ]
    assert DIED in page.locator("article").inner_text()
    for target in ("README", "LICENSE", "CITATION.cff", "src/swarmclust/algorithms/goa.py"):
        assert page.locator(f"article a[href='{target}.html']").count()


def test_a_page_shows_its_code_its_real_parameters_and_its_downloads(site, page):
    page.goto((site / MADE).as_uri())
    text = page.locator("article").inner_text()
    assert "shown = 1 < 2" in text
    assert re.findall(r"seeds = \d+", text) == ["seeds = 10"]
    assert text.count(USERS_TEXT) == 2
    above, below = (part.bounding_box() for part in page.locator("math mfrac > *").all())
    assert above["y"] + above["height"] <= below["y"]
    links = page.eval_on_selector_all("a[download]", "all => all.map(a => a.href)")
    notebook, *files = (Path(url2pathname(urlsplit(link).path)) for link in links)
    assert nbformat.read(notebook, as_version=4).cells[1].source == "seeds = 3"
    assert [file.suffix for file in files] == [".csv", ".tex", ".png", ".pdf"]
    for file in files:
        assert file.read_bytes() == (site.parent / "figures" / file.name).read_bytes()
    page.get_by_role("link", name="goa.py").click()
    assert "class Grasshopper" in page.locator("article").inner_text()


def test_a_notebook_that_was_not_run_shows_no_committed_result(site):
    text = (site / "notebooks/sso/sso_table03_iterations.html").read_text("utf-8")
    assert "not run" in text
    assert "cell_output" not in text


def test_the_reference_has_every_name_that_it_lists(site):
    names = re.findall(r"\[`(swarmclust\S+)`\]", (HOME / "docs/reference.md").read_text("utf-8"))
    text = (site / "docs/reference.html").read_text("utf-8")
    assert [name for name in names if f'id="{name}"' not in text] == []


@pytest.mark.parametrize(
    ("word", "about"),
    [("impossible", "docs/checking"), ("Glass", "goa_table03"), ("install", "docs/reproducing")],
)
def test_the_search_finds_the_pages_about_a_word_and_quotes_their_prose(word, about, site, page):
    page.goto((site / MADE).as_uri())
    page.keyboard.press("Control+k")
    page.keyboard.type(f"{word}\n")
    page.get_by_text("Search finished").wait_for()
    found = page.locator("ul.search li:nth-child(-n+5)")
    excerpt = found.filter(has=page.locator(f"a[href*='{about}']")).first.locator("p").inner_text()
    assert word.lower() in excerpt.lower()
    for excerpt in page.locator("ul.search p").all_inner_texts():
        assert excerpt.endswith(".")
        assert not re.search(r"study\.|import \w|[✓✗]|(\d[\d.,]* ){4}", excerpt)


def test_a_site_is_built_again_only_if_its_inputs_or_its_files_changed(tmp_path, monkeypatch):
    builds = []
    monkeypatch.setattr(build, "_run_sphinx", lambda _: builds.append(1) or {"index.html": b"a"})
    add_reduced_run(tmp_path)
    index = build_site(tmp_path)
    build_site(tmp_path)
    assert len(builds) == 1
    index.write_text("damaged")
    assert build_site(tmp_path).read_text() == "a"
    (tmp_path / "figures/sso_table04_distances.csv").write_text("new")
    assert (build_site(tmp_path).parent / "figures/sso_table04_distances.csv").read_text() == "new"
    build_site(tmp_path, failures=[DIED])
    assert len(builds) == 4


def test_a_released_site_is_replaced_and_other_files_stay(tmp_path):
    add_reduced_run(tmp_path)
    released = ["index.html", "static/site.css", "figures/beyond_audit_gaps.png"]
    for name in (*released, "CNAME", "figures/mine.txt"):
        write_whole(tmp_path / "site" / name, "old")
    write_whole(tmp_path / "site" / MANIFEST, json.dumps(released))
    index = build_site(tmp_path)
    old = [p.name for p in index.parent.rglob("*") if p.is_file() and p.read_bytes() == b"old"]
    assert sorted(old) == ["CNAME", "mine.txt"]
    assert not (index.parent / "static").exists()
    assert "The findings article has not been run" in index.read_text("utf-8")
    test_every_link_leads_to_a_file_of_the_site_and_to_its_anchor(index.parent)


def test_a_folder_that_is_not_ours_is_left_alone(tmp_path):
    add_reduced_run(tmp_path)
    write_whole(tmp_path / "site" / "index.html", "mine")
    with pytest.raises(ValueError, match="not made by swarmclust"):
        build_site(tmp_path)
    assert [path.read_text() for path in (tmp_path / "site").iterdir()] == ["mine"]


@pytest.mark.parametrize("content", [None, "", "[]", "{}", '{"cells": [{', '{"cells": []}'])
def test_a_folder_without_readable_results_is_refused(content, tmp_path):
    if content is not None:
        write_whole(saved(tmp_path, "goa_table03_sse"), content)
    with pytest.raises(ValueError, match=r"no executed notebook|sse\.ipynb is not a readable"):
        build_site(tmp_path)
    assert not (tmp_path / "site").exists()
