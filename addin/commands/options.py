"""The arguments and options that several commands take."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from pyengine.selection import METHODS
from pyengine.table import FileSource

History = Annotated[Path, typer.Argument(help="Past projects: a workbook or a CSV file.")]
HistoryOrModel = Annotated[
    Path, typer.Argument(help="Past projects, a deployed workbook or a model file.")
]
Target = Annotated[
    str | None,
    typer.Option(metavar="COLUMN", help="The column to estimate. An estimator knows its own."),
]
Confidence = Annotated[
    str | None,
    typer.Option(metavar="PERCENT", help="Of the interval. Default: a workbook's own, or 70%."),
]
Method = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help=f"One of: {', '.join(METHODS)}. Default: a workbook's own, or forest.",
    ),
]
MethodOptions = Annotated[
    list[str] | None, typer.Option(metavar="NAME=VALUE", help="A method's option. Repeatable.")
]
Columns = Annotated[Path | None, typer.Option(help="A Columns table, or a workbook that has one.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the output if it exists.")]


def output_option(help_text: str) -> Any:
    return typer.Option("--output", "-o", help=help_text)


Output = Annotated[
    Path | None, output_option("The .xlsx to write. Default: a free name beside the input.")
]


def _file_option(metavar: str, help_text: str) -> Any:
    panel = "Finding and reading the table"
    return typer.Option(metavar=metavar, help=help_text, rich_help_panel=panel)


@dataclass(frozen=True)
class FileOptions:
    """None means "work it out"."""

    sheet: Annotated[
        str | None, _file_option("NAME", "The sheet. Default: the one that holds the target.")
    ] = None
    table: Annotated[str | None, _file_option("NAME", "An Excel table or defined name.")] = None
    range: Annotated[str | None, _file_option("A1:F40", "The cells, header included.")] = None
    header_row: Annotated[
        int | None, _file_option("N", "The header's row number, or 0 if there is none.")
    ] = None
    decimal: Annotated[
        str | None, _file_option("MARK", 'The decimal mark of numbers in text: "." or ",".')
    ] = None
    dates: Annotated[
        str | None, _file_option("ORDER", "How to read 01/02/2024: day-first or month-first.")
    ] = None
    encoding: Annotated[
        str | None, _file_option("NAME", "A text file's encoding, such as cp1251.")
    ] = None

    def history(self, path: Path) -> FileSource:
        return FileSource(path, **vars(self))

    def projects(self, path: Path, sheet: str | None) -> FileSource:
        """Written like the history, so without a header row if that has none."""
        return FileSource(
            path,
            sheet,
            header_row=0 if self.header_row == 0 else None,
            decimal=self.decimal,
            dates=self.dates,
            encoding=self.encoding,
        )


def with_file_options(command: Callable[..., None]) -> Callable[..., None]:
    """Shows typer each of the FileOptions, in place of the command's `files` parameter."""
    shared = signature(FileOptions).parameters
    own = [each for each in signature(command).parameters.values() if each.name != "files"]
    parameters = [each.replace(kind=Parameter.KEYWORD_ONLY) for each in (*own, *shared.values())]

    @wraps(command)
    def gathered(**given: Any) -> None:
        files = FileOptions(**{name: given.pop(name) for name in shared})
        command(files=files, **given)

    gathered.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    gathered.__annotations__ = {each.name: each.annotation for each in parameters}
    return gathered
