"""The features of each row that tell projects from totals, statistics and titles."""

import re
from dataclasses import dataclass

import numpy as np

from pyengine.core import Flags, Floats, Integers
from pyengine.table.cells.column_scan import ERROR, NUMBER, TEXT, ColumnScan
from pyengine.table.cells.table import Table
from pyengine.table.cells.values import cell_text

# Summary labels that a row may hold, from the weakest evidence to the strongest.
NO_LABEL, AVERAGE_IN_LABEL, PERHAPS_STATISTIC, STATISTIC, TOTAL_IN_LABEL, TOTAL = range(6)

TOTAL_PREFIXES = ("grand", "sub", "overall")
TOTAL_WORDS = (
    "total", "totals", "totaux", "totale", "totaal", "sum", "summe", "gesamt", "zwischensumme"
)  # fmt: skip
TOTAL_KEY = re.compile(f"(?:{'|'.join(TOTAL_PREFIXES)})?-?(?:{'|'.join(TOTAL_WORDS)}):?")
_STATISTIC_KEY = re.compile(
    r"(?:(?P<unmistakable>average|avg|mean|median|minimum|maximum|std?\.?dev|standarddeviation)"
    r"|std|sd|min|max|count|n|quartile\d):?"
)
_MENTIONS_TOTAL = re.compile(r"^(grand |sub-? ?)?totals?\b|\b(sub-?)?totals?:?$", re.IGNORECASE)
USUAL_SHARE = 0.7
_MIN_NAMES = 8


@dataclass(frozen=True)
class RowProfiles:
    """For each row: its cells' states, its target, its summary label and how complete it is."""

    states: Integers  # rows by columns
    target: Floats
    label: Integers
    only_labels: Flags  # holds no word but a label
    has_gap: Flags  # lacks something that rows usually have
    sparse: Flags  # lacks half of that, or all of the words


def row_profiles(table: Table, target: int) -> RowProfiles:
    """Profile every row of a table, given the index of the target column."""
    scans = [table.scan(index) for index in range(len(table.names))]
    states = np.column_stack([scan.row_states for scan in scans])
    labels = np.column_stack([_labels(scan) for scan in scans])
    filled, words = states >= ERROR, (states == TEXT) & (labels == NO_LABEL)
    ordinary = filled.sum(axis=1) > min(1, len(scans) - 2)
    enough = USUAL_SHARE * max(ordinary.sum(), 1)
    usual, wordy = filled[ordinary].sum(axis=0) >= enough, words[ordinary].sum(axis=0) >= enough
    usual[target] = False
    lacking = (~filled[:, usual]).sum(axis=1)
    wordless = ~filled[:, wordy].any(axis=1) & wordy.any()
    amounts = scans[target]
    decimal = table.decimal or "".join(amounts.decimal_marks) or table.inferred_decimal
    return RowProfiles(
        states=states,
        target=amounts.numbers(decimal)[amounts.codes],
        label=labels.max(axis=1),
        only_labels=~words.any(axis=1),
        has_gap=lacking > 0,
        sparse=((2 * lacking >= usual.sum()) & (lacking > 0)) | wordless,
    )


def _labels(scan: ColumnScan) -> Integers:
    labels = np.zeros(len(scan.cells), np.int8)
    for index, text in scan.keys.items():
        if TOTAL_KEY.fullmatch(text):
            labels[index] = TOTAL
        elif found := _STATISTIC_KEY.fullmatch(text):
            # "Average" and "N" are ratings too, but then they recur, and not among names.
            if _holds_names(scan):
                labels[index] = STATISTIC if found["unmistakable"] else PERHAPS_STATISTIC
            elif scan.counts[index] == 1:
                labels[index] = PERHAPS_STATISTIC
        elif "total" in text and _MENTIONS_TOTAL.search(cell_text(scan.cells[index])):
            labels[index] = TOTAL_IN_LABEL
        elif ("average" in text or "avg" in text) and _holds_names(scan):
            labels[index] = AVERAGE_IN_LABEL
    return labels[scan.codes]


def _holds_names(scan: ColumnScan) -> bool:
    names = scan.present(NUMBER, TEXT)
    return len(names) >= max(_MIN_NAMES, USUAL_SHARE * scan.counts[names].sum())
