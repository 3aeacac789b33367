"""The data that a notebook's parameters name: a bundled dataset, or a user's file."""

import re
from dataclasses import replace
from inspect import signature
from pathlib import Path

from swarmclust.algorithms.settings import split_settings
from swarmclust.checks import check_name
from swarmclust.datasets import SOURCES, Dataset, load_dataset
from swarmclust.files import HOME


def load(text: str) -> tuple[Dataset, str]:
    """The data, named `text`, and for a file a note on how it was read.

    A file may carry the keywords of `load_file`, as in "mine.csv(k=3, label_column='last')".
    """
    if text in SOURCES:
        return load_dataset(text), ""
    from swarmclust.user_data.loading import load_file

    call = re.fullmatch(r"(.+?)(\(\w+ *=.*\))", text)
    file = call[1] if call else text
    if not Path(file).suffix and not any(path.exists() for path in _places(file)):
        check_name("dataset or file", file, SOURCES)
    try:
        options = split_settings(f"file{call[2]}")[1] if call else {}
        for option in options:
            check_name("option", option, list(signature(load_file).parameters)[1:])
        loaded = load_file(find_file(file), **options)
    except ValueError as error:
        raise ValueError(
            f"{error} In a notebook, write options as keywords after the file's name, as in "
            f"{file}(k=3, label_column='last') or {file}(k=3, columns='all')."
        ) from None
    return replace(loaded.dataset, name=text), f"{text}: {loaded.account}"


def find_file(name: str | Path) -> Path:
    """A file beside the notebook, or at the top of the repository, where uploads go."""
    for path in _places(name):
        if path.is_file():
            return path
    raise FileNotFoundError(f"There is no file at {' or '.join(map(str, _places(name)))}.")


def _places(name: str | Path) -> list[Path]:
    return list(dict.fromkeys(folder / Path(name).expanduser() for folder in (Path.cwd(), HOME)))
