"""Detection of identifier columns, which training ignores by default."""

import io

import pandas as pd
import pytest
from input_files import input_directory  # noqa: F401 (autouse fixture)
from support import ROOT, get_row_dicts, read_sample_text, read_text

import minitree

FILES = ROOT / "tests/io/files"
IRIS = pd.DataFrame(get_row_dicts(minitree.read("iris")))


def get_ignored_columns(data):
    """Return the names in `data.header` that are neither attributes nor the target."""
    used = {attribute.name for attribute in (*data.attributes, data.target.attribute)}
    return [name for name in data.header if name not in used]


@pytest.mark.parametrize(
    "name, expected",
    [
        ("surnames.csv", ["surname"]),
        ("employee-number.csv", ["EmployeeNumber"]),
        ("dose.csv", []),
        ("hash-header.csv", ["#"]),
    ],
)
def test_files_and_frames_ignore_the_same_identifiers(name, expected):
    frame = pd.read_csv(FILES / name)
    for data in minitree.read(FILES / name), minitree.from_columns(frame):
        assert get_ignored_columns(data) == expected
        assert all(f"Left out {column} " in " ".join(data.notes) for column in expected)
    assert not get_ignored_columns(minitree.from_rows(frame.to_dict("records"), keep=expected))


@pytest.mark.parametrize(
    "name, target, expected",
    [
        ("wild/titanic-train.csv", "Survived", ["PassengerId", "Name", "Ticket", "Cabin"]),
        ("reported/FlightDelays.csv", None, ["TAIL_NUM"]),
        ("census/census.csv", None, []),
        ("textbook/Hitters.csv", "Salary", ["col1"]),
        ("textbook/han-buys-computer.csv", None, ["RID"]),
        ("textbook/tan-loan.csv", None, ["Tid"]),
        ("textbook/tan-thresholds.csv", None, ["Instance"]),
        ("textbook/tan-car-type.csv", None, ["CustomerID"]),
        ("textbook/zhou-train.csv", None, ["编号"]),
        ("textbook/li-regression.csv", None, []),
    ],
)
def test_identifiers_in_public_datasets_are_ignored(shared, name, target, expected):
    path = shared / "data" / name
    assert get_ignored_columns(minitree.read(path, target)) == expected
    frame = pd.read_csv(path).rename(columns={"Unnamed: 0": "col1"})
    assert get_ignored_columns(minitree.from_columns(frame, target)) == expected


def test_arff_identifier_is_ignored_and_ambiguous_identifier_is_reported(shared):
    assert get_ignored_columns(minitree.read(shared / "data/uci/zoo.arff")) == ["animal"]
    assert not get_ignored_columns(minitree.read(shared / "data/uci/audiology.arff"))
    notes = minitree.read(shared / "data/reported/breast-cancer-wisconsin.data").notes
    assert any("--ignore 'col1'" in note for note in notes)


def test_index_of_a_shuffled_frame_is_ignored():
    text = IRIS.sample(100, random_state=0).to_csv()
    assert get_ignored_columns(read_text(text)) == ["col1"]


def test_id_suffix_is_reported_as_a_possible_identifier():
    data = minitree.from_columns({"x": "ab" * 15, "userid": range(500, 530), "y": "abb" * 10})
    assert not get_ignored_columns(data)
    assert "--ignore 'userid'" in data.notes[0]


def test_column_with_rare_values_is_not_an_identifier():
    countries = ["US"] * 400 + [f"c{i}" for i in range(20)]
    assert minitree.from_columns({"country": countries, "y": "ab" * 210}).columns


def test_high_cardinality_id_column_is_ignored(cli):
    report = cli("codes-pupils.csv", "--cv", 5, "--format", "json").json
    assert "Left out pupil_id" in report["data"]["notes"][0]
    assert report["cv"]["r2"] > 0.05
    columns = {"StoreID": [*range(20)] * 6, "kind_id": [1, 2, 3] * 40, "y": "ab" * 60}
    assert [attribute.name for attribute in minitree.from_columns(columns).attributes] == [
        "kind_id"
    ]


@pytest.mark.parametrize("value_count", [40, 25])
def test_lookup_table_key_is_not_ignored_as_an_identifier(value_count):
    text = "c,y\n" + "".join(f"v{i},k{i}\n" * 5 for i in range(value_count))
    assert (
        minitree.fit(minitree.read(io.StringIO(text), header=True), "cart").size.leaves
        == value_count
    )


@pytest.mark.parametrize("cell", ["{}", "name{}"])
def test_identifiers_are_ignored_unless_kept(cli, write, cell):
    header, *rows = read_sample_text("play-tennis").splitlines()
    path = write(
        "\n".join([f"who,{header}", *(f"{cell.format(i)},{row}" for i, row in enumerate(rows, 1))])
    )
    assert "Left out who" in cli(path).out
    assert get_row_dicts(minitree.read(path)) == get_row_dicts(minitree.read("play-tennis"))
    assert "who" in get_row_dicts(minitree.read(path, keep="who"))[0]
