"""The site, built from notebooks made here and from the committed ones, and read in Chromium."""

import re
import shutil
import subprocess
import sys
from base64 import b64encode
from io import BytesIO
from pathlib import Path
from urllib.parse import urldefrag, urlsplit
from urllib.request import url2pathname

import nbformat
import pytest
from matplotlib.image import imsave
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from playwright.sync_api import sync_playwright

from swarmclust.experiment import catalogue
from swarmclust.files import HOME, write_whole
from swarmclust.site import overview
from swarmclust.site.build import build_site
from swarmclust.site.markup import Writer

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
ITEMS = {
    "goa": [*(f"Table {n}" for n in range(1, 13)), *(f"Figure {n}" for n in range(1, 5))],
    "sso": [*(f"Table {n}" for n in range(1, 12)), *(f"Figure {n}" for n in range(1, 6))],
}


def shown(data, **facts):
    return new_output("display_data", data, metadata={"swarmclust": facts})


def save(out, name, prose, *outputs):
    code = new_code_cell("hidden = 1 < 2", execution_count=1, outputs=list(outputs))
    notebook = new_notebook(cells=[new_markdown_cell(prose), code])
    write_whole(out / catalogue.paths()[name].relative_to(HOME), nbformat.writes(notebook))


def small_results(out):
    """Three notebooks as `reproduce` leaves them: an audit, a range of tables and a failure."""
    png = BytesIO()
    imsave(png, [[0, 1], [1, 0]])
    for name in ("goa_table07_centers.csv", "goa_table07_centers.tex", "beyond_audit_gaps.pdf"):
        write_whole(out / "figures" / name, f"content of {name}")
    findings = "- Some values are [too good](../goa/goa_table04-10_centers.ipynb#The-Sum)."
    save(
        out,
        "beyond_audit",
        "# Audit",
        shown({"text/markdown": "Paper profile."}, scope="Paper profile.", stand_in=""),
        shown({"text/markdown": findings}, findings=findings),
        shown(
            {"image/png": b64encode(png.getvalue()).decode(), "text/plain": 'The "gaps" <b>.'},
            files=["beyond_audit_gaps.png", "beyond_audit_gaps.pdf"],
        ),
        new_output("display_data", {"text/html": '<p class="caption">The "gaps" &lt;b&gt;.</p>'}),
    )
    table = '<p class="caption">GOA Table 7: Art2. More.</p><table class="dataframe"><tr>'
    save(
        out,
        "goa_table04-10_centers",
        "# GOA Tables 4-10: the best centers\n## The sum\nA zeugma, $\\sum_i \\frac{x_i}{2}$, "
        "[absent](goa_table03_sse.ipynb) and [code](../../src/swarmclust/driver.py).",
        shown({"text/markdown": "Reduced"}, scope="Reduced run: seeds = 3.", stand_in=""),
        shown(
            {"text/html": table + "<td>1,234.5678</td>" * 30 + "</tr></table>"},
            files=["goa_table07_centers.csv", "goa_table07_centers.tex"],
        ),
        shown({"text/markdown": "Verdict"}, verdict="4 not reproduced, 3 reproduced"),
    )
    save(
        out,
        "sso_table01_datasets",
        "# SSO Table 1: a < b & the datasets",
        new_output("stream", name="stderr", text=f"{sys.prefix}/lib/a.py:1: Warning"),
        new_output("error", ename="OSError", evalue=f"<{out}/a>: {out}", traceback=[f"{HOME}/b"]),
    )
    return out


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    out = small_results(tmp_path_factory.mktemp("my results #1"))
    return build_site(out, "quick", ["sso_table02_metrics failed: its kernel died."]).parent


@pytest.fixture(scope="module")
def committed(tmp_path_factory):
    """The site that is published, with the manual and whatever results are committed."""
    out = tmp_path_factory.mktemp("committed")
    for name in ("notebooks", "figures"):
        if (HOME / name).exists():
            shutil.copytree(HOME / name, out / name)
    if not any('"output_type"' in path.read_text("utf-8") for path in catalogue.paths().values()):
        small_results(out)
    return build_site(out).parent


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def page(browser):
    """A tab that fails its test on any error, missing file or request to the network."""
    tab, faults = browser.new_page(offline=True), []
    tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.on("requestfailed", lambda request: faults.append(request.url))
    tab.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))
    yield tab
    tab.close()
    assert faults == []


