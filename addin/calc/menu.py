"""The extension's Costgrove menu. LibreOffice's own Python runs it, as it does `component`.

It collects what a button needs, and leaves the work to a process that runs `addin.calc.jobs`.
"""

from __future__ import annotations

import json
import subprocess
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import unohelper
from com.sun.star.awt import XCallback
from com.sun.star.awt.MessageBoxButtons import BUTTONS_OK
from com.sun.star.awt.MessageBoxType import INFOBOX, WARNINGBOX
from com.sun.star.beans import PropertyValue
from com.sun.star.task import XJobExecutor
from com.sun.star.ui.dialogs.TemplateDescription import FILEOPEN_SIMPLE

SERVICE = "org.costgrove.Menu"
HERE = Path(__file__).parent
OK_BUTTON, CANCEL_BUTTON = 1, 2  # PushButtonType


class Callback(unohelper.Base, XCallback):
    """Runs a function on LibreOffice's main thread, which alone may open windows."""

    def __init__(self, function: Callable[[], None]) -> None:
        self.function = function

    def notify(self, _: Any) -> None:
        self.function()


class Menu(unohelper.Base, XJobExecutor):
    """The UNO service that each menu item triggers, with its button's id."""

    def __init__(self, context: Any) -> None:
        self.services = context.ServiceManager
        self.desktop = self._create("frame.Desktop")
        self.settings = json.loads((HERE / "settings.json").read_text())

    def trigger(self, button: str) -> None:
        own = {"CostgroveHelp": self._help, "CostgroveRepairFormulas": self._repair}
        self._showing_errors(own.get(button) or partial(self._start_job, button))

    def _showing_errors(self, action: Callable[[], None]) -> None:
        try:
            action()
        except Exception as error:  # LibreOffice would discard it
            self._show(str(error), WARNINGBOX)

    def _help(self) -> None:
        guide = self._open(HERE / "help.xlsx", ReadOnly=True)
        guide.CurrentController.setActiveSheet(guide.Sheets.getByName("Help"))

    def _repair(self) -> None:
        self.desktop.CurrentComponent.calculateAll()

    def _start_job(self, button: str) -> None:
        book = self.desktop.CurrentComponent
        frame = book.CurrentController.Frame
        # The menu works while a cell is being typed in, and that entry must be in the copy.
        self._create("frame.DispatchHelper").executeDispatch(frame, ".uno:AcceptFormula", "", 0, ())
        request = self._request(book, self.settings["buttons"][button])
        if request is None:
            return
        job = self._start_python()
        job.stdin.write(json.dumps({"button_id": button, **request}) + "\n")
        job.stdin.flush()
        try:
            if copy := json.loads(job.stdout.readline() or "null"):
                book.storeToURL(_url(copy), _properties(FilterName="Calc MS Excel 2007 XML"))
        except Exception:
            job.communicate()
            raise
        status = frame.createStatusIndicator()
        status.start("Costgrove is working. The result opens when it is ready.", 0)
        threading.Thread(target=self._wait, args=(job, status), daemon=True).start()

    def _request(self, book: Any, needs: str) -> dict[str, str] | None:
        """Return the arguments for `jobs.prepare`, or None if the user cancels."""
        if needs == "nothing":
            return {}
        is_local = book.URL.startswith("file:")
        path = Path(unohelper.fileUrlToSystemPath(book.URL) if is_local else book.Title)
        request = {"book": f"{path.stem}.xlsx", "beside": str(path.parent)}
        if needs == "table":
            request |= self._choose_table(book.CurrentSelection)
        elif needs == "earlier":
            request["earlier"] = self._choose_file("Choose the earlier workbook", path.parent)
        return request if all(request.values()) else None

    def _choose_table(self, selected: Any) -> dict[str, str]:
        if not selected.supportsService("com.sun.star.sheet.SheetCellRange"):
            raise ValueError("Select a cell in the table of past projects, or one block of cells.")
        sheet = selected.Spreadsheet
        area = sheet.createCursorByRange(selected)
        if selected.supportsService("com.sun.star.sheet.SheetCell"):
            area.collapseToCurrentRegion()
        used = sheet.createCursor()
        used.gotoEndOfUsedArea(False)
        where = area.RangeAddress
        height = min(where.EndRow, used.RangeAddress.EndRow) - where.StartRow + 1
        area.collapseToSize(area.Columns.Count, max(height, 1))
        cells = area.AbsoluteName.rpartition(".")[2].replace("$", "")
        headers = [area.getCellByPosition(left, 0).String for left in range(area.Columns.Count)]
        suggested = headers[selected.RangeAddress.EndColumn - where.StartColumn]
        question = f"Which column of {cells} should be estimated?"
        target = self._ask(question, tuple(filter(None, headers)), suggested)
        return {"sheet": sheet.Name, "cells": cells, "target": target}

    def _ask(self, question: str, choices: tuple[str, ...], suggested: str) -> str:
        """Show a dialog with a list that can be typed over. Return the answer, or ""."""
        model = self._create("awt.UnoControlDialogModel")
        model.Title, model.Width, model.Height = "Costgrove", 200, 62
        model.PositionX, model.PositionY = 120, 90
        controls: list[tuple[str, tuple[int, ...], dict[str, Any]]] = [
            ("FixedText", (8, 6, 184), {"Label": question}),
            ("ComboBox", (8, 20, 184), {"Dropdown": True, "StringItemList": choices}),
            ("Button", (88, 42, 50), {"Label": "OK", "PushButtonType": OK_BUTTON}),
            ("Button", (142, 42, 50), {"Label": "Cancel", "PushButtonType": CANCEL_BUTTON}),
        ]
        for number, (kind, place, values) in enumerate(controls):
            control = model.createInstance(f"com.sun.star.awt.UnoControl{kind}Model")
            control.PositionX, control.PositionY, control.Width, control.Height = *place, 14
            for name, value in values.items():
                setattr(control, name, value)
            model.insertByName(str(number), control)
        answer = model.getByName("1")
        answer.Text, model.getByName("2").DefaultButton = suggested, True
        dialog = self._create("awt.UnoControlDialog")
        dialog.setModel(model)
        dialog.createPeer(self._create("awt.Toolkit"), self._window())
        try:
            return answer.Text if dialog.execute() else ""
        finally:
            dialog.dispose()

    def _choose_file(self, title: str, folder: Path) -> str:
        picker = self._create("ui.dialogs.FilePicker")
        picker.initialize((FILEOPEN_SIMPLE,))
        picker.setTitle(title)
        picker.appendFilter("Workbooks", "*.xlsx;*.xlsm")
        if folder.is_absolute():
            picker.setDisplayDirectory(_url(folder))
        return unohelper.fileUrlToSystemPath(picker.SelectedFiles[0]) if picker.execute() else ""

    def _start_python(self) -> Any:
        command = self.settings["job"]
        try:
            return subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                errors="replace",
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            cause = f"Calc cannot start {command[0]}: {error.strerror}."
            raise OSError(f"{cause} Install Costgrove again.") from error

    def _wait(self, job: Any, status: Any) -> None:
        finish = partial(self._finish, status, *job.communicate("saved\n"))
        callback = Callback(partial(self._showing_errors, finish))
        self._create("awt.AsyncCallback").addCallback(callback, None)

    def _finish(self, status: Any, reply: str, errors: str) -> None:
        status.end()
        if not reply:
            cause = errors.strip().rpartition("\n")[2]
            raise OSError(f"Costgrove could not write the result. {cause}")
        output, message = json.loads(reply)
        if output and Path(output).is_dir():
            output = self._choose_file("Choose a workbook to open", Path(output))
        if output:
            self._open(output)
        if message:
            self._show(message, INFOBOX if output else WARNINGBOX)

    def _open(self, path: str | Path, **how: Any) -> Any:
        return self.desktop.loadComponentFromURL(_url(path), "_default", 0, _properties(**how))

    def _show(self, message: str, kind: Any) -> None:
        toolkit = self._create("awt.Toolkit")
        toolkit.createMessageBox(self._window(), kind, BUTTONS_OK, "Costgrove", message).execute()

    def _window(self) -> Any:
        frame = self.desktop.CurrentFrame
        return frame.ContainerWindow if frame else None

    def _create(self, service: str) -> Any:
        return self.services.createInstance(f"com.sun.star.{service}")


def _url(path: str | Path) -> str:
    return unohelper.systemPathToFileUrl(str(path))


def _properties(**values: Any) -> tuple[Any, ...]:
    return tuple(PropertyValue(Name=name, Value=value) for name, value in values.items())


g_ImplementationHelper = unohelper.ImplementationHelper()
g_ImplementationHelper.addImplementation(Menu, SERVICE, (SERVICE,))
