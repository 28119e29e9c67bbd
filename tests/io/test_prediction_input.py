"""Prediction input is parsed cell by cell, with the notation of the training column."""

import pytest
from input_files import input_directory  # noqa: F401 (autouse fixture)
from io_support import train_and_predict
from support import read_sample_text

import minitree


def test_inconsistent_decimal_mark_does_not_affect_other_cells(cli, write):
    assert train_and_predict(cli, "marks.csv", write('mass,len,wid\n1.12,"3,5",2.25\n')) == [
        "small"
    ]
    assert "line 3, column 'len': '3,5'" in cli("predict", "m.json", "marks-slip.csv").error
    assert "line 3, column 'mass': '2,5'" in cli("predict", "m.json", "marks-slip2.csv").error
    assert cli("predict", "m.json", "marks-slip.csv", "--decimal", ".").out.count("small") == 3


def test_inconsistent_decimal_mark_is_rejected_in_a_later_batch(cli, write):
    cli("marks.csv", "--save", "m.json")
    input_path = write("mass,len,wid\n" + "1.125,2,2.25\n" * 9000 + '1.125,"3,5",2.25\n' * 9000)
    result = cli("predict", "m.json", input_path)
    assert result.status == 2
    assert "line 9002" in result.err
    assert "big" not in result.out


def test_ambiguous_point_in_a_semicolon_file_is_rejected(cli, write):
    cli(write("km,y\n" + "900,dear\n90000,cheap\n" * 3), "--save", "m.json")
    assert "--decimal" in cli("predict", "m.json", write("km;z\n120.000;u\n", "new.csv")).error


def test_inconsistent_decimal_mark_is_rejected_in_training_data(cli, write):
    assert "--decimal" in cli(write('a,b,y\n1.125,2,p\n2.250,"3,5",q\n3.375,4,q\n')).error


def test_ambiguous_thousands_separator_with_a_decimal_point_is_rejected(cli, write):
    cli("de.csv", "--save", "m.json")
    assert (
        "line 3, column 'betrag': '9.5'"
        in cli("predict", "m.json", write("betrag\n1.125\n9.5\n")).error
    )


@pytest.mark.parametrize(
    "training, test, read_options",
    [
        ("de.csv", "de-test.csv", {}),
        ("zip.csv", "zip-test.csv", {"categorical": ["code"]}),
        (
            "d,y\n" + "01/02/2024,a\n13/02/2024,a\n01/06/2024,b\n" * 3,
            "d,y\n03/02/2024,a\n02/06/2024,b\n",
            {},
        ),
    ],
)
def test_dataset_and_path_give_the_same_predictions(write, training, test, read_options):
    if "\n" in training:
        training = write(training)
        test = write(test, "test.csv")
    data = minitree.read(training, **read_options)
    rows = minitree.read(test)
    tree = minitree.fit(data, "id3")
    assert minitree.evaluate(tree, rows).accuracy == minitree.evaluate(tree, test).accuracy == 1
    assert tree.predict(rows.take([1, 0])) == rows.target.decode_cells()[1::-1]
    for validation in rows, test:
        pruned = minitree.fit(data, "id3", prune="reduced-error", validation=validation)
        assert minitree.evaluate(pruned, test).accuracy == 1


def test_dataset_keeps_its_explicit_decimal_mark(write):
    tree = minitree.fit(minitree.read(write("x,y\n1.5,a\n9.5,b\n")), "id3")
    assert tree.predict(minitree.read(write("x;y\n1,125;a\n9,125;b\n"), decimal=",")) == ["a", "b"]


def test_version_1_model_distinguishes_1_from_plus_1(cli):
    assert cli("predict", "v1.json", "v1-new.csv").out.split()[1:] == [
        "+1,a,up",
        "1,b,one",
        "1.0,c,one",
    ]


def test_predict_preserves_the_delimiter_and_decimal_mark(cli, write):
    cli("semi.csv", "--regression", "--prune", "none", "--save", "m.json")
    assert cli("predict", "m.json", "semi.csv").out.split()[:2] == [
        "x;y;prediction",
        "0,5;1,125;1,125",
    ]
    assert (
        cli("predict", "m.json", write("x\tz\n0.5\tu\n")).out == "x\tz\tprediction\n0.5\tu\t1.125\n"
    )
    assert cli("predict", "m.json", write("x\n0,5\n")).out == "x;prediction\n0,5;1,125\n"


def test_model_predicts_its_training_file_with_mixed_decimal_marks(cli, write):
    path = write("a,b,y\n" + '"1.200,5",900.5,p\n1.125,100.5,p\n"3,5",900.5,q\n"4,5",100.5,r\n' * 2)
    assert train_and_predict(cli, path, path, "--criterion", "id3") == list("ppqr" * 2)


def test_test_file_row_and_column_order_do_not_affect_scores(cli, write):
    header, *rows = (
        ",".join(line.split(",")[::-1]) for line in read_sample_text("contact-lenses").splitlines()
    )
    result = cli(
        "contact-lenses", "--test", write("\n".join([header, *rows[::-1]])), "--format", "json"
    ).json
    assert result["test"] == result["training"]
