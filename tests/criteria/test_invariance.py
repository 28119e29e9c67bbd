"""The ANOVA paper's open question: does renumbering the classes change the tree?"""

from fractions import Fraction
from itertools import permutations
from math import factorial
from random import Random

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from support import get_tree_structure, make_columns_strategy, read_sample_text, read_text

import minitree
from minitree import Table
from minitree.criteria import anova1, anova2, catanova, gini
from minitree.training.presets import get_preset

ORDER_INVARIANT_CRITERIA = [name for name in minitree.CRITERIA if name not in ("anova1", "anova2")]

label_lists = st.one_of(
    st.lists(st.text().filter(str.strip), min_size=4, max_size=4, unique=True),
    st.lists(st.integers(), min_size=4, max_size=4, unique=True),
)
affine_maps = st.one_of(
    st.sampled_from([(1, 1000), (0.01, 100), (-1, 0), (1e-9, 0), (1e9, 3)]),
    st.tuples(st.floats(0.001, 1000) | st.floats(-1000, -0.001), st.floats(-10_000, 10_000)),
)
exact_counts = st.integers(2, 4).flatmap(
    lambda m: st.lists(
        st.lists(st.integers(0, 9).map(Fraction), min_size=m, max_size=m).filter(any),
        min_size=2,
        max_size=4,
    ).filter(lambda rows: all(map(any, zip(*rows))))
)


@pytest.mark.parametrize("criterion", minitree.CRITERIA)
@given(columns=make_columns_strategy(), names=label_lists)
def test_renaming_the_labels_changes_no_tree(criterion, columns, names):
    renamed = columns | {"y": [names[int(label[1])] for label in columns["y"]]}
    trees = [minitree.fit(minitree.from_columns(c), criterion) for c in (columns, renamed)]
    assert get_tree_structure(trees[0]) == get_tree_structure(trees[1])


def _renumber_sample(sample, format, labels):
    """Return the text of `sample` in `format`, with its three classes renamed to `labels`."""
    header, *rows = [line.split(",") for line in read_sample_text(sample).splitlines()]
    label_map = dict(zip(dict.fromkeys(row[-1] for row in rows), labels, strict=True))
    rows = [[*row[:-1], label_map[row[-1]]] for row in rows]
    lines = [",".join(header)]
    if format == "arff":
        attribute_types = ["{" + ",".join(dict.fromkeys(cells)) + "}" for cells in zip(*rows)]
        if sample == "iris":
            attribute_types[:-1] = ["numeric"] * 4
        lines = ["@relation r", *map("@attribute {} {}".format, header, attribute_types), "@data"]
    return "\n".join([*lines, *map(",".join, rows)])


@pytest.mark.parametrize("criterion", minitree.CRITERIA)
@pytest.mark.parametrize("format", ["csv", "arff"])
@pytest.mark.parametrize("sample", ["iris", "contact-lenses"])
def test_renumbering_the_classes_in_a_file_changes_no_tree(sample, format, criterion, write):
    def fit_shape(labels):
        path = write(_renumber_sample(sample, format, labels), f"data.{format}")
        return get_tree_structure(minitree.fit(minitree.read(path), criterion))

    expected = fit_shape("abc")
    for labels in *permutations("012"), ("1", "1000", "2"), ("10", "-1", "9"):
        assert fit_shape(labels) == expected, labels


@pytest.mark.parametrize("criterion", minitree.CRITERIA)
@pytest.mark.parametrize("class_count", [20, 21, 30])
def test_renumbering_a_categorical_target_changes_no_tree(class_count, criterion):
    random = Random(class_count)
    class_indices = [*range(class_count), *random.choices(range(class_count), k=150)]
    cells = [f"{j + random.randrange(3)},{'pqr'[j % 3]}" for j in class_indices]

    def fit_shape(labels, **options):
        lines = [f"{row},{labels[j]}" for row, j in zip(cells, class_indices)]
        data = read_text("\n".join(["x,group,y", *lines]), **options)
        return get_tree_structure(minitree.fit(data, criterion, prune="none"))

    expected = fit_shape([f"class {j}" for j in range(class_count)])
    assert len(expected) > 1
    for integer_labels in range(class_count), random.sample(range(-500, 500), class_count):
        assert fit_shape(integer_labels, categorical=["y"]) == expected


@pytest.mark.parametrize("criterion", ["anova1", "anova2"])
@given(columns=make_columns_strategy(), affine=affine_maps, codes=st.permutations([0, 1, 3, 7]))
def test_affine_codes_change_no_tree(criterion, columns, affine, codes):
    data = minitree.from_columns(columns)
    (a, b) = affine
    for base_codes in range(4), codes:
        trees = [
            minitree.fit(data, criterion, class_codes=dict(zip(data.classes, class_codes)))
            for class_codes in (base_codes, [a * c + b for c in base_codes])
        ]
        assert get_tree_structure(trees[0]) == get_tree_structure(trees[1])


