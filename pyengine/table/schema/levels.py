"""Groups the spellings of a column's values into levels."""

import re
from dataclasses import dataclass

import numpy as np

from pyengine.core import NOT_APPLICABLE, UNKNOWN, Floats, Integers
from pyengine.table.cells.column_scan import INAPPLICABLE, MISSING, NUMBER, TEXT, ColumnScan
from pyengine.table.cells.values import cell_text
from pyengine.table.schema.canonical_order import hash_mix, sum_by_group

_REGION_CODE = re.compile(r"[A-Z]{2,5}")


@dataclass(frozen=True)
class Levels:
    """The levels of a category, the commonest first."""

    names: tuple[str, ...]  # each level's commonest spelling
    keys: tuple[str, ...]
    counts: Integers
    distinct_targets: Integers  # how many different target values each level has
    content: tuple[int, ...]  # a hash of each level's targets
    values: Floats  # per row: a position in `names`, UNKNOWN or NOT_APPLICABLE

    @property
    def has_ties(self) -> bool:
        """Whether two levels have the same targets, so that only other columns can order them."""
        return len(set(self.content)) < len(self.content)

    def per_row(self, of_level: Floats) -> Floats:
        """Expand a value for each level to a value for each row, keeping missing values."""
        known = np.isfinite(self.values)
        result = self.values.copy()
        result[known] = of_level[self.values[known].astype(int)]
        return result


def find_levels(scan: ColumnScan, target_ranks: Integers, row_ranks: Integers | None) -> Levels:
    """Group a column's spellings into levels, ordered by frequency and then by content."""
    present = scan.present(NUMBER, TEXT)
    # Among EU and APAC, NA is North America.
    regions = [i for i in scan.present(MISSING) if scan.cells[i] == "NA"]
    texts = (cell_text(scan.cells[index]) for index in present)
    if regions and present and all(map(_REGION_CODE.fullmatch, texts)):
        present += regions
    position_of: dict[str, int] = {}
    spelling: list[int] = []
    counts, cells = scan.counts.tolist(), scan.cells
    level = [0] * len(cells)
    for index in present:
        level[index] = position = position_of.setdefault(scan.key(index), len(position_of))
        if position == len(spelling):
            spelling.append(index)
        else:
            pair = spelling[position], index
            spelling[position] = min(pair, key=lambda i: (-counts[i], cell_text(cells[i])))
    rows = scan.rows_holding(present)
    of_row = np.array(level)[scan.codes[rows]]
    sizes = np.bincount(of_row, minlength=len(spelling))
    # A hash of a level's costs breaks ties without ordering the levels by cost or by name.
    content = sum_by_group(of_row, hash_mix(target_ranks[rows]), len(spelling))
    keys = list(position_of)
    first_row = np.full(len(keys), len(target_ranks))
    if row_ranks is not None:
        np.minimum.at(first_row, of_row, row_ranks[rows])
    by_key = np.array(sorted(range(len(keys)), key=keys.__getitem__), int)
    order = by_key[np.lexsort((first_row[by_key], content[by_key], -sizes[by_key]))].tolist()
    values = np.where(scan.row_states == INAPPLICABLE, NOT_APPLICABLE, UNKNOWN)
    values[rows] = np.argsort(order)[of_row]
    spelt = [cell_text(cells[index]) for index in spelling]
    names = tuple([spelt[position] for position in order])
    pairs = np.sort(target_ranks[rows].astype(np.int64) * len(keys) + of_row)
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]  # np.unique is several times slower
    distinct_targets = np.bincount(pairs % max(len(keys), 1), minlength=len(keys))
    keys = [keys[position] for position in order]
    hashes = tuple(content[order].tolist())
    return Levels(names, tuple(keys), sizes[order], distinct_targets[order], hashes, values)
