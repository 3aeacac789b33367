"""The one seaborn theme, and how a figure is saved."""

from io import BytesIO
from pathlib import Path

import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from swarmclust.files import write_whole

WIDTH = 7.2  # inches: a journal's full text width
PALETTE = sns.color_palette("colorblind")  # for what is not an algorithm, such as clusters


def panels(
    count: int = 1, columns: int = 1, height: float = 3.0, **shared: bool
) -> tuple[Figure, list[Axes]]:
    """A themed figure with `count` axes in `columns` columns, each row `height` inches high."""
    style = {
        "text.parse_math": False,  # a name with dollar signs stays text
        "pdf.fonttype": 42,
        "grid.color": "0.92",
        "axes.formatter.useoffset": False,
    }
    sns.set_theme("paper", "whitegrid", "colorblind", font="DejaVu Sans", font_scale=0.9, rc=style)
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = Figure(figsize=(WIDTH, height * rows), layout="constrained")
    grid = figure.subplots(rows, columns, squeeze=False, **shared)  # type: ignore[call-overload]
    for spare in grid.flat[count:]:
        spare.remove()
    return figure, list(grid.flat[:count])


def save_figure(figure: Figure, stem: Path) -> bytes:
    """Write `stem`.png and `stem`.pdf, with no date in them, and return the PNG."""
    png, pdf = BytesIO(), BytesIO()
    figure.savefig(png, format="png", dpi=150, metadata={"Software": None})
    figure.set_layout_engine("none")  # laid out once is enough, and halves the time
    figure.savefig(pdf, format="pdf", dpi=200, metadata={"CreationDate": None})
    write_whole(stem.with_name(f"{stem.name}.png"), png.getvalue())
    write_whole(stem.with_name(f"{stem.name}.pdf"), pdf.getvalue())
    return png.getvalue()
