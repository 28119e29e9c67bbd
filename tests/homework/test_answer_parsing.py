"""Notations that an answer can use, and the score and feedback that each one gets."""

import pytest
from support import make_random_dataset, read_text

import minitree
from minitree.homework.tokens import Lexicon, TokenKind, tokenize

FLATS = read_text("""\
state,street,area,station,taken
new,noisy,70,far,yes
new,quiet,30,near,yes
new,noisy,70,near,yes
new,quiet,40,far,yes
worn,noisy,60,far,no
fair,quiet,70,far,yes
fair,noisy,70,far,no
worn,quiet,70,near,yes
fair,quiet,40,near,yes
worn,quiet,70,far,yes
worn,quiet,60,far,yes
worn,noisy,40,far,no
""")
SEEDS = read_text("""\
seed,soil,sun_hours,water,sprouts
fresh,sand,6,rare,no
fresh,sand,8,daily,yes
old,loam,2,daily,no
old,sand,8,daily,yes
fresh,sand,4,rare,no
fresh,loam,10,rare,yes
fresh,clay,4,daily,no
old,loam,4,daily,no
old,clay,10,daily,no
old,clay,8,rare,no
old,sand,2,rare,no
fresh,clay,2,daily,no
""")
CYCLING = read_text("""\
air,wind,bag,sky,cycles
mild,light,small,rainy,yes
mild,strong,heavy,clear,yes
cold,strong,small,rainy,no
cold,strong,heavy,clear,yes
mild,light,heavy,rainy,yes
cool,light,small,clear,yes
cold,light,small,clear,yes
cold,light,small,rainy,yes
cold,light,small,cloudy,yes
mild,strong,small,clear,yes
cool,light,heavy,rainy,yes
mild,light,small,cloudy,yes
""")
MELONS = read_text("""\
色泽,根蒂,纹理,触感,好瓜
浅白,硬挺,模糊,硬滑,否
青绿,蜷缩,清晰,硬滑,是
乌黑,稍蜷,稍糊,硬滑,否
浅白,蜷缩,模糊,硬滑,否
浅白,稍蜷,稍糊,硬滑,否
青绿,蜷缩,清晰,硬滑,是
乌黑,稍蜷,清晰,硬滑,是
浅白,蜷缩,清晰,硬滑,是
乌黑,蜷缩,清晰,硬滑,是
乌黑,稍蜷,稍糊,软粘,是
青绿,稍蜷,稍糊,硬滑,否
青绿,蜷缩,稍糊,硬滑,否
""")
format_melon_tree = (
    "纹理=清晰：{}\n纹理=稍糊\n  触感=硬滑：{}\n  触感=软粘：是\n纹理=模糊：否".format
)
SEED_TREE = (
    "sun_hours <= 7: no\nsun_hours > 7\n soil = sand: {}\n soil = loam: {}\n soil = clay: no"
)


def test_tokenize_does_not_split_decimals_or_words():
    tokens = tokenize("nothing is not 1.5", TokenKind.NEGATION, TokenKind.NUMBER)
    assert [token.kind.name for token in tokens] == ["WORD", "WORD", "NEGATION", "NUMBER"]


def test_lexicon_ignores_case_unless_that_is_ambiguous():
    lexicon = Lexicon(TokenKind.CATEGORY, {"petal_width": 0, "ab": 1, "AB": 2})
    assert lexicon.match_token("Petal.Width", 0).value == 0
    assert lexicon.match_token("AB", 0).value == 2
    assert lexicon.match_token("Ab", 0) is None


@pytest.mark.parametrize(
    ("original", "replacement", "expected"),
    [
        ("area: 0", "area: 0", "right"),
        ("area: 0", "area: -0.056", "right"),
        ("area: 0", "area: ruled out", "right"),
        ("area: 0", "area: 0.027", "wrong"),
        ("0.114", "0", "wrong"),
        ("0.114", "ruled out", "look"),
        ("0.114", ".114", "right"),
        ("0.114", "4/35", "right"),
        ("0.114", "25/144", "wrong"),
        ("0.114", "1/0", "look"),
        ("0.415", "0.415 (gain 0.381)", "right"),
        ("0.415", "0.381 (gain 0.415)", "look"),
        ("best: street", "best: street (0.415)", "right"),
        ("best: street", "best: street (0.9)", "look"),
    ],
)
def test_score_notation_gets_the_expected_verdict(original, replacement, expected):
    answer = "state: 0.114\nstreet: 0.415\narea: 0\nstation: 0.191\nbest: street"
    result = minitree.check(FLATS, answer.replace(original, replacement), "c45", ask="scores")
    assert result.verdict == expected


