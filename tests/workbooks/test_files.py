"""Output files, limits, and what a rebuild must not expose."""

import stat
import subprocess
import sys
from datetime import date
from pathlib import Path
from zipfile import ZipFile

import openpyxl
import pytest
from openpyxl.styles import Protection
from openpyxl.workbook.protection import WorkbookProtection

from pyengine import InputError
from pyengine.core import new_file
from tests.workbooks.books import (
    HEADER,
    costgrove,
    edited,
    input_cell,
    named,
    past_rows,
    rebuild,
    values,
    write_csv,
)

on_posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no file modes")


def test_of_two_writers_to_one_name_the_later_is_refused(tmp_path):
    path = tmp_path / "a.xlsx"
    with pytest.raises(InputError, match="already exists"), new_file(path) as slow:
        slow.write_text("slow")
        with new_file(path) as quick:
            quick.write_text("quick")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["quick"]


@on_posix
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o664])
def test_a_replaced_file_keeps_its_mode_from_the_first_byte_and_its_links(tmp_path, mode):
    (path := tmp_path / "a.xlsx").touch()
    path.chmod(mode)
    (link := tmp_path / "latest.xlsx").symlink_to(path)
    with new_file(link, overwrite=True) as draft:
        assert stat.S_IMODE(draft.stat().st_mode) == mode
        draft.write_text("new")
    assert (stat.S_IMODE(path.stat().st_mode), path.read_text()) == (mode, "new")
    assert link.is_symlink()


@pytest.mark.parametrize(
    "name", ["x" * 300 + ".xlsx", "d" * 300 + "/a.xlsx", "absent/a.xlsx", "folder.xlsx"], ids=len
)
def test_an_impossible_output_is_refused(past_csv, tmp_path, name):
    (tmp_path / "folder.xlsx").mkdir()
    with pytest.raises(InputError, match="Cannot write"):
        costgrove("new", past_csv, "--target", "Cost", "-o", tmp_path / name, "--overwrite")


def test_a_default_name_that_is_too_long_is_refused(tmp_path):
    source = write_csv(tmp_path / f"{'x' * 250}.csv", [HEADER, *past_rows()])
    with pytest.raises(InputError, match="Cannot write"):
        costgrove("new", source, "--target", "Cost")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="Needs a device that is always full")
def test_a_full_disk_while_piping_is_reported(past_csv):
    command = [sys.executable, "-m", "addin.cli", "predict", past_csv, past_csv, "--target=Cost"]
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*command, "--method=cer"], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2
    assert done.stderr.endswith(b"The output is incomplete: No space left on device.\n")


@pytest.mark.parametrize(("sheet", "cell"), [("Inputs", "I40000"), ("Past projects", "F40000")])
def test_a_stray_entry_far_below_a_table_is_named(book, sheet, cell):
    with edited(book) as cells:
        cells[sheet][cell] = 1
    with pytest.raises(InputError, match=f"{cell} is 39,.* rows below"):
        rebuild(book)


def test_a_rebuild_keeps_what_was_hidden_and_protected(book):
    with edited(book) as cells:
        past, inputs, mine = cells["Past projects"], cells["Inputs"], cells.create_sheet("Mine")
        past.row_dimensions[3].hidden = past.column_dimensions["F"].hidden = True
        inputs.row_dimensions.group(7, 9, hidden=True)
        cells["Start"].sheet_state, mine.sheet_state = "hidden", "veryHidden"
        cells.active = past
        past.protection.password, past.protection.sort = "secret", False
        past["D2"].protection = Protection(locked=False)
        input_cell(cells, 1, "Size").protection = Protection(locked=True, hidden=True)
        modern = {"algorithmName": "SHA-512", "hashValue": "AAAA", "saltValue": "BBBB"}
        inputs.protection = type(past.protection)(sheet=True, spinCount=100_000, **modern)
        cells.security = WorkbookProtection(lockStructure=True)
    output, said = rebuild(book)
    kept = openpyxl.load_workbook(output)
    for name in ("Past projects", "Inputs", "Columns"):
        assert dict(kept[name].protection) == dict(cells[name].protection)
    assert [n for n, row in kept["Past projects"].row_dimensions.items() if row.hidden] == [3]
    assert kept["Past projects"].column_dimensions["F"].hidden
    assert [kept["Inputs"].row_dimensions[n].outlineLevel for n in (6, 7, 9)] == [0, 1, 1]
    assert [kept[name].sheet_state for name in ("Start", "Mine")] == ["hidden", "veryHidden"]
    assert kept.active.sheet_state == "visible"
    assert [kept["Past projects"][cell].protection.locked for cell in ("D2", "D3")] == [False, True]
    assert [input_cell(kept, row, "Size").protection.locked for row in (1, 2)] == [True, False]
    assert "structure is no longer protected" in said


def test_headings_that_a_table_refuses_are_clipped_and_stay_unique(book, tmp_path):
    long = "Very long " * 30
    header = ["Name", "Method", f"{long}site", f"{long}size", "Maturity", f"{long}cost"]
    source = write_csv(tmp_path / "a.csv", [header, *past_rows()])
    costgrove("new", source, "--target", header[-1], "-o", first := tmp_path / "a.xlsx")
    with edited(first) as cells:
        cells["Past projects"]["A1"] = "Name\r"
    output, _ = rebuild(first)
    table = openpyxl.load_workbook(output)["Past projects"].tables["HistoryTable"]
    names = [column.name for column in table.tableColumns]
    assert (names[0], len(set(names)), max(map(len, names))) == ("Name", 6, 255)
    assert values(output, "Target") == [names[-1:]]
    assert values(output, "Projects")[0] == names[:-1]


def test_built_in_number_formats_keep_their_ids(book):
    with edited(book) as cells:
        mine = cells.create_sheet("Mine")
        mine.append([date(2027, 3, 4), 12.5])
        for cell, number in zip(mine[1], (14, 44), strict=True):
            cell.number_format = openpyxl.styles.numbers.BUILTIN_FORMATS[number]
        named(cells, "Live")[0][0].value = "No"
    kept = openpyxl.load_workbook(output := rebuild(book)[0])["Mine"]
    assert [cell._style.numFmtId for cell in kept[1]] == [14, 44]
    # openpyxl gives the same ids to custom formats with those codes.
    assert b"mm-dd-yy" not in ZipFile(output).read("xl/styles.xml")
