"""Generated exercises are unambiguous, distinct and reproducible, and their keys pass `check`."""

import csv
import io
import json
import random
import shlex
import subprocess
from collections import Counter
from math import log2

import pytest
from support import make_slow_param, read_text, require_executable

import minitree
from minitree.core.node import iter_preorder
from minitree.criteria.anova2 import get_min_side_size
from minitree.homework import generation
from minitree.homework.synthetic_tables import MAX_EXERCISE_ROWS

METHOD_CONFIGURATIONS = [
    *((name, {}) for name in minitree.CRITERIA),
    *((name, {"regression": True}) for name in ("cart", "anova1", "anova2")),
    ("cart", {"regression": True, "max_depth": 2, "prune": "none"}),
    ("gini", {"splits": "one-vs-rest"}),
]


def read_exercise_rows(exercise):
    return list(csv.DictReader(io.StringIO(exercise.csv)))


def iter_altered_keys(exercise, node_id, criterion, **options):
    """Yield the tree of `exercise` refitted with each losing attribute forced at `node_id`."""
    for candidate in exercise.trace.decisions[node_id].candidates:
        if candidate.split != exercise.trace.decisions[node_id].best.split:
            force = {node_id: exercise.data.attributes[candidate.split.column].name}
            method = minitree.method(criterion, prune="none")._replace(collapse=False)
            yield str(minitree.fit(exercise.data, method, force=force, **options))


def assert_splits_are_graded(exercise, criterion, **options):
    """Assert that the key of `exercise` passes, and that a changed split fails at its node."""
    data = read_text(exercise.csv)
    assert minitree.check(data, exercise.answer, criterion, **options).right
    split_node_ids = [
        node_id for node_id, decision in exercise.trace.decisions.items() if decision.best
    ]
    faults = [
        (minitree.check(data, text, criterion, **options).fault, node_id)
        for node_id in split_node_ids
        for text in iter_altered_keys(exercise, node_id, criterion, **options)
    ]
    assert faults
    assert all((fault.node, fault.kind) == (node_id, "split") for fault, node_id in faults)


@pytest.mark.parametrize("criterion", ["id3", "c45"])
@pytest.mark.parametrize("seeds", [range(20), make_slow_param(range(20, 200))], ids=str)
def test_key_passes_and_changed_split_fails_at_its_node_for_200_seeds(criterion, seeds):
    for seed in seeds:
        [exercise] = minitree.exercises(criterion, seed=seed, numbers=seed % 4 == 0)
        assert_splits_are_graded(exercise, criterion)


@pytest.mark.parametrize("has_numeric_attributes", [False, True])
@pytest.mark.parametrize(("criterion", "options"), METHOD_CONFIGURATIONS)
def test_every_method_generates_gradable_exercises(criterion, options, has_numeric_attributes):
    for exercise in minitree.exercises(
        criterion, students=2, numbers=has_numeric_attributes, seed=1, **options
    ):
        assert exercise.tree.size.depth >= 2
        assert_splits_are_graded(exercise, criterion, **options)
        for output_format in "text", "markdown", "latex":
            assert minitree.check(
                exercise.data, exercise.key(output_format), criterion, **options
            ).right
        assert "made-up" in exercise.sheet()


def test_rounding_to_two_decimals_reproduces_the_key():
    def entropy(rows, target):
        probabilities = [n / len(rows) for n in Counter(row[target] for row in rows).values()]
        return round(-sum(round(p, 2) * round(log2(p), 2) for p in probabilities), 2)

    def iter_id3_lines(rows, indent=""):
        *columns, target = rows[0]

        def partition_rows(column):
            values = {row[column] for row in rows}
            return {value: [row for row in rows if row[column] == value] for value in values}

        conditional_entropies = {
            column: sum(
                round(len(subset) / len(rows) * entropy(subset, target), 2)
                for subset in partition_rows(column).values()
            )
            for column in columns
        }
        best, second = sorted(conditional_entropies, key=conditional_entropies.get)[:2]
        assert conditional_entropies[best] < conditional_entropies[second]
        for value, subset in partition_rows(best).items():
            condition = f"{indent}{best} = {value}"
            if len({row[target] for row in subset}) == 1:
                yield f"{condition}: {subset[0][target]}"
            else:
                yield condition
                yield from iter_id3_lines(subset, indent + "  ")

    for exercise in minitree.exercises("id3", students=200, seed=1):
        assert sorted(iter_id3_lines(read_exercise_rows(exercise))) == sorted(
            exercise.answer.splitlines()
        )


