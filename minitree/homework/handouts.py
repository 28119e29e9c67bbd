"""Build one student's handouts: the question sheet, the answer form and the teacher's key."""

import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from minitree.core.criterion import get_steps_function
from minitree.core.method import Method
from minitree.core.node import iter_preorder
from minitree.core.regression_engine import RegressionTable
from minitree.core.table import Table
from minitree.criteria import c45, contribution
from minitree.data.dataset import EncodedDataset
from minitree.document.blocks import Block, Heading, Title, Verbatim, translate
from minitree.document.steps import format_number
from minitree.explain.arithmetic import (
    get_score_symbol,
    iter_symbol_legend,
    require_trace,
    uses_gain_threshold,
)
from minitree.explain.labels import format_node_conditions, format_node_prediction
from minitree.explain.language import use_model_language
from minitree.explain.rows import build_data_grid
from minitree.explain.solution import explain_decision, explain_pruning, iter_solution_blocks
from minitree.homework.special_cases import describe_special_cases
from minitree.i18n.message import Message
from minitree.pruning.reduced_error import ReducedError
from minitree.render.documents import render_blocks, wrap_for_notebook
from minitree.render.outline import build_drawing
from minitree.training.trace import Trace
from minitree.training.tree import FittedTree

_SPLIT_RULES = {
    "multiway": Message("A categorical column gives one branch for each of its values."),
    "subset": Message(
        "A categorical column gives two branches: try every division of its values in two."
    ),
    "one-vs-rest": Message(
        "A categorical column gives two branches: try each value against the rest."
    ),
}
_THRESHOLD_RULES = {
    "midpoint": Message(
        "A numeric column gives two branches: try a threshold between neighbouring values."
    ),
    "c45": Message(
        "A numeric column gives two branches, at the threshold of highest plain gain. "
        "That gain is then lowered by log₂(thresholds tried)/n."
    ),
}
_SELECTION_RULES: dict[object, str] = {
    c45: Message("Compare only the columns whose gain is at least the average gain at that node."),
    contribution: Message(
        "If the column of highest plain gain also has the most values, and some column "
        "has fewer, first multiply the score of each such widest column by 1 − Σ sgn(n_ij)/n."
    ),
}


class GeneratedExercise(NamedTuple):
    """One student's table and its solution, from which the handouts are built."""

    number: int | str  # the student's ID
    csv: str  # the table as CSV text
    read_options: dict[str, Any]  # the options that `read` needs for `csv`; usually empty
    tree: FittedTree  # the solution
    theme: str | None  # what the rows of a synthetic table represent
    ask: str = "tree"
    grown: FittedTree | None = None  # the tree to prune
    validation_csv: str = ""  # the rows with which to prune `grown`
    has_duplicate_key: bool = False  # whether another student's key may solve this exercise
    seed: int | None = None  # reproduces the tables and keys, so it is never on a handout

    def __repr__(self) -> str:
        return f"<Exercise {self.number}: {self.data!r}>"

    @property
    def trace(self) -> Trace:
        return require_trace(self.tree)

    @property
    def data(self) -> EncodedDataset:
        """The table as a dataset, to pass to `check`."""
        return self.trace.data

    @property
    def validation(self) -> EncodedDataset | None:
        """The validation rows of an exercise on pruning, or None."""
        return self.tree.fit_arguments[1].validation if self.tree.fit_arguments else None

    @property
    def answer(self) -> str:
        """The correct answer, as a student would type it."""
        with use_model_language(self.tree):
            text = (
                _format_scores_answer(self)
                if self.ask == "scores"
                else format_tree_answer(self.tree)
            )
            return wrap_for_notebook(text, "text")

    @property
    def form(self) -> str:
        """The text of the file in which the student types the answer."""
        with use_model_language(self.tree):
            return wrap_for_notebook("\n".join([*_iter_form_lines(self), ""]), "text")

    def sheet(self, format: str = "text", language: str | None = None) -> str:
        """Return the question sheet in `format`: text, markdown, latex or html."""
        with use_model_language(self.tree, language):
            return render_blocks(build_question_sheet(self), format)

    def key(self, format: str = "text", brief: bool = True, language: str | None = None) -> str:
        """Return the answer and its worked solution in `format`, abridged if `brief`."""
        with use_model_language(self.tree, language):
            title = Title(Message(t"Key to exercise {self.number}"))
            worked_solution = self._build_worked_solution(brief)
            if self.ask == "scores":
                answer = Verbatim(_format_scores_answer(self).splitlines())
                return render_blocks([title, answer, *worked_solution], format)
            diagram = build_drawing(self.tree, show_numbers=True)
            text = render_blocks(
                [title, Heading(Message("The tree")), diagram, *worked_solution], format
            )
        if format == "latex":
            # `check` cannot parse a picture, and TeX ignores text after the end of the document.
            return wrap_for_notebook("\n".join([text, *diagram.lines, ""]), format)
        return text

    def _build_worked_solution(self, brief: bool) -> Iterator[Block]:
        """Yield the calculations that lead to the answer, abridged if `brief`."""
        decisions = self.trace.decisions
        if self.ask == "pruning":
            yield from explain_pruning(self.tree, decisions, True, brief)
        elif not brief:
            yield from iter_solution_blocks(
                self.tree, sys.maxsize, 1 if self.ask == "scores" else None
            )
        else:
            asked_decisions = [decisions[1]] if self.ask == "scores" else decisions.values()
            for decision in asked_decisions:
                if decision.candidates:
                    yield from explain_decision(self.tree, decision, True, None)


