"""A file as lines of text, whatever its format. The libraries do the reading."""

import codecs
import csv
import gzip
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, repeat, takewhile
from pathlib import Path
from typing import Any

import numpy as np
from ftfy import guess_bytes

from swarmclust.checks import MAX_ROWS, check_count, check_name
from swarmclust.user_data.numerals import marks

Row = tuple[int, list[str]]  # the line of the file or the row of the sheet, from 1, and its cells

HEAD = 1 << 22  # bytes from which the encoding is judged
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how xlsx and ods files begin, and xls files
OTHER_FORMATS = {b"PAR1": "Parquet", b"MATLAB 5": "MATLAB", b"MATLAB 7": "MATLAB", b"%PDF": "PDF"}
OTHER_ENDINGS = re.compile(
    r"\.(parquet|feather|arrow|h5|hdf5|nc|npz|pkl|pickle|rds|rda|rdata|sav|dta|sas7bdat|sqlite"
    r"|jsonl?|xml|html|png|jpe?g|zip|tar|tgz|bz2|xz|zst|7z)"
)


@dataclass(frozen=True)
class Source:
    """Delimited text. A sheet or an array is converted to it."""

    content: Path | bytes
    encoding: str = "utf-8-sig"
    sep: str | None = None  # " " stands for any run of spaces and tabs
    quote: str = '"'
    around: str = "\ufeff\x1a"  # taken off each line: the marks that joined files have inside
    sheet: str | None = None
    # ARFF and .npy declare their columns. `names` is empty for an array that has none.
    names: list[str] | None = None
    classes: str | None = None
    declarations: int = 0  # lines

    def lines(self) -> Iterator[str]:
        with io.TextIOWrapper(_open(self.content), self.encoding, newline="") as text:
            if text.buffer.read(3) != codecs.BOM_UTF8:
                text.buffer.seek(0)
            try:
                yield from text
            except UnicodeError:
                raise ValueError(f"it is not {self.encoding} text; pass --encoding.") from None

    def rows(self, skip: int) -> Iterator[Row]:
        """The rows below line `skip`, except the empty ones."""
        sep = self.sep or ","
        lines: Iterator[str] = map(str.strip, islice(self.lines(), skip, None), repeat(self.around))
        if sep == " ":
            lines = (text.replace("\t", " ").strip() + "\n" for text in lines)
        reader = csv.reader(lines, delimiter=sep, quotechar=self.quote, skipinitialspace=True)
        line = skip + 1
        try:
            for cells in reader:
                following = skip + reader.line_num + 1
                if following > line + 1:  # a cell may have several lines, but no whole row
                    inner = [text.split(sep) for text in "".join(cells).splitlines()[1:]]
                    if any(len(row) >= len(cells) and any(map(marks, row)) for row in inner):
                        raise csv.Error
                if cells and (cells[0].strip() or "".join(cells).strip()):
                    yield line, cells
                line = following
        except csv.Error:
            raise ValueError(f"line {line} has an unclosed quote.") from None


def open_source(path: Path, encoding: str | None, sheet: str | None, decimal: str | None) -> Source:
    """Tell the formats apart by their content, since files are often misnamed."""
    if not path.is_file():
        raise ValueError("it is not a regular file." if path.exists() else "there is no such file.")
    with _open(path) as file:
        head = file.read(HEAD) + file.readline(HEAD)
    formats = [name for start, name in OTHER_FORMATS.items() if head.startswith(start)]
    if formats or OTHER_ENDINGS.fullmatch(path.suffix.lower()):
        raise ValueError(f"{[*formats, path.suffix][0]} files are not read. Save the table as CSV.")
    if head.startswith(WORKBOOKS):
        return _open_sheet(path, sheet, decimal or ".")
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
    text = Source(path, encoding)
    first = next((line for line in map(str.strip, text.lines()) if line and line[0] != "%"), "")
    return _open_arff(text) if first.lower().startswith("@relation") else text


def _open(content: Path | bytes) -> Any:
    if isinstance(content, bytes):
        return io.BytesIO(content)
    with content.open("rb") as file:
        zipped = file.read(2) == b"\x1f\x8b"
    return gzip.open(content) if zipped else content.open("rb")


def _as_csv(rows: Iterable[Iterable[Any]], decimal: str = ".") -> bytes:
    """A line for each row, with every digit of its numbers."""

    def spell(value: Any) -> str:
        if isinstance(value, float):
            return repr(value).removesuffix(".0").replace(".", decimal)
        return " ".join(str(value).splitlines())

    text = io.StringIO()
    csv.writer(text).writerows(map(spell, row) for row in rows)
    return text.getvalue().encode()


def _open_sheet(path: Path, name: str | None, decimal: str) -> Source:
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
    if len(tables) > 1 or not titles:
        raise ValueError(f"several sheets hold numbers ({tables}); choose one with --sheet.")
    title = (tables or titles)[0]
    rows = sheets[title].to_python(skip_empty_area=False)
    return Source(_as_csv(rows, decimal), sep=",", sheet=title)


def _open_array(path: Path) -> Source:
    with _open(path) as file:
        array = np.load(file, allow_pickle=False)
    names = list(array.dtype.names or [])
    if array.ndim not in (1, 2) or not (names or array.dtype.kind in "biuf"):
        raise ValueError(f"its array ({array.dtype}, {array.shape}) is no table of real numbers.")
    check_count("the number of rows", len(array), high=MAX_ROWS)
    rows = array if names else np.column_stack([array]).astype(float)
    return Source(_as_csv(row.tolist() for row in rows), sep=",", names=names)


def _open_arff(text: Source) -> Source:
    """SciPy reads the attributes. The rows below them are delimited text."""
    from scipy.io.arff import loadarff

    lines = list(takewhile(lambda line: line.strip().lower() != "@data", text.lines()))
    header = "\n".join(map(str.strip, lines)) + "\n@data\n"
    outputs = re.findall(r"(?im)^@outputs?\s+(\S+)", header)  # KEEL's name for the class
    # SciPy knows neither KEEL's lines nor strings, and needs a space before a list of values.
    header = re.sub(r"(?im)^@(in|out)puts?\s.*", "", header).replace("{", " {")
    header = re.sub(r"(?im)\s(string|date|date\s+[\"'].*)$", " numeric", header)
    try:
        _, meta = loadarff(io.StringIO(header))
    except (OSError, ValueError, NotImplementedError) as error:
        raise ValueError(f"its ARFF header is not understood ({error}).") from None
    if any(line.startswith("{") for line in islice(text.lines(), len(lines), len(lines) + 5)):
        raise ValueError("sparse ARFF files are not read. Save the table as CSV.")
    names = [name.strip("'\"") for name in meta.names()]
    last = names[-1:] if meta.types()[-1:] == ["nominal"] else []  # Weka's place for the class
    classes = next(iter(outputs + last), None)
    return replace(text, quote="'", names=names, classes=classes, declarations=len(lines) + 1)
