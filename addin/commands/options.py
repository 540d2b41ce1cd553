"""The arguments and options that several commands take."""

from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from pyengine import InputError
from pyengine.selection import METHODS
from pyengine.table import Cell, FileSource

_METHOD_HELP = f"One of: {', '.join(METHODS)}. Default: a workbook's own, or forest."

History = Annotated[Path, typer.Argument(help="Past projects: a workbook or a CSV file.")]
HistoryOrModel = Annotated[
    Path, typer.Argument(help="Past projects, a deployed workbook or a model file.")
]
Target = Annotated[
    str | None,
    typer.Option(metavar="COLUMN", help="The column to estimate. An estimator knows its own."),
]
Columns = Annotated[Path | None, typer.Option(help="A Columns table, or a workbook that has one.")]


def flag(name: str, help_text: str, **more: Any) -> Any:
    """Return an option that takes no value, and that --help shows without one."""
    return typer.Option(name, help=help_text, metavar="", **more)


Overwrite = Annotated[bool, flag("--overwrite", "Replace the output if it exists.")]


def output_option(help_text: str) -> Any:
    """Return the --output option, with this help."""
    return typer.Option("--output", "-o", help=help_text)


Output = Annotated[
    Path | None, output_option("The .xlsx to write. Default: a free name beside the input.")
]


def _file_option(metavar: str, help_text: str) -> Any:
    panel = "Finding and reading the table"
    return typer.Option(metavar=metavar, help=help_text, rich_help_panel=panel)


@dataclass(frozen=True)
class FileOptions:
    """The options that locate and parse a table in a file. None means detect it."""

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
        """Return the source for the history file."""
        return FileSource(path, **vars(self))

    def projects(self, path: Path, sheet: str | None) -> FileSource:
        """Return the source for new projects, which are taken to be in the history's format."""
        return FileSource(
            path,
            sheet,
            header_row=0 if self.header_row == 0 else None,
            decimal=self.decimal,
            dates=self.dates,
            encoding=self.encoding,
        )


@dataclass(frozen=True)
class ModelOptions:
    """The options that define an estimate. Each overrides a workbook's own setting."""

    target: Target = None
    confidence: Annotated[
        str | None,
        typer.Option(metavar="PERCENT", help="Of the interval. Default: a workbook's own, or 70%."),
    ] = None
    method: Annotated[str | None, typer.Option(metavar="NAME", help=_METHOD_HELP)] = None
    option: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="A method's option. Repeatable.")
    ] = None
    columns: Columns = None
    projects_sheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="The sheet that holds the new projects.")
    ] = None

    def option_rows(self) -> list[list[Cell]]:
        """Split each --option NAME=VALUE into a row of two cells."""
        rows: list[list[Cell]] = []
        for option in self.option or ():
            name, _, value = option.partition("=")
            if not value.strip():
                raise InputError(f'Write an option as NAME=VALUE, such as seed=1, not "{option}".')
            rows.append([name, value])
        return rows


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Expand each dataclass parameter of a command into one typer option for each field."""
    own = signature(command).parameters.values()
    groups: dict[str, Any] = {
        each.name: each.annotation for each in own if is_dataclass(each.annotation)
    }
    members = {name: signature(group).parameters for name, group in groups.items()}
    parameters = [
        member.replace(kind=Parameter.KEYWORD_ONLY)
        for each in own
        for member in members.get(each.name, {each.name: each}).values()
    ]

    @wraps(command)
    def wrapper(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{member: given.pop(member) for member in members[name]})
        command(**given)

    wrapper.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {each.name: each.annotation for each in parameters}
    return wrapper
