"""Runs an .xlam's own VBA in pyopenvba's interpreter, against its model of Excel.

`system` supplies what lies outside VBA: the registry, the xlwings DLL and Shell. The few members
of Excel that pyopenvba lacks are stand-ins here, which record what they are asked to do.
"""

import inspect
import shutil
from pathlib import Path

from pyopenvba import ExcelFile
from pyopenvba.apps.excel import Application, ExcelApplication, Workbook
from pyopenvba.apps.excel._model import Workbooks
from pyopenvba.interpreter._objects import MemberSpec, VBAObject
from pyopenvba.interpreter._values import EMPTY, MISSING, VBAArray, VBAErrorValue, VBAInt, error

# From Microsoft's XlCVError enumeration.
ERRORS = {"#DIV/0!": 2007, "#VALUE!": 2015, "#REF!": 2023, "#NAME?": 2029, "#NUM!": 2036}
ERRORS |= {"#N/A": 2042, "#SPILL!": 2045}


class Thing(VBAObject):
    def __init__(self, **members):
        self.members = {name.lower(): value for name, value in members.items()}

    def vba_get(self, name, args=(), named=None):
        found = self.members[name.lower()]
        return found(*args) if callable(found) else found


def to_vba(value):
    if isinstance(value, dict):
        return VBAErrorValue(ERRORS[value["error"]])
    if isinstance(value, list | tuple):
        return VBAArray([(0, len(value) - 1)], items=[to_vba(each) for each in value])
    if type(value) is int:
        return VBAInt(value, "Long")
    return EMPTY if value is None else value


def from_vba(value, error_as):
    if isinstance(value, VBAErrorValue):
        return error_as(value.number)
    if isinstance(value, VBAArray) and value.dimensions == 2:
        rows, columns = (range(low, high + 1) for low, high in value.bounds)
        return tuple(tuple(from_vba(value.get([r, c]), error_as) for c in columns) for r in rows)
    if isinstance(value, VBAArray):
        return tuple(from_vba(each, error_as) for each in value.elements())
    if isinstance(value, VBAInt):
        return int(value)
    return None if value is EMPTY else value


def _named_error(number):
    return {"error": next(code for code, known in ERRORS.items() if known == number)}


def _stand_in(owner, name, function):
    parameters = tuple(inspect.signature(function).parameters)[1:]
    owner._vba_members[name.lower()] = MemberSpec(name, "method", function, parameters=parameters)


