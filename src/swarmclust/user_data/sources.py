"""A file's rows as text, each with its line number. The libraries do the reading."""

import codecs
import csv
import gzip
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, repeat, takewhile
from pathlib import Path
from typing import Any

import numpy as np
from ftfy import guess_bytes

from swarmclust.checks import check_name
from swarmclust.user_data.numerals import marks

Row = tuple[int, list[str]]  # the line of the file or the row of the sheet, from 1, and its cells

HEAD = 1 << 24  # bytes from which the encoding is judged
FILE_MARKS = "\ufeff\x1a"  # byte order and end of file, which joined files have inside too
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how xlsx and ods files begin, and xls files
OTHER_FORMATS = {b"PAR1": "Parquet", b"MATLAB 5": "MATLAB", b"MATLAB 7": "MATLAB", b"%PDF": "PDF"}
OTHER_ENDINGS = re.compile(
    r"\.(parquet|feather|arrow|h5|hdf5|nc|npz|pkl|pickle|rds|rda|rdata|sav|dta|sas7bdat|sqlite"
    r"|jsonl?|xml|html|png|jpe?g|zip|tar|tgz|bz2|xz|zst|7z)"
)


@dataclass(frozen=True)
class Text:
    """Delimited text. A `sep` of " " stands for any run of spaces and tabs."""

    path: Path
    encoding: str
    sep: str = "\t"
    quote: str = '"'
    around: str = FILE_MARKS  # characters that are taken off both ends of each line

    def lines(self) -> Iterator[str]:
        with _open(self.path) as file:
            if file.read(3) != codecs.BOM_UTF8:
                file.seek(0)
            try:
                yield from io.TextIOWrapper(file, self.encoding, newline="")
            except UnicodeError:
                raise ValueError(f"it is not {self.encoding} text; pass --encoding.") from None

    def rows(self, skip: int = 0) -> Iterator[Row]:
        """The rows below line `skip`, except the empty ones."""
        lines: Iterator[str] = map(str.strip, islice(self.lines(), skip, None), repeat(self.around))
        if self.sep == " ":
            lines = (text.replace("\t", " ").strip() + "\n" for text in lines)
        reader = csv.reader(lines, delimiter=self.sep, quotechar=self.quote, skipinitialspace=True)
        line = skip + 1
        try:
            for cells in reader:
                following = skip + reader.line_num + 1
                if following > line + 1 and self._swallows_a_row(cells):
                    raise csv.Error
                if cells and (cells[0].strip() or "".join(cells).strip()):
                    yield line, cells
                line = following
        except csv.Error:
            raise ValueError(f"line {line} has an unclosed quote.") from None

    def _swallows_a_row(self, cells: list[str]) -> bool:
        """A quoted cell may have several lines, but not a whole row of numbers among them."""
        inner = [text.split(self.sep) for text in "".join(cells).splitlines()[1:]]
        return any(len(row) >= len(cells) and any(map(marks, row)) for row in inner)


@dataclass(frozen=True)
class Grid:
    """A sheet of a workbook, or a NumPy array. Its numbers are spelled with the mark `decimal`."""

    sheet: str | None
    values: Any  # rows of Python values, or an array
    decimal: str = "."

    def rows(self, skip: int = 0) -> Iterator[Row]:
        for line, values in enumerate(self.values[skip:], skip + 1):
            cells = list(map(self._spell, values if self.sheet else values.tolist()))
            if "".join(cells).strip():
                yield line, cells

    def _spell(self, value: Any) -> str:
        if isinstance(value, float):
            return repr(value).removesuffix(".0").replace(".", self.decimal)
        return str(value)


@dataclass(frozen=True)
class Declared:
    """What a format with a header of its own says of its table."""

    names: list[str] | None
    lines: int = 0  # above the data
    classes: str | None = None  # the name of their column


