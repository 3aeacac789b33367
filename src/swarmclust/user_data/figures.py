"""The plots of an analysis."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from swarmclust.checks import Array
from swarmclust.report.theme import PALETTE, panels
from swarmclust.user_data.analysis import Analysis, sample_rows

MARKERS = "os^Dv"
MOST_NAMED = 20  # clusters in the legend
FEW = 30  # rows of each cluster that are drawn even if the sample missed them


def cluster_plot(analysis: Analysis) -> Figure:
    """The rows by cluster, with the centers: as they are, or on two principal components."""
    data = analysis.file.dataset
    labels = analysis.result.labels
    k = len(analysis.sizes)
    small = [np.flatnonzero(labels == cluster)[:FEW] for cluster in range(k)]
    rows = np.union1d(sample_rows(len(labels)), np.concatenate(small))
    points = data.X[rows]
    centers = analysis.result.centers
    labels = labels[rows]
    names = [name[:60] for name in data.features]
    if len(names) > 2:
        points, centers, names = _project(points, centers)
    else:
        points = points * analysis.file.scale + analysis.file.mean
        centers = analysis.centers
    if len(names) == 1:
        points = np.c_[points, labels]
        centers = np.c_[centers, :k]
        names = [*names, "cluster"]

    figure, (ax,) = panels(height=4.8)
    for cluster, size in enumerate(analysis.sizes):
        ax.scatter(
            points[labels == cluster, 0],
            points[labels == cluster, 1],
            s=16 if len(rows) < 1000 else 6,
            color=PALETTE[cluster % len(PALETTE)],
            marker=MARKERS[(cluster + cluster // len(PALETTE)) % len(MARKERS)],
            alpha=0.75,
            linewidths=0,
            label=f"{cluster} ({size:,})" if k <= MOST_NAMED else None,
        )
    x, y = centers.T
    ax.scatter(x, y, s=70, color="0.1", marker="X", edgecolors="white", label="center")
    ax.set(title=f"{data.name[:60]}, k = {k}", xlabel=names[0], ylabel=names[1])
    if len(rows) < len(data.X):
        ax.set_title(f"{ax.get_title()} (a sample of {len(rows):,} of {len(data.X):,} rows)")
    if len(data.features) == 1:
        ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    title = "cluster (rows)" if k <= MOST_NAMED else None
    figure.legend(loc="outside right upper", title=title, frameon=False)
    return figure


def scan_plot(analysis: Analysis) -> Figure:
    """The objective and the silhouette by k."""
    figure, axes = panels(2, 2)
    counts = [row["k"] for row in analysis.scan]
    best = len(analysis.sizes)
    for ax, measure in zip(axes, ("objective", "silhouette"), strict=True):
        ax.plot(counts, np.array([row[measure] for row in analysis.scan], dtype=float), "o-")
        ax.axvline(best, color="0.3", linestyle="--", linewidth=0.8, label=f"suggested k = {best}")
        ax.set(xlabel="k", ylabel=measure)
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes[0].legend()
    return figure


def _project(points: Array, centers: Array) -> tuple[Array, Array, list[str]]:
    from sklearn.decomposition import PCA

    mean = points.mean(axis=0)
    if len(points) < 2 or not np.ptp(points, axis=0).any():
        return points[:, :2] * 0, centers[:, :2] * 0, ["component 1", "component 2"]
    pca = PCA(2, random_state=0).fit(points - mean)
    names = [
        f"principal component {number} ({share:.0%} of the variance)"
        for number, share in enumerate(pca.explained_variance_ratio_, 1)
    ]
    return pca.transform(points - mean), pca.transform(centers - mean), names
