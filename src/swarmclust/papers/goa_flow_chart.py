"""The GOA paper's Figure 2, drawn anew for `algorithms/goa.py` and `local_search.py`."""

from typing import Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch, Patch, Polygon
from matplotlib.path import Path

from swarmclust.algorithms.goa import GrasshopperLocalSearch
from swarmclust.algorithms.local_search import SETTLED
from swarmclust.report.theme import panels

SWARM, SEARCH, SIDE = 2.65, 9.0, 13.1  # the columns' centers; rows count downward
HALF_HEIGHT, INK = 0.32, "0.15"
FILLS = {"end": "0.85", "step": "white", "test": "#DCEBF5"}


class Node(NamedTuple):
    x: float
    y: float
    kind: Literal["end", "step", "test"]
    text: str
    half_width: float = 2.05


class Arrow(NamedTuple):
    start: str
    end: str
    answer: str = ""
    lane: float | None = None  # the x along which it passes other nodes


def nodes() -> dict[str, Node]:
    goa = GrasshopperLocalSearch()
    settled = f"Is the gain over {SETTLED:.0e}, and\nthe sweep's number < {goa.max_sweeps}? *"
    return {
        "start": Node(SWARM, 0, "end", "The data, and k"),
        "draw": Node(SWARM, 1, "step", f"Step 1. Draw N = {goa.agents} agents\n(Eq. 3-4)"),
        "first": Node(SWARM, 2, "step", "Steps 2-3. Score them; redraw\nany with an empty cluster"),
        "target": Node(SWARM, 3, "step", "Step 4. The target is the\nbest so far (Eq. 7)"),
        "stop": Node(SWARM, 4, "test", "Step 5. Is t = T, or are\nall agents identical?"),
        "move": Node(SWARM, 5, "step", "Step 6. Lower c (Eq. 2), move\nall agents (Eq. 8), clip *"),
        "score": Node(SWARM, 6, "step", "Score them (Eq. 5-6); an\nempty cluster scores ∞ *"),
        "sweep": Node(SEARCH, 0, "step", "Step 7. Start a sweep over\nthe target's coordinates"),
        "next": Node(SEARCH, 1, "step", "Take the next coordinate z;\ndraw Δ, and set r = 0 *"),
        "probe": Node(SEARCH, 2, "step", "Try z ± δ(r)\n(Eq. 10-11)"),
        "better": Node(SEARCH, 3, "test", "Is either better?"),
        "reduce": Node(SIDE, 3, "test", f"Raise r by 1.\nIs r < {goa.reductions}?", 1.15),
        "pattern": Node(
            SEARCH, 4, "step", "Keep the better, z′; try\nz″ = z′ + λ(z′ − z) (Eq. 12-13)"
        ),
        "follow": Node(SEARCH, 5, "test", "Is z″ better still?\nIf so, keep it"),
        "left": Node(SEARCH, 6, "test", "Are coordinates left?"),
        "again": Node(SEARCH, 7, "test", settled.replace("e-0", "e−")),
        "end": Node(SEARCH, 8, "end", "The best centers"),
    }


ARROWS = [
    Arrow("start", "draw"),
    Arrow("draw", "first"),
    Arrow("first", "target"),
    Arrow("target", "stop"),
    Arrow("stop", "move", "no"),
    Arrow("move", "score"),
    Arrow("score", "target", lane=0.1),
    Arrow("stop", "sweep", "yes", 5.35),
    Arrow("sweep", "next"),
    Arrow("next", "probe"),
    Arrow("probe", "better"),
    Arrow("better", "pattern", "yes"),
    Arrow("better", "reduce", "no"),
    Arrow("reduce", "probe", "yes"),
    Arrow("reduce", "left", "no"),
    Arrow("pattern", "follow"),
    Arrow("follow", "probe", "yes", 6.35),
    Arrow("follow", "left", "no"),
    Arrow("left", "next", "yes", 6.0),
    Arrow("left", "again", "no"),
    Arrow("again", "sweep", "yes", 5.65),
    Arrow("again", "end", "no"),
]


def flow_chart() -> Figure:
    figure, (ax,) = panels(height=6.0)
    chart = nodes()
    for node in chart.values():
        ax.add_patch(_shape(node))
        ax.text(node.x, node.y, node.text, ha="center", va="center", fontsize=8, color=INK)
    for arrow in ARROWS:
        _connect(ax, chart[arrow.start], chart[arrow.end], arrow)
    for x, heading in (SWARM, "Grasshopper swarm"), (SEARCH, "Local search"):
        ax.text(x, -0.6, heading, ha="center", weight="bold", fontsize=9)
    ax.text(SWARM, 8, "* our reading or addition", ha="center", va="center", fontsize=8)
    ax.set(xlim=(-0.1, 14.4), ylim=(8.45, -0.9))
    ax.set_axis_off()
    return figure


def _shape(node: Node) -> Patch:
    """A box, rounded at the chart's two ends, or a hexagon for a test."""
    x, y, w, h = node.x, node.y, node.half_width, HALF_HEIGHT
    shape: Patch
    if node.kind == "test":
        top = np.array([(-w, 0), (0.3 - w, h), (w - 0.3, h)])
        shape = Polygon(np.r_[top, -top] + (x, y))
    else:
        style = f"round,pad=0,rounding_size={0.35 if node.kind == 'end' else 0}"
        shape = FancyBboxPatch((x - w, y - h), 2 * w, 2 * h, style, mutation_aspect=0.7)
    shape.set(facecolor=FILLS[node.kind], edgecolor=INK, linewidth=0.8)
    return shape


def _connect(ax: Axes, a: Node, b: Node, arrow: Arrow) -> None:
    def side(node: Node, x: float) -> tuple[float, float]:
        return node.x + np.sign(x - node.x) * node.half_width, node.y

    down = np.sign(b.y - a.y) * HALF_HEIGHT
    if (lane := arrow.lane) is not None:
        points = [side(a, lane), (lane, a.y), (lane, b.y), side(b, lane)]
    elif a.x == b.x:
        points = [(a.x, a.y + down), (b.x, b.y - down)]
    elif a.y == b.y:
        points = [side(a, b.x), side(b, a.x)]
    else:
        points = [(a.x, a.y + down), (a.x, b.y), side(b, a.x)]
    ax.add_patch(
        FancyArrowPatch(
            path=Path(points), arrowstyle="-|>", mutation_scale=8, color=INK, linewidth=0.8
        )
    )
    x, y = np.sign(np.subtract(points[1], points[0]))  # the way that it leaves
    place = np.add(points[0], (0.3 * x, -0.12) if x else (0.3, 0.16 * y))
    ax.text(place[0], place[1], arrow.answer, ha="center", va="center", fontsize=7.5, color=INK)
