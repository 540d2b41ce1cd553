"""The Windows download, in a new wine prefix with no other Python. Each test follows the last.

It takes minutes, so a plain test run leaves it out. Run `python -m addin.bundle`, then name this
file to pytest.
"""

import ast
import hashlib
import re
import shutil
import tempfile
import time
import zipfile

import openpyxl
import pytest

from addin.bundle import installer
from addin.bundle.wheels import ROOT
from addin.calling.examples import PAST
from addin.calling.registry import all_functions
from pyengine import VERSION
from tests.hosts import wine
from tests.hosts.shared import buttons, example_on_sheet, press_new_estimator_then_run

ZIP = ROOT / "dist" / f"Costgrove-{VERSION}-windows.zip"
DOWNLOAD = r"C:\Mes téléchargements\Costgrove (1)"
USER = "Zoé Le Roux"
HOME = rf"C:\users\{USER}\AppData\Local\Programs\Costgrove"
READ_LINK = (
    "import sys, pythoncom; from win32com.shell import shell;"
    "link = pythoncom.CoCreateInstance(shell.CLSID_ShellLink, None, 1, shell.IID_IShellLink);"
    "link.QueryInterface(pythoncom.IID_IPersistFile).Load(sys.argv[1]);"
    "print(ascii([link.GetPath(0)[0], *link.GetArguments().split()]))"
)


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    with wine.new_windows(tmp_path_factory.mktemp("wine"), USER) as windows:
        windows.python = rf"{HOME}\program\python.exe"
        windows.before = wine.traces(windows)
        with zipfile.ZipFile(ZIP) as archive:
            archive.extractall(windows.path(DOWNLOAD))
        yield windows


def double_click(windows, script):
    return windows.run("cmd", "/c", "call", rf"{DOWNLOAD}\{script} Costgrove.cmd", typed="\n")


def version(windows):
    return windows.succeed(
        "cmd", "/c", "call", rf"{HOME}\program\costgrove.cmd", "--version"
    ).split()[1]


def alter(windows, module, old, new, listed=True):
    """Make the download another release, or with `listed` false a damaged one."""
    program = windows.path(DOWNLOAD) / "program"
    file, checksums = program / "Lib/site-packages" / module, program / installer.CHECKSUMS
    before = installer.sha256(file)
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))
    if listed:
        checksums.write_text(checksums.read_text().replace(before, installer.sha256(file)))


def test_the_zip_is_small_complete_and_names_nothing_of_the_builder(capsys):
    with capsys.disabled():
        print(f"\n{ZIP.name} is {ZIP.stat().st_size / 1e6:.1f} MB")
    assert ZIP.stat().st_size <= 90e6
    checksum = ZIP.with_suffix(".zip.sha256").read_text().split()
    assert checksum == [hashlib.sha256(ZIP.read_bytes()).hexdigest(), ZIP.name]
    with zipfile.ZipFile(ZIP) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert "Samples/savings.xlsx" in files
    assert [name for name in files if re.search(r"xlwings/(pro/|xlwingslib)", name)] == []
    assert len({name.lower() for name in files}) == len(files)
    assert max(map(len, files)) < 170  # Explorer unzips paths of 260, its own folder included

    pins = (files["program/requirements.txt"] + files["program/python-versions.txt"]).decode()
    for pin in pins.splitlines():
        package = re.fullmatch(r"([\w-]+)=[\w.=]+ +(--hash=|# )sha256:[0-9a-f]{64}", pin)[1]
        assert any(name.startswith(f"Licences/{package}/") for name in files), package
    for path in f"{ROOT}/", f"{tempfile.gettempdir()}/{tempfile.gettempprefix()}":
        ours = (name for name in files if re.search("dist-info|^[^/]*/[^/]*$", name))
        assert [name for name in ours if path.encode() in files[name]] == []

    pages = {
        name: text.decode() for name, text in files.items() if re.search(r"Manual/.*html", name)
    }
    assert 'href="docs/install.html' in pages["program/Manual/README.html"]
    assert 'id="cost_why"' in pages["program/Manual/docs/functions.html"]


def test_install_ends_with_the_next_step(windows, capsys):
    assert not list(windows.profile.rglob("python*.exe"))
    start = time.monotonic()
    done = double_click(windows, "Install")
    with capsys.disabled():
        print(f"\nInstalling took {time.monotonic() - start:.0f} s")
    assert done.returncode == 0, done.stdout
    assert "ok    Excel round trip" in done.stdout
    assert installer.NEXT_STEP in done.stdout


