"""The costgrove command."""

import atexit
import gc
import io
import sys
from importlib import import_module
from typing import Annotated

import typer

from addin.commands.options import flag
from addin.commands.output import checked_output
from pyengine import VERSION, InputError, naming_flags

_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000
_COMMAND_MODULES = "workbooks", "production", "predict", "check", "sharing", "hosts"


def _show_version(requested: bool) -> None:
    if requested:
        typer.echo(f"Costgrove {VERSION}")
        raise typer.Exit


def _options(
    context: typer.Context,
    version: Annotated[
        bool, flag("--version", "Show the version.", callback=_show_version)
    ] = False,
) -> None:
    context.with_resource(naming_flags())


def _command_groups(wanted: str) -> list[typer.Typer]:
    """The group that has the wanted command, or else all of them. Loading the rest takes time."""
    groups = []
    for name in _COMMAND_MODULES:
        groups.append(group := import_module(f"addin.commands.{name}").app)
        if any(wanted == each.callback.__name__ for each in group.registered_commands):
            return [group]
    return groups


def build_app(command: str = "") -> typer.Typer:
    """Return the typer application, with every subcommand or at least the one that is named."""
    app = typer.Typer(
        help="Cost estimates with prediction intervals, from your past projects.",
        no_args_is_help=True,
        add_completion=False,
        # Rich tracebacks can print local variables, and so cost history.
        pretty_exceptions_enable=False,
    )
    app.callback()(_options)
    for group in _command_groups(command):
        app.add_typer(group)
    return app


def main() -> None:
    """Run the command line. Bad input prints its message and exits with status 2."""
    # Importing scipy and scikit-learn makes many objects and little garbage. Searching them for
    # garbage, as they load and again on exit, would take a fifth of a short command's time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe on Windows may lack a name's letters
    try:
        with checked_output():
            build_app("".join(sys.argv[1:2]))(prog_name="costgrove")
    except InputError as error:
        typer.echo(str(error), err=True)
        sys.exit(2)


if __name__ == "__main__":
    main()
