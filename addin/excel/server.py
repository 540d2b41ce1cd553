"""The xlwings UDFs that the VBA calls. The xlwings DLL runs this module to serve them."""

import sys
from typing import Any

import xlwings

from addin.calling import registry
from addin.excel import wire
from addin.hosts import REINSTALL, jobs, serving

# "raw" turns off xlwings' conversions, which read an error cell as a blank.


@xlwings.func
@xlwings.ret("raw")
def greet(build: str) -> list[list[str]]:
    """Return "" if the add-in's build id matches this server's, or else an error message."""
    jobs.sweep()
    if build == registry.build_id():
        return [[""]]
    return [[f"The add-in is from another version. {REINSTALL}"]]


@xlwings.func
@xlwings.arg("request", "raw")
@xlwings.ret("raw")
def calculate(*request: Any) -> list[list[Any]]:
    """Calculate a function. See `wire.answer` for the request and the reply."""
    return [wire.answer(*request)]


@xlwings.func
@xlwings.arg("request", "raw")
@xlwings.ret("raw")
def prepare(*request: str) -> list[list[str]]:
    """Create a ribbon button's job. See `jobs.prepare`."""
    return [list(jobs.prepare("excel", *request))]


@xlwings.func
@xlwings.ret("raw")
def discard(job: str) -> list[list[str]]:
    """Delete a job that could not be started."""
    jobs.discard(job)
    return [[""]]


if __name__ == "__main__":
    from xlwings.com_server import serve

    serving.preload()
    serve(sys.argv[1])
