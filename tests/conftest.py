import json
import os

import pytest

from swarmclust.files import NOTEBOOKS


@pytest.fixture(autouse=True, scope="session")
def without_vowel(tmp_path_factory):
    """No test reaches the network or depends on a local copy of Vowel."""
    os.environ["SWARMCLUST_DATA"] = str(tmp_path_factory.mktemp("no-data"))


@pytest.fixture
def notebook(tmp_path):
    """Run a notebook's cells in this process, with other parameters, and return its variables."""

    def run(name, **parameters):
        cells = json.loads(next(NOTEBOOKS.rglob(f"{name}.ipynb")).read_bytes())["cells"]
        names = {}
        for cell in cells:
            if cell["cell_type"] == "code":
                exec("".join(cell["source"]), names)
            if "parameters" in cell["metadata"].get("tags", ()):
                names |= {"out": str(tmp_path)} | parameters
        return names

    return run
