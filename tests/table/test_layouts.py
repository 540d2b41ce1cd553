import numpy as np
import pytest

from pyengine import InputError
from pyengine.table import FileSource, read_history, read_table
from tests.table.tables import assert_same_rows, sample, write_csv, write_xlsx

HEADER, *BODY = sample()


def total(label, rows, of=sum):
    return [label, None, None, None, None, None, round(of([row[-1] for row in rows]), 2)]


LAYOUTS = {
    "titles": [["Cost"], ["Exported", "2024-01-01"], [], HEADER, *BODY],
    "title above an index": [
        ["Cost report"],
        [None, *HEADER],
        *([n, *r] for n, r in enumerate(BODY)),
    ],
    "groups above": [["About", None, "Inputs", None, None, None, "Outcome"], HEADER, *BODY],
    "header in two rows": [
        ["Project", "Région", "Inputs", None, None, None, "Cost"],
        [None, None, *HEADER[2:6], None],
        *BODY,
    ],
    "units": [HEADER, [None, None, "m²", None, None, None, "($K)"], *BODY],
    "blank rows and a second header": [HEADER, [], *BODY[:9], [], HEADER, *BODY[9:], [" "]],
    "sections": [
        HEADER,
        ["Phase one"],
        *BODY[:9],
        total("Phase one total", BODY[:9]),
        ["Phase two"],
        *BODY[9:],
        total("Subtotal", BODY[9:]),
        total("GRAND TOTAL:", BODY),
        total("Contingency", BODY[:2]),
    ],
    "total first": [HEADER, total("Total", BODY), *BODY],
    "stale total": [HEADER, *BODY, total("Total", BODY[3:])],
    "bare total and subtotals": [
        *(HEADER, *BODY[:9], total(None, BODY[:9])),
        *(*BODY[9:], total(None, BODY[9:]), total(None, BODY)),
    ],
    "total under any name": [HEADER, *BODY, total("All projects", BODY)],
    "full total": [HEADER, *BODY, ["All", "All", sum(r[2] for r in BODY), *total("", BODY)[3:]]],
    "statistics": [HEADER, *BODY, total("Average", BODY, np.mean), total("Max", BODY, max)],
    "bare average": [HEADER, *BODY, total("Total", BODY), total(None, BODY, np.mean)],
    "offset with notes": [[], [None, *HEADER], [None, *BODY[0], "see memo"]]
    + [[None, *row] for row in BODY[1:]],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_dressed_table_reads_like_the_plain_one(layout, tmp_path):
    plain = read_history(sample(), "Cost")
    rows = [[*row, *[None] * (9 - len(row))] for row in LAYOUTS[layout]]
    files = write_csv(tmp_path / "h.csv", rows), write_xlsx(tmp_path / "h.xlsx", {"S": rows})
    for source in (*files, rows):
        history = read_history(source, "Cost")
        assert history.rows.drivers == plain.rows.drivers
        assert_same_rows(history, plain)


JOBS = [[row[0], row[2], row[-1]] for row in BODY]


def summary(label, of, rows=JOBS):
    """Unlike total(), it fills every column."""
    return [label, *(round(float(of([row[index] for row in rows]))) for index in (1, 2))]


FULL_SUMMARIES = {
    "median": [*JOBS, summary("Median", np.median)],
    "ends": [*JOBS, summary("Min", min), summary("Max", max), summary("Std dev", np.std)],
    "average by another name": [*JOBS, summary("Total", sum), summary("Average job", np.mean)],
    "an average for each section": [
        *(*JOBS[:9], summary("Average", np.mean, JOBS[:9])),
        *(*JOBS[9:], summary("Average", np.mean, JOBS[9:])),
    ],
    "a section of one": [
        *(JOBS[0], summary("East Total", sum, JOBS[:1])),
        *(*JOBS[1:], summary("West Total", sum, JOBS[1:])),
    ],
    "subtotals above": [
        *(summary("East total", sum, JOBS[:9]), *JOBS[:9]),
        *(summary("West total", sum, JOBS[9:]), *JOBS[9:]),
    ],
}


@pytest.mark.parametrize("layout", FULL_SUMMARIES)
def test_a_summary_that_fills_every_column_is_no_project(layout):
    history = read_history([["Project", "Size", "Cost"], *FULL_SUMMARIES[layout]], "Cost")
    assert sorted(history.labels) == [row[0] for row in JOBS]


@pytest.mark.parametrize(
    "name", ["Max", "N", "Median barrier", "Average speed cameras", "Total job"]
)
def test_a_project_with_only_numbers_may_have_a_summarys_name(name):
    rows = [["Project", "Size", "Cost"], *JOBS, [name, 500, 1500], summary("Total", sum)]
    assert read_history(rows, "Cost").labels.count(name) == 1


@pytest.mark.parametrize("header", [["Size", "Project", "Cost"], ["Project", "Cost", "Size"]])
def test_the_header_again_in_another_order_is_refused(header):
    with pytest.raises(InputError, match=r"Another table seems to start at C11.*A1:C10"):
        read_history([["Project", "Size", "Cost"], *JOBS[:9], header, *JOBS[9:]], "Cost")


def test_rows_that_are_not_projects_are_listed():
    skipped = read_table(LAYOUTS["sections"], "Cost").skipped
    assert [found.where for found in skipped] == [f"Row {n}" for n in (2, 12, 13, 29, 30, 31)]


def test_projects_that_only_look_like_totals_are_kept():
    rows = sample()
    rows[3][0], rows[4][1], rows[5][3], rows[6][0] = "Total station", "Total", "Average", "Max"
    rows[7][:6] = [None] * 6
    rows[3][-1] = rows[1][-1] + rows[2][-1]
    assert len(read_history(rows, "Cost").rows) == 24


def test_a_second_table_below_is_refused_with_the_range_that_settles_it(tmp_path):
    rows = [*sample(), [], ["Rates", None, "Hours", None, None, None, "Rate"], BODY[0]]
    path = write_xlsx(tmp_path / "h.xlsx", {"S": rows})
    with pytest.raises(InputError, match=r'S!G27.*range="A1:G26"'):
        read_history(path, "Cost")
    assert len(read_history(FileSource(path, range="A1:G26"), "Cost").rows) == 24


def test_a_repeated_name_is_told_apart_by_its_group_or_its_letter(tmp_path):
    rows = [[None, "Plan", None, "Actual"], ["Job", "Hours", "Cost", "Hours", "Cost"]]
    path = write_csv(tmp_path / "h.csv", [*rows, ["a", 1, 2, 3, 4], ["b", 5, 6, 7, 8]])
    with pytest.raises(InputError, match=r'ambiguous.*"Cost \(Plan\)", "Cost \(Actual\)"'):
        read_history(path, "Cost")
    for target in ("cost (actual)", "column E"):
        assert sorted(read_history(path, target).rows.target) == [4, 8]


def test_a_group_name_is_not_taken_for_the_first_column_under_it(tmp_path):
    rows = [["Job", "Cost", None], [None, "Labour", "Parts"], ["a", 1, 2], ["b", 3, 4]]
    with pytest.raises(InputError, match=r'no column "Cost".*Job, Labour, Parts'):
        read_history(write_csv(tmp_path / "h.csv", rows), "Cost")


def test_a_missing_header_is_reported_and_settled(tmp_path):
    path = write_csv(tmp_path / "h.csv", BODY)
    with pytest.raises(InputError, match=r'no header.*header_row=0.*"Column G"'):
        read_history(path, "Cost")
    history = read_history(FileSource(path, header_row=0), "Column G")
    assert_same_rows(history, read_history(sample(), "Cost"))


def test_merged_words_describe_each_row_but_a_merged_amount_counts_once(tmp_path):
    def merge(book):
        book.worksheets()[0].merge_range("A2:A3", "North")
        book.worksheets()[0].merge_range("C3:C4", 50)

    rows = [["Site", "X", "Cost"], [None, 1, 10], [None, 2], ["South", 3]]
    table = read_table(write_xlsx(tmp_path / "h.xlsx", {"S": rows}, merge), "Cost")
    assert list(table.columns[0]) == ["North", "North", "South"]
    assert list(table.columns[2]) == [10, 50, None]
