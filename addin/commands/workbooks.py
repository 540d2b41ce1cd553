"""costgrove new, new-risk, run and demo: the commands that write workbooks.

The risk and sample modules are imported on use, as they would slow every other command's start.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from addin.calling.dispatch import call
from addin.commands import options
from addin.commands.output import output_path, warn, workbook_path
from addin.commands.production import production_report
from addin.commands.progress import progress
from addin.commands.reading import own_workbook, plain_history
from pyengine import InputError
from pyengine.core import free_name
from pyengine.storage import is_model_file
from pyengine.table import pluralise
from workbook_templates.estimator import (
    create,
    is_deployed,
    is_estimator,
    open_estimator,
    read_estimator,
    rebuild,
    write_estimator,
)
from workbook_templates.report import write_report
from workbook_templates.runs import run_estimator
from workbook_templates.sharing import changes, run_deployed
from workbook_templates.terminal import show_changes, show_estimates, show_total

app = typer.Typer()
MAX_PRINTED_ROWS = 30


@app.command()
@options.with_option_groups
def new(
    files: options.FileOptions,
    history: Annotated[Path, typer.Argument(help="Past projects, or an estimator to rebuild.")],
    target: options.Target = None,
    output: options.Output = None,
    columns: options.Columns = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Make an estimator workbook from past projects, or rebuild one whose history has changed."""
    path, file = output_path(output, history, " estimator", overwrite), files.history(history)
    with progress("Writing the estimator"):
        if not (book := own_workbook(file)):
            written = create(plain_history(file, target, columns), path, call, overwrite)
        elif columns or files != options.FileOptions():
            raise InputError(
                "An estimator is rebuilt from its own cells and its Columns sheet. Edit those, "
                "and leave out --columns, --decimal, --dates and --encoding."
            )
        else:
            written = rebuild(history, book, path, call, overwrite, target)
    warn(written.cautions)
    schema = written.history.schema
    drivers = pluralise(len({driver.column for driver in schema.drivers}), "driver")
    rows = pluralise(len(written.history.rows), "past project")
    typer.echo(f"Wrote {path}: {rows}, and {drivers} of {schema.target}.")
    typer.echo("\n".join(written.notes))


@app.command()
def new_risk(
    output: Annotated[
        Path | None, options.output_option("The .xlsx to write. Default: a free name here.")
    ] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Make an empty risk workbook, for a WBS, a risk register and a schedule."""
    from workbook_templates.risk import write_risk_workbook

    path = workbook_path(output or free_name(Path("risk.xlsx")), overwrite)
    write_risk_workbook(path, overwrite)
    typer.echo(f"Wrote {path}. Fill in its WBS sheet, save it, and give it to costgrove run.")


@app.command()
def run(
    book: Annotated[Path, typer.Argument(help="A workbook from new, new-risk, lots or deploy.")],
    output: options.Output = None,
    previous: Annotated[
        Path | None,
        typer.Option(
            help="An earlier copy of the workbook, or a risk workbook's earlier report. The report "
            "says what has changed."
        ),
    ] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Write the report on an estimator, risk or production workbook. Needs no Excel."""
    if is_model_file(book):
        raise InputError(f"A model file holds no projects. Use: costgrove predict {book} PROJECTS")
    path = output_path(output, book, " report", overwrite)
    if previous and path.exists() and previous.exists() and path.samefile(previous):
        raise InputError(f"{path} is an input, which is never changed. Choose another output.")
    _report(book, path, overwrite, previous)


def _report(book: Path, path: Path, overwrite: bool = False, previous: Path | None = None) -> None:
    write = _estimator_report if is_estimator(book) else _other_report
    write(book, path, overwrite, previous)
    typer.echo(f"Wrote {path}")


def _other_report(book: Path, path: Path, overwrite: bool, previous: Path | None) -> None:
    from workbook_templates.production import is_production_workbook
    from workbook_templates.risk import is_risk_workbook

    if not is_production_workbook(book):
        # Reading any other file as an estimator says what is wrong with it.
        write = _risk_report if is_risk_workbook(book) else _estimator_report
        write(book, path, overwrite, previous)
    elif previous:
        raise InputError("A production workbook has no comparison. Leave out --previous.")
    else:
        production_report(book, path, overwrite)


def _risk_report(book: Path, path: Path, overwrite: bool, previous: Path | None) -> None:
    from workbook_templates.risk import run_risk, show_budget, write_risk_report

    with progress(f"Running {book.name}") as on_step:
        on_step("simulating", 0)
        done = run_risk(book, previous)
        on_step("writing the report", 0.6)
        write_risk_report(done, path, overwrite)
    show_budget(done)
    warn(done.simulation.notes)


def _estimator_report(book: Path, path: Path, overwrite: bool, previous: Path | None) -> None:
    with progress(f"Running {book.name}") as on_step:
        on_step("reading", 0)
        estimator = None if is_deployed(cells := open_estimator(book)) else read_estimator(cells)
        on_step("fitting and estimating", 0.05)
        done = run_estimator(estimator) if estimator else run_deployed(cells)
        if previous:
            on_step(f"comparing with {previous.name}", 0.2)
            done = replace(done, changes=changes(previous, done, estimator))
        if estimator:
            on_step("comparing methods", 0.3)
            _ = done.contest
        write_report(done, path, overwrite, lambda name, share: on_step(name, 0.6 + 0.4 * share))
    show_estimates(done, MAX_PRINTED_ROWS)
    show_total(done)
    show_changes(done)
    warn(done.cautions)


@app.command()
def demo(
    folder: Annotated[Path, typer.Argument(help="Where to write.")] = Path("costgrove-demo"),
) -> None:
    """Write the sample workbooks and their reports. Files already there are left as they are."""
    from workbook_templates.production import sample as production_sample
    from workbook_templates.risk import sample as risk_sample
    from workbook_templates.samples import SAMPLES

    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error

    def show(name: str, write: Callable[[Path], object], previous: Path | None = None) -> Path:
        book = free_name(folder / f"{name}.xlsx", " report")
        with progress(f"Writing {book.name}"):
            write(book)
        typer.echo(f"Wrote {book}")
        _report(book, book.with_stem(f"{book.stem} report"), previous=previous)
        typer.echo()
        return book

    books = [
        show(sample.name, partial(write_estimator, sample.estimator(), calculate=call))
        for sample in SAMPLES
    ]
    books.append(show(risk_sample.NAME, risk_sample.write_sample))
    show(risk_sample.NEXT_QUARTER, partial(risk_sample.write_sample, quarter=2), books[-1])
    show(production_sample.NAME, production_sample.write_sample)
    typer.echo(f"Open {books[0]} first. With no add-in, open '{books[0].stem} report.xlsx'.")
    typer.echo("For your own data: costgrove new HISTORY --target COLUMN, or costgrove new-risk")
