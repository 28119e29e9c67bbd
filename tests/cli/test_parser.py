"""Argument parsing: lists, values that start with a dash, and misspelled options."""

import pytest

from minitree.cli.parser import create_pairs_parser, parse_names


@pytest.mark.parametrize(
    "text, expected",
    [
        ("色泽，根蒂", ["色泽", "根蒂"]),
        ("a， b,c", ["a", "b", "c"]),
        ('"价格，元"，"a,b"', ["价格，元", "a,b"]),
        ("1、性别", ["1、性别"]),
    ],
)
def test_lists_accept_ascii_and_full_width_commas(text, expected):
    assert parse_names(text) == expected


def test_pairs_accept_full_width_punctuation():
    assert create_pairs_parser(int, "")("密度=3，价格，元＝4") == [("密度", 3), ("价格，元", 4)]


def test_ignore_option_accepts_full_width_commas(cli, write):
    data = write("色泽,根蒂,纹理,好瓜\n" + "青绿,蜷缩,清晰,是\n乌黑,硬挺,模糊,否\n" * 3)
    result = cli(data, "--ignore", "色泽，根蒂")
    assert result == cli(data, "--ignore", "色泽,根蒂")
    assert "纹理 = 清晰" in result.out


@pytest.mark.parametrize(
    "option, value, status",
    [
        ("--na", "-999,-1", 0),
        ("--na", "-,?", 0),
        ("--na", "---", 0),
        ("--ignore", "-z", 0),
        ("--class-codes", "-1=5,1=0", 0),
        ("--alpha", "-1", 0),
        ("--alpha", "-1e-9", 0),
        ("--alpha", "-inf", 2),
    ],
)
def test_a_value_may_start_with_a_dash(cli, write, option, value, status):
    data = write("x,-z,y\n" + "-999,a,1\n-1,a,-1\n3,b,1\n4,a,-1\n" * 3)
    result = cli(data, "--criterion", "anova2", option, value)
    assert result == cli(data, "--criterion", "anova2", f"{option}={value}")
    assert result.status == status


def test_option_is_not_consumed_as_a_missing_value(cli):
    assert "--na: expected one argument" in cli("iris", "--na", "--explain").error


def test_two_dashes_end_the_options(cli, write):
    write("x,y\na,p\nb,q\n", "-data.csv")
    assert "2 rows" in cli("--", "-data.csv").out


@pytest.mark.parametrize(
    "arguments, suggestion",
    [
        ("iris --max-dept 2", "--max-depth"),
        ("--targt=species iris", "--target"),
        ("iris -target species", "--target"),
        ("iris --no-smothing", "--no-smoothing"),
        ("--hepl", "--help"),
        ("predict m.json iris --probs", "--proba"),
    ],
)
def test_unknown_option_suggests_the_closest_match(cli, monkeypatch, arguments, suggestion):
    monkeypatch.setenv("PYTHON_COLORS", "1")  # argparse colors its help on a terminal.
    assert f"did you mean '{suggestion}'" in cli(*arguments.split()).error
