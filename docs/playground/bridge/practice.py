"""The practice view: a generated exercise, the grade of an answer, and the answer key."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from itertools import takewhile

import minitree
from bridge.commands import remove_flags
from bridge.homework import build_answer_file
from bridge.session import JsonObject, Session
from bridge.workspace import get_or_compute
from minitree.api.homework import Exercise
from minitree.cli.arguments import load_criterion
from minitree.cli.exercise import create_parser
from minitree.document.blocks import Heading, Title, Verbatim
from minitree.document.html_writer import format_html_fragment
from minitree.explain.solution import iter_solution_blocks
from minitree.homework.exercise_header import ExerciseHeader, compute_table_id
from minitree.homework.handouts import build_question_sheet
from minitree.homework.manual_tree import suggest_completions
from minitree.training.options import CriterionLike


def build_practice_view(session: Session) -> JsonObject:
    """Return the requested exercise, with its grade or its key if the request's `shown` asks."""
    request = session.request
    argv = session.install_custom_code(request["exercise"])
    arguments = create_parser().parse(argv)
    criterion = load_criterion(arguments.criterion, arguments.like)
    session.report_progress("Drawing tables")
    exercise = get_or_compute(("exercise", *argv), lambda: _generate_exercise(criterion, arguments))
    session.activate_language(exercise.tree)

    answer = request.get("answer", "")
    command = session.serialize_command(["exercise", *argv, "--output", "exercise"])
    open_branch, offers = suggest_completions(exercise.tree, answer)
    view: JsonObject = {
        "download": build_answer_file(_build_header(exercise, argv), answer),
        "html": _render_question(exercise),
        "commands": [command | {"words": None}],  # This command has no exports to download.
        "place": open_branch,
        "offers": [{"choices": offer.choices, "hint": offer.hint} for offer in offers],
    }
    if request.get("shown") == "mark":
        grade = minitree.check(exercise.data, answer, criterion, prune="none")
        verdict, *details = grade.build_feedback()
        view |= {
            "right": grade.right,
            "verdict": verdict,
            "marking_html": format_html_fragment(details),
        }
    elif request.get("shown") == "key":
        answer_key = Verbatim(exercise.answer.splitlines())
        view["marking_html"] = format_html_fragment(
            [answer_key, *iter_solution_blocks(exercise.tree, levels=sys.maxsize)]
        )
    return view


def _generate_exercise(criterion: CriterionLike | None, arguments: Namespace) -> Exercise:
    """Return the first student's exercise for `criterion` and the exercise `arguments`."""
    [exercise] = minitree.exercises(
        criterion, seed=arguments.seed, numbers=arguments.with_numbers, language=arguments.language
    )
    return exercise


def _build_header(exercise: Exercise, argv: Sequence[str]) -> ExerciseHeader:
    """Return the header of `exercise`, with the flags of `argv` that specify the method."""
    method_argv = remove_flags(argv, "--seed", "--language")
    method_argv = [token for token in method_argv if token != "--with-numbers"]
    return ExerciseHeader(
        f"{exercise.number:02}", (*method_argv, "--prune", "none"), compute_table_id(exercise.csv)
    )


def _render_question(exercise: Exercise) -> str:
    """Return `exercise` as HTML, without its title or the form for an answer submitted by file."""
    blocks = takewhile(
        lambda block: block != Heading("Your answer"), build_question_sheet(exercise)
    )
    return format_html_fragment(block for block in blocks if not isinstance(block, Title))
