"""costgrove check: how a history is read."""

from itertools import groupby
from typing import Annotated

import typer

from addin.commands import options
from addin.commands.progress import progress
from addin.commands.reading import own_workbook, plain_history
from workbook_templates.estimator import read_estimator

app = typer.Typer()
MAX_PER_TOPIC = 10
MAX_ADDRESS_WIDTH = 32


@app.command()
@options.with_option_groups
def check(
    files: options.FileOptions,
    history: options.History,
    target: options.Target = None,
    columns: options.Columns = None,
    everything: Annotated[
        bool, options.flag("--all", "List every row and cell, not the first few.")
    ] = False,
) -> None:
    """Show how a history is read, what is left out, and what looks wrong."""
    file = files.history(history)
    with progress(f"Reading {history.name}"):
        if book := own_workbook(file):
            past = read_estimator(book).read_history(target, columns)
        else:
            past = plain_history(file, target, columns)
        findings = past.findings(None if everything else MAX_PER_TOPIC)
    for topic, group in groupby(findings, key=lambda finding: finding.topic):
        lines = list(group)
        width = min(max(len(line.where) for line in lines), MAX_ADDRESS_WIDTH)
        typer.echo("\n".join([topic, *(f"  {line.where:{width}}  {line.what}" for line in lines)]))
