"""The bundled certificates as a table, and their method as a picture."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from swarmclust.bounds.certificate import Certificate, bundled, verify
from swarmclust.bounds.prices import gain
from swarmclust.checks import Array
from swarmclust.report.study import Study
from swarmclust.report.theme import PALETTE, panels

PROVED, READ = "proved again", "read from its certificate"


def table(study: Study, prove: bool) -> pd.DataFrame:
    """Each dataset's bounds. With `prove`, a false certificate raises."""
    rows = []
    for name in study.names:
        claim, again = bundled(name), prove and name in study.data
        if again:
            verify(claim, study.data[name].X)
        size = len(claim.prices), claim.centers.shape[1], claim.k
        bounds = claim.lower, claim.upper, 100 * claim.gap, claim.boxes
        rows.append((name, *size, *bounds, PROVED if again else READ))
    columns = ["rows", "features", "k", "proved bound", "best known", "gap %", "boxes", "status"]
    return pd.DataFrame(rows, columns=["dataset", *columns])


def picture(X: Array, claim: Certificate) -> Figure:
    """For data in the plane: the prices as circles, and the gain g under its ceiling."""
    figure, (left, right) = panels(2, 2, height=4.3, sharex=True, sharey=True)
    for row, price in zip(X, claim.prices, strict=True):
        left.add_patch(Circle(row, price, fill=False, color=PALETTE[0], alpha=0.3, linewidth=0.5))
    pad = claim.prices.mean()
    x, y = np.linspace(X.min(axis=0) - pad, X.max(axis=0) + pad, 200).T
    heights = gain(X, claim.prices, np.stack(np.meshgrid(x, y), axis=-1)) / claim.ceiling
    filled = right.contourf(x, y, heights, np.linspace(0, 1, 11), cmap="Blues")
    figure.colorbar(filled, ax=right, label="g as a share of the proved ceiling", shrink=0.7)
    for ax, heading in ((left, "Each row's price, as a radius"), (right, "The gain g of a center")):
        ax.plot(*X.T, ".", color="0.1", markersize=3, label="rows")
        ax.plot(*claim.centers.T, "*", color=PALETTE[1], mec="0.1", ms=10, label="best centers")
        ax.set(title=heading, xlabel="x", aspect="equal", xlim=x[[0, -1]], ylim=y[[0, -1]])
        ax.grid(False)
    left.set_ylabel("y")
    left.legend(loc="lower right")
    return figure
