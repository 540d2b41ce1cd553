"""The ribbon's buttons, from the shipped VBA to the file that each one writes."""

import os
import subprocess
import sys
import time
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter

from addin.bundle import drop
from addin.calling.dispatch import CRASH_PREFIX
from addin.calling.examples import PAST
from addin.commands import hosts as commands
from addin.excel.jobs import finish as finish_job
from addin.hosts import Check, environment, jobs
from tests.hosts.shared import buttons
from workbook_templates.estimator import open_estimator, read_estimator


def open_history(excel, path, sheet="Past"):
    with xlsxwriter.Workbook(path) as book:
        cells = book.add_worksheet(sheet)
        for row, values in enumerate(PAST.rows, 2):
            cells.write_row(row, 1, values)
    excel.open(path)
    excel.select("D5")


def finish(excel):
    output, message = finish_job(excel.system.commands.pop().split()[-1])
    return Path(output) if output else None, message


def left_behind():
    return list(environment.jobs_folder().glob("*"))


def test_new_estimator_then_each_button_that_takes_one(excel, tmp_path):
    open_history(excel, tmp_path / "{bids} & co.xlsx", sheet='-x "a" %PATH% {0}')
    (tmp_path / "{bids} & co estimator.xlsx").write_text("an earlier one")
    assert excel.press(buttons()["New estimator"], "Cost") == []
    estimator, error = finish(excel)
    assert (estimator, error) == (tmp_path / "{bids} & co estimator (2).xlsx", "")
    assert len(read_estimator(open_estimator(estimator)).read_history().rows) == len(PAST.rows) - 1

    excel.open(estimator)
    assert excel.press(buttons()["Run"]) == []
    report, warning = finish(excel)
    assert report.exists()
    assert "nothing to estimate yet" in warning

    assert excel.press(buttons()["Rebuild"]) == []
    rebuilt, said = finish(excel)
    assert rebuilt.exists()
    assert "not carried over" in said

    for label, suffix in ("Deploy", "deployed"), ("Publish", "published"):
        assert excel.press(buttons()[label]) == []
        shared, said = finish(excel)
        assert shared == estimator.with_stem(f"{estimator.stem} {suffix}")
        assert "Past projects" not in openpyxl.load_workbook(shared).sheetnames
        assert "Anyone with this file" in said
    assert left_behind() == []


@pytest.mark.parametrize("folder", ["", "https://example.invalid/Documents"])
def test_an_unsaved_or_online_workbook_writes_to_documents(excel, tmp_path, folder):
    open_history(excel, tmp_path / "bids.xlsx")
    excel.book.path, excel.book.name = folder, "Book1.xlsx" if folder else "Book1"
    excel.press(buttons()["New estimator"], "Cost")
    assert finish(excel) == (tmp_path / "documents" / "Book1 estimator.xlsx", "")


def test_a_text_file_is_copied_as_a_workbook(excel, tmp_path):
    open_history(excel, tmp_path / "bids.xlsx")
    excel.book.name = "bids.csv"
    assert excel.press(buttons()["New estimator"], "Cost") == []
    assert finish(excel) == (tmp_path / "bids estimator.xlsx", "")
    assert excel.excel.workbooks()[-1] is excel.book


@pytest.mark.parametrize(
    ("label", "name"), [("New risk plan", "Risk plan"), ("New production workbook", "Production")]
)
def test_an_empty_workbook_goes_to_documents(excel, tmp_path, label, name):
    assert excel.press(buttons()[label]) == []
    assert finish(excel) == (tmp_path / "documents" / f"{name}.xlsx", "")


def test_compare_takes_the_workbook_that_the_user_picks(excel, tmp_path):
    open_history(excel, tmp_path / "bids.xlsx")
    excel.press(buttons()["New estimator"], "Cost")
    estimator, _ = finish(excel)
    excel.open(estimator)
    assert excel.press(buttons()["Compare with earlier"]) == []
    assert excel.system.commands == []  # cancelled

    excel.picked_file = str(tmp_path / "last year & {0}.xlsx")
    excel.press(buttons()["Compare with earlier"])
    missing, error = finish(excel)
    assert (missing, "last year & {0}.xlsx" in error) == (None, True)
    Path(excel.picked_file).write_bytes(estimator.read_bytes())
    excel.press(buttons()["Compare with earlier"])
    assert finish(excel)[0] == tmp_path / "bids estimator comparison.xlsx"