def test_tables_are_distinct_and_determined_by_the_seed():
    exercises = minitree.exercises("id3", students=60, seed=5)
    assert (
        len(
            {
                frozenset(frozenset(row.items()) for row in read_exercise_rows(exercise))
                for exercise in exercises
            }
        )
        == 60
    )
    assert [exercise.csv for exercise in minitree.exercises("id3", students=3, seed=5)] == [
        exercise.csv for exercise in exercises[:3]
    ]
    assert minitree.exercises("id3", seed=6)[0].csv != exercises[0].csv


@pytest.mark.parametrize("name", ["contact-lenses", "iris", "play-tennis-numeric"])
def test_rows_are_sampled_from_the_source_table(name):
    source = minitree.read(name)
    columns = {
        column.attribute.name: column.decode_cells() for column in (*source.columns, source.target)
    }
    for exercise in minitree.exercises("id3", students=4, source=source, seed=1):
        sampled_columns = (*exercise.data.columns, exercise.data.target)
        rows = Counter(zip(*(column.decode_cells() for column in sampled_columns)))
        assert rows <= Counter(zip(*(columns[column.attribute.name] for column in sampled_columns)))
        assert minitree.check(read_text(exercise.csv), exercise.answer, "id3").right


def test_source_without_a_valid_sample_is_rejected_with_the_reason(monkeypatch):
    monkeypatch.setattr(generation, "DRAWS_PER_STUDENT", 20)
    source = minitree.from_columns({"a": list("xy" * 10), "y": list("pq" * 10)})
    with pytest.raises(
        minitree.MinitreeError, match=r"no fair table.* needed fewer than two levels"
    ):
        minitree.exercises("id3", source=source, seed=1)


def run_commands(cli, directory, monkeypatch):
    """Run each command of `keys/commands.sh` in `directory`, and return the exit statuses."""
    monkeypatch.chdir(directory)
    lines = (directory / "keys/commands.sh").read_text("utf-8").splitlines()[1:]
    return [cli(*shlex.split(line)[1:]).status for line in lines]


def test_exercise_command_separates_keys_and_overwrites_no_file(cli, tmp_path, monkeypatch):
    argv = (
        "exercise",
        "--seed",
        1,
        "--criterion",
        "gini",
        "--splits",
        "subset",
        "--students",
        2,
        "--output",
    )
    assert cli(*argv, "week").status == 0
    original_files = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    assert sorted(path.name for path in (tmp_path / "week/students").iterdir()) == [
        f"student-0{n}.{extension}" for n in (1, 2) for extension in ("csv", "md", "txt")
    ]
    assert "in use" in cli(*argv, "week", "--seed", 2).error
    assert "cannot write" in cli(*argv, "week/keys/student-01.txt").error
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == original_files
    assert run_commands(cli, tmp_path / "week", monkeypatch) == [0, 0]


def test_check_commands_include_column_type_options(cli, write, tmp_path, monkeypatch):
    rows = [
        f"{a},{b},{c},{'是' if (a == 2) + (b == 'high') + (c == 'u') > 1 else '否'}"
        for a in (1, 2, 3) for b in ("mid", "low", "high") for c in "uvw"
    ]  # fmt: skip
    path = write("\n".join(["zone,level,kind,好", *rows]))
    options = "--categorical", "zone", "--ordered", "level=low,mid,high", "--splits", "subset"
    result = cli(
        "exercise",
        path,
        "--seed",
        1,
        "--criterion",
        "id3",
        *options,
        "--students",
        5,
        "--output",
        "w",
    )
    assert result.status == 0, result.err
    assert run_commands(cli, tmp_path / "w", monkeypatch) == [0] * 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--students 0", "--students must be"),
        ("--students 1000000", "--students must be"),
        ("--rows 3", "--rows must be"),
        ("--max-depth 1", "two levels"),
        ("--prune reduced-error", "--ask pruning"),
        ("--cp 0.1", "drop --cp"),
        ("--regression --criterion id3", "cannot grow a regression tree"),
        ("--target x", "name its FILE"),
        ("play-tennis --rows 20", "fewer than 20 rows"),
        ("play-tennis --with-numbers", "made-up"),
    ],
)
def test_invalid_options_write_no_files(cli, tmp_path, arguments, message):
    assert message in cli("exercise", "--seed", 1, *arguments.split(), "--output", "week").error
    assert not list(tmp_path.iterdir())


