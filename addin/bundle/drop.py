"""The bundle's shortcut: does the job on dropped files, for users whose Excel blocks macros."""

import contextlib
import sys
import zipfile
from pathlib import Path

from addin.hosts import environment, find_button, jobs
from pyengine import InputError
from pyengine.table import read_sheets, read_table

INSTRUCTIONS = (
    "Drag a file onto the Costgrove shortcut. A table of past projects gives an estimator "
    "workbook. An estimator, risk or production workbook gives its report."
)


def process(file: Path) -> tuple[Path | None, str]:
    """Write the estimator or the report beside `file`. Return its path and any message."""
    place = {"home": str(file.absolute().parent), "book": str(file.absolute())}
    if _is_own_workbook(file):
        return jobs.run_button(find_button("CostgroveRun"), **place)
    if not (target := _ask_target(file)):
        return None, "No column was chosen, so nothing was written."
    new = find_button("CostgroveNewEstimator")
    return jobs.run_button(new, **place, sheet="", range="", target=target)


def _is_own_workbook(file: Path) -> bool:
    """Each kind that Run takes has a defined name such as CostgroveRiskFormat."""
    names = read_sheets(file, only="").names if zipfile.is_zipfile(file) else ()
    return any(name.startswith("Costgrove") and name.endswith("Format") for name in names)


def _ask_target(file: Path) -> str:
    numbered = {}
    # Where the table is unclear, the target's header finds it, or the command says what is wrong.
    with contextlib.suppress(InputError):
        numbered = {str(number): name for number, name in enumerate(read_table(file).names, 1)}
    for number, name in numbered.items():
        print(f"{number:>4}  {name}")
    how = "its number or header" if numbered else "its header"
    typed = input(f"Which column should be estimated? Type {how}, and press Enter: ").strip()
    return numbered.get(typed, typed)


def _check() -> tuple[Path | None, str]:
    button = find_button("CostgroveCheckInstallation")
    return jobs.run_button(button, str(environment.documents_folder()), "", host="excel")


def main(arguments: list[str]) -> None:
    """Process each file and open the results. The window stays open until it has been read."""
    import win32api
    import win32con

    if not arguments:
        print(INSTRUCTIONS)
    for argument in arguments:
        is_check = argument == "--check"
        print("Checking Costgrove." if is_check else f"Working on {argument}", flush=True)
        try:
            output, message = _check() if is_check else process(Path(argument))
            print(message)
            if output:
                print(f"Wrote {output}")
                win32api.ShellExecute(0, "open", str(output), None, None, win32con.SW_SHOWNORMAL)
        except Exception as error:  # a traceback would vanish with the window
            print(error)
    input("Press Enter to close this window.")


if __name__ == "__main__":
    main(sys.argv[1:])
