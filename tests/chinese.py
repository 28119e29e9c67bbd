"""A generator of Chinese datasets, and helpers that find untranslated English in output."""

import json
import re
from html import unescape
from random import Random

import minitree
from minitree.homework.generation import format_csv_table
from minitree.training.options import ENSEMBLES

# Method names, surnames, symbols and commands are not translated.
UNTRANSLATED_WORDS = {*minitree.CRITERIA, *ENSEMBLES}
UNTRANSLATED_WORDS |= {"cp", "df", "exp", "ln", "log", "max", "min", "sgn", "tpr", "fpr", "inf"}
UNTRANSLATED_WORDS |= {"Ent", "Gain", "Gini", "Weka", "JavaScript", "minitree", "col"}
UNTRANSLATED_WORDS |= {"Fisher", "Hellinger", "Kononenko", "López", "de", "Mántaras"}
UNTRANSLATED_WORDS |= {"Others"}  # A playground control that a message may name.
COMMAND_PATTERN = r"--[a-z-]+( (?!-)[a-z][\w-]*)?|_[A-Za-z]+|[\w-]+\.(csv|txt)|gain-ratio"


def find_english_lines(text):
    """Return the lines of `text` that contain an untranslated English word, sorted and truncated.

    Single letters, acronyms such as RMSE, and `UNTRANSLATED_WORDS` are ignored.
    """
    tokens = re.findall(r"[A-Z]?[a-zá-ó]{2,}\d?(?<!₂)", re.sub(COMMAND_PATTERN, " ", text))
    english_tokens = {
        token
        for token in tokens
        if token not in UNTRANSLATED_WORDS and token.rstrip("0123456789") not in UNTRANSLATED_WORDS
    }
    english_lines = set()
    for line in text.splitlines():
        line_tokens = re.findall(r"[A-Za-z]+", re.sub(COMMAND_PATTERN, " ", line))
        if english_tokens.intersection(line_tokens):
            english_lines.add(line.strip()[:200])
    return sorted(english_lines)


def extract_visible_text(markup):
    """Return the visible text of the HTML or SVG `markup`, including its node panels."""
    data_match = re.search(r'(?s)id="data">(.*?)</script>', markup)
    panel_text = ""
    nodes = json.loads(data_match[1])["nodes"] if data_match else []
    for node in nodes:
        panel_text += "\n".join(
            [*node["panel"], *(node.get(key, "") for key in ("empty", "condition", "tally"))]
        )
    markup = re.sub(r"(?s)<(style|script).*?</\1>", "", markup) + panel_text
    markup = re.sub(r"<sub>\w+</sub>", "", markup)
    return unescape(re.sub(r"<[^>]*>", "\n", markup))


def make_watermelon_csv(row_count, missing_rate=0.0, seed=3):
    """Return `row_count` random watermelon rows as CSV; `missing_rate` applies to attributes."""
    rng = Random(seed)
    table = [["色泽", "根蒂", "纹理", "触感", "密度", "含糖率", "好瓜"]]
    domains = "青绿 乌黑 浅白", "蜷缩 稍蜷 硬挺", "清晰 稍糊 模糊", "硬滑 软粘"
    for _ in range(row_count):
        row = [
            *(rng.choice(domain.split()) for domain in domains),
            *(rng.randrange(99) / 100 for _ in range(2)),
        ]
        is_good = (row[2] == "清晰") + (row[4] > 0.5) + (row[0] == "乌黑") + rng.random() > 1.6
        table.append(
            [
                *("?" if rng.random() < missing_rate else cell for cell in row),
                "是" if is_good else "否",
            ]
        )
    return format_csv_table(table)
