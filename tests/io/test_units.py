"""Parsing of numbers with a unit or a currency symbol."""

import pytest
from input_files import input_directory  # noqa: F401 (autouse fixture)
from io_support import make_column, train_and_predict

from minitree import MinitreeError


def test_common_unit_is_stripped_and_reported(cli, write):
    out = cli("units-scooters.csv", "--max-depth", 1).out
    assert "range (km), motor (W), mass (kg)" in out
    assert "Numeric: range, motor, mass." in out
    apartments_path = write(
        "面积,总价\n" + "".join(f"{60 + 3 * i}.5㎡,{300 + 7 * i}.5万\n" for i in range(30))
    )
    assert "总价 (万)" in cli(apartments_path).out
    low, high = map(
        float, train_and_predict(cli, apartments_path, write("面积\n61㎡\n140\n", "new.csv"))
    )
    assert low < 330
    assert high > 450


@pytest.mark.parametrize(
    "template", ["{} km/h", "{}m2", "{}°C", "{},5 kg", "¥{}万", "Rs.{}", "{} sq ft"]
)
def test_unit_prefixes_and_suffixes_are_parsed(template):
    assert list(map(int, make_column([template.format(n) for n in range(1, 7)]).cells)) == [
        1,
        2,
        3,
        4,
        5,
        6,
    ]


@pytest.mark.parametrize(
    "cells", ["A1 A2 A3 A4 A5 A6", "1st 2nd 3rd 4th 5th 6th 7th 8th 9th", "2WD 4WD"]
)
def test_alphanumeric_codes_are_categorical(cells):
    assert not make_column(cells.split()).attribute.numeric


def test_mixed_units_are_rejected(cli, write):
    assert "line 3, column 'price': '¥900' is in ¥, in a column of $" in cli("cur.csv").error
    with pytest.raises(MinitreeError, match="'900 m' is in m, in a column of km"):
        make_column([f"{n} km" for n in range(20)] + ["900 m"] * 9)
    with pytest.raises(MinitreeError, match="'800' is a plain number, in a column of k"):
        make_column(["800", *(f"{n}k" for n in range(2, 9))])
    assert make_column(["1 year", *(f"{n} Years" for n in range(2, 9))]).cells[:2] == [1, 2]
    cli(write("x,y\n" + "$1,a\n$9,b\n" * 3), "--save", "m.json")
    assert "line 2, column 'x'" in cli("predict", "m.json", write("x\n€5\n", "new.csv")).error
