"""What stays out of a shared workbook, and what its basis of estimate says."""

import base64
import io
from random import Random

import openpyxl
import pytest

import pyengine
from pyengine.table import read_history
from tests.engine import synthetic
from tests.sharing.books import estimator_of, every_part, with_method, written
from tests.workbooks.books import costgrove, opened, values
from workbook_templates.report.basis import fingerprint
from workbook_templates.report.sign_off import ANALYST_FIELDS

HEADER = ["Name", "Contract ID", "Programme", "Size", "Kind", "Work", "Exclude", "Cost"]
COLUMNS = [["Column", "Role", "Type"], ["Programme", "group", None], ["Work", "driver", "text"]]
PROJECTS = [{"Name": "Zqname new", "Size": 50, "Kind": "Ship", "Work": "zqhull zqpaint"}]


def secret_history():
    """Everything secret starts with zq."""
    random, rows = Random(1), [HEADER]
    for n in range(40):
        work, size = random.sample(["zqhull", "zqpaint", "zqwiring", "zqengine"], 2), 10 + 2 * n
        cost = size * (3 if "zqengine" in work else 1) * random.uniform(0.9, 1.1)
        names = [f"Zqname {n}", f"ZQID-{n:03}", f"Zqprogramme {n // 4}"]
        rows.append([*names, size, ("Ship", "Boat")[n % 2], " ".join(work), None, round(cost, 1)])
    rows[3][6], rows[5][3], rows[7][7] = "zqdispute", "zqask", "zqpending"
    return rows


def found(texts, path):
    """Those in any part of the file, or of a model packed inside it, whatever their case."""
    parts = every_part(path)
    held = list(parts.values())
    if b'name="CostgroveModel"' in parts.get("xl/workbook.xml", b""):
        text = "".join(line for [line] in values(path, "CostgroveModel")[1:])
        held += every_part(io.BytesIO(base64.b64decode(text))).values()
    everything = b"".join(held).lower()
    return [text for text in texts if text in everything]


LABELS = [b"zqname", b"zqid-", b"zqprogramme"]
FREE_TEXT = [b"zqhull", b"zqengine", b"zqdispute", b"zqask", b"zqpending"]


@pytest.fixture
def share(tmp_path):
    def shared(command, name, method, *flags):
        estimator = estimator_of(secret_history(), "Cost", PROJECTS, COLUMNS)
        options = {"trees": 3} if "forest" in method else {}
        book = written(with_method(estimator, method, **options), tmp_path / "book.xlsx")
        assert found(LABELS + FREE_TEXT, book) == LABELS + FREE_TEXT
        return tmp_path / name, costgrove(command, book, "-o", tmp_path / name, *flags).stdout

    return shared


@pytest.mark.parametrize(
    ("command", "name", "method"),
    [
        ("deploy", "a.xlsx", "forest"),
        ("deploy", "a.xlsx", "cer"),
        ("deploy", "a.costgrove", "forest"),
        ("publish", "a.xlsx", "forest"),
        ("publish", "a.xlsx", "cer"),
        ("publish", "a.xlsx", "nearest neighbours"),
    ],
)
def test_no_label_and_no_free_text_is_in_any_part(share, command, name, method):
    path, said = share(command, name, method)
    assert found([*LABELS, *FREE_TEXT, b"boat"], path) == [b"boat"]
    assert "fitted without Work" in said
    assert "dropdowns show every value of Kind" in said


def test_each_is_kept_when_asked_and_only_then(share):
    path, _ = share("deploy", "labels.xlsx", "forest", "--keep-labels")
    assert found([b"zqname new", *FREE_TEXT], path) == [b"zqname new"]
    path.with_name("book.xlsx").unlink()
    path, said = share("publish", "text.xlsx", "forest", "--keep-text")
    assert found([b"zqhull", *LABELS], path) == [b"zqhull"]
    assert "not live" in said


def test_the_basis_of_estimate_with_contest(share):
    path, _ = share("publish", "a.xlsx", "forest")
    assert found(LABELS + FREE_TEXT, path) == []
    rows = {row[0]: row[1:] for row in openpyxl.load_workbook(path)["Basis"].values}
    assert [rows[field][0] for field in ANALYST_FIELDS] == [None] * len(ANALYST_FIELDS)
    assert rows["Past projects used"][0] == "38 of 40 rows, in 10 independent groups."
    assert "Excluded by the analyst" in rows["Cell G4 of the history"][0]
    assert "no usable number" in rows["Cell H8 of the history"][0]
    assert rows["cer"][0] > 0
    assert "of 38 past projects" in rows["Interval"][0]
    assert "Most similar past projects" not in rows


def test_the_fingerprint_follows_the_data_and_not_its_order():
    header, *rows = past = synthetic.history()
    shuffled = [row[::-1] for row in (header, *rows[::-1])]
    one, same, other = (
        fingerprint(read_history(table, "Cost"))
        for table in (past, shuffled, synthetic.changed(past, 3, Cost=past[3][-1] + 0.01))
    )
    assert one == same != other


@pytest.mark.parametrize("name", ["a.xlsx", "a.costgrove"])
def test_a_model_that_holds_past_projects_is_deployed_only_when_asked(share, tmp_path, name):
    with pytest.raises(pyengine.InputError, match=r"holds past projects.*--include-history"):
        share("deploy", name, "nearest neighbours")
    assert [path.name for path in tmp_path.iterdir()] == ["book.xlsx"]
    costgrove("deploy", tmp_path / "book.xlsx", "-o", tmp_path / name, "--include-history")
    assert (tmp_path / name).exists()


@pytest.mark.parametrize("command", ["deploy", "publish"])
@pytest.mark.parametrize("method", ["forest", "cer"])
def test_no_past_projects_own_value_is_given_as_a_range(tmp_path, command, method):
    sizes = [13.7731, *range(20, 80, 4), 87.3319]
    past = [["Size", "Cost"], *([size, 3 * size + n % 4] for n, size in enumerate(sizes))]
    estimator = with_method(estimator_of(past, "Cost", [{"Size": 500}]), method)
    costgrove(command, written(estimator, tmp_path / "a.xlsx"), "-o", path := tmp_path / "b.xlsx")
    assert found([b"13.773", b"87.331"], path) == []
    rows = {row[0]: row[1:] for row in openpyxl.load_workbook(path)["Basis"].values}
    low, high = map(float, rows["Size"][2].split(" to "))
    assert 0 <= low < sizes[0] and sizes[-1] < high <= 100


@pytest.mark.parametrize("command", ["run", "deploy", "publish"])
def test_findings_are_shown_and_name_their_cells_only_to_the_analyst(tmp_path, command):
    past = [["Size", "Cost"], *([10 * 1.3**n, 300 * 1.15**n + n % 4] for n in range(30))]
    past[9][0] = -9
    book = written(estimator_of(past, "Cost", [{"Size": 50}]), tmp_path / "a.xlsx")
    said = " ".join(costgrove(command, book, "-o", path := tmp_path / "b.xlsx").stdout.split())
    finding = "Size is a size, so it is taken as unknown where it is negative: "
    assert f"{finding}cell A10 of the history." in said
    where = "cell A10" if command == "run" else "some cells"
    for sheet in ["Basis", *["Summary"] * (command == "run")]:
        texts = [cell for row in opened(path)[sheet].values for cell in row if cell]
        assert f"{finding}{where} of the history." in " ".join(map(str, texts))