def test_source_with_a_spreadsheet_formula_is_rejected(cli, write):
    path = write("a,y\n" + "=1+1,p\nx,q\n" * 8)
    assert "'=1+1'" in cli("exercise", path, "--seed", 1, "--output", "week").error


def test_sheets_and_keys_compile(cli, tmp_path):
    xelatex = require_executable("xelatex")
    assert (
        cli("exercise", "--seed", 1, "--with-numbers", "--format", "latex", "--output", ".").status
        == 0
    )
    for directory in "students", "keys":
        argv = [xelatex, "-interaction=nonstopmode", "student-01.tex"]
        log = subprocess.run(argv, cwd=tmp_path / directory, capture_output=True, check=True).stdout
        assert b"Missing character" not in log


def test_a_column_of_percentages_keeps_its_sign():
    rng = random.Random(1)
    rows = [(rng.randint(1, 6), rng.choice("uv")) for _ in range(80)]
    lines = (f"{x}.5%,{g},{'a' if x > 3 and g == 'u' else 'b'}\n" for x, g in rows)
    [exercise] = minitree.exercises("id3", source=read_text("rate,g,y\n" + "".join(lines)), seed=1)
    assert exercise.csv.count(".5%") == exercise.sheet().count(".5%") == 12
    assert minitree.check(exercise.data, exercise.answer, "id3").right


def test_no_exercise_has_more_than_36_branches_to_score():
    """Subset splits are the worst case, because each attribute has several candidates."""
    branch_counts = [
        sum(
            len(split.table.branch_sizes)
            for decision in exercise.trace.decisions.values()
            for best in decision.candidates
            for split in exercise.trace.list_column_splits(decision, best.column, 100)
        )
        for exercise in minitree.exercises("gini", students=30, splits="subset", rows=24, seed=1)
    ]
    assert 20 < max(branch_counts) <= 36


def test_table_is_rejected_if_rounding_could_move_a_gain_across_the_c45_average():
    """The ratios are far apart, 0.38 and 0.26, but the gains are 0.379 and 0.382."""
    counts = {"pun": 4, "pvn": 3, "pwn": 1, "qun": 4, "qvy": 4, "qwy": 2}
    source = minitree.from_rows([[*row] for row, n in counts.items() for _ in range(n)])
    assert minitree.exercises("gain-ratio", source=source, rows=18, seed=1)
    with pytest.raises(minitree.MinitreeError, match="had a tie or a near tie"):
        minitree.exercises("c45", source=source, rows=18, prune="none", seed=1)


def test_default_seed_is_fresh_and_recorded_only_with_the_keys(cli, tmp_path):
    def read_student_files(name):
        return {path.name: path.read_text("utf-8") for path in tmp_path.glob(f"{name}/students/*")}

    arguments = "exercise", "--criterion", "id3", "--students", 2, "--output"
    result = cli(*arguments, "teacher")
    assert cli(*arguments, "student").status == result.status == 0
    seed = json.loads((tmp_path / "teacher/keys/exercise.json").read_text("utf-8"))["seed"]
    assert cli(*arguments, "repeat", "--seed", seed).status == 0
    files = read_student_files("teacher")
    assert read_student_files("repeat") == files != read_student_files("student")
    assert str(seed) not in "".join([*files.values(), result.out, result.err])


def test_exercises_function_draws_a_fresh_seed():
    [first] = minitree.exercises("id3")
    [second] = minitree.exercises("id3")
    assert first.seed != second.seed
    assert minitree.exercises("id3", seed=first.seed)[0].csv == first.csv


def apply_pruning_heuristics(root):
    """Return, for each heuristic that ignores validation rows, the split IDs kept under `root`."""
    depths = {node: depth for node, depth in iter_preorder(root) if node.split}
    non_root_splits = list(depths)[1:] or [root]
    terminal_splits = [node for node in depths if not depths.keys() & node.children.values()]

    def count_saved_errors(node):
        return node.errors - sum(leaf.errors for leaf, _ in iter_preorder(node) if not leaf.split)

    pruned_nodes = {
        "cut nothing": [],
        "cut everything": [root],
        "keep the root": non_root_splits,
        "keep two levels": [node for node in non_root_splits if depths[node] == 2],
        "cut the deepest": [
            node for node in non_root_splits if depths[node] == max(depths.values())
        ],
        "cut the lowest": terminal_splits,
        "cut the first": terminal_splits[:1],
        "cut the last": terminal_splits[-1:],
        "cut the smallest": [min(non_root_splits, key=lambda node: node.size)],
        "cut the largest": [max(non_root_splits, key=lambda node: node.size)],
        "cut the weakest": [min(non_root_splits, key=count_saved_errors)],
        "cut what saves one error": [
            node for node in non_root_splits if count_saved_errors(node) <= 1
        ],
    }
    return {
        name: {node.number for node in depths}
        - {node.number for pruned_node in nodes for node, _ in iter_preorder(pruned_node)}
        for name, nodes in pruned_nodes.items()
    }


