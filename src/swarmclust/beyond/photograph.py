"""The papers' future work, on a photograph: color quantization, and data that changes."""

from time import perf_counter

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.cluster import KMeans
from sklearn.datasets import load_sample_image
from threadpoolctl import threadpool_limits

from swarmclust.checks import Array
from swarmclust.driver import solve
from swarmclust.objective import assign
from swarmclust.report.names import label, look
from swarmclust.report.theme import PALETTE, panels

CREDIT = "Photograph by danielbuechele, CC BY 2.0, as scikit-learn ships it."
KMEANS = "scikit-learn's KMeans"
WARM, COLD = "from the previous centers", "cold start"


def photograph() -> Array:
    """(height, width, 3) colors from 0 to 255."""
    return load_sample_image("china.jpg").astype(float)


@threadpool_limits.wrap(limits=1)  # type: ignore[untyped-decorator]
def quantize(image: Array, colors: int, starts: int) -> tuple[pd.DataFrame, dict[str, Array]]:
    """Each method's errors and time, and the image in its palette."""
    pixels, rows, images = image.reshape(-1, 3), [], {"original": image}
    for name in (label("kmedian"), KMEANS):
        started = perf_counter()
        if name == KMEANS:
            palette = KMeans(colors, n_init=starts, random_state=0).fit(pixels).cluster_centers_
        else:
            palette = solve(pixels, colors).centers
        seconds, painted = perf_counter() - started, palette[assign(pixels, palette)]
        errors = np.linalg.norm(pixels - painted, axis=1)
        rows.append((name, errors.mean(), np.sqrt((errors**2).mean()), round(seconds, 1)))
        images[name] = painted.reshape(image.shape)
    columns = ["method", "mean error", "root mean square error", "seconds"]
    return pd.DataFrame(rows, columns=columns), images


def gallery(images: dict[str, Array]) -> Figure:
    figure, axes = panels(len(images), len(images), height=2.0)
    for ax, (name, image) in zip(axes, images.items(), strict=True):
        ax.imshow(image.round().astype(np.uint8))
        ax.set_title(name)
        ax.set_axis_off()
    return figure


@threadpool_limits.wrap(limits=1)  # type: ignore[untyped-decorator]
def follow(image: Array, k: int, steps: int, iterations: int) -> pd.DataFrame:
    """Slide a window down the image, and fit each position from the last one and from nothing."""
    height, rows, previous = len(image) // 4, [], None
    for step, top in enumerate(np.linspace(0, len(image) - height, steps + 1).astype(int)):
        X = image[top : top + height, ::16].reshape(-1, 3)
        cold = solve(X, k, seed=step)
        warm = (
            cold
            if previous is None
            else solve(X, k, seed=step, init=previous, iterations=iterations)
        )
        previous = warm.centers
        if step:
            rows += [
                (step, name, fit.objective / len(X), fit.evaluations)
                for name, fit in ((WARM, warm), (COLD, cold))
            ]
    return pd.DataFrame(rows, columns=["step", "start", "mean distance", "evaluations"])


def following(fits: pd.DataFrame) -> Figure:
    figure, (quality, work) = panels(2, 2, height=2.8)
    styles = {COLD: ("o-", look("kmedian").color), WARM: ("x--", PALETTE[1])}
    for name, (style, color) in styles.items():
        own = fits[fits["start"] == name]
        quality.plot(own["step"], own["mean distance"], style, color=color, ms=4, label=name)
        work.plot(own["step"], own["evaluations"], style, color=color, ms=4)
    quality.set(xlabel="step", ylabel="mean distance to the nearest center")
    work.set(xlabel="step", ylabel="evaluations", ylim=(0, None))
    for ax in (quality, work):
        ax.locator_params(axis="x", integer=True)
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure
