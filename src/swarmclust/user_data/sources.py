"""A file's rows as text, each with its line number. The libraries do the reading."""

import codecs
import csv
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, repeat
from pathlib import Path
from typing import Any

from ftfy import guess_bytes

from swarmclust.checks import check_name
from swarmclust.user_data.numerals import marks

Row = tuple[int, list[str]]  # the line of the file or the row of the sheet, from 1, and its cells

WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how xlsx and ods files begin, and xls files
FILE_MARKS = "\ufeff\x1a"  # byte order and end of file, which joined files have inside too
HEAD = 1 << 20  # bytes from which the encoding is judged


@dataclass(frozen=True)
class Text:
    """Delimited text. A `sep` of " " stands for any run of spaces and tabs."""

    path: Path
    encoding: str
    sep: str = ","

    def rows(self, skip: int = 0) -> Iterator[Row]:
        """The rows below line `skip`, except the empty ones."""
        line = skip + 1
        with self.path.open(encoding=self.encoding, newline="") as file:
            lines: Iterator[str] = map(str.strip, islice(file, skip, None), repeat(FILE_MARKS))
            if self.sep == " ":
                lines = (text.replace("\t", " ").strip() + "\n" for text in lines)
            reader = csv.reader(lines, delimiter=self.sep, skipinitialspace=True)
            try:
                for cells in reader:
                    if cells and (cells[0].strip() or "".join(cells).strip()):
                        yield line, cells
                    line = skip + reader.line_num + 1
            except csv.Error as error:
                raise ValueError(f"line {line} has an unclosed quote ({error}).") from None
            except UnicodeError:
                raise ValueError(f"it is not {self.encoding} text; pass --encoding.") from None


@dataclass(frozen=True)
class Sheet:
    """One sheet of a workbook. Its numbers are spelled with the mark `decimal`."""

    name: str
    values: list[list[Any]]
    decimal: str = "."

    def rows(self, skip: int = 0) -> Iterator[Row]:
        for line, values in enumerate(self.values[skip:], skip + 1):
            if "".join(cells := list(map(self._spell, values))).strip():
                yield line, cells

    def _spell(self, value: Any) -> str:
        if isinstance(value, float):
            return repr(value).removesuffix(".0").replace(".", self.decimal)
        return str(value)


def open_source(path: Path, encoding: str | None, sheet: str | None) -> Text | Sheet:
    """Tell a workbook from text by its content, since files are often misnamed."""
    if not path.is_file():
        raise ValueError("it is not a regular file." if path.exists() else "there is no such file.")
    with path.open("rb") as file:
        head = file.read(HEAD)
    if head.startswith(WORKBOOKS):
        return _open_sheet(path, sheet)
    if sheet is not None:
        raise ValueError("it is not a workbook, so --sheet does not apply.")
    if encoding is not None:
        try:
            "".encode(encoding)
        except LookupError:
            raise ValueError(f"--encoding {encoding!r} is not a known encoding.") from None
        return Text(path, codecs.lookup(encoding).name)
    _, encoding = guess_bytes(path.read_bytes())
    return Text(path, "utf-8-sig" if head.startswith(codecs.BOM_UTF8) else encoding)


def _open_sheet(path: Path, name: str | None) -> Sheet:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        if name is not None:
            check_name("sheet", name, book.sheet_names)
        sheets = {
            title: book.get_sheet_by_name(title, load_merged_cells=False)
            for title in (book.sheet_names if name is None else [name])
        }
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
    for title in tables or sheets:
        return Sheet(title, sheets[title].to_python(skip_empty_area=False))
    raise ValueError("it has no sheets.")
