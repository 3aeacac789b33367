"""The papermill batch, and the site that shows its results."""

import sys


def skip_unused_parser() -> None:
    """Where JupyterLab has installed it, loading nbformat spends a second on a parser of IRIs.

    This hides it from the whole process, so only our own programs call it.
    """
    sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]
