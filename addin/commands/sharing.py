"""costgrove deploy and publish: an estimator for other people, without its history."""

import re
from pathlib import Path
from typing import Annotated

import typer

from addin.calling.dispatch import call
from addin.commands.options import Output, Overwrite, flag, output_option
from addin.commands.output import output_path, warn
from addin.commands.progress import OnStep, progress
from pyengine import InputError
from pyengine.core import free_name, new_file, refuse_existing
from pyengine.storage import SUFFIX, to_bytes
from workbook_templates.changes import Changes
from workbook_templates.estimator import open_estimator, read_estimator
from workbook_templates.report import KeepOptions
from workbook_templates.sharing import (
    MOST_LINES,
    Release,
    changes,
    disclosure,
    release,
    to_lines,
    write_deployed,
    write_published,
)

app = typer.Typer()

BookArgument = Annotated[Path, typer.Argument(help="An estimator workbook, from costgrove new.")]
KeepLabels = Annotated[bool, flag("--keep-labels", "Keep names, and similar past projects' costs.")]
KeepText = Annotated[bool, flag("--keep-text", "Keep free-text drivers, and notes among numbers.")]
IncludeHistory = Annotated[
    bool,
    flag(
        "--include-history",
        "Allow a model that holds past projects. publish also adds the history itself.",
    ),
]


def _prepare_release(book: Path, kept: KeepOptions, on_step: OnStep) -> Release:
    on_step("reading", 0)
    estimator = read_estimator(open_estimator(book))
    on_step("fitting", 0.1)
    return release(estimator, kept)


def _print_summary(shared: Release, lines: list[str]) -> None:
    warn(shared.run.history_cautions)
    for line in [*lines, *shared.run.findings]:
        typer.echo(line)


def _earlier(path: Path) -> Path | None:
    """Find the previous deployment: the file at `path`, or the one numbered before it."""
    candidates = [path]
    if numbered := re.fullmatch(r"(.*) \((\d+)\)", path.stem):
        stem, before = numbered[1], int(numbered[2]) - 1
        candidates.append(path.with_stem(f"{stem} ({before})" if before > 1 else stem))
    return next((each for each in candidates if each.is_file()), None)


def _compare_with_previous(
    shared: Release, previous: Path | None, path: Path
) -> tuple[Changes | None, list[str]]:
    """Return the changes and their summary. Failing is an error only if `previous` is given."""
    if not (earlier := previous or _earlier(path)):
        return None, []
    try:
        comparison = changes(earlier, shared.run, kept=shared.kept)
    except InputError as error:
        if previous:
            raise
        return None, [f"Not compared with {earlier}. {error}"]
    return comparison, [f"Compared with {earlier}.", *comparison.summary[1:]]


@app.command()
def deploy(
    book: BookArgument,
    output: Annotated[
        Path | None,
        output_option(
            f"The .xlsx to write, or a {SUFFIX} file for the model alone. Default: a free "
            "name beside the input.",
        ),
    ] = None,
    previous: Annotated[
        Path | None,
        typer.Option(help="An earlier deployment to compare with. Default: the one replaced."),
    ] = None,
    keep_labels: KeepLabels = False,
    keep_text: KeepText = False,
    include_history: IncludeHistory = False,
    overwrite: Overwrite = False,
) -> None:
    """Write a workbook for others to fill in, with the fitted model in place of the history."""
    if output and output.suffix.lower() == SUFFIX:
        refuse_existing(path := output, overwrite)
    else:
        path = output_path(output, book, " deployed", overwrite)
    with progress(f"Deploying {book.name}") as on_step:
        shared = _prepare_release(
            book, KeepOptions(keep_labels, keep_text, include_history), on_step
        )
        if shared.withheld:
            raise InputError(
                f"Nothing was written, because {shared.withheld}, which a reader could recover. "
                "Use the method forest or cer, publish its values, or add --include-history."
            )
        comparison, messages = _compare_with_previous(shared, previous, path)
        on_step("writing", 0.7)
        lines = to_lines(data := to_bytes(shared.run.model))
        if len(lines) > MOST_LINES and path.suffix.lower() != SUFFIX:
            path = free_name(path.with_suffix(SUFFIX))
            messages.append("The model is too large for a sheet, so no workbook was written.")
        if path.suffix.lower() == SUFFIX:
            with new_file(path, overwrite) as draft:
                draft.write_bytes(data)
            messages.append("Use the file with costgrove predict, or with pyengine.load in Python.")
        else:
            write_deployed(shared, lines, comparison, path, overwrite, call)
    _print_summary(shared, [f"Wrote {path}", *messages, *disclosure(shared)])


@app.command()
def publish(
    book: BookArgument,
    output: Output = None,
    keep_labels: KeepLabels = False,
    keep_text: KeepText = False,
    include_history: IncludeHistory = False,
    overwrite: Overwrite = False,
) -> None:
    """Write a workbook that recalculates in ordinary formulas, with no add-in and no macros."""
    path = output_path(output, book, " published", overwrite)
    with progress(f"Publishing {book.name}") as on_step:
        shared = _prepare_release(
            book, KeepOptions(keep_labels, keep_text, include_history), on_step
        )
        on_step("comparing methods", 0.3)
        _ = shared.run.contest
        on_step("writing formulas", 0.6)
        reason = write_published(shared, path, overwrite)
    fixed = f"It is not live, because {reason}: its values go stale if an input changes."
    live = "It is live: its estimates follow its inputs."
    reveals = disclosure(shared, has_model=not reason, has_history=include_history)
    _print_summary(shared, [f"Wrote {path}", fixed if reason else live, *reveals])
