"""Cluster a loaded file: for one k or several, with the metrics and, on request, a proof."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmclust.bounds.certificate import Certificate
from swarmclust.checks import Array, Labels, check_k, check_number
from swarmclust.driver import Result, solve
from swarmclust.metrics import measure
from swarmclust.problem import Problem
from swarmclust.user_data.loading import LoadedFile

SAMPLE = 4_000  # rows in a silhouette, which takes all their pairs, and in a plot
WEAK = 0.25  # a silhouette below this shows little structure


@dataclass(frozen=True, eq=False)
class Analysis:
    """The clustering at one k: the suggested one, of several. Cluster 0 is the largest."""

    file: LoadedFile
    algorithm: str
    seed: int
    result: Result  # in the units that were clustered
    metrics: dict[str, float]
    scan: list[dict[str, Any]]  # k, objective and silhouette, if several k were tried
    certificate: Certificate | None
    notes: list[str]

    @property
    def centers(self) -> Array:
        """The centers in the file's units."""
        return self.result.centers * self.file.scale + self.file.mean

    @property
    def sizes(self) -> list[int]:
        return np.bincount(self.result.labels).tolist()

    @property
    def standardized(self) -> bool:
        return self.file.preprocessing["standardize"]

    def summary(self) -> dict[str, Any]:
        """What `swarmclust cluster --json` prints."""
        data = self.file.dataset
        proof = self.certificate
        objective = self.result.objective
        summary = {
            "file": data.name,
            "rows": len(data.X),
            "dropped_rows": self.file.dropped,
            "columns": list(data.features),
            "label_column": self.file.label_column,
            "standardized": self.standardized,
            "k": len(self.centers),
            "algorithm": self.algorithm,
            "seed": self.seed,
            "objective": objective,
            "sizes": self.sizes,
            "centers": self.centers.tolist(),
            "metrics": self.metrics,
        }
        if self.standardized:
            summary["standardized_centers"] = self.result.centers.tolist()
            summary |= {"means": self.file.mean.tolist(), "sds": self.file.scale.tolist()}
        if self.scan:
            summary |= {"suggested_k": len(self.centers), "scan": self.scan}
        if proof:
            summary |= {
                "lower_bound": proof.lower,
                "gap": max(0.0, 1 - proof.lower / objective) if objective else 0.0,
                "gap_reached": proof.reached,
            }
        return summary | {"notes": self.notes}


def analyze(
    file: LoadedFile,
    ks: Iterable[int] | None = None,
    algorithm: str = "kmedian",
    seed: int = 0,
    *,
    certify: bool = False,
    time_limit: float = 60,
    progress: Callable[[str], None] = lambda text: None,
) -> Analysis:
    """Cluster the file for each k in `ks`, by default its own, and keep the best silhouette.

    certify: prove a lower bound at the k that is kept, within `time_limit` seconds.
    progress: called often, with a line that says how far the work is.

    >>> from swarmclust.files import DATA
    >>> from swarmclust.user_data.loading import load_file
    >>> analyze(load_file(DATA / "ruspini.csv"), range(2, 7)).sizes
    [23, 20, 17, 15]
    """
    data = file.dataset
    notes = list(file.notes)
    X = data.X
    counts = [data.k] if ks is None else list(ks)
    check_k(X, max(counts))
    check_number("time_limit", time_limit, low=1e-6)

    def report(problem: Problem) -> None:
        progress(f"k = {problem.k}: iteration {problem.iteration}, best {problem.best_cost:.7g}")

    fits = (_by_size(solve(X, k, algorithm, seed, progress=report)) for k in counts)
    result, scan = (next(fits), []) if len(counts) == 1 else _choose(X, fits, notes)
    certificate = None
    if certify:
        from swarmclust.bounds import certification

        certificate = certification.certify(
            X,
            len(result.centers),
            time_limit=time_limit,
            centers=result.centers,
            seed=seed,
            name=data.name,
            preprocessing=file.preprocessing,
            progress=lambda lower, upper, seconds: progress(
                f"proof, {seconds:.0f} of {time_limit:g} s: between {lower:.7g} and {upper:.7g}"
            ),
        )
        if not certificate.reached:
            notes.append(f"The proof stopped short of its goal. {certificate.reason}")
    metrics = measure(X, result.centers, result.labels, data.labels)
    return Analysis(file, algorithm, seed, result, metrics, scan, certificate, notes)


def sample_rows(rows: int) -> NDArray[np.int64]:
    """At most `SAMPLE` rows, drawn evenly, and the same ones every time."""
    return np.sort(np.random.default_rng(0).choice(rows, min(rows, SAMPLE), replace=False))


def _choose(
    X: Array, fits: Iterable[Result], notes: list[str]
) -> tuple[Result, list[dict[str, Any]]]:
    """The fit with the highest mean silhouette (the first, on a tie), and a record of each."""
    rows = sample_rows(len(X))
    scan = []
    best: tuple[float, Result] | None = None
    for fit in fits:
        score = _silhouette(X[rows], fit.labels[rows])
        scan.append({"k": len(fit.centers), "objective": fit.objective, "silhouette": score})
        if score is not None and (best is None or score > best[0]):
            best = score, fit
    if best is None:
        raise ValueError("No k in this range has a silhouette: it needs 2 <= k < the rows.")
    if len(rows) < len(X):
        notes.append(f"The silhouette is that of a random sample of {len(rows):,} rows.")
    if best[0] < WEAK:
        notes.append(f"Every silhouette is below {WEAK}: the data may have no distinct clusters.")
    elif len(best[1].centers) == scan[-1]["k"]:
        notes.append("The suggested k is the largest that was tried; try a wider range.")
    return best[1], scan


def _silhouette(X: Array, labels: Labels) -> float | None:
    from sklearn import config_context  # takes a second to import
    from sklearn.metrics import silhouette_score

    if not 1 < len(np.unique(labels)) < len(X):
        return None
    with config_context(working_memory=32):  # megabytes
        return float(silhouette_score(X - X.mean(axis=0), labels))  # an offset would cost digits


def _by_size(result: Result) -> Result:
    """Number the clusters from the largest down, so that equal clusterings read alike."""
    order = np.lexsort((result.centers[:, 0], -np.bincount(result.labels)))
    return replace(result, centers=result.centers[order], labels=order.argsort()[result.labels])
