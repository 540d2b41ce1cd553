"""Runs in the system's Python, which has LibreOffice's bridge: drives Calc, with no screen."""

import contextlib
import os
import signal
import subprocess
import threading
import time
from pathlib import Path

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from remote import serve


def wait_for(find):
    for _ in range(300):
        if found := find():
            return found
        time.sleep(0.2)
    raise TimeoutError


class Calc:
    def __init__(self):
        pipe = f"pipe,name=costgrove{os.getpid()};urp;"
        nowhere = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
        # Not --headless, which cancels every dialog.
        command = ["soffice", "--nologo", "--nodefault", "--norestore", f"--accept={pipe}"]
        unseen = os.environ | {"SAL_USE_VCLPLUGIN": "svp"}
        self.office = subprocess.Popen(command, env=unseen, process_group=0, **nowhere)
        local = uno.getComponentContext()
        resolver = local.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
        for _ in range(600):
            try:
                context = resolver.resolve(f"uno:{pipe}StarOffice.ComponentContext")
                break
            except NoConnectException:
                time.sleep(0.2)
        self.services = context.ServiceManager
        self.desktop = self.services.createInstance("com.sun.star.frame.Desktop")
        self.book = None

    def open(self, path):
        if self.book:
            self.book.close(True)
        # As a template, so that a file which this user may not write can still be edited.
        how = tuple(PropertyValue(Name=name, Value=True) for name in ("Hidden", "AsTemplate"))
        self.book = self.desktop.loadComponentFromURL(Path(path).as_uri(), "_blank", 0, how)

    def save(self, path):
        as_xlsx = PropertyValue(Name="FilterName", Value="Calc MS Excel 2007 XML")
        self.book.storeToURL(Path(path).as_uri(), (as_xlsx,))

    def recalculate(self):
        self.book.calculateAll()

    def _cells(self, address):
        """A defined name, or Sheet!A1:B2."""
        if "!" not in address:
            return self.book.NamedRanges.getByName(address).ReferredCells
        sheet, _, cells = address.partition("!")
        return self.book.Sheets.getByName(sheet).getCellRangeByName(cells)

    def read(self, address):
        """An error is {"error": its text}."""
        cells = self._cells(address)
        return [
            [
                {"error": cells.getCellByPosition(c, r).String} if value is None else value
                for c, value in enumerate(row)
            ]
            for r, row in enumerate(cells.getDataArray())
        ]

    def type(self, address, entries, row=0):
        """Types along one row of the range. Text starting with = is a formula."""
        for column, entry in enumerate(entries):
            cell = self._cells(address).getCellByPosition(column, row)
            if isinstance(entry, str) and not entry.startswith("="):
                cell.String = entry
            else:
                cell.Formula = "" if entry is None else str(entry)

    def enter_array(self, address, formula):
        self._cells(address).setArrayFormula(formula)

    def wizard(self, name):
        descriptions = self.services.createInstance("com.sun.star.sheet.FunctionDescriptions")
        found = {each.Name: each.Value for each in descriptions.getByName(name)}
        arguments = [[each.Name, each.Description, each.IsOptional] for each in found["Arguments"]]
        return [found["Description"], arguments]

    def show(self, path, address):
        """Opens the file in a window, with these cells selected."""
        self.close_all()
        self.book = self.desktop.loadComponentFromURL(Path(path).as_uri(), "_blank", 0, ())
        self.book.CurrentController.select(self._cells(address))

    def close_all(self):
        for book in list(self.desktop.Components):
            book.close(True)
        self.book = None

    def menu(self):
        """The Costgrove menu's commands by label, as LibreOffice has them configured."""
        provider = self.services.createInstance("com.sun.star.configuration.ConfigurationProvider")
        path = "/org.openoffice.Office.Addons/AddonUI/OfficeMenuBar/org.costgrove.calc/Submenu"
        items = provider.createInstanceWithArguments(
            "com.sun.star.configuration.ConfigurationAccess",
            (PropertyValue(Name="nodepath", Value=path),),
        )
        return {each.Title: each.URL for each in map(items.getByName, sorted(items.ElementNames))}

    def choose(self, label):
        """In a thread, as the item may wait in a dialog."""
        helper = self.services.createInstance("com.sun.star.frame.DispatchHelper")
        how = self.book.CurrentController.Frame, self.menu()[label], "", 0, ()
        self.book.CurrentController.Frame.activate()
        threading.Thread(target=helper.executeDispatch, args=how, daemon=True).start()

    def press_ok(self):
        """Waits for Costgrove's dialog, and gives all its text."""
        toolkit = self.services.createInstance("com.sun.star.awt.Toolkit")

        def dialog():
            windows = map(toolkit.getTopWindow, range(toolkit.TopWindowCount))
            shown = (each.AccessibleContext for each in windows if each.isVisible())
            return next((each for each in shown if each.AccessibleName == "Costgrove"), None)

        def parts(context):
            yield context
            for number in range(context.AccessibleChildCount):
                yield from parts(context.getAccessibleChild(number).AccessibleContext)

        every = list(parts(wait_for(dialog)))
        said = " ".join(getattr(each, "Text", "") for each in every)
        next(each for each in every if each.AccessibleName == "OK").doAccessibleAction(0)
        return said

    def switch_to(self, title):
        """Waits for a workbook to open."""
        self.book = wait_for(
            lambda: next((each for each in self.desktop.Components if title in each.Title), None)
        )

    def wait_for_sheet(self, name):
        wait_for(lambda: self.book.CurrentController.ActiveSheet.Name == name)

    def servers(self):
        """The ids of the processes that this LibreOffice has started for Costgrove."""
        found, parents = [], [self.office.pid]
        while parents:
            for task in Path(f"/proc/{parents.pop()}/task").iterdir():
                for child in (task / "children").read_text().split():
                    is_server = b"addin.calc.server" in Path(f"/proc/{child}/cmdline").read_bytes()
                    (found if is_server else parents).append(int(child))
        return found

    def quit(self):
        try:
            self.close_all()
            self.desktop.terminate()
            self.office.wait(20)
        finally:  # a failed test can leave a dialog open
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.office.pid, signal.SIGKILL)


if __name__ == "__main__":
    calc = Calc()
    try:
        serve(calc)
    finally:
        calc.quit()
