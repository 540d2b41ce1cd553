"""costgrove install, uninstall, doctor and self-test."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from addin.calc import doctor as calc_doctor
from addin.calc import install as calc
from addin.calc.office import program
from addin.commands.options import Overwrite, output_option
from addin.commands.output import workbook_path
from addin.excel import doctor as excel_doctor
from addin.excel import install as excel
from addin.selftest import write_self_test
from pyengine import InputError

app = typer.Typer()
SELF_TEST = Path("Costgrove self-test.xlsx")


class Host(StrEnum):
    """A spreadsheet program that has a Costgrove add-in."""

    EXCEL = "excel"
    CALC = "calc"


Only = Annotated[
    Host | None, typer.Option(help="Just this spreadsheet. If left out, each one that is here.")
]


def _hosts(only: Host | None) -> list[Host]:
    present = {Host.EXCEL: sys.platform == "win32", Host.CALC: bool(program("unopkg"))}
    chosen = [host for host in Host if present[host] and only in (None, host)]
    if not chosen:
        lacking = {
            Host.EXCEL: "The Excel add-in needs Windows.",
            Host.CALC: "LibreOffice was not found.",
        }
        reasons = " ".join(reason for host, reason in lacking.items() if only in (None, host))
        raise InputError(
            f"{reasons} The commands new, run and predict need no spreadsheet program."
        )
    return chosen


@app.command()
def install(only: Only = None) -> None:
    """Add Costgrove to Excel and to LibreOffice Calc, for this user. Repeat after an upgrade."""
    for host in _hosts(only):
        typer.echo(excel.install() if host is Host.EXCEL else calc.install())


@app.command()
def uninstall(only: Only = None) -> None:
    """Remove what install added. Your workbooks are left alone."""
    for host in _hosts(only):
        typer.echo(excel.uninstall() if host is Host.EXCEL else calc.uninstall())


@app.command()
def doctor(
    only: Only = None,
    output: Annotated[
        Path | None, output_option("Also write a workbook for IT, with the self-test.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Check each step from a cell to the engine, and say how to fix any that fails."""
    page, findings = output and workbook_path(output, overwrite), []
    for host in _hosts(only):
        for check in excel_doctor.checks() if host is Host.EXCEL else calc_doctor.checks():
            typer.echo(f"{'FAIL' if check.fix else 'ok':4}  {check.subject}: {check.found}")
            if check.fix:
                typer.echo(f"      Fix: {check.fix}")
            findings.append(check)
    if page:
        write_self_test(page, overwrite, findings)
        typer.echo(f"Wrote {page}")
    raise typer.Exit(1 if any(check.fix for check in findings) else 0)


@app.command("self-test")
def self_test(
    output: Annotated[Path, output_option("The workbook to write.")] = SELF_TEST,
    overwrite: Overwrite = False,
) -> None:
    """Write a workbook that calls every function, and shows PASS if the add-in works."""
    write_self_test(output, overwrite)
    typer.echo(f"Wrote {output}. Open it: cell B2 should say PASS.")
