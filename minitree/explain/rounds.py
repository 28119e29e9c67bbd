"""The arithmetic of an ensemble's rounds, as textbooks present it, and of one row's votes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress
from math import exp, fsum

from minitree.core.node import Node
from minitree.data.attribute import Label
from minitree.data.dataset import EncodedDataset
from minitree.document.blocks import Block, Grid
from minitree.document.characters import escape_control_characters
from minitree.document.steps import Exact, Step, format_formula, format_number, format_sum
from minitree.ensembles import adaboost, boosting
from minitree.ensembles.ensemble import FittedEnsemble
from minitree.ensembles.members import route_dataset
from minitree.errors import MinitreeError, format_list
from minitree.explain.labels import format_count, format_prediction_text
from minitree.explain.rows import MAX_DISPLAYED_ROWS, format_data_cell, is_small_dataset
from minitree.i18n.message import Message
from minitree.training.model import Columns

type RoundTable = dict[str, Sequence[Label]]  # each column's values by row index
type RoundExplanation = tuple[RoundTable, list[Block]]

NEWTON_STEP_FORMULA = "Σ (y − p) / Σ p·(1 − p)"
SAMPLE_SIZE = 12  # the number of rows that a round shows of a large dataset
MAX_TESTED_COLUMNS = 4
MAX_SEPARATE_TERMS = 6


def explain_rounds(ensemble: FittedEnsemble) -> Iterator[RoundExplanation]:
    """Return an iterator over the table and the steps of each round of `ensemble`."""
    if not ensemble.learner or not ensemble.rounds[0].data:
        raise MinitreeError("this ensemble has no trace to explain; use fit(..., trace=True)")
    data = ensemble.learner.data
    match ensemble.settings["ensemble"]:
        case "adaboost":
            return _explain_adaboost_rounds(ensemble, data)
        case "boosting":
            return _explain_boosting_rounds(ensemble, data)
        case _:
            return _explain_bootstrap_samples(ensemble, data)


def explain_initial_prediction(ensemble: FittedEnsemble) -> Iterator[Block]:
    """Yield the definitions and the initial prediction, if `ensemble` uses gradient boosting."""
    if ensemble.algorithm is not boosting:
        return
    root = ensemble.root
    if root.counts:
        negative, positive = boosting.get_binary_classes(root)
        label = escape_control_characters(ensemble.classes[positive])
        yield Message(
            t"y is 1 for the class “{label}”, which is not the commoner, and 0 for the other."
        )
        yield Message(
            "The probability that y is 1 is p = 1/(1 + exp(−F)), and the residual is y − p."
        )
        log_odds = format_formula("ln({}/{})", root.counts[positive], root.counts[negative])
        yield Step(
            "F", Message("the log odds that y is 1"), log_odds, boosting.compute_initial_value(root)
        )
    else:
        yield Message("The residual is y − F, and a row's step is the mean residual of its leaf.")
        yield Step("F", Message("the mean of y"), "", Exact(boosting.compute_initial_value(root)))


def iter_round_table_blocks(
    table: RoundTable, data: EncodedDataset, tested_columns: Sequence[int]
) -> Iterator[Block]:
    """Yield a round's `table` as a grid of all rows of `data`, or of a sample if there are many.

    For a large dataset, the grid includes the values of the first `tested_columns`.
    """

    def format_table_value(value: Label, name: str) -> str:
        if isinstance(value, str):
            return value
        if name == "answer":
            return str(value)
        return format_number(Exact(value) if data.target.attribute.numeric else value)

    row_indices = data.rows
    columns = [data.target]
    if len(data) > MAX_DISPLAYED_ROWS:
        row_indices = _sample_rows(data.rows, table.get("wrong"))
    if not is_small_dataset(data):  # a small dataset is shown in full before the first round
        columns[:0] = [data.columns[i] for i in tested_columns[:MAX_TESTED_COLUMNS]]
    rows = [
        [
            str(row_index + 1),
            *(format_data_cell(column, row_index) for column in columns),
            *(format_table_value(table[name][row_index], name) for name in table),
        ]
        for row_index in row_indices
    ]
    yield Grid(
        [Message("row"), *(column.attribute.name for column in columns), *table],
        rows,
        text_columns=(),
    )
    if len(rows) < len(data):
        yield Message(t"These are {len(rows)} of the {format_count(len(data))} rows.")


def explain_votes(ensemble: FittedEnsemble, row: Columns, max_trees: int) -> Iterator[Block]:
    """Yield the outputs of the first `max_trees` trees for `row`, and the combined prediction."""
    is_boosting = ensemble.algorithm is boosting
    rows = []
    for tree_number, member in enumerate(ensemble.rounds[:max_trees], 1):
        [(leaf_weights, _)] = member.tree.route_rows([0], row)
        if is_boosting:
            output = format_number(Exact(boosting.compute_step(member, leaf_weights)))
        elif ensemble.algorithm is adaboost:
            output = str(member.tree.predict_target(leaf_weights))
        else:
            output = format_prediction_text(member.tree, leaf_weights)
        rows.append([str(tree_number), output, format_number(member.say)])
    header = (
        [Message("tree"), Message("step"), Message("rate")]
        if is_boosting
        else [Message("tree"), Message("answer"), Message("say")]
    )
    yield Grid(header, rows, text_columns=(1,))
    if len(ensemble.rounds) > max_trees:
        yield Message(t"These are the first {max_trees:,} of {len(ensemble.rounds):,} trees.")
    if is_boosting:
        *_, (sums, _) = ensemble.iter_staged_votes([0], row)
        initial_value = Exact(boosting.compute_initial_value(ensemble.root))
        step_sum = Exact(sums[0][0])
        substitution = format_formula("{} + {}", initial_value, step_sum)
        yield Step(
            "F", Message("start + Σ rate·step"), substitution, Exact(initial_value + step_sum)
        )
    elif ensemble.algorithm is adaboost:
        yield Message("A class's probability is its trees' share of all the say.")
    else:
        yield Message("The trees' probabilities, or their numbers, are averaged.")
    [(votes, _)] = ensemble.route_rows([0], row)
    yield Message(t"prediction: {format_prediction_text(ensemble, votes)}")


def _explain_bootstrap_samples(
    ensemble: FittedEnsemble, data: EncodedDataset
) -> Iterator[RoundExplanation]:
    """Yield how often each round drew each row of `data`, and the round's out-of-bag rows."""
    assert ensemble.bags
    for draw_counts in map(ensemble.bags.draw_row_counts, range(len(ensemble.rounds))):
        out_of_bag = [row_index + 1 for row_index in data.rows if row_index not in draw_counts]
        row_list = format_list(out_of_bag, MAX_DISPLAYED_ROWS) or Message("none")
        sentence = Message(t"Rows out of bag ({len(out_of_bag):,} of {len(data):,}): {row_list}.")
        yield (
            {Message("times drawn"): [draw_counts[row_index] for row_index in data.rows]},
            [sentence],
        )


