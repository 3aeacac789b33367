"""Draw docs/region.png, the picture of a region and its shell in docs/bounds.md."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.patches import Circle, Rectangle

SHELL, INSIDE, INK, ROW = "#9ecae1", "#eff3f8", "#222222", "#b2182b"
INNER, OUTER, HALF = 0.7, 1.0, 0.55
X = np.array([1.75, 1.45])


def line(ax, start, end, name, offset, color=INK):
    arrow = {"arrowstyle": "->", "color": color, "shrinkA": 0, "shrinkB": 0}
    ax.annotate("", end, start, arrowprops=arrow)
    ax.text(*np.add(start, end) / 2 + offset, name, color=color, ha="center", va="center")


def finish(ax, title, across):
    ax.plot(0, 0, "o", color=INK, markersize=4)
    ax.plot(*X, "o", color=ROW)
    ax.text(X[0], X[1] + 0.12, "a row $x$", color=ROW, ha="center")
    ax.set(xlim=(-1.35, 2.2), ylim=(-1.25, 1.85), xticks=[], yticks=[], aspect="equal")
    ax.set(title=title, xlabel=across, ylabel="free axis")
    ax.spines[["top", "right"]].set_visible(False)


plt.rcParams.update({"font.size": 12, "axes.titlesize": 12, "mathtext.fontset": "cm"})
figure, (ball, cut) = plt.subplots(1, 2, figsize=(8.4, 4.3), layout="constrained")

box = ball.add_patch(Rectangle((-1, -1), 2, 2, fill=False, linestyle="--", label="box"))
shell = ball.add_patch(Circle((0, 0), OUTER, color=SHELL, label="shell: bounded now"))
rest = ball.add_patch(
    Circle((0, 0), INNER, color=INSIDE, label="rest of the region: left for later")
)
toward = X / np.linalg.norm(X)
line(ball, X, OUTER * toward, "$a$", (-0.1, 0.12), ROW)
beside = np.array([0.04, -0.05])  # so that the two arrows do not hide each other
line(ball, X + beside, -OUTER * toward + beside, "$b$", (0.85, 0.5), ROW)
line(ball, (0, 0), (-INNER, 0), "$r$", (0, 0.1))
line(ball, (0, 0), (-0.28 * OUTER, 0.96 * OUTER), "$R$", (0.13, 0))
ball.text(0.06, -0.17, "$m$")
finish(ball, "No axis is cut: the shell is a ring", "free axis")

cut.add_patch(Rectangle((-HALF, -OUTER), 2 * HALF, 2 * OUTER, color=SHELL))
cut.add_patch(Rectangle((-HALF, -INNER), 2 * HALF, 2 * INNER, color=INSIDE))
cut.add_patch(Rectangle((-HALF, -OUTER), 2 * HALF, 2 * OUTER, fill=False, linestyle="--"))
line(cut, X, (HALF, OUTER), "$a$", (-0.05, 0.13), ROW)
line(cut, X, (-HALF, -OUTER), "$b$", (0.4, 0.2), ROW)
line(cut, (-0.75, 0), (-0.75, INNER), "$r$", (-0.1, 0))
line(cut, (-1.05, 0), (-1.05, OUTER), "$R$", (-0.12, 0))
cut.plot([-1.15, 0], [0, 0], ":", color=INK, linewidth=1)
cut.text(-0.1, 0.1, "$m$")
finish(cut, "One axis is cut: the shell spans the box there", "cut axis")

figure.legend(handles=[box, shell, rest], loc="outside lower center", ncols=3, frameon=False)
figure.savefig(Path(__file__).parents[1] / "docs" / "region.png", dpi=130)