def build_question_sheet(exercise: GeneratedExercise) -> Iterator[Block]:
    """Yield the question sheet of `exercise`: the task, the table, the method and the form."""
    trace = exercise.trace
    yield Title(Message(t"Decision trees: exercise {exercise.number}"))
    if exercise.theme:
        yield Message(t"This made-up table has {len(trace.data)} {exercise.theme}.")
    yield _describe_task(exercise.ask, exercise.tree.target.name)
    yield build_data_grid(trace.data)
    if exercise.grown and exercise.validation:
        yield Heading(Message("The tree"))
        yield build_drawing(exercise.grown, show_numbers=True)
        yield Heading(Message("The validation rows"))
        yield build_data_grid(exercise.validation)
        yield Heading(Message("The method"))
        yield from _describe_pruning_rules(trace.method)
    else:
        yield Heading(Message("The method"))
        yield Message(t"Use {exercise.tree.settings['criterion']} ({trace.method.title}).")
        yield from _describe_split_rules(exercise.tree, trace)
        yield from describe_special_cases(trace, exercise.ask)
        if exercise.ask == "tree":
            yield from _describe_stopping_rules(exercise.tree)
        yield Message("Keep three decimals; the best split is never tied.")
        yield from _build_score_example(exercise.tree, trace)
    yield Heading(Message("Your answer"))
    yield Message(
        "Fill in this form, and hand it in as plain text under the name that it came with."
    )
    yield Verbatim(list(_iter_form_lines(exercise)))


def format_tree_answer(tree: FittedTree) -> str:
    """Return `tree` in the format of a student's answer, with one indented line for each branch."""
    condition_texts = format_node_conditions(tree) | {tree.root: ""}
    lines = []
    for node, depth in iter_preorder(tree.root):
        if depth or not node.split:
            prediction = "" if node.split else f": {format_node_prediction(tree, node)}"
            lines.append(f"{'  ' * (depth - 1)}{condition_texts[node]}{prediction}\n")
    return "".join(lines)


def _describe_task(ask: str, target_name: str) -> Message:
    """Return the task of an exercise of type `ask`."""
    if ask == "scores":
        return Message(
            t"To predict {target_name}, score each column's best split of all the rows, "
            t"and name the best."
        )
    if ask == "pruning":
        return Message(
            t"A tree for {target_name} was grown from these rows. "
            t"Prune it with the validation rows."
        )
    return Message(t"Grow the tree that predicts {target_name}.")


def _format_best_line(column_name: str) -> str:
    """Return the line of an answer that names the best column, in the active language."""
    return translate(Message(t"best: {column_name}"))


def _format_scores_answer(exercise: GeneratedExercise) -> str:
    """Return the correct answer to an `exercise` on the scores at the root."""
    root = exercise.trace.decisions[1]
    names = [attribute.name for attribute in exercise.data.attributes]
    lines = []
    for candidate in root.candidates:
        is_ruled_out = candidate.score <= 0 and uses_gain_threshold(
            exercise.trace, candidate.column
        )
        lines.append(
            f"{names[candidate.column]}: {format_number(0 if is_ruled_out else candidate.score)}\n"
        )
    best_line = _format_best_line(names[root.best.column if root.best else 0])
    return "".join(lines) + f"{best_line}\n"


def _iter_form_lines(exercise: GeneratedExercise) -> Iterator[str]:
    """Yield the lines of the blank answer form of `exercise`."""
    yield "# " + translate(
        Message(t"Exercise {exercise.number}. A line that starts with # is not marked.")
    )
    if exercise.ask == "scores":
        yield "# " + translate(Message(t"Give each column's {get_score_symbol(exercise.tree)}."))
        for candidate in exercise.trace.decisions[1].candidates:
            yield f"{exercise.data.attributes[candidate.column].name}: "
        yield _format_best_line("")
    else:
        yield "# " + translate(Message("Type your tree below, one branch on each line, like this:"))
        for line in _iter_template_lines(exercise.trace):
            yield f"#   {line}"