@pytest.mark.parametrize("which", ["small", "committed"])
def test_every_page_is_whole_and_fits_a_phone(which, request, page):
    site, anchors, links = request.getfixturevalue(which), {}, set()
    page.set_viewport_size({"width": 360, "height": 740})
    for path in site.rglob("*.html"):
        page.goto(path.as_uri())
        found = page.evaluate("""() => ({
            links: [...document.links].map(a => a.href),
            ids: [...document.querySelectorAll("[id]")].map(node => node.id),
            blank: [...document.images].filter(i => !i.naturalWidth || !i.alt).map(i => i.src),
            latex: [...document.querySelectorAll("math")].map(m => m.textContent)
                .filter(text => /\\\\[a-z]/i.test(text)),
            width: document.documentElement.scrollWidth,
        })""")
        assert (found["blank"], found["latex"], found["width"]) == ([], [], 360), path.name
        assert len(set(found["ids"])) == len(found["ids"]), path.name
        anchors[path] = {"", *found["ids"]}
        links |= {(path.name, link) for link in found["links"] if link.startswith("file:")}
    broken = []
    for origin, link in links:
        target = Path(url2pathname(urlsplit(link).path))
        exists = target.is_file() and target.is_relative_to(site)
        if not exists or url2pathname(urldefrag(link).fragment) not in anchors.get(target, {""}):
            broken.append((origin, link))
    assert len(anchors) >= 5
    assert broken == []


@pytest.mark.parametrize("which", ["small", "committed"])
def test_no_file_names_a_local_folder(which, request):
    site = request.getfixturevalue(which)
    for path in site.rglob("*.*"):
        for folder in (site.parent, HOME, sys.prefix):
            assert not re.search(rb"(?<!\w)" + re.escape(bytes(Path(folder))), path.read_bytes())


def test_the_first_page_has_the_findings_and_a_row_for_every_item(small, page):
    page.goto((small / "index.html").as_uri())
    assert page.locator("#findings + ul").inner_text() == "Some values are too good."
    assert page.locator("figure img").get_attribute("alt") == 'The "gaps" <b>.'
    for paper, items in ITEMS.items():
        assert page.locator(f"[aria-labelledby={paper}] tbody th").all_inner_texts() == items
    centers = page.locator("tbody", has_text="Art2")
    assert centers.locator(".badge").all_inner_texts() == ["3 reproduced", "4 not reproduced"]
    assert "reduced run" in centers.inner_text()
    outcomes = page.locator("[aria-labelledby=sso] .outcome").all_inner_texts()
    assert [text.strip() for text in outcomes[:3]] == ["failed", "failed", "not run"]
    record = page.locator("dl").inner_text()
    assert "quick profile. 1 of the 3 notebooks" in record
    assert f"numpy {sys.modules['numpy'].__version__}" in record
    page.get_by_role("link", name="The best centers: Art2").click()
    page.wait_for_url("**/*_centers.html#goa_table07_centers")
    assert page.locator(":target table").count() == 1


def test_a_page_has_mathematics_folded_code_and_downloads(small, page):
    page.goto((small / "notebooks/goa/goa_table04-10_centers.html").as_uri())
    above, below = (part.bounding_box() for part in page.locator("math mfrac > *").all())
    assert above["y"] + above["height"] <= below["y"]
    assert "absent and code." in page.locator("article").inner_text()
    assert "hidden = 1 < 2" not in page.locator("article").inner_text()
    page.get_by_text("Code", exact=True).click()
    assert "hidden = 1 < 2" in page.locator("article").inner_text()
    files = {
        link.inner_text(): small / "notebooks/goa" / link.get_attribute("href")
        for link in page.locator("a[download]").all()
    }
    assert files["CSV"].read_text() == "content of goa_table07_centers.csv"
    assert files["LaTeX"].read_text() == "content of goa_table07_centers.tex"
    nbformat.validate(nbformat.read(files["Notebook"], as_version=4))


def test_a_figure_has_its_caption_once_and_then_its_downloads(small, page):
    page.goto((small / "notebooks/beyond/beyond_audit.html").as_uri())
    words = " ".join(page.locator("article").inner_text().split())
    assert words.endswith('too good. The "gaps" <b>. Download PNG PDF')


def test_mathematics_that_cannot_be_read_is_named():
    with pytest.raises(ValueError, match="x_1_2"):
        Writer("a.md", set(), {}, {}).markdown("$x_1_2$")


def test_the_menu_opens_on_a_phone(small, page):
    page.goto((small / "index.html").as_uri())
    assert page.locator("nav").is_visible()
    page.set_viewport_size({"width": 360, "height": 740})
    assert not page.locator("nav").is_visible()
    page.get_by_role("button", name="Menu").click()
    page.locator("nav").get_by_text("The SSO paper").click()
    page.locator("nav").get_by_text("Table 1").click()
    page.wait_for_url("**/sso_table01_datasets.html")
    assert page.title() == "SSO Table 1: a < b & the datasets · swarmclust"


