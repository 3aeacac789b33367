"""What the first page says: a row for each table and figure, and how the results were made."""

import json
import platform
import re
import shutil
import subprocess
from collections.abc import Sequence
from importlib.metadata import distribution, version
from pathlib import Path
from typing import NamedTuple

from swarmclust.experiment import catalogue
from swarmclust.files import HOME
from swarmclust.run_table import read_runs
from swarmclust.site.markup import COLORS, plain
from swarmclust.site.notebooks import Saved, facts

PACKAGES = (
    "swarmclust",
    "numpy",
    "scipy",
    "pandas",
    "scikit-learn",
    "scikit-posthocs",
    "matplotlib",
)


class Item(NamedTuple):
    label: str  # such as "Table 4"; empty for a notebook that is about no table or figure
    subject: str
    anchor: str = ""


def items(notebook: Saved) -> list[Item]:
    """One for each table or figure of the paper that a notebook covers, or just the notebook."""
    if not (covered := catalogue.items(notebook.name)):
        return [Item("", notebook.title)]
    kind, subject = "Figure" if "_figure" in notebook.name else "Table", _subject(notebook.title)
    if len(covered) == 1:
        return [Item(f"{kind} {number}", subject) for number in covered]
    shown = {
        Path(name).stem: output.data
        for output in notebook.outputs()
        for name in facts(output).get("files", ())
    }
    found = []
    for number, stem in covered.items():
        if data := shown.get(stem):  # the first words of its caption tell it from the others
            caption = plain(data["text/html"]) if "text/html" in data else data["text/plain"]
            words = _subject(re.split(r"\. | \(|\.$", caption)[0])
            words = words if " " in words else f"{subject}: {words}"
            found.append(Item(f"{kind} {number}", words, f"#{stem}"))
        else:
            found.append(Item(f"{kind} {number}", subject))
    return found


def badges(verdict: str) -> list[tuple[str, str]]:
    """The counts of a verdict, each with its CSS class and in a fixed order; or else its words."""
    counted = re.fullmatch(r"(\d+ [a-z ]+(, |$))+", verdict)
    parts = verdict.split(", ") if counted else [verdict]
    found = [(COLORS.get(part.lstrip("0123456789 "), "other"), part) for part in parts if part]
    return sorted(found, key=lambda badge: [*COLORS.values(), "other"].index(badge[0]))


def reduced(notebook: Saved) -> bool:
    return notebook.fact("scope").startswith("Reduced")


def record(out: Path, notebooks: Sequence[Saved], profile: str | None) -> dict[str, str]:
    """The profile, seeds, commit and versions. `profile` is that of the run just made, if any."""
    full = sum(notebook.fact("scope").startswith("Paper profile") for notebook in notebooks)
    scope = f"{full} of the {len(notebooks)} notebooks here ran as in the paper profile."
    if full < len(notebooks):
        scope += " Each of the others says how it differs."
    versions = [f"Python {platform.python_version()}", *(f"{p} {version(p)}" for p in PACKAGES)]
    return {
        "Profile": f"The last run used the {profile} profile. {scope}" if profile else scope,
        "Seeds": _seeds(out / "figures" / "runs.csv"),
        "Built from commit": commit() or "Not known: swarmclust was not installed from Git.",
        "Built with": ", ".join(versions) + ".",
    }


def commit() -> str:
    """Of swarmclust itself, and never of a repository that its environment happens to be in."""
    if not (HOME / ".git").exists() or not shutil.which("git"):
        origin = json.loads(distribution("swarmclust").read_text("direct_url.json") or "{}")
        return origin.get("vcs_info", {}).get("commit_id", "")

    def git(*arguments: str) -> str:
        command = ["git", "--no-optional-locks", *arguments]
        return subprocess.run(command, cwd=HOME, capture_output=True, text=True).stdout.strip()

    head = git("rev-parse", "--verify", "--quiet", "HEAD")
    changed = head and git("status", "--porcelain", "--", "src", "data")
    return f"{head}, with uncommitted changes to src/ or data/" if changed else head


def _seeds(table: Path) -> str:
    if not table.exists():
        return "No runs are stored."
    runs = read_runs(table)
    first, last = runs["seed"].min(), runs["seed"].max()
    seeds = f"Seed {first}" if first == last else f"Seeds {first} to {last}"
    return f"{seeds}, in {len(runs):,} stored runs. Each page says how many it used."


def _subject(title: str) -> str:
    words = title.split(": ", 1)[-1]
    return words[:1].upper() + words[1:]
