"""The one theme, and how a figure is saved."""

import warnings
from io import BytesIO
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

WIDTH = 7.2  # inches: a journal's full text width
# Seaborn's colors for color-blind readers, for what is not an algorithm, such as clusters.
PALETTE = [
    *("#0173B2", "#DE8F05", "#029E73", "#D55E00", "#CC78BC"),
    *("#CA9161", "#FBAFE4", "#949494", "#ECE133", "#56B4E9"),
]
# For names in the scripts that DejaVu Sans lacks: the usual fonts of Linux, Windows and macOS.
EAST_ASIAN_FONTS = ("Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS")
# Matplotlib's copies of seaborn's styles, since importing seaborn takes seconds.
STYLE: list[Any] = [
    "seaborn-v0_8-whitegrid",
    "seaborn-v0_8-paper",
    {
        "axes.formatter.useoffset": False,
        "axes.labelsize": 8.6,
        "axes.prop_cycle": f"cycler(color={PALETTE})",
        "axes.titlesize": 8.6,
        "font.size": 8.6,
        "grid.color": "0.92",
        "image.cmap": "viridis",
        "legend.frameon": True,
        "pdf.fonttype": 42,
        "text.parse_math": False,  # a name with dollar signs stays text
    },
]


def panels(
    count: int = 1, columns: int = 1, height: float = 3.0, **shared: bool
) -> tuple[Figure, list[Axes]]:
    """A themed figure with `count` axes in `columns` columns, each row `height` inches high."""
    installed = [name for name in EAST_ASIAN_FONTS if name in fontManager.get_font_names()]
    matplotlib.style.use([*STYLE, {"font.family": ["DejaVu Sans", *installed]}])
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = Figure(figsize=(WIDTH, height * rows), layout="constrained")
    grid = figure.subplots(rows, columns, squeeze=False, **shared)  # type: ignore[call-overload]
    for spare in grid.flat[count:]:
        spare.remove()
    return figure, list(grid.flat[:count])


def render(figure: Figure) -> tuple[bytes, bytes]:
    """A figure as PNG and as PDF, with no date in them."""
    png, pdf = BytesIO(), BytesIO()
    with warnings.catch_warnings():  # the figure itself shows a box for each missing character
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        figure.savefig(png, format="png", dpi=150, metadata={"Software": None})
        figure.set_layout_engine("none")  # laid out once is enough, and halves the time
        figure.savefig(pdf, format="pdf", dpi=200, metadata={"CreationDate": None})
    return png.getvalue(), pdf.getvalue()
