"""costgrove predict and across: estimates from two files, without a workbook."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from addin.commands import options
from addin.commands.output import warn
from addin.commands.progress import progress
from addin.commands.reading import prepare
from pyengine.across import at_every_level, lowest_first
from pyengine.table import read_table
from workbook_templates.terminal import print_run

app = typer.Typer()


@app.command()
@options.with_option_groups
def predict(
    files: options.FileOptions,
    history: options.HistoryOrModel,
    projects: Annotated[Path, typer.Argument(help="New projects, with the same headings.")],
    model: options.ModelOptions,
) -> None:
    """Estimate new projects from past ones or a model. Shows a table or, piped, writes CSV."""
    with progress("Estimating"):
        job = prepare(history, projects, files, model)
        done = job.run(job.projects)
    print_run(done)
    warn(done.cautions)


@app.command()
@options.with_option_groups
def across(
    files: options.FileOptions,
    history: options.HistoryOrModel,
    project: Annotated[Path, typer.Argument(help="One new project, under the same headings.")],
    by: Annotated[str, typer.Option(metavar="COLUMN", help="The category to vary, such as Site.")],
    model: options.ModelOptions,
) -> None:
    """Estimate one project at every level of a category, such as each site, lowest first."""
    with progress("Estimating"):
        job = prepare(history, project, files, model)
        variants = at_every_level(job.schema, job.projects, by)
        done = job.run(variants)
    ranking = lowest_first(variants, done.estimates)
    # The heading matches no driver, so the levels are printed as row labels.
    levels = read_table([[f"By {ranking.category}"], *([level] for level in ranking.levels)])
    print_run(replace(done, projects=levels, estimates=ranking.estimates))
    warn(done.cautions)