def test_the_check_writes_its_page_even_if_the_server_is_broken(excel, tmp_path, monkeypatch):
    monkeypatch.setattr(commands, "_hosts", lambda only: [only])
    monkeypatch.setattr(commands.excel_doctor, "checks", lambda: [Check("DLL", "gone", "Ask IT.")])
    excel.system.starts_python = False
    [message] = excel.press(buttons()["Check installation"])
    assert "Python process exited" in message
    page, _ = finish(excel)
    rows = list(openpyxl.load_workbook(page).active.values)
    assert ("DLL", "FAIL", "gone", "Ask IT.") in rows


def test_the_check_names_a_python_that_cannot_be_started(excel):
    excel.system.starts_jobs = False
    [message] = excel.press(buttons()["Check installation"])
    assert message.startswith("Permission denied: Excel cannot start Python.")


def test_samples_go_to_documents(excel, tmp_path, monkeypatch):
    monkeypatch.setattr("workbook_templates.samples.SAMPLES", [])  # leaves only the risk sample
    assert excel.press(buttons()["Samples"]) == []
    folder, _ = finish(excel)
    assert folder == tmp_path / "documents" / "Samples"
    assert list(folder.glob("* report.xlsx"))


def test_an_error_is_worded_for_the_users_own_file_and_leaves_no_copy(excel, tmp_path):
    open_history(excel, tmp_path / "bids.xlsx")
    excel.press(buttons()["Run"])
    report, error = finish(excel)
    assert report is None
    assert error.startswith("bids.xlsx is not an estimator")
    assert left_behind() == []


def test_a_crashed_command_shows_its_exception_without_the_traceback(excel, monkeypatch):
    crash = [sys.executable, "-c", "1 / 0"]
    monkeypatch.setattr(
        jobs, "_costgrove", lambda _: subprocess.run(crash, capture_output=True, text=True)
    )
    excel.press(buttons()["New risk plan"])
    assert finish(excel) == (None, f"{CRASH_PREFIX} ZeroDivisionError: division by zero")


def test_a_protected_sheet_needs_its_table_selected(excel, tmp_path):
    open_history(excel, tmp_path / "bids.xlsx")
    excel.range("D5").vba_get("Worksheet").vba_get("Protect")
    [message] = excel.press(buttons()["New estimator"], "Cost")
    assert "select the whole table" in message
    excel.select("B3:D19")
    assert excel.press(buttons()["New estimator"], "Cost") == []
    assert finish(excel) == (tmp_path / "bids estimator.xlsx", "")


def test_cancelling_does_nothing(excel, tmp_path):
    open_history(excel, tmp_path / "bids.xlsx")
    assert excel.press(buttons()["New estimator"], "") == []
    assert excel.system.calls == 0


def test_a_job_that_cannot_start_leaves_no_copy(excel, tmp_path):
    open_history(excel, tmp_path / "bids.xlsx")
    excel.system.starts_jobs = False
    assert excel.press(buttons()["Run"]) == ["Permission denied"]
    assert left_behind() == []


def test_the_copy_of_a_killed_job_is_swept_up_later(excel, tmp_path):
    open_history(excel, tmp_path / "bids.xlsx")
    excel.press(buttons()["Run"])
    [folder] = left_behind()
    jobs.sweep()
    assert (folder / "bids.xlsx").exists()
    os.utime(folder, (time.time() - 3600,) * 2)
    jobs.sweep()
    assert left_behind() == []


def test_a_long_job_is_not_swept_up(excel, tmp_path, monkeypatch):
    def slow_command(arguments):
        os.utime(Path(arguments[1]).parent, (time.time() - 3600,) * 2)
        jobs.sweep()
        return subprocess.CompletedProcess(arguments, 2, "", str(Path(arguments[1]).exists()))

    monkeypatch.setattr(jobs, "_costgrove", slow_command)
    open_history(excel, tmp_path / "bids.xlsx")
    excel.press(buttons()["Run"])
    assert finish(excel) == (None, "True")


def test_a_dropped_history_gives_an_estimator_and_that_a_report(excel, tmp_path, monkeypatch):
    open_history(excel, tmp_path / "R&D.xlsx")
    monkeypatch.setattr("builtins.input", lambda _: "3")
    estimator, _ = drop.process(tmp_path / "R&D.xlsx")
    assert read_estimator(open_estimator(estimator)).settings.target == "Cost"
    assert drop.process(estimator)[0] == tmp_path / "R&D estimator report.xlsx"


@pytest.mark.parametrize("label", ["New risk plan", "New production workbook"])
def test_a_dropped_workbook_of_any_kind_is_run(excel, monkeypatch, label):
    excel.press(buttons()[label])
    book, _ = finish(excel)
    monkeypatch.setattr(jobs, "run_button", lambda button, **_: button.label)
    assert drop.process(book) == "Run"
