"""What the analyst reads and double-clicks: the manual as web pages, and the scripts."""

import re
import shutil
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

from addin.bundle.wheels import ROOT
from pyengine import VERSION

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Costgrove manual</title>
<style>
body { font: 16px/1.5 "Segoe UI", sans-serif; max-width: 56em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse } img { max-width: 100% }
td, th { border: 1px solid #ccc; padding: .3em .6em; text-align: left; vertical-align: top }
pre { background: #f4f4f4; padding: .7em; overflow-x: auto }
</style>
"""
_READ_ME = f"""Costgrove {VERSION}: cost estimates with prediction intervals, in Excel.

1. Unzip this download: right-click it and choose Extract All.
2. Close Excel, and double-click "Install Costgrove".
3. Open Excel, and press Check installation on the Costgrove tab.

Then open a workbook in Samples. The manual is in the Start menu, under Costgrove, and here in
program\\Manual\\README.html. Give IT the page program\\Manual\\docs\\it-review.html.
"""
# Paths appear only inside quotes, and outside brackets, where no character in them is special.
_INSTALL = r"""@echo off
title Install Costgrove
if not exist "%~dp0program\python.exe" goto zipped
"%~dp0program\python.exe" -B "%~dp0program\Lib\site-packages\addin\bundle\installer.py"
set status=%errorlevel%
if %status% gtr 1 echo Windows would not run Costgrove from this folder. Ask IT to allow it.
pause
exit /b %status%
:zipped
echo First unzip the download: right-click it and choose Extract All. Then open the new folder.
pause
exit /b 1
"""
# A running python.exe cannot delete itself, so the script does that. The last line is read
# whole before it runs, which matters as it may delete this script.
_UNINSTALL = r"""@echo off
title Uninstall Costgrove
cd /d "%SystemRoot%"
set "folder=%LOCALAPPDATA%\Programs\Costgrove"
if not exist "%folder%\program\python.exe" goto absent
"%folder%\program\python.exe" -B "%folder%\program\Lib\site-packages\addin\bundle\installer.py" ^
 --uninstall
if not errorlevel 1 goto remove
pause
exit /b 1
:absent
echo Costgrove is not installed for this user.
pause
exit /b 0
:remove
echo Costgrove is uninstalled. Your workbooks are left alone.
rmdir /s /q "%folder%\program" & rmdir "%folder%" & del "%folder% uninstall.cmd" & pause & exit 0
"""
_COMMAND = '@"%~dp0python.exe" -m addin.cli %*\n'


def add_scripts(content: Path) -> None:
    """Write the scripts and the read-me, with Windows' line ends."""
    files = {
        "Read me.txt": _READ_ME,
        "Install Costgrove.cmd": _INSTALL,
        "Uninstall Costgrove.cmd": _UNINSTALL,
        "program/Uninstall Costgrove.cmd": _UNINSTALL,
        "program/costgrove.cmd": _COMMAND,
    }
    for name, text in files.items():
        (content / name).write_text(text, "ascii", newline="\r\n")


def add_manual(folder: Path) -> None:
    """Write the README, the changelog and the docs as HTML, since Windows cannot show Markdown."""
    shutil.copytree(ROOT / "docs", folder / "docs", ignore=shutil.ignore_patterns("*.md"))
    for licence in ROOT.glob("LICENSE*"):
        shutil.copy(licence, folder)
    for page in ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/**/*.md"):
        html = _PAGE + _html(page.read_text("utf-8"))
        (folder / page.relative_to(ROOT).with_suffix(".html")).write_text(html, "utf-8")


def _html(text: str) -> str:
    parser = MarkdownIt().enable("table")
    tokens = parser.parse(text)
    for token, following in pairwise(tokens):
        if token.type == "heading_open":  # named as GitHub names it, so that links still work
            name = re.sub(r"[^\w -]", "", following.content.lower())
            token.attrSet("id", name.replace(" ", "-"))
    html = parser.renderer.render(tokens, parser.options, {})
    return re.sub(r'(href="[^":]+)\.md\b', r"\1.html", html)
