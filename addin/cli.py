"""The costgrove command."""

import io
import sys
from typing import Annotated

import typer

from addin.commands import check, hosts, predict, production, sharing, workbooks
from addin.commands.output import checked_output
from pyengine import VERSION, InputError, naming_flags


def _show_version(requested: bool) -> None:
    if requested:
        typer.echo(f"Costgrove {VERSION}")
        raise typer.Exit


def _options(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    context.with_resource(naming_flags())


def build_app() -> typer.Typer:
    """Return the typer application, with every subcommand."""
    app = typer.Typer(
        help="Cost estimates with prediction intervals, from your past projects.",
        no_args_is_help=True,
        add_completion=False,
        # Rich tracebacks can print local variables, and so cost history.
        pretty_exceptions_enable=False,
    )
    app.callback()(_options)
    for module in (workbooks, production, predict, check, sharing, hosts):
        app.add_typer(module.app)
    return app


def main() -> None:
    """Run the command line. Bad input prints its message and exits with status 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe on Windows may lack a name's letters
    try:
        with checked_output():
            build_app()(prog_name="costgrove")
    except InputError as error:
        typer.echo(str(error), err=True)
        sys.exit(2)


if __name__ == "__main__":
    main()
