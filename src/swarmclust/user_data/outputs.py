"""The files that `swarmclust cluster --out` writes."""

import csv
from collections.abc import Iterable, Iterator
from io import BytesIO, TextIOWrapper
from itertools import chain, count
from os import fsdecode, fsencode
from pathlib import Path

import numpy as np

from swarmclust.files import write_whole
from swarmclust.report.formats import inert
from swarmclust.report.theme import render
from swarmclust.user_data.analysis import Analysis
from swarmclust.user_data.figures import cluster_plot, scan_plot
from swarmclust.user_data.numerals import marks

ENDINGS = (
    *("clustered.csv", "clustered.tsv", "centers.csv", "centers_standardized.csv", "scaling.csv"),
    *("plot.png", "plot.pdf", "k.csv", "k.png", "k.pdf", "certificate.json"),
)


def plan_outputs(source: Path, folder: Path) -> dict[str, Path]:
    """Make the folder, and name each output. Only this input's own results may be replaced."""
    paths = {ending: folder / f"{source.stem}_{ending}" for ending in ENDINGS}
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"--out must be a folder, and {folder} is a file.")
    folder.mkdir(parents=True, exist_ok=True)
    ours = [paths[ending] for ending in _earlier(source, folder)]
    for path in filter(Path.exists, paths.values()):
        if path.samefile(source):  # by whatever path or link
            raise ValueError(f"Writing {path} would overwrite the input; choose another --out.")
        if path not in ours:
            raise ValueError(
                f"{path} exists and is no result of {source.name}. "
                "Move it, or choose another --out."
            )
    return paths


def _owner_mark(source: Path, folder: Path) -> Path:
    """The file that says whose results these are, as shops.csv and shops.xlsx share a stem."""
    return folder / f".{source.stem}_input"


def _earlier(source: Path, folder: Path) -> list[str]:
    """The endings of this input's results in the folder. The mark holds "name/ending/ending"."""
    mark = _owner_mark(source, folder)
    name, *endings = fsdecode(mark.read_bytes() if mark.is_file() else b"").split("/")
    return [ending for ending in ENDINGS if ending in endings and name == source.name]


def write_outputs(analysis: Analysis, folder: str | Path) -> list[Path]:
    """Write the input with its clusters, the centers, the plots and any certificate."""
    file = analysis.file.path
    folder = Path(folder)
    paths = plan_outputs(file, folder)
    earlier = _earlier(file, folder)
    contents = _contents(analysis)
    endings = [*contents, "certificate.json"] if analysis.certificate else [*contents]
    write_whole(_owner_mark(file, folder), fsencode("/".join([file.name, *earlier, *endings])))
    for ending, content in contents.items():
        write_whole(paths[ending], content)
    if analysis.certificate:
        analysis.certificate.save(paths["certificate.json"])
    for ending in set(earlier) - set(endings):  # such as the certificate of another k
        paths[ending].unlink(missing_ok=True)
    write_whole(_owner_mark(file, folder), fsencode("/".join([file.name, *endings])))
    return [paths[ending] for ending in endings]


def _contents(analysis: Analysis) -> dict[str, bytes]:
    """Each table and plot, by the ending of its file's name."""
    file = analysis.file
    features = analysis.file.dataset.features
    # The copy keeps the input's separator and encoding, so it opens wherever the input did.
    sep = (file.table.source.sep or ",").replace(" ", ",")
    copy = _as_csv(_clustered_rows(analysis), sep, file.table.source.encoding)
    contents = {"clustered.tsv" if sep == "\t" else "clustered.csv": copy}

    header = [_free_name("cluster", features), _free_name("size", features), *features]
    tables = {"centers.csv": analysis.centers}
    if analysis.standardized:
        tables["centers_standardized.csv"] = analysis.result.centers
        scaling = zip(map(inert, features), file.mean, file.scale, strict=True)
        contents["scaling.csv"] = _as_csv([["column", "mean", "sd"], *scaling])
    for ending, centers in tables.items():
        rows = ([c, analysis.sizes[c], *center] for c, center in enumerate(centers.tolist()))
        contents[ending] = _as_csv([map(inert, header), *rows])
    contents["plot.png"], contents["plot.pdf"] = render(cluster_plot(analysis))
    if analysis.scan:
        contents["k.csv"] = _as_csv([analysis.scan[0], *map(dict.values, analysis.scan)])
        contents["k.png"], contents["k.pdf"] = render(scan_plot(analysis))
    return contents


def _clustered_rows(analysis: Analysis) -> Iterator[list[str]]:
    """The header and every row below it, cell for cell. An unused row has an empty cluster."""
    file = analysis.file
    table = analysis.file.table
    header = table.header or table.names
    yield [*map(inert, header), _free_name("cluster", header)]
    clusters = np.full(file.lines[-1] + 1, -1, dtype=np.int16)
    clusters[file.lines] = analysis.result.labels
    others = [place for place in range(table.width) if place not in file.places]
    for line, cells in table.rows():
        cluster = int(clusters[line]) if line < len(clusters) else -1
        for place in others if cluster >= 0 else range(table.width):  # the rest are numbers
            if (safe := inert(cells[place])) != cells[place] and not marks(cells[place]):
                cells[place] = safe
        yield [*cells, str(cluster) if cluster >= 0 else ""]


def _free_name(name: str, taken: Iterable[str]) -> str:
    """`name`, or name_2 if the user's file has a column of that name."""
    used = {other.strip().lower() for other in taken}
    return next(n for n in chain([name], (f"{name}_{n}" for n in count(2))) if n not in used)


def _as_csv(rows: Iterable[Iterable[object]], sep: str = ",", encoding: str = "utf-8") -> bytes:
    text = TextIOWrapper(BytesIO(), encoding, newline="", write_through=True)
    csv.writer(text, delimiter=sep).writerows(rows)
    return text.buffer.getvalue()