def _iter_template_lines(trace: Trace) -> Iterator[str]:
    """Yield a two-level tree of placeholders, with the kinds of split that `trace` can have."""
    leaf = translate(Message("MEAN") if trace.data.target.attribute.numeric else Message("CLASS"))
    is_numeric = [attribute.numeric for attribute in trace.data.attributes]
    threshold_tests = ["<= 2.5", "> 2.5"]
    if all(is_numeric):
        root_tests = threshold_tests
    elif trace.method.splits.NAME == "multiway":
        root_tests = ["= a", "= b"]
    else:
        root_tests = [translate(Message("in {a, b}")), "= c"]
    child_tests = threshold_tests if any(is_numeric) else ["= x", "= y"]
    root_column = translate(Message("COLUMN1"))
    child_column = translate(Message("COLUMN2"))
    yield f"{root_column} {root_tests[0]}: {leaf}"
    yield f"{root_column} {root_tests[1]}"
    for test in child_tests:
        yield f"  {child_column} {test}: {leaf}"


def _describe_pruning_rules(method: Method) -> Iterator[str]:
    """Yield the instructions for the pruner of `method`, which uses validation rows."""
    yield Message("A node that becomes a leaf gives the commonest class of its training rows.")
    yield Message(
        "A validation row that fits no branch of a node gets that node's commonest class."
    )
    if not isinstance(method.prune, ReducedError):
        yield Message("Go from the root down. Take the branches of each split as leaves.")
        yield Message(
            "Keep a split only if it gets more validation rows right than its node alone."
        )
    elif method.prune.keep_ties:
        yield Message(
            "Go from the bottom up. Cut a subtree only if a leaf gets more validation rows right."
        )
    else:
        yield Message(
            "Go from the bottom up. Keep a subtree only if it gets more validation rows right."
        )


def _describe_split_rules(tree: FittedTree, trace: Trace) -> Iterator[str]:
    """Yield the instructions for listing and selecting the splits of `tree`."""
    method = trace.method
    attributes = trace.data.attributes
    if not all(attribute.numeric for attribute in attributes):
        yield _SPLIT_RULES.get(method.splits.NAME, "")
    for attribute in attributes:
        if attribute.ordered and method.splits.NAME != "multiway":
            values = ", ".join(map(str, attribute.values))
            yield Message(t"Cut {attribute.name} only between neighbours: {values}.")
    if any(attribute.numeric for attribute in attributes):
        yield _THRESHOLD_RULES.get(method.thresholds.NAME, "")
    if method.min_leaf > 1:
        yield Message(t"A split needs two branches of at least {method.min_leaf:g} rows.")
    if method.selection in _SELECTION_RULES:
        yield _SELECTION_RULES[method.selection]
    yield (
        Message(
            t"Take the split with the highest {get_score_symbol(tree)}, "
            t"if that is above {method.alpha:g}."
        )
    )
    if method.coded and tree.class_codes:
        codes = ", ".join(
            f"{label} = {format_number(code)}" for label, code in tree.class_codes.items()
        )
        yield Message(t"The class codes c_j are {codes}.")


def _describe_stopping_rules(tree: FittedTree) -> Iterator[str]:
    """Yield the instructions for when a node of `tree` is a leaf, and what it predicts."""
    if max_depth := tree.settings.get("max_depth"):
        yield Message(t"Make at most {max_depth} tests on the way from the root to a leaf.")
    if tree.target.numeric:
        yield Message(
            "Stop where the rows all have one target, or where these rules allow no split."
        )
        yield Message("A leaf gives the mean of its rows.")
    else:
        yield Message(
            "Stop where the rows all have one class, or where these rules allow no split."
        )
        yield Message("A leaf gives the commonest class of its rows.")
    yield Message("Do not prune.")


def _build_score_example(tree: FittedTree, trace: Trace) -> Iterator[Block]:
    """Yield the calculation of the criterion of `tree` for a split outside the exercise."""
    compute_steps = get_steps_function(trace.method.criterion)
    if not compute_steps:
        return
    yield Heading(Message("An example of the score"))
    yield from iter_symbol_legend(tree)
    if tree.target.numeric:
        yield Message(
            "Suppose that one branch has the targets 1 and 3, and another has 4, 5 and 7."
        )
        yield from compute_steps(
            RegressionTable(
                (2, 3), (-4, 4), Q=20, n=5, r=2, missing=0, known=1, thresholds=1, subsets=1
            )
        )
    else:
        yield Message(
            "Suppose that one branch has 3 rows of class A and 1 of B, and another 2 and 4."
        )
        yield from compute_steps(Table([[3, 1], [2, 4]], classes="AB"))
