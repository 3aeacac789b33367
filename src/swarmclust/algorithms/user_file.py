"""Load an algorithm from the user's own file, named as "file.py:Class"."""

import runpy
from pathlib import Path
from typing import Any


def load_class(spec: str) -> Any:
    file, _, name = spec.rpartition(":")
    if not file.endswith(".py"):
        raise ValueError(f"Name the class too, as in {spec}:MyAlgorithm.")
    if not Path(file).is_file():
        raise ValueError(f"There is no algorithm file {file}.")
    names = runpy.run_path(file)
    if name not in names:
        raise ValueError(f"{file} defines no {name}.")
    return names[name]
