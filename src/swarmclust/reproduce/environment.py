"""What made the results: versions, the BLAS and the commit, with no local path."""

import json
import platform
import shutil
import subprocess
from importlib.metadata import distribution, version
from typing import Any

import numpy as np
from threadpoolctl import threadpool_info

from swarmclust.files import HOME

PACKAGES = "swarmclust numpy scipy pandas scikit-learn scikit-posthocs matplotlib seaborn"


def environment() -> dict[str, Any]:
    """The content of figures/environment.json."""
    numpy = np.show_config(mode="dicts")
    blas = numpy["Build Dependencies"]["blas"]
    processors = {pool["architecture"] for pool in threadpool_info() if pool.get("architecture")}
    return {
        "commit": commit(),
        "system": f"{platform.system()} {platform.machine()}",
        "blas": " ".join([blas["name"], blas.get("version", ""), *sorted(processors)]),
        "vector instructions": " ".join(numpy["SIMD Extensions"].get("found", [])),
        "versions": versions(),
    }


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {p: version(p) for p in PACKAGES.split()}


def commit() -> str:
    """Of swarmclust itself, and never of a repository that its environment happens to be in."""
    if not (HOME / ".git").exists() or not shutil.which("git"):
        origin = json.loads(distribution("swarmclust").read_text("direct_url.json") or "{}")
        return origin.get("vcs_info", {}).get("commit_id", "")
    head = _git("rev-parse", "--verify", "--quiet", "HEAD")
    if head and _git("status", "--porcelain", "--", "src", "data"):
        return f"{head}, with uncommitted changes to src/ or data/"
    return head


def _git(*arguments: str) -> str:
    command = ["git", "--no-optional-locks", *arguments]
    return subprocess.run(command, cwd=HOME, capture_output=True, text=True).stdout.strip()