def test_the_search_finds_a_page(small, page):
    page.goto((small / "notebooks/beyond/beyond_audit.html").as_uri())
    box, titles = page.get_by_role("searchbox"), page.locator("#found a")
    box.fill("ZEUGM")
    box.press("Enter")
    page.wait_for_url("**/search.html?q=ZEUGM")
    assert titles.all_inner_texts() == ["GOA Tables 4-10: the best centers"]
    box.fill("goa table 9")  # only an item of that notebook's range
    assert titles.first.inner_text() == "GOA Tables 4-10: the best centers"
    box.fill("<img src=x> [zeugma(")
    assert page.locator("#count").inner_text() == "0 pages match “<img src=x> [zeugma(”."


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        ("[a](b.md#x-y)", '<a href="../docs/b.html#x-y">a</a>'),
        ("[a](../notebooks/goa/c.ipynb)", '<a href="../notebooks/goa/c.html">a</a>'),
        ("[a](../figures/d.csv)", '<a href="../figures/d.csv">a</a>'),
        ("[a](https://doi.org/10.1/x)", '<a href="https://doi.org/10.1/x">a</a>'),
        ("[`a`](../src/a.py) [b](#c)", '<code>a</code> <a href="#c">b</a>'),
        ("![a < b](../figures/absent.png)", "a &lt; b"),
        ("![badge](https://example.invalid/b.svg)", "badge"),
        ("$5 or $6", "$5 or $6"),
    ],
)
def test_a_link_leads_somewhere_or_becomes_text(markdown, html):
    writer = Writer("docs/a.md", {"docs/b.md", "notebooks/goa/c.ipynb"}, {}, {"figures/d.csv": b""})
    assert writer.markdown(markdown) == f"<p>{html}</p>\n"


def test_a_rebuild_removes_only_its_own_stale_files(tmp_path):
    site = build_site(small_results(tmp_path)).parent
    before = {path: path.read_bytes() for path in site.rglob("*.*")}
    assert before == {path: path.read_bytes() for path in build_site(tmp_path).parent.rglob("*.*")}
    (site / "CNAME").write_text("mine")
    (tmp_path / "notebooks/beyond/beyond_audit.ipynb").unlink()
    assert "Some values" not in build_site(tmp_path).read_text("utf-8")
    assert not list(site.rglob("beyond_audit.*"))
    assert (site / "CNAME").read_text() == "mine"


def test_a_folder_that_is_not_ours_is_left_alone(tmp_path):
    write_whole(small_results(tmp_path) / "site" / "index.html", "mine")
    with pytest.raises(ValueError, match="not made by swarmclust"):
        build_site(tmp_path)
    assert [path.read_text() for path in (tmp_path / "site").iterdir()] == ["mine"]


@pytest.mark.parametrize("content", [None, "", "[]", "{}", '{"cells": [{'])
def test_a_folder_without_readable_results_is_refused(content, tmp_path):
    if content is not None:
        write_whole(tmp_path / "notebooks/goa/goa_table03_sse.ipynb", content)
    with pytest.raises(ValueError, match=r"no executed notebook|sse\.ipynb is not a readable"):
        build_site(tmp_path)
    assert not (tmp_path / "site").exists()


def test_reproduce_ends_with_the_site(tmp_path):
    command = [Path(sys.executable).with_name("swarmclust"), "reproduce", "--jobs", "1"]
    command += ["--only", "sso_table03", "--datasets", "iris", "--seeds", "2"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    index = (tmp_path / said.split()[-1]).read_text("utf-8")
    assert 'href="notebooks/sso/sso_table03_iterations.html"' in index
    assert "Seeds 0 to 1," in index
    assert index.count("not run") == len(catalogue.paths()) - 1
    assert (tmp_path / "build/site/figures/sso_table03_iterations.tex").exists()


@pytest.mark.skipif(not shutil.which("git"), reason="Git is not on PATH.")
def test_the_commit_is_only_ever_our_own(tmp_path, monkeypatch):
    def git(*arguments):
        identity = ["-c", "user.name=a", "-c", "user.email=a@example.invalid"]
        return subprocess.check_output(["git", *identity, *arguments], cwd=tmp_path, text=True)

    git("init", "-q")
    git("commit", "-q", "--allow-empty", "--no-gpg-sign", "-m", "First")
    head = git("rev-parse", "HEAD").strip()
    monkeypatch.setattr(overview, "HOME", tmp_path)
    assert overview.commit() == head
    write_whole(tmp_path / "src" / "new.py", "")
    assert overview.commit().startswith(f"{head}, with uncommitted changes")
    monkeypatch.setattr(overview, "HOME", tmp_path / "src")  # installed inside a user's repository
    assert overview.commit() == ""
