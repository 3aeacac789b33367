"""The data that a notebook's parameters name: a bundled dataset, or a user's file."""

import ast
import re
from dataclasses import replace
from pathlib import Path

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

    file, options = text, {}
    if call := re.fullmatch(r"(.+?)\((\w+ *=.*)\)", text):
        keywords = ast.parse(f"f({call[2]})", mode="eval").body.keywords  # type: ignore[attr-defined]
        file, options = call[1], {item.arg: ast.literal_eval(item.value) for item in keywords}
    if not Path(file).suffix and not Path(file).exists():
        check_name("dataset or file", file, SOURCES)
    try:
        loaded = load_file(find_file(file), options.pop("k", None), **options)
    except ValueError as error:
        raise ValueError(
            f"{error} In a notebook, write options as keywords after the file's name, as in "
            f"{file}(k=3, label_column='last') or {file}(k=3, columns='all')."
        ) from None
    data = replace(loaded.dataset, name=text)
    size = f"{text}: {len(data.X):,} rows, {data.X.shape[1]} features, k = {data.k}."
    return data, " ".join([size, *loaded.notes])


def find_file(name: str | Path) -> Path:
    """A file beside the notebook, or at the top of the repository, where uploads go."""
    places = dict.fromkeys(folder / Path(name).expanduser() for folder in (Path.cwd(), HOME))
    for path in places:
        if path.is_file():
            return path
    raise FileNotFoundError(f"There is no file at {' or '.join(map(str, places))}.")
