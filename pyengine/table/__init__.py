"""The one table reader: cells, to typed columns, to numeric drivers."""

from pyengine.table.cells.column_scan import NUMBER, TEXT
from pyengine.table.cells.dates import (
    EARLIEST_SERIAL,
    are_serials,
    fiscal_year,
    is_date_format,
    parse_date,
)
from pyengine.table.cells.numbers import PERCENT, parse_number, rounded
from pyengine.table.cells.ratings import rating_key
from pyengine.table.cells.refusals import map_or_refuse
from pyengine.table.cells.sheets import Range, Workbook, cell_address, parse_range
from pyengine.table.cells.table import Finding, Table, default_column_name, name_key
from pyengine.table.cells.values import (
    DATE_FORMAT,
    MAX_TEXT,
    MISSING_MARKERS,
    NOT_APPLICABLE_MARKERS,
    RULE_MARKS,
    UNSAVED,
    Cell,
    CellError,
    cell_text,
    describe_error,
    error_in,
    format_date,
    format_number,
    is_blank,
    join_names,
    match_key,
    pluralise,
    quote,
    to_cell,
    truncate,
)
from pyengine.table.files.opening import read_sheets
from pyengine.table.history import History, read_history
from pyengine.table.input_rows import (
    MAX_INPUT_ROWS,
    REMARKS,
    InputRow,
    could_be_date,
    read_input_rows,
    refuse_misleading_formats,
)
from pyengine.table.layout.file_source import FileSource
from pyengine.table.layout.row_profiles import TOTAL_PREFIXES, TOTAL_WORDS
from pyengine.table.layout.sources import Source, locate_table, read_table
from pyengine.table.layout.summary_rows import is_total_label
from pyengine.table.schema.column_cells import ColumnCells
from pyengine.table.schema.columns import (
    BLANK_MEANINGS,
    COLUMNS_HEADER,
    KINDS,
    ROLES,
    Column,
    read_column_settings,
)
from pyengine.table.schema.encoders import ColumnEncoder
from pyengine.table.schema.quantities import read_dates, read_numbers
from pyengine.table.schema.schema import NO_DRIVER, Projects, Schema, Span