@pytest.fixture(scope="class")
def excel(windows):
    moved = windows.path(DOWNLOAD).rename(windows.drive / "moved")  # nothing may need it now
    with windows.excel() as excel:
        yield excel
    moved.rename(windows.path(DOWNLOAD))


class TestInExcel:
    def test_the_first_answer(self, excel, capsys):
        arguments, expected = example_on_sheet(excel, all_functions()["COST_ESTIMATE"])
        start = time.monotonic()
        assert excel.calculate("COST_ESTIMATE", arguments) == expected
        with capsys.disabled():
            print(f"\nThe first answer took {time.monotonic() - start:.1f} s")

    @pytest.mark.parametrize("function", all_functions().values(), ids=list(all_functions()))
    def test_every_function_gives_the_engines_numbers(self, excel, function):
        arguments, expected = example_on_sheet(excel, function)
        assert excel.calculate(function.name, arguments) == expected

    def test_new_estimator_then_run(self, windows, excel):
        press_new_estimator_then_run(windows, excel)

    def test_check_installation_writes_a_page_of_passes(self, windows, excel):
        assert excel.press(buttons()["Check installation"]) == []
        assert excel.finish_job() == []
        [page] = windows.profile.rglob("Installation check.xlsx")
        results = {row[0]: row[1] for row in openpyxl.load_workbook(page).active.values}
        assert results["Excel round trip"] == "PASS"
        assert "FAIL" not in results.values()
        shutil.rmtree(page.parent)


@pytest.mark.parametrize("script", ["Install", "Uninstall"])
def test_nothing_changes_while_excel_is_using_it(windows, script):
    with windows.excel() as excel:
        excel.calculate("COST_LEARNING", [100, 0.8, 2])
        done = double_click(windows, script)
        assert (done.returncode, "Close Excel" in done.stdout) == (1, True), done.stdout
        assert excel.calculate("COST_LEARNING", [100, 0.8, 2]) == [[pytest.approx(80)]]


def test_dropping_a_history_then_its_estimator(windows):
    link = rf"{DOWNLOAD}\Drop a workbook here.lnk"
    assert (windows.profile / "Desktop/Costgrove.lnk").read_bytes() == windows.path(
        link
    ).read_bytes()
    command = ast.literal_eval(windows.succeed(windows.python, "-c", READ_LINK, link))
    windows.path(r"C:\R&D.csv").write_text("\n".join(",".join(map(str, row)) for row in PAST.rows))
    said = windows.run(*command, r"C:\R&D.csv", typed="3\n\n").stdout
    assert "3  Cost" in said
    said = windows.run(*command, r"C:\R&D estimator.xlsx", typed="\n").stdout
    assert windows.path(r"C:\R&D estimator report.xlsx").exists(), said


def test_a_damaged_download_is_refused(windows):
    alter(windows, "pyengine/version.py", VERSION, "98.0", listed=False)
    done = double_click(windows, "Install")
    alter(windows, "pyengine/version.py", "98.0", VERSION, listed=False)
    assert "version.py is missing or damaged" in done.stdout
    assert (done.returncode, version(windows)) == (1, VERSION)


def test_a_failed_upgrade_leaves_the_old_version_working(windows):
    alter(windows, "pyengine/version.py", VERSION, "99.0")
    alter(windows, "addin/excel/server.py", "import sys", "import missing")
    done = double_click(windows, "Install")
    alter(windows, "addin/excel/server.py", "import missing", "import sys")
    assert "The version that you had is still installed" in done.stdout
    assert (done.returncode, version(windows)) == (1, VERSION)
    with windows.excel() as excel:
        assert excel.calculate("COST_LEARNING", [100, 0.8, 2]) == [[pytest.approx(80)]]


def test_an_upgrade_replaces_it_in_place(windows):
    obsolete = windows.path(HOME) / "program" / "obsolete.py"
    obsolete.touch()
    done = double_click(windows, "Install")
    assert installer.NEXT_STEP in done.stdout
    assert (version(windows), obsolete.exists()) == ("99.0", False)
    assert [each.name for each in windows.path(HOME).iterdir()] == ["program"]


def test_uninstall_leaves_only_the_users_workbooks(windows):
    workbook = windows.profile / "Documents" / "Costgrove" / "Mine.xlsx"
    workbook.parent.mkdir()
    workbook.touch()
    done = windows.run("cmd", "/c", "call", f"{HOME} uninstall.cmd", typed="\n")
    assert done.returncode == 0, done.stdout
    assert wine.traces(windows) == windows.before | {workbook, workbook.parent}
