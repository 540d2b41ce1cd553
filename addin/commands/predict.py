"""costgrove predict and across: estimates from two files, without a workbook."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from addin.commands import options
from addin.commands.output import progress, warn

app = typer.Typer()

ProjectsSheet = Annotated[
    str | None, typer.Option(metavar="NAME", help="The sheet that holds the new projects.")
]


@app.command()
@options.with_file_options
def predict(
    files: options.FileOptions,
    history: options.HistoryOrModel,
    projects: Annotated[Path, typer.Argument(help="New projects, with the same headings.")],
    target: options.Target = None,
    confidence: options.Confidence = None,
    method: options.Method = None,
    option: options.MethodOptions = None,
    columns: options.Columns = None,
    projects_sheet: ProjectsSheet = None,
) -> None:
    """Estimate new projects from past ones or a model. Shows a table or, piped, writes CSV."""
    from addin.commands.reading import Asked, prepare
    from workbook_templates.terminal import print_run

    asked = Asked(target, columns, confidence, method, option)
    with progress("Estimating"):
        job = prepare(files.history(history), files.projects(projects, projects_sheet), asked)
        done = job.run(job.projects)
    print_run(done)
    warn(done.cautions)


@app.command()
@options.with_file_options
def across(
    files: options.FileOptions,
    history: options.HistoryOrModel,
    project: Annotated[Path, typer.Argument(help="One new project, under the same headings.")],
    by: Annotated[str, typer.Option(metavar="COLUMN", help="The category to vary, such as Site.")],
    target: options.Target = None,
    confidence: options.Confidence = None,
    method: options.Method = None,
    option: options.MethodOptions = None,
    columns: options.Columns = None,
    projects_sheet: ProjectsSheet = None,
) -> None:
    """Estimate one project at every level of a category, such as each site, lowest first."""
    from addin.commands.reading import Asked, prepare
    from pyengine.across import at_every_level, lowest_first
    from pyengine.table import read_table
    from workbook_templates.terminal import print_run

    asked = Asked(target, columns, confidence, method, option)
    with progress("Estimating"):
        job = prepare(files.history(history), files.projects(project, projects_sheet), asked)
        variants = at_every_level(job.schema, job.projects, by)
        done = job.run(variants)
    ranking = lowest_first(variants, done.estimates)
    # Under a name that is no driver's, the levels are shown as each row's label.
    levels = read_table([[f"By {ranking.category}"], *([level] for level in ranking.levels)])
    print_run(replace(done, projects=levels, estimates=ranking.estimates))
    warn(done.cautions)