@pytest.mark.parametrize(
    "criterion, options",
    [
        ("id3", {}),
        make_slow_param("c45", {}),
        make_slow_param("id3", {"prune": "early-stop"}),
        make_slow_param("id3", {"source": minitree.read("contact-lenses")}),
    ],
)
def test_no_heuristic_matches_most_pruning_keys(criterion, options):
    exercises = minitree.exercises(criterion, students=30, seed=1, ask="pruning", **options)
    match_counts = Counter()
    for exercise in exercises:
        expected = {node.number for node, _ in iter_preorder(exercise.tree.root) if node.split}
        guesses = apply_pruning_heuristics(exercise.grown.root)
        match_counts.update(
            name for name, retained_ids in guesses.items() if retained_ids == expected
        )
        check_options = {"ask": "pruning", **exercise.tree.fit_arguments[1].to_keywords()}
        assert minitree.check(exercise.data, exercise.answer, criterion, **check_options).right
    assert 0 < max(match_counts.values()) <= len(exercises) / 2, match_counts


@pytest.mark.parametrize(
    "criterion, options, expected",
    [
        ("anova2", {}, "S_Ar is 0 if n ≤ r"),
        ("catanova", {}, "S_Ar is 0 if n ≤ r"),
        ("anova2", {"regression": True}, "S_Ar is 0 if n ≤ r"),
        ("anova2", {"numbers": True}, "S_Ar is 1, with no penalty"),
        ("anova2", {"splits": "subset"}, "For subsets, the penalty is 2·ln t"),
        ("anova2", {"splits": "subset"}, "t counts the divisions"),
        ("chi2", {"numbers": True}, "A score below 0 counts as 0"),
        ("mdl", {"numbers": True}, "Count as tried each threshold"),
        ("id3", {"numbers": True, "thresholds": "c45", "rows": 24}, "needs n/(10·m) rows"),
        ("c45", {"numbers": True, "ask": "scores"}, "Write 0 as the score of such a threshold"),
        ("contribution", {"ask": "scores"}, "before the columns are compared"),
    ],
)
def test_sheet_states_the_special_cases(criterion, options, expected):
    [exercise] = minitree.exercises(criterion, seed=1, **options)
    assert expected in " ".join(exercise.sheet().split())


def test_min_side_size_never_applies_to_an_exercise():
    """The sheet omits that rule, which is valid only while the tables are this small."""
    assert get_min_side_size(MAX_EXERCISE_ROWS, 2) <= 1


def test_large_class_stops_searching_for_distinct_keys(monkeypatch):
    """Once the distinct keys are exhausted, that search would cost many fits per student."""
    source = minitree.read("contact-lenses")
    fit_calls = []
    original_fit = generation.fit_tree

    def record_fit(*arguments, **options):
        fit_calls.append(arguments)
        return original_fit(*arguments, **options)

    def count_fits(student_count):
        fit_calls.clear()
        minitree.exercises("id3", students=student_count, seed=1, source=source)
        return len(fit_calls)

    monkeypatch.setattr(generation, "fit_tree", record_fit)
    monkeypatch.setattr(generation, "DISTINCT_KEY_STUDENTS", 5)
    assert count_fits(60) <= 4 * count_fits(20)


def test_key_gives_0_for_a_ruled_out_threshold():
    exercises = minitree.exercises("c45", students=5, seed=1, numbers=True, ask="scores")
    root_candidates = [exercise.trace.decisions[1].candidates for exercise in exercises]
    assert any(candidate.score < 0 for candidates in root_candidates for candidate in candidates)
    for exercise in exercises:
        assert ": -" not in exercise.answer
        assert ": −" not in exercise.answer
        assert minitree.check(exercise.data, exercise.answer, "c45", ask="scores").right