@pytest.mark.parametrize(
    ("sand", "loam", "expected"),
    [("yes", "yes", "right"), ("yes", "no", "wrong"), ("no", "no", "wrong")],
)
def test_category_set_can_be_written_as_separate_branches(sand, loam, expected):
    answer = SEED_TREE.format(sand, loam)
    assert minitree.check(SEEDS, answer, "cart", prune="none").verdict == expected


def test_correct_root_outscores_inverted_leaves():
    inverted = "wind = light: no\nwind = strong\n sky = rainy: yes\n sky = clear: no"
    stump = "wind = light: yes\nwind = strong: yes"
    assert minitree.check(CYCLING, inverted, "id3").score == 0
    assert minitree.check(CYCLING, stump, "id3").score == 44


@pytest.mark.parametrize("label", ["不是", "not 是", "非是", "isn't 是"])
def test_negated_label_gets_no_provisional_credit(label):
    result = minitree.check(MELONS, format_melon_tree(label, "否"), "id3")
    assert result.verdict == "look"
    assert result.score == minitree.check(MELONS, format_melon_tree("否", "否"), "id3").score < 100


@pytest.mark.parametrize("negative", ["坏瓜", "好瓜=否", "好瓜：坏瓜"])
def test_synonym_can_equal_the_target_name(negative):
    synonyms = {"好瓜": "是", "坏瓜": "否"}
    assert minitree.check(
        MELONS, format_melon_tree("好瓜", negative), "id3", synonyms=synonyms
    ).right


@pytest.mark.parametrize("note", ["(pure)", "(pruned)", "(5 rows) (pure)"])
def test_leaf_notes_are_ignored(note):
    assert minitree.check(MELONS, format_melon_tree(f"是 {note}", "否"), "id3").right


def test_pruned_note_on_all_siblings_needs_review():
    answer = "wind = light: yes (pruned)\nwind = strong: yes (pruned)"
    assert minitree.check(CYCLING, answer, "id3").verdict == "look"


@pytest.mark.parametrize("criterion", ["id3", "c45", "cart"])
@pytest.mark.parametrize("language", ["en", "zh"])
def test_exported_rules_are_right(criterion, language):
    for seed in range(4):
        data = make_random_dataset(seed, rows=30, missing=0.1)
        tree = minitree.fit(data, criterion, prune="none", language=language)
        rules = tree.export("rules")
        assert minitree.check(data, rules, criterion, prune="none").right, rules
        incomplete = rules.partition("\n")[2]
        assert not minitree.check(data, incomplete, criterion, prune="none").right


def test_rule_with_wrong_class_is_wrong():
    rules = minitree.fit(MELONS, "id3").export("rules").replace("= 否", "= 是", 1)
    assert minitree.check(MELONS, rules, "id3").verdict == "wrong"


@pytest.mark.parametrize(
    "answer", ["wind = light\nwind = strong", "wind = light: null\nelse: null"]
)
def test_branch_without_prediction_gets_a_specific_message(answer):
    messages = [fault.message for fault in minitree.check(CYCLING, answer, "id3").faults]
    assert messages == [
        "This branch has no prediction. It should predict yes: the rows have yes (8).",
        "This branch has no prediction. The method splits on sky.",
    ]


@pytest.mark.parametrize(("criterion", "expected"), [("id3", False), ("anova2", True)])
def test_feedback_defines_r_only_if_the_criterion_uses_it(criterion, expected):
    data = read_text("a,b,y\n" + "p,u,yes\n" * 8 + "p,v,no\n" * 3 + "q,w,no\n" + "q,u,no\n" * 12)
    feedback = str(minitree.check(data, "a = q: no\na = p: yes", criterion))
    assert "The answer stops here" in feedback
    assert ("With 1 empty branch, r = 3" in feedback) == expected
