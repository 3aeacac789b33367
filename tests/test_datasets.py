import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_iris, load_wine

from swarmclust import artificial, datasets, load_dataset

SHAPES = {
    "iris": (150, 4, 3),
    "iris-fisher": (150, 4, 3),
    "wine": (178, 13, 3),
    "thyroid": (215, 5, 3),
    "cmc": (1473, 9, 3),
    "glass": (214, 9, 6),
    "cancer": (683, 9, 2),
    "ruspini": (75, 2, 4),
    "seeds": (210, 7, 3),
    "haberman": (306, 3, 2),
    "ecoli": (336, 7, 8),
    "balance": (625, 4, 3),
    "heart": (270, 13, 2),
    "wdbc": (569, 30, 2),
    "art1": (600, 2, 4),
    "art2": (250, 3, 5),
}
STAND_IN = b"Class,F1,F2,F3\n1,10,20,30\n2,40,50,60\n"


@pytest.mark.parametrize("name", SHAPES)
def test_shapes(name):
    data = load_dataset(name)
    assert (*data.X.shape, data.k) == SHAPES[name]
    assert len(data.labels) == len(data.X)
    assert data.credit
    assert not data.X.flags.writeable


def test_copies_agree_with_scikit_learn_and_the_two_irises_differ_in_two_rows():
    assert np.array_equal(load_dataset("wine").X, load_wine().data)
    assert np.array_equal(load_dataset("wdbc").X, load_breast_cancer().data)
    uci, fisher = load_dataset("iris"), load_dataset("iris-fisher")
    assert np.array_equal(fisher.X, load_iris().data)
    assert np.flatnonzero((uci.X != fisher.X).any(axis=1)).tolist() == [34, 37]
    assert uci.checksum != fisher.checksum


@pytest.mark.parametrize("name", ["art1", "art2"])
def test_committed_artificial_data_comes_from_the_generator(name):
    X, labels = getattr(artificial, name)()
    np.testing.assert_allclose(load_dataset(name).X, X, atol=1.1e-6, rtol=0)
    assert np.array_equal(load_dataset(name).labels + 1, labels)


def test_generators_follow_the_paper():
    draws = np.array([artificial.art1(seed)[0].reshape(4, 150, 2) for seed in range(40)])
    noise = (draws - np.array([-3, 0, 3, 6])[:, None, None]).reshape(-1, 2)
    np.testing.assert_allclose(noise.T @ noise / len(noise), [[0.5, 0.05], [0.05, 0.5]], atol=0.015)
    cubes = artificial.art2()[0].reshape(5, -1)
    np.testing.assert_allclose(cubes.min(axis=1), [70, 85, 40, 55, 25], atol=0.7)
    np.testing.assert_allclose(cubes.max(axis=1), [85, 100, 55, 70, 40], atol=0.7)


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A made-up Vowel.csv, on a loopback server that stands in for the pinned URL."""
    file = tmp_path / "served" / "Vowel.csv"
    file.parent.mkdir()
    file.write_bytes(STAND_IN)
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=file.parent))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setattr(datasets, "VOWEL_URL", f"http://127.0.0.1:{server.server_port}/Vowel.csv")
    monkeypatch.setattr(datasets, "VOWEL_SHA256", hashlib.sha256(STAND_IN).hexdigest())
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "cache")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("SWARMCLUST_DATA")
    yield file
    server.shutdown()
    server.server_close()


def test_vowel_is_downloaded_once_with_its_label_first(served):
    assert load_dataset("vowel").X.tolist() == [[10, 20, 30], [40, 50, 60]]
    served.unlink()
    assert load_dataset("vowel").features == ("F1", "F2", "F3")


def test_a_failed_or_altered_download_says_how_to_supply_the_file(served):
    served.write_bytes(STAND_IN + b"3,0,0,0\n")
    with pytest.raises(datasets.DatasetUnavailable, match=r"wrong sha256.*SWARMCLUST_DATA"):
        load_dataset("vowel")
    served.unlink()
    with pytest.raises(datasets.DatasetUnavailable, match=r"download failed.*SWARMCLUST_DATA"):
        load_dataset("vowel")


def test_a_named_folder_replaces_the_download(served, tmp_path, monkeypatch):
    monkeypatch.setenv("SWARMCLUST_DATA", str(tmp_path))
    with pytest.raises(datasets.DatasetUnavailable, match=r"no Vowel\.csv"):
        load_dataset("vowel")
    (tmp_path / "Vowel.csv").write_bytes(STAND_IN[:-2])
    with pytest.raises(datasets.DatasetUnavailable, match="wrong sha256"):
        load_dataset("vowel")
    (tmp_path / "Vowel.csv").write_bytes(STAND_IN)
    assert load_dataset("vowel").k == 2
    assert not (tmp_path / "cache").exists()


def test_misspelled_name():
    with pytest.raises(ValueError, match="Did you mean 'iris'"):
        load_dataset("Irs")