class Addin:
    def __init__(self, xlam, system):
        self.excel, self.system, self.path = ExcelApplication(), system, str(xlam)
        self.described, self.links, self.picked_file, self.is_1904 = {}, [], False, False
        self.own_book = self.excel.add_workbook()
        self.own_book.path, self.own_book.name = str(Path(xlam).parent), Path(xlam).name
        self.excel.application._this_workbook = self.own_book
        with ExcelFile(xlam) as file:
            for name, source in file.vba_modules().items():
                if name != "Sheet1":
                    kind = "document" if name == "ThisWorkbook" else "standard"
                    # The interpreter raises no events, so `raise_event` calls their handlers.
                    source = source.replace("WithEvents ", "")
                    self.excel.add_module(source, name=name, kind=kind)
        self._reach_outside()
        self._add_missing_members()
        self.new_book()

    def _reach_outside(self):
        interpreter, system = self.excel.interpreter, self.system
        call_name = interpreter._call_name
        outside = {
            "getsetting": system.get_setting,
            "loadlibrarya": system.load_library,
            "shell": lambda command, style: system.shell(command),
        }

        def call(callee, args, frame, **options):
            name = callee.name.lower()
            if name == "xlpydllactivateauto":
                values = (interpreter.evaluate(each.value, frame) for each in args[1:])
                status, result = self._activate(*values)
                interpreter.lookup(args[0].value.name, frame, want_slot=True).set(result)
                return to_vba(status)
            if name in outside:
                values = (interpreter.evaluate(each.value, frame) for each in args)
                return self._as_vba_call(outside[name], *values)
            return call_name(callee, args, frame, **options)

        interpreter._call_name = call

    def _as_vba_call(self, function, *values):
        try:
            return to_vba(function(*(from_vba(each, self.system.error) for each in values)))
        except Exception as failure:
            raise error(440, str(failure)) from failure

    def _activate(self, command, mode):
        call_udf = self.system.activate(command, int(mode))
        if isinstance(call_udf, str):
            return (-1, call_udf) if call_udf else (0, EMPTY)
        return 0, Thing(CallUDF=lambda *values: self._as_vba_call(call_udf, *values))

    def _add_missing_members(self):
        def describe(_, Macro, Category, Description, ArgumentDescriptions):
            self.described[Macro] = [Description, *ArgumentDescriptions.elements()]

        def change_link(_, Name, NewName, Type):
            self.links[self.links.index(Name)] = NewName

        def save_copy(book, Filename):
            shutil.copyfile(self.opened, Filename)

        def save_as(book, Filename, FileFormat):
            assert FileFormat == 51  # xlOpenXMLWorkbook
            self.excel.save(Filename, workbook=book)

        def bars(_, Index):
            # As while a workbook opens. The function wizard disables the same controls.
            return Thing(Controls=lambda index: Thing(Enabled=False))

        def pick_file(_, FileFilter, FilterIndex, Title):
            return self.picked_file

        _stand_in(Application, "MacroOptions", describe)
        _stand_in(Application, "CommandBars", bars)
        _stand_in(Application, "GetOpenFilename", pick_file)
        _stand_in(Workbook, "Date1904", lambda _: self.is_1904)
        _stand_in(Application, "OnTime", lambda _, EarliestTime, Procedure: EMPTY)
        _stand_in(Workbook, "LinkSources", lambda _, Type: to_vba(self.links or None))
        _stand_in(Workbook, "ChangeLink", change_link)
        _stand_in(Workbook, "SaveCopyAs", save_copy)
        _stand_in(Workbook, "SaveAs", save_as)
        _stand_in(Workbooks, "Open", lambda books, Filename, ReadOnly: books.Open(Filename))
        _stand_in(Workbook, "IsAddin", lambda book: book is self.own_book)
        _stand_in(
            Workbook, "BuiltinDocumentProperties", lambda _, Index: Thing(Value=self.comments)
        )

    def new_book(self):
        self.comments = ""
        self.book = self.excel.add_workbook()

    def open(self, path):
        self.opened, self.book = path, self.excel.open_workbook(path)

    def active_sheet(self):
        return self.excel.workbook.active_sheet.name

    def range(self, address):
        """By address, on the first sheet if it names none, or by defined name."""
        self.excel.activate_workbook(self.book)
        return self.excel.application.vba_get("Range", [address])

    def put(self, address, rows):
        corner = self.range(address)
        for r, row in enumerate(rows, 1):
            for c, cell in enumerate(row, 1):
                value = f"'{cell}" if isinstance(cell, str) else to_vba(cell)
                corner.vba_get("Cells", [r, c]).vba_set("Value", value)

    def select(self, address):
        area = self.range(address)
        area.vba_get("Worksheet").vba_get("Activate")
        area.vba_get("Select")

    def calculate(self, name, arguments):
        """A function's rows. {"range": address} passes cells, and None leaves an argument out."""

        def passed(value):
            if isinstance(value, dict) and "range" in value:
                return self.range(value["range"])
            if value is None:
                return MISSING
            return float(value) if type(value) is int else to_vba(value)

        result = self.excel.interpreter.run(name, [passed(each) for each in arguments])
        cells = from_vba(result, _named_error)
        return [list(row) for row in cells] if isinstance(cells, tuple) else [[cells]]

    def press(self, button, typed=None):
        """`button` is its attributes in the ribbon's XML. Gives the messages shown."""
        self.excel.activate_workbook(self.book)
        if typed is not None:
            self.excel.answer_dialogs(typed)
        self.excel.interpreter.run(button["onAction"], [Thing(ID=button["id"], Tag=button["tag"])])
        return self.messages()

    def raise_event(self, handler, *arguments):
        self.excel.interpreter.run(f"ThisWorkbook.{handler}", arguments)

    def raise_opening_events(self):
        self.raise_event("host_WorkbookOpen", self.book)
        self.raise_event("host_WorkbookActivate", self.book)

    def status(self):
        return self.excel.application.vba_get("StatusBar")

    def messages(self):
        shown = [prompt for kind, prompt, *_ in self.excel.dialogs if kind == "MsgBox"]
        self.excel.dialogs.clear()
        return shown
