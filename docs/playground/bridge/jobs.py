"""The table of jobs that a request can name.

Each job imports its module when it first runs, which keeps the worker's start-up short.
"""

from collections.abc import Callable

from bridge.session import JsonObject, Session


def _list_control_choices(session: Session) -> JsonObject:
    from bridge.tables import list_control_choices

    return list_control_choices()


def _describe_table(session: Session) -> JsonObject:
    from bridge.tables import describe_table

    return describe_table(session)


def _validate_table(session: Session) -> JsonObject:
    from bridge.tables import validate_table

    return validate_table(session)


def _build_tree_view(session: Session) -> JsonObject:
    from bridge.trees import build_tree_view

    return build_tree_view(session)


def _build_comparison_view(session: Session) -> JsonObject:
    from bridge.comparison import build_comparison_view

    return build_comparison_view(session)


def _build_manual_tree_view(session: Session) -> JsonObject:
    from bridge.manual_tree import build_manual_tree_view

    return build_manual_tree_view(session)


def _build_pruning_view(session: Session) -> JsonObject:
    from bridge.pruning import build_pruning_view

    return build_pruning_view(session)


def _build_ensemble_view(session: Session) -> JsonObject:
    from bridge.ensembles import build_ensemble_view

    return build_ensemble_view(session)


def _build_practice_view(session: Session) -> JsonObject:
    from bridge.practice import build_practice_view

    return build_practice_view(session)


def _build_download(session: Session) -> JsonObject:
    from bridge.downloads import build_download

    return build_download(session)


JOBS: dict[str, Callable[[Session], JsonObject]] = {
    "choices": _list_control_choices,
    "table": _describe_table,
    "readable": _validate_table,
    "tree": _build_tree_view,
    "sides": _build_comparison_view,
    "by_hand": _build_manual_tree_view,
    "pruning": _build_pruning_view,
    "many": _build_ensemble_view,
    "exercise": _build_practice_view,
    "download": _build_download,
}
