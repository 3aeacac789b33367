"""Drive JupyterLab in Chromium as a reader on Binder would. `.ci/binder` runs it, in a clone."""

import json
import os
import re
import secrets
import shutil
import subprocess
import time
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
PROGRESS = re.compile(r"runs, about .{3,9} left")
OFFLINE = [
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


def rerun(page: Page, name: str, lines: str, sign: str, bar: bool = False) -> None:
    """Add to the open notebook's parameters, save, and Run All, so that an output shows `sign`."""
    panel = page.get_by_role("tabpanel", name=f"{name}.ipynb")
    expect(panel.locator(".jp-Notebook-ExecutionIndicator")).to_have_attribute(
        "data-status", "idle"
    )
    outputs = panel.locator(".jp-OutputArea")
    expect(outputs.filter(has_text=sign)).to_have_count(0)
    panel.locator(".jp-CodeCell .cm-content").first.click()
    page.keyboard.press("Control+End")
    page.keyboard.insert_text(f"\n{lines}")
    assert lines.splitlines()[-1] in "".join(saved(page, name)[1]["source"])

    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator('.lm-Menu-item[data-command="runmenu:run-all"]').click()
    expect(outputs.filter(has_text=sign).first).to_be_attached()
    if bar:
        expect(outputs.filter(has_text=PROGRESS)).to_have_count(1)
    expect(panel.locator(".jp-InputPrompt", has_text="*")).to_have_count(0)
    expect(panel.locator('[data-mime-type="application/vnd.jupyter.stderr"]')).to_have_count(0)
    expect(outputs.filter(has_text=PROGRESS)).to_have_count(0)
    assert not PROGRESS.search(json.dumps(saved(page, name)))
    print(f"{name}: after an edit and a save, an output says {sign!r}.")


def saved(page: Page, name: str) -> list[dict]:
    """Save the open notebook, and return its cells as they are on disk."""
    with page.expect_response(lambda r: r.request.method == "PUT" and "/contents/" in r.url):
        page.keyboard.press("Control+s")
    return json.loads(next(Path("notebooks").rglob(f"{name}.ipynb")).read_bytes())["cells"]


def read(url: str) -> None:
    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        # Tall, since JupyterLab draws only the cells that are in view.
        page = browser.new_page(viewport={"width": 1280, "height": 5000})
        page.goto(url)
        rerun(page, "start", 'dataset = "wine"', "on Wine")
        page.locator('.jp-Notebook a[href*="README"]').click()
        expect(page.locator(".jp-MarkdownViewer h1")).to_contain_text("swarmclust")
        page.get_by_role("tab", name="start.ipynb").click()
        page.locator('.jp-Notebook a[href*="sso_figure04"]').first.click()
        edit = "tps = [0.25, 0.75]\nseeds = 20\niterations = 10**3"
        rerun(page, "sso_figure04_tp", edit, "Not the paper profile: tps = 0.25, 0.75", bar=True)
        panel = page.get_by_role("tabpanel", name="sso_figure04_tp.ipynb")
        expect(panel.locator("tbody tr > :first-child")).to_have_text(["0.25", "0.75"])
        expect(panel.locator(".jp-OutputArea", has_text="Not the paper").first).to_contain_text(
            "iterations = 1000 (paper profile: 300)"
        )
        panel.locator('a[href*="docs/algorithms"]').first.click()
        expect(page.get_by_role("tabpanel", name="algorithms.md").locator("h1")).to_be_visible()
        browser.close()


def main() -> None:
    home, token = Path.cwd(), secrets.token_hex()
    import swarmclust

    assert Path(swarmclust.__file__).is_relative_to(home), "an edit in src/ would have no effect"
    runtime = home / ".cache" / "runtime"
    # On Binder the repository is the home folder, and so its .jupyter/ is the configuration.
    settings = {"HOME": str(home), "JUPYTER_TOKEN": token, "JUPYTER_RUNTIME_DIR": str(runtime)}
    command = ["jupyter-lab", "--notebook-dir=.", "notebooks/start.ipynb"]  # as the manual has it
    command += ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    with subprocess.Popen(
        [*command, "--log-level=WARN", *OFFLINE], env=os.environ | settings
    ) as lab:
        try:
            while not any(runtime.glob("jpserver-*-open.html")):  # written after the .json
                assert lab.poll() is None, "JupyterLab did not start"
                time.sleep(0.5)
            server = json.loads(next(runtime.glob("jpserver-*.json")).read_bytes())
            read(f"http://127.0.0.1:{server['port']}/?token={token}")
        finally:
            lab.terminate()
    assert (home / "build" / "figures" / "sso_figure04_tp.pdf").exists()


if __name__ == "__main__":
    main()