def _explain_adaboost_rounds(
    ensemble: FittedEnsemble, data: EncodedDataset
) -> Iterator[RoundExplanation]:
    """Yield each round's weights for the rows of `data`, its error and its estimator weight."""
    class_count = len(ensemble.root.counts)
    true_labels = data.target.decode_cells()
    for member in ensemble.rounds:
        assert member.data and member.data.weights
        weights = [weight / member.data.size for weight in member.data.weights]
        predictions = list(map(member.tree.predict_target, route_dataset(member.tree, data)))
        is_wrong = [prediction != label for prediction, label in zip(predictions, true_labels)]
        table: RoundTable = {Message("weight"): weights, Message("answer"): predictions}

        error = member.error or 0
        error_sum = _format_weight_sum(list(compress(weights, is_wrong)))
        steps: list[Block] = [Step("e", Message("Σ weights of the wrong rows"), error_sum, error)]
        if not error:
            error = adaboost.estimate_perfect_error(data)
            steps.append(
                Message("The tree is perfect, so AdaBoost stops, and e counts as half of one row.")
            )
            steps.append(Step("e", "1/(2·n)", format_formula("1/{}", 1 / error), error))

        alpha = member.say
        formula = "½·ln((1 − e)/e)"
        substitution = format_formula("½·ln({}/{})", 1 - error, error)
        if class_count > 2:
            formula += " + ½·ln(m − 1)"
            substitution += f" + ½·ln({class_count - 1})"
        steps.append(Step(Message("say"), formula, substitution, alpha))

        if member.error:
            steps.append(
                Step(
                    Message("factor"),
                    Message("exp(2·say)"),
                    format_formula("exp(2·{})", alpha),
                    exp(2 * alpha),
                )
            )
            steps.append(
                Message("Wrong rows' weights are multiplied by it, and all rescaled to a sum of 1.")
            )
            table[Message("wrong")] = [Message("wrong") if flag else "" for flag in is_wrong]
            table[Message("new weight")] = adaboost.update_weights(weights, is_wrong, alpha)
        yield table, steps


