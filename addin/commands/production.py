"""costgrove lots, and the report on the workbook that it makes.

The workbook's modules are imported on use, as they would slow every other command's start.
"""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from addin.commands import options
from addin.commands.output import output_path, warn, workbook_path
from addin.commands.progress import progress
from pyengine.core import free_name
from pyengine.production import copy_lots, read_analogues, read_buy, read_lots
from pyengine.table import FileSource, pluralise

app = typer.Typer()


@app.command()
@options.with_option_groups
def lots(
    files: options.FileOptions,
    past: Annotated[
        Path | None, typer.Argument(metavar="[LOTS]", help="Past lots: a workbook or a CSV file.")
    ] = None,
    buy: Annotated[Path | None, typer.Option(help="A file of future lots.")] = None,
    analogues: Annotated[
        Path | None, typer.Option(help="A file of other programmes' lots.")
    ] = None,
    output: Annotated[
        Path | None, options.output_option("The .xlsx to write. Default: a free name.")
    ] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Make a production workbook, for learning curves and a buy's cost. It may start empty."""
    from workbook_templates.production import from_records, write_production_workbook

    for source in filter(None, (buy, analogues)):
        if output:
            output_path(output, source, "", overwrite)
    if past:
        path = output_path(output, past, " production", overwrite)
    else:
        path = workbook_path(output or free_name(Path("production.xlsx")), overwrite)
    # Each table is read first, so that an error names the cell in the analyst's own file.
    other_file = partial(FileSource, decimal=files.decimal, encoding=files.encoding)
    records = {}
    if past:
        read_lots(files.history(past))
        records["Lots"] = copy_lots(files.history(past), "Lots")
    if buy:
        read_buy(other_file(buy), 0)
        records["Buy"] = copy_lots(other_file(buy), "Buy")
    if analogues:
        read_analogues(other_file(analogues))
        records["Analogues"] = copy_lots(other_file(analogues), "Analogues")
    write_production_workbook(from_records({}, records), path, overwrite)
    held = f", with {pluralise(len(records['Lots']), 'past lot')}" if past else ""
    empty = " and ".join(sheet for sheet in ("Lots", "Buy") if sheet not in records)
    typer.echo(f"Wrote {path}{held}. " + (f"Fill in {empty}." if empty else "See Results."))


def production_report(book: Path, path: Path, overwrite: bool) -> None:
    """Write the report on a production workbook, and print its headline figures."""
    from workbook_templates.production import run_production, show_buy, write_production_report

    with progress(f"Running {book.name}") as on_step:
        on_step("fitting", 0)
        done = run_production(book)
        on_step("writing the report", 0.7)
        write_production_report(done, path, overwrite)
    show_buy(done)
    warn(done.curve.notes)
