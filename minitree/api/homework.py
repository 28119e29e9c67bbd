"""`exercises` generates homework, and `check` grades an answer."""

from collections.abc import Mapping, Sequence
from typing import Unpack

from minitree.api.conversion import copy_as
from minitree.api.datasets import Dataset
from minitree.api.keywords import (
    FitKeywords,
    TreeKeywords,
)
from minitree.api.models import Tree
from minitree.homework.generation import generate_exercises
from minitree.homework.grading import grade_answer
from minitree.homework.grading_result import GradingResult
from minitree.homework.handouts import GeneratedExercise
from minitree.render.notebook import format_text_html
from minitree.training.options import CriterionLike, Options


class Exercise(GeneratedExercise):
    """One student's exercise: its `csv`, `data`, `sheet`, `form`, `answer` and `key`."""

    __slots__ = ()
    tree: Tree
    grown: Tree | None

    @property
    def data(self) -> Dataset:
        """The table, to pass to `check`."""
        return copy_as(Dataset, super().data)

    @property
    def validation(self) -> Dataset | None:
        """The validation rows of an exercise on pruning, to pass to `check`."""
        rows = super().validation
        return None if rows is None else copy_as(Dataset, rows)

    def _repr_html_(self) -> str:
        return format_text_html(self.sheet())


class Mark(GradingResult):
    """The grade of one answer: its `verdict`, its `score` out of 100, and its `faults`."""

    __slots__ = ()
    tree: Tree

    def _repr_html_(self) -> str:
        return format_text_html(self.export("text"))


def exercises(
    criterion: CriterionLike | None = None,
    *,
    students: int | Sequence[str] = 1,
    seed: int | None = None,
    rows: int | None = None,
    numbers: bool = False,
    source: Dataset | None = None,
    ask: str = "tree",
    **options: Unpack[TreeKeywords],
) -> list[Exercise]:
    """Generate a different exercise for each of `students`, a count or a list of identifiers.

    The tables are synthetic, with one numeric column if `numbers`, or are sampled from `source`.
    `ask` is "tree", "scores" or "pruning", and `options` are those of `fit`. Without a `seed`, a
    random one is drawn and stored in each exercise.
    """
    generated = generate_exercises(
        criterion,
        Options.from_keywords({**options, "seed": seed}),
        students=students,
        rows=rows,
        numbers=numbers,
        source=source,
        ask=ask,
    )
    return list(map(_wrap_exercise, generated))


def check(
    data: Dataset,
    answer: str,
    criterion: CriterionLike | None = None,
    *,
    name: str = "the answer",
    ask: str = "tree",
    synonyms: Mapping[str, str] | None = None,
    **options: Unpack[FitKeywords],
) -> Mark:
    """Grade the text `answer` against the tree that `fit` returns for the same arguments.

    Any tied split or class is correct, as is any threshold that gives the same partition. `name`
    identifies `answer` in messages. `synonyms` maps other spellings to the class labels of `data`.
    """
    result = grade_answer(
        data,
        answer,
        criterion,
        Options.from_keywords(options),
        name=name,
        ask=ask,
        synonyms=synonyms,
    )
    return Mark(*result)._replace(tree=copy_as(Tree, result.tree))


def _wrap_exercise(exercise: GeneratedExercise) -> Exercise:
    """Return `exercise`, and its trees, as instances of the public classes."""
    grown = None if exercise.grown is None else copy_as(Tree, exercise.grown)
    return Exercise(*exercise)._replace(tree=copy_as(Tree, exercise.tree), grown=grown)