def _explain_boosting_rounds(
    ensemble: FittedEnsemble, data: EncodedDataset
) -> Iterator[RoundExplanation]:
    """Yield each round's table and steps, from the updates that boosting recorded on `data`."""
    root = ensemble.root
    weights = data.weights or [1] * len(data)
    y = boosting.encode_targets(data, root)
    for member in ensemble.rounds:
        assert member.data and member.update
        F, row_steps, new_F = member.update
        p = list(map(boosting.sigmoid, F))
        table: RoundTable = {Message("y (0 or 1)"): y, "F": F, "p": p} if root.counts else {"F": F}
        table |= {
            Message("residual"): member.data.target.cells,
            Message("step"): row_steps,
            Message("new F"): new_F,
        }
        if member.steps:
            leaf_weights = route_dataset(member.tree, data)
            gradients, hessians = boosting.compute_newton_sums(
                member.tree, leaf_weights, y, p, data
            )
            steps = list(_explain_newton_steps(member.steps, gradients, hessians))
        else:
            loss = fsum(w * (y_i - F_i) ** 2 for w, y_i, F_i in zip(weights, y, new_F))
            steps = [Step(Message("loss"), Message("Σ (y − new F)²"), "", Exact(loss))]
        yield table, [*steps, Message(t"new F = F + {member.say:g} × step.")]


def _explain_newton_steps(
    steps: dict[int, float], gradients: dict[Node, float], hessians: dict[Node, float]
) -> Iterator[Block]:
    """Yield each leaf's Newton step, `gradients` over `hessians`, and `steps` where halved."""
    for node in sorted(hessians, key=lambda node: node.number):
        if node.split:
            continue
        full_step = gradients[node] / hessians[node] if hessians[node] else 0
        substitution = format_formula("{}/{}", gradients[node], hessians[node])
        yield Step(
            Message(t"step at node {node.number}"), NEWTON_STEP_FORMULA, substitution, full_step
        )
        if (step := steps[node.number]) != full_step:
            yield Message(
                t"That step would raise the leaf's loss, "
                t"so repeated halving gives {format_number(step)}."
            )


def _sample_rows(row_indices: Sequence[int], is_wrong: Sequence[object] | None) -> list[int]:
    """Return evenly spaced `row_indices`, stratified by `is_wrong` if any row is misclassified."""
    groups = [row_indices]
    if is_wrong and any(is_wrong):
        groups = [[i for i in row_indices if bool(is_wrong[i]) == flag] for flag in (False, True)]
    sample = []
    for group in groups:
        count = min(len(group), SAMPLE_SIZE // len(groups))
        sample += [group[position * len(group) // count] for position in range(count)]
    return sorted(sample)


def _format_weight_sum(weights: Sequence[float]) -> str:
    """Format the sum of `weights`. In a long sum, equal terms are combined as count·weight."""
    if len(weights) <= MAX_SEPARATE_TERMS:
        return format_sum("{}", weights)
    counts = Counter(float(f"{weight:.9g}") for weight in weights)
    return format_sum("{}·{}", counts.values(), counts)
