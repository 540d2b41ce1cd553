"""The xlwings UDFs that the VBA calls. The xlwings DLL runs this module to serve them."""

import sys
from pathlib import Path
from typing import Any

import xlwings

from addin.calling import registry
from addin.excel import jobs, wire

# "raw" turns off xlwings' conversions, which read an error cell as a blank.


@xlwings.func
@xlwings.ret("raw")
def greet(build: str) -> list[list[str]]:
    """Return "" if the add-in's build id matches this server's, or else an error message."""
    jobs.sweep()
    if build == registry.build_id():
        return [[""]]
    return [['The add-in is from another version. Close Excel and run "costgrove install".']]


@xlwings.func
@xlwings.arg("request", "raw")
@xlwings.ret("raw")
def calculate(*request: Any) -> list[list[Any]]:
    """Calculate a function. `request` is its name, then each argument's address and value."""
    return [wire.answer(request[0], request[1:])]


@xlwings.func
@xlwings.arg("request", "raw")
@xlwings.ret("raw")
def prepare(*request: str) -> list[list[str]]:
    """Create a ribbon button's job. See `jobs.prepare`."""
    return [list(jobs.prepare(*request))]


@xlwings.func
@xlwings.ret("raw")
def discard(copy: str) -> list[list[str]]:
    """Delete the job that holds the workbook copy at the path `copy`."""
    jobs.discard(Path(copy).parent.name)
    return [[""]]


if __name__ == "__main__":
    from xlwings.com_server import serve

    serve(sys.argv[1])
