"""An analysis in words, for the terminal."""

from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

from swarmclust.metrics import METRICS
from swarmclust.user_data.analysis import Analysis
from swarmclust.user_data.columns import brief

MOST_COLUMNS = 40  # in the printed centers; --json and --out give all


def describe(analysis: Analysis) -> str:
    facts = analysis.summary()
    names = facts["columns"]
    count = "1 column" if len(names) == 1 else f"{len(names):,} columns"
    distances = "distances"
    if analysis.standardized:
        count += ", standardized"
        distances = "standardized distances"
    lines = [f"Used {facts['rows']:,} rows and {count}: {brief(names, MOST_COLUMNS)}"]
    lines += [*analysis.notes, ""]
    if analysis.scan:
        rows = [
            [str(k), f"{objective:.7g}", "-" if silhouette is None else f"{silhouette:.3f}"]
            for k, objective, silhouette in map(dict.values, analysis.scan)
        ]
        lines += _aligned([["k", "objective", "silhouette"], *rows])
        lines += [f"Suggested k = {facts['k']}, which has the highest silhouette.", ""]
    rows = [["cluster", "size", *(name[:30] for name in names[:MOST_COLUMNS])]]
    for cluster, (size, center) in enumerate(zip(analysis.sizes, analysis.centers, strict=True)):
        rows.append([str(cluster), f"{size:,}", *(f"{x:.7g}" for x in center[:MOST_COLUMNS])])
    if len(names) > max(6, facts["k"]):  # a line per column is easier to read than a wide table
        rows = [list(column) for column in zip(*rows, strict=True)]
    lines += [
        f"Centers in the file's units ({analysis.algorithm}, seed {analysis.seed}):",
        *_aligned(rows),
        "",
        f"Objective: {facts['objective']:.10g} "
        f"(the sum of {distances} from each row to its center)",
    ]
    if facts["label_column"]:
        scores = analysis.metrics
        lines.append(
            f"Against {facts['label_column']!r}: "
            f"{METRICS['plain_accuracy']} {scores['plain_accuracy']:.2f}%, "
            f"{METRICS['accuracy']} {scores['accuracy']:.2f}%, "
            f"{METRICS['f_measure']} {scores['f_measure']:.4f}"
        )
    if analysis.certificate:
        lines.append(proved(facts["lower_bound"], facts["gap"]))
    return "\n".join(lines)


def proved(lower: float, gap: float) -> str:
    """The claim, rounded outward so that it is still true as printed."""
    floor = Context(10, ROUND_FLOOR).create_decimal_from_float(lower)
    ceiling = Context(3, ROUND_CEILING).create_decimal_from_float(100 * gap)
    return f"Proved gap: at most {ceiling:g}% (no clustering has an objective below {floor:g})"


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.rjust, row, widths)) for row in rows]