def open_source(
    path: Path, encoding: str | None, sheet: str | None
) -> tuple[Text | Grid, Declared | None]:
    """Tell the formats apart by their content, since files are often misnamed."""
    if not path.is_file():
        raise ValueError("it is not a regular file." if path.exists() else "there is no such file.")
    with _open(path) as file:
        head = file.read(HEAD) + file.readline(HEAD)
    formats = [name for start, name in OTHER_FORMATS.items() if head.startswith(start)]
    if formats or OTHER_ENDINGS.fullmatch(path.suffix.lower()):
        raise ValueError(f"{[*formats, path.suffix][0]} files are not read. Save the table as CSV.")
    if head.startswith(WORKBOOKS):
        return _open_sheet(path, sheet), None
    if sheet is not None:
        raise ValueError("it is not a workbook, so --sheet does not apply.")
    if head.startswith(np.lib.format.MAGIC_PREFIX):
        return _open_array(path)
    try:  # UTF-16 needs an even number of bytes
        encoding = encoding or guess_bytes(head + b"\0" * (len(head) % 2))[1]
        "".encode(encoding)
    except (LookupError, UnicodeError) as error:
        raise ValueError(f"{error}. Pass another --encoding.") from None
    if encoding.startswith("utf-8") and head.startswith(codecs.BOM_UTF8):
        encoding = "utf-8-sig"  # so that the clustered copy has the mark too, as Excel needs
    text = Text(path, encoding)
    first = next((line for line in text.lines() if line.strip() and line[0] != "%"), "")
    if first.lower().lstrip().startswith("@relation"):
        return replace(text, quote="'"), _arff_header(text)
    return text, None


def _open(path: Path) -> Any:
    with path.open("rb") as file:
        zipped = file.read(2) == b"\x1f\x8b"
    return gzip.open(path) if zipped else path.open("rb")


def _open_sheet(path: Path, name: str | None) -> Grid:
    """The named sheet, or the one that holds numbers."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with _open(path) as file:
            book = CalamineWorkbook.from_filelike(file)
        if name is not None:
            check_name("sheet", name, book.sheet_names)
        titles = book.sheet_names if name is None else [name]
        sheets = {title: book.get_sheet_by_name(title, load_merged_cells=False) for title in titles}
    except CalamineError as error:
        raise ValueError(f"it is an archive, or a damaged or locked workbook ({error}).") from None
    tables = [
        title
        for title, sheet in sheets.items()
        if sum(any(marks(str(cell)) for cell in row) for row in sheet.to_python(nrows=300)) > 1
    ]
    if len(tables) > 1:
        names = ", ".join(map(repr, tables))
        raise ValueError(f"several sheets hold numbers ({names}); choose one with --sheet.")
    if not sheets:
        raise ValueError("it has no sheets.")
    title = (tables or titles)[0]
    return Grid(title, sheets[title].to_python(skip_empty_area=False))


def _open_array(path: Path) -> tuple[Grid, Declared]:
    with _open(path) as file:
        array = np.load(file, allow_pickle=False)
    if array.dtype.names and array.ndim == 1:
        return Grid(None, array), Declared(list(array.dtype.names))
    if array.ndim not in (1, 2) or array.dtype.kind not in "biuf":
        raise ValueError(f"its array ({array.dtype}, {array.shape}) is no table of real numbers.")
    return Grid(None, np.column_stack([array]).astype(float, copy=False)), Declared(None)


def _arff_header(text: Text) -> Declared:
    """The attributes, as SciPy reads them. The rows below them are delimited text."""
    from scipy.io.arff import loadarff

    lines = list(takewhile(lambda line: line.strip().lower() != "@data", text.lines()))
    header = "\n".join(map(str.strip, lines)) + "\n@data\n"
    outputs = re.findall(r"(?im)^@outputs?\s+(\S+)", header)  # KEEL's name for the class
    header = re.sub(r"(?im)^@(in|out)puts?\s.*", "", header).replace("{", " {")
    header = re.sub(r"(?im)\s(string|date|date\s+[\"'].*)$", " numeric", header)  # SciPy lacks them
    try:
        _, meta = loadarff(io.StringIO(header))
    except (OSError, ValueError, NotImplementedError) as error:
        raise ValueError(f"its ARFF header is not understood ({error}).") from None
    skip = len(lines) + 1
    if any(line.startswith("{") for line in islice(text.lines(), skip, skip + 5)):
        raise ValueError("sparse ARFF files are not read. Save the table as CSV.")
    names = [name.strip("'\"") for name in meta.names()]
    last = names[-1:] if meta.types()[-1:] == ["nominal"] else []  # Weka's place for the class
    return Declared(names, skip, next((n for n in outputs + last if n in names), None))