@given(
    make_columns_strategy(classes=2),
    st.lists(st.floats(-1e9, 1e9), min_size=2, max_size=2, unique=True),
)
def test_with_two_classes_any_codes_and_catanova_give_one_tree(columns, codes):
    data = minitree.from_columns(columns)
    expected = get_tree_structure(minitree.fit(data, "anova2"))
    assert (
        get_tree_structure(minitree.fit(data, "anova2", class_codes=dict(zip(data.classes, codes))))
        == expected
    )
    assert get_tree_structure(minitree.fit(data, "catanova")) == expected


@given(exact_counts)
def test_catanova_ignores_the_order_of_the_classes(rows):
    assert len({catanova.score(Table(zip(*order))) for order in permutations(zip(*rows))}) == 1


def test_only_anova1_and_anova2_use_class_codes():
    assert [name for name in minitree.CRITERIA if get_preset(name).coded] == ["anova1", "anova2"]


@pytest.mark.parametrize("name", ORDER_INVARIANT_CRITERIA)
@given(rows=exact_counts)
def test_the_order_of_a_tables_columns_changes_no_score(name, rows):
    score = get_preset(name).criterion.score
    columns = [tuple(map(int, column)) for column in zip(*rows)]
    scores = [score(Table(zip(*order))) for order in permutations(columns)]
    assert scores == pytest.approx([scores[0]] * len(scores), rel=1e-9, abs=1e-12)


@pytest.mark.parametrize("criterion", [anova1, anova2])
@given(rows=exact_counts)
def test_anova_ignores_the_order_of_columns_that_keep_their_codes(criterion, rows):
    scores = {
        criterion.score(Table([[row[j] for j in order] for row in rows], codes=order))
        for order in permutations(range(len(rows[0])))
    }
    assert len(scores) == 1


@given(
    rows=exact_counts,
    codes=st.permutations([0, 1, 3, 7]),
    a=st.fractions(-100, 100, max_denominator=100).filter(bool),
    b=st.fractions(-1000, 1000, max_denominator=100),
)
def test_affine_codes_scale_s_a_and_leave_s_ar_exactly(rows, codes, a, b):
    """Check the formulas on a `Table` directly, because `fit` rescales `class_codes`."""
    codes = codes[: len(rows[0])]
    original = Table(rows, codes=codes)
    mapped = Table(rows, codes=[a * c + b for c in codes])
    assert anova1.score(mapped) == a**2 * anova1.score(original)
    assert anova2.score(mapped) == anova2.score(original)


def test_three_classes_are_a_counterexample():
    rows = [[1, 0, 1], [0, 2, 0]]
    assert anova1.score(Table(rows, codes=[0, 1, 2])) == 0
    assert anova1.score(Table(rows, codes=[0, 2, 1])) == 9 / 4

    data = minitree.from_columns({"x": list("ppqq"), "y": list("acbb")})
    assert minitree.fit(data, "anova1", class_codes={"a": 0, "b": 1, "c": 2}).size.leaves == 1
    assert minitree.fit(data, "anova1", class_codes={"a": 0, "b": 2, "c": 1}).size.leaves == 2


def _within_sum_of_squares(rows):
    """Return S_e of the count matrix `rows`, computed from its definition."""
    means = [sum(j * n for j, n in enumerate(row)) / sum(row) for row in rows]
    return sum(n * (j - mean) ** 2 for row, mean in zip(rows, means) for j, n in enumerate(row))


@given(exact_counts)
def test_sums_of_squares_add_up(rows):
    table = Table(rows)
    assert anova2.total_sum_of_squares(table) == anova1.between_sum_of_squares(
        table
    ) + _within_sum_of_squares(rows)


@given(exact_counts)
def test_the_code_computes_equations_6_and_8(rows):
    table = Table(rows)
    totals = [sum(j * n for j, n in enumerate(row)) for row in rows]
    correction = sum(totals) ** 2 / table.n
    assert (
        anova1.between_sum_of_squares(table)
        == sum(T**2 / sum(row) for T, row in zip(totals, rows)) - correction
    )
    assert (
        anova2.total_sum_of_squares(table)
        == sum(j**2 * n for j, n in enumerate(table.class_sizes)) - correction
    )


@given(exact_counts)
def test_equation_7_and_the_f_statistic(rows):
    table = Table(rows)
    S_e = _within_sum_of_squares(rows)
    S_A = anova1.between_sum_of_squares(table)
    n = table.n
    r = table.r
    assume(n > r and S_e)
    assert (
        anova2.expectation(S_A, anova2.total_sum_of_squares(table), n, r)
        == (r - 1) * S_e / (n - r) + S_A
    )
    F = (S_A / (r - 1)) / (S_e / (n - r))
    assert anova2.score(table) == F / (1 + F)


@given(exact_counts)
def test_the_catanova_identities(rows):
    table = Table(rows)
    m = len(rows[0])
    S_A = catanova.between_sum_of_squares(table)
    indicators = [[int(j == k) for j in range(m)] for k in range(m)]
    assert sum(anova1.score(Table(rows, codes)) for codes in indicators) == S_A
    assert table.n * gini.score(table) == S_A
    mean = sum(anova1.score(Table(rows, codes)) for codes in permutations(range(m))) / factorial(m)
    assert mean == Fraction(m * (m + 1), 12) * S_A
