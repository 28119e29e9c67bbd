"""The result of grading one answer, and its feedback."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from minitree.document.blocks import Block, Verbatim, translate
from minitree.document.characters import escape_control_characters
from minitree.evaluation.scores import format_target_value
from minitree.explain.arithmetic import require_trace
from minitree.explain.language import use_model_language
from minitree.explain.solution import explain_pruning, iter_solution_blocks
from minitree.homework.tree_comparison import Fault
from minitree.i18n.message import Message, Separator, join_messages
from minitree.render.documents import render_blocks, wrap_for_notebook
from minitree.render.formats import SOLUTION_FORMATS, validate_format
from minitree.training.tree import FittedTree

FULL_SCORE = 100

_METRIC_FORMATTERS: dict[str, Callable[[float], str]] = {
    "accuracy": lambda value: Message(t"accuracy {value:.2%}"),
    "rmse": lambda value: Message(t"RMSE {format_target_value(value)}"),
    "mae": lambda value: Message(t"MAE {format_target_value(value)}"),
    "r2": lambda value: Message(t"R² {value:.3f}"),
}
_PRUNING_FAULT_KINDS = ("stops-early", "goes-on")  # the validation rows explain these
_MAX_FLAGS_IN_REASON = 3
_MAX_FLAGS_IN_FEEDBACK = 20


class ReviewFlag(NamedTuple):
    """A line of an answer that needs the teacher's review."""

    line: int  # the line number, or 0 for the entire answer
    text: str
    reason: str

    def __str__(self) -> str:
        return str(self.format_message())

    def format_message(self) -> Message:
        """Return a sentence with the line and the reason."""
        if self.line:
            return Message(t"Line {self.line}, “{self.text:.80}”: {self.reason}.")
        return Message(t"In the answer, {self.reason}.")


class GradingResult(NamedTuple):
    """The score, faults and review flags of one answer."""

    faults: Sequence[Fault]  # each after the first is graded given the answer's earlier splits
    score: int  # out of FULL_SCORE
    doubts: Sequence[ReviewFlag]  # if there are any, the other fields are provisional
    read: Sequence[str]  # the lines of the answer as it was parsed
    scores: dict[str, float | None]  # the answer's training accuracy; or its rmse, mae and r2
    notes: list[str]
    tree: FittedTree  # the method's tree, with ties broken as in the answer

    @property
    def verdict(self) -> str:
        """The string "right" or "wrong", or "look" if the answer needs review."""
        if self.doubts:
            return "look"
        return "wrong" if self.faults else "right"

    @property
    def right(self) -> bool | None:
        """Whether the answer is correct, or None if it needs review."""
        return None if self.doubts else not self.faults

    @property
    def fault(self) -> Fault | None:
        """The first fault, or None if there is none."""
        return self.faults[0] if self.faults else None

    @property
    def reason(self) -> str:
        """The first review flags, or else the message of the first fault."""
        if self.doubts:
            return join_messages(
                map(ReviewFlag.format_message, self.doubts[:_MAX_FLAGS_IN_REASON]),
                Separator.SENTENCE,
            )
        return self.fault.message if self.fault else ""

    def __repr__(self) -> str:
        return f"<Mark: {self.verdict}, {self.score} of 100>"

    def __str__(self) -> str:
        return self.export("text").rstrip("\n")

    def export(self, format: str, language: str | None = None) -> str:
        """Return the feedback in `format`: text, markdown, latex, html or json."""
        validate_format(format, [*SOLUTION_FORMATS, "html"])
        if format == "json":
            return wrap_for_notebook(
                json.dumps(self.to_dict(), ensure_ascii=False, indent=2) + "\n", format
            )
        with use_model_language(self.tree, language):
            return render_blocks(self.build_feedback(), format)

    def to_dict(self) -> dict[str, Any]:
        """Return the result as a JSON object, with its text in English."""
        fault = self.fault
        with use_model_language(None, "en"):
            solution_text = render_blocks(self._build_worked_solution(), "text") if fault else None
        return {
            "right": self.right,
            "verdict": self.verdict,
            "score": self.score,
            "node": fault.node if fault else None,
            "path": fault.path if fault else None,
            "line": fault.line if fault else None,
            "kind": fault.kind if fault else None,
            "message": fault.message if fault else None,
            "nodes_right": fault.nodes_right if fault else None,
            **self.scores,
            "notes": self.notes,
            "working": solution_text,
            "read": self.read,
            "doubts": [
                {"line": flag.line, "text": flag.text, "reason": flag.reason}
                for flag in self.doubts
            ],
        }

    def format_parsed_answer(self) -> Verbatim:
        """Return a block that shows how the answer was parsed."""
        return Verbatim([escape_control_characters(translate(line)) for line in self.read])

    def build_feedback(self) -> Iterator[Block]:
        """Yield the feedback: the review flags, the faults, the score and the worked solution."""
        if self.doubts:
            yield Message("Needs a look: not all of the answer was understood.")
            yield from map(ReviewFlag.format_message, self.doubts[:_MAX_FLAGS_IN_FEEDBACK])
            if not self.read:
                return
            yield Message("It was read as:")
            yield self.format_parsed_answer()
            yield Message("If that is what it means:")
        for fault in self.faults:
            yield _describe_location(fault, is_first=fault is self.fault)
            yield fault.message
        if not self.faults:
            yield Message(t"Right: {self.tree.settings['criterion']} gives this answer.")
        yield Message(t"Score: {self.score} of 100.")
        metrics = [
            _METRIC_FORMATTERS[name](value)
            for name, value in self.scores.items()
            if value is not None
        ]
        if metrics:
            yield Message(
                t"The typed tree on the data: {join_messages(metrics, Separator.CLAUSE)}."
            )
        yield from self.notes
        yield from self._build_worked_solution()

    def _build_worked_solution(self) -> Iterator[Block]:
        """Yield the calculation that explains the first fault, if there is one."""
        if not self.fault:
            return
        decisions = require_trace(self.tree).decisions
        if "validation" in self.tree.settings and self.fault.kind in _PRUNING_FAULT_KINDS:
            yield from explain_pruning(self.tree, decisions, True, True)
        elif self.fault.node in decisions:
            yield from iter_solution_blocks(self.tree, node=self.fault.node)


def _describe_location(fault: Fault, is_first: bool) -> Message:
    """Return a sentence that locates `fault` in the tree and, if it has a line, in the answer."""
    path_text = join_messages(fault.path, Separator.AND) or Message("the root")
    if is_first and fault.line:
        return Message(
            t"Wrong at node {fault.node} ({path_text}), line {fault.line} of the answer."
        )
    if is_first:
        return Message(t"Wrong at node {fault.node} ({path_text}).")
    if fault.line:
        return Message(t"Also wrong at {path_text}, line {fault.line} of the answer.")
    return Message(t"Also wrong at {path_text}.")
