import os

import pytest


@pytest.fixture(autouse=True, scope="session")
def without_vowel(tmp_path_factory):
    """No test reaches the network or depends on a local copy of Vowel."""
    os.environ["SWARMCLUST_DATA"] = str(tmp_path_factory.mktemp("no-data"))
