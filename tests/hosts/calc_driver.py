"""Runs in the system's Python, which has LibreOffice's bridge: drives a headless Calc."""

import os
import subprocess
import time
from pathlib import Path

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from remote import serve


class Calc:
    def __init__(self):
        pipe = f"pipe,name=costgrove{os.getpid()};urp;"
        nowhere = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
        command = ["soffice", "--headless", "--norestore", f"--accept={pipe}"]
        self.office = subprocess.Popen(command, **nowhere)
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
        if self.book:
            self.book.close(True)
        self.desktop.terminate()
        self.office.wait(30)


if __name__ == "__main__":
    calc = Calc()
    try:
        serve(calc)
    finally:
        calc.quit()
