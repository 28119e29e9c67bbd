"""`compare` reports in Chinese, on one dataset and on several."""

import re

import pytest
from chinese import extract_visible_text, find_english_lines, make_watermelon_csv

import minitree

FILE_LISTS = [["小.csv"], ["小.csv", "大.csv"]]
CRITERIA = ["c45", "id3", "anova2"]
TEST_AUTHORS = r"Holm|Friedman|Iman|Davenport|Wilcoxon"  # surnames are not translated


@pytest.fixture(autouse=True)
def write_datasets(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(make_watermelon_csv(20), "小.csv")
    write(make_watermelon_csv(40, missing_rate=0.1), "大.csv")


def run_comparison(files, **options):
    return minitree.compare(files if len(files) > 1 else files[0], CRITERIA, folds=2, **options)


@pytest.mark.parametrize("files", FILE_LISTS)
@pytest.mark.parametrize("options", ["", "--against id3", "--format html"])
def test_command_output_has_no_english(cli, files, options):
    arguments = [*files, "--criteria", ",".join(CRITERIA), "--cv", 2, *options.split()]
    result = cli("compare", *arguments, "--language", "zh")
    assert result.status == 0, result.err
    text = extract_visible_text(result.out) if "html" in options else result.out
    assert "分层 2 折交叉验证" in text
    assert find_english_lines(re.sub(TEST_AUTHORS, "", text + result.err)) == []


@pytest.mark.parametrize("files", FILE_LISTS)
def test_export_language_overrides_the_option(files):
    chinese = run_comparison(files, language="zh")
    english = run_comparison(files)
    assert "交叉验证" in str(chinese)
    assert "交叉验证" in english.export("text", language="zh")
    assert "cross-validation" in str(english)
    assert "cross-validation" in chinese.export("text", language="en")


@pytest.mark.parametrize("format", ["json", "csv"])
def test_data_formats_ignore_language(format):
    files = FILE_LISTS[1]
    expected = run_comparison(files).export(format)
    assert run_comparison(files, language="zh").export(format) == expected
