"""Drive JupyterLab in Chromium as a reader on Binder would. `.ci/binder` runs it, in a clone."""

import json
import os
import secrets
import shutil
import subprocess
import time
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
OFFLINE = [
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


def rerun(page: Page, name: str, assignment: str, sign: str) -> None:
    """Add a line to the open notebook's parameters and Run All, so that an output shows `sign`."""
    panel = page.get_by_role("tabpanel", name=f"{name}.ipynb")
    expect(panel.locator(".jp-Notebook-ExecutionIndicator")).to_have_attribute(
        "data-status", "idle"
    )
    changed = panel.locator(".jp-OutputArea", has_text=sign)
    expect(changed).to_have_count(0)
    panel.locator(".jp-CodeCell .cm-content").first.click()
    page.keyboard.press("Control+End")
    page.keyboard.insert_text(f"\n{assignment}")
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator('.lm-Menu-item[data-command="runmenu:run-all"]').click()
    expect(changed.first).to_be_attached()
    expect(panel.locator(".jp-InputPrompt", has_text="*")).to_have_count(0)
    expect(panel.locator('[data-mime-type="application/vnd.jupyter.stderr"]')).to_have_count(0)
    print(f"{name}: after {assignment}, an output says {sign!r}.")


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
        page.locator('.jp-Notebook a[href*="sso_figure05"]').click()
        rerun(page, "sso_figure05_convergence", "seeds = 2", "seeds = 2")
        browser.close()


def main() -> None:
    home, token = Path.cwd(), secrets.token_hex()
    import swarmclust

    assert Path(swarmclust.__file__).is_relative_to(home), "an edit in src/ would have no effect"
    runtime = home / ".cache" / "runtime"
    # On Binder the repository is the home folder, and so its .jupyter/ is the configuration.
    settings = {"HOME": str(home), "JUPYTER_TOKEN": token, "JUPYTER_RUNTIME_DIR": str(runtime)}
    command = ["jupyter-lab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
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
    assert (home / "build" / "figures" / "sso_figure05_convergence.pdf").exists()


if __name__ == "__main__":
    main()
