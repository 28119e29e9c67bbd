"""Determinism, alignment and labels of the command's output."""

import re

import pytest
from input_files import input_directory  # noqa: F401 (autouse fixture)
from support import read_sample_text, run_minitree_process

from minitree.document.characters import get_display_width


@pytest.mark.parametrize("output_format", ["rules", "text"])
def test_literal_missing_label_is_quoted(cli, output_format):
    out = cli("lit.csv", "--missing", "value", "--criterion", "id3", "--format", output_format).out
    assert out.count("c = (missing)") == out.count('c = "(missing)"') == 1


@pytest.mark.parametrize("output_format", ["text", "json", "html"])
def test_output_is_independent_of_the_hash_seed(write, output_format):
    path = write(
        "".join(
            f"{line.split(',')[0]}2,{line}\n"
            for line in read_sample_text("contact-lenses").splitlines()
        )
    )
    argv = path, "--criterion", "contribution", "--cv", 3, "--format", output_format
    assert (
        len(
            {
                run_minitree_process(*argv, env={"PYTHONHASHSEED": seed}, check=True).stdout
                for seed in "123"
            }
        )
        == 1
    )


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "cp1252", "ascii"])
def test_chinese_output_is_aligned_under_any_console_encoding(write, encoding):
    data = write("色泽,好瓜\n" + "青绿,是\n乌黑,不是的\n" * 4)
    result = run_minitree_process(
        data, "--explain", "--cv", 2, env={"PYTHONIOENCODING": encoding}, check=True
    )
    matrix = result.stdout.decode("utf-8").splitlines()[-3:]
    assert "predicted" in matrix[0]
    assert len(set(map(get_display_width, matrix))) == 1


def test_fractional_counts_have_a_legend(cli, write):
    out = cli(
        write(read_sample_text("play-tennis").replace("\nsunny", "\n?", 1)), "--criterion", "id3"
    ).out
    assert re.search(r"\(\d\.\d+, 0\.\d+ wrong\)", out)
    assert "(n, e wrong):" in out
    assert "Fractions come" in out
