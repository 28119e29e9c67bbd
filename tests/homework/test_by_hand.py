"""Manual tree construction, tested without the playground."""

import pytest

import minitree
from minitree.homework import manual_tree
from minitree.homework.manual_tree import (
    INPUT_PLACEHOLDER,
    find_splittable_leaves,
    grade_split,
    iter_split_menus,
    resolve_forced_splits,
    select_next_node,
)

TENNIS = minitree.read("play-tennis")
NUMERIC_TENNIS = minitree.read("play-tennis-numeric")
REFERENCE_TREE = minitree.fit(TENNIS, "id3", trace=True)


def fit_manual_tree(moves, data=TENNIS, criterion="id3"):
    """Return the unpruned tree on `data` that has the splits in `moves`."""
    forced_splits, _, _ = resolve_forced_splits(moves, minitree.fit(data, criterion, trace=True))
    return minitree.fit(data, criterion, force=forced_splits, prune="none", trace=True)


def test_moves_are_keyed_by_path_and_inapplicable_moves_are_ignored():
    moves = {(): "wind", ("strong",): "outlook", ("weak",): "humidity", ("calm",): "outlook"}
    forced_splits, paths, _ = resolve_forced_splits(
        moves | {("weak", "high"): "no such column"}, REFERENCE_TREE
    )
    assert [forced_splits[node_id] for node_id in (1, 2, 5)] == ["wind", "humidity", "outlook"]
    assert [node_id for node_id in forced_splits if forced_splits[node_id] == "leaf"] == [
        3,
        4,
        6,
        7,
        8,
    ]
    assert paths[6] == ("strong", "sunny")


def test_only_impure_nodes_offer_splits():
    tree = fit_manual_tree({(): "outlook"})
    assert find_splittable_leaves(tree.trace) == [2, 4]
    assert [select_next_node([2, 4], previous_id) for previous_id in (1, 2, 4)] == [2, 4, 2]
    offers_by_node = {
        node_id: list(iter_split_menus(tree, tree.trace.decisions[node_id]))
        for node_id in (1, 2, 3)
    }
    assert len(offers_by_node[1]) == 4
    assert offers_by_node[3] == []
    assert ([("humidity", "humidity")], "") in offers_by_node[2]


@pytest.mark.parametrize(
    ("split", "agrees", "expected_message", "rank"),
    [
        ("outlook", True, "That is the best split.", 0),
        ("wind", False, "Another split scores higher.", 2),
    ],
)
def test_split_is_evaluated_and_ranked_against_the_best_candidate(
    split, agrees, expected_message, rank
):
    trace = fit_manual_tree({(): split}).trace
    evaluation = grade_split(trace, trace.decisions[1])
    assert (evaluation.is_correct, evaluation.message) == (agrees, expected_message)
    assert evaluation.best.score == pytest.approx(0.247, abs=0.001)
    assert trace.decisions[1].rank_candidates()[rank][0] == evaluation.student


def test_threshold_with_the_optimal_partition_is_accepted():
    trace = fit_manual_tree({(): "outlook", ("sunny",): "humidity<=72"}, NUMERIC_TENNIS).trace
    evaluation = grade_split(trace, trace.decisions[2])
    assert evaluation.is_correct
    assert evaluation.student.split.threshold == 72


def test_final_feedback_names_the_first_differing_node():
    correct_moves = {(): "outlook", ("sunny",): "humidity", ("rain",): "wind"}
    assert manual_tree.compare_with_method_tree(
        fit_manual_tree(correct_moves), REFERENCE_TREE, TENNIS
    )[0]
    agrees, message, _ = manual_tree.compare_with_method_tree(
        fit_manual_tree(correct_moves | {("sunny",): "wind"}), REFERENCE_TREE, TENNIS
    )
    assert not agrees
    assert "at outlook = sunny. You have a split on wind" in message


def test_final_feedback_reports_a_correct_split_that_was_pruned():
    stump = minitree.fit(TENNIS, "id3", prune="cost-complexity", cp=0.9)
    assert (
        "pruning took it away"
        in manual_tree.compare_with_method_tree(fit_manual_tree({(): "outlook"}), stump, TENNIS)[1]
    )


@pytest.mark.parametrize("criterion", ["id3", "cart"])
@pytest.mark.parametrize("has_numeric_attributes", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_answer_built_from_offers_never_needs_review(criterion, has_numeric_attributes, seed):
    [exercise] = minitree.exercises(criterion, seed=seed, numbers=has_numeric_attributes)
    answer = ""
    split_indices = [2 * seed, 2 * seed + 1, 2 * seed + 2]
    while offers := manual_tree.suggest_completions(exercise.tree, answer)[1]:
        split_offers = [offer for offer in offers if not offer.choices[0][0].startswith("→")]
        offer = split_offers[split_indices.pop() % 4] if split_indices else offers[len(answer) % 2]
        answer = offer.choices[0][1].replace(INPUT_PLACEHOLDER, "7")
    result = minitree.check(exercise.data, answer, criterion, prune="none")
    assert result.verdict != "look"
    assert result.read == answer.splitlines()
