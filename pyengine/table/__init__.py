"""The one table reader: cells, to typed columns, to numeric drivers."""

from pyengine.table.cells import UNSAVED, Cell, CellError
from pyengine.table.check_list import TOPICS
from pyengine.table.columns import KINDS, ROLES, Column
from pyengine.table.file_source import FileSource
from pyengine.table.files import read_sheets
from pyengine.table.history import History, read_history
from pyengine.table.schema import Projects, Schema
from pyengine.table.sheets import Range, Sheet, Workbook
from pyengine.table.sources import Source, read_table
from pyengine.table.table import Finding, Table

__all__ = [
    "KINDS",
    "ROLES",
    "TOPICS",
    "UNSAVED",
    "Cell",
    "CellError",
    "Column",
    "FileSource",
    "Finding",
    "History",
    "Projects",
    "Range",
    "Schema",
    "Sheet",
    "Source",
    "Table",
    "Workbook",
    "read_history",
    "read_sheets",
    "read_table",
]
