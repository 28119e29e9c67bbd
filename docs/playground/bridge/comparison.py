"""The side-by-side view: two criteria on one table, and the first node where their trees differ."""

from bridge.commands import Command, remove_flags
from bridge.session import JsonObject, Session, get_training_data
from bridge.trees import build_node_panel, serialize_tree_report
from minitree.core.node import Node
from minitree.document.blocks import Block
from minitree.evaluation.comparison import Divergence, find_first_divergence
from minitree.explain.labels import format_path_conditions
from minitree.explain.panels import NodePanelBuilder
from minitree.homework.manual_tree import describe_node_decision
from minitree.i18n.message import Message
from minitree.training.tree import FittedTree


def build_comparison_view(session: Session) -> JsonObject:
    """Return the tree of `session` beside that of the criterion in the request's `other`."""
    commands = [session.command, _build_other_command(session)]
    left_report, right_report = map(session.train_tree, commands)
    trees = {"left": left_report.tree, "right": right_report.tree}
    divergence = find_first_divergence(trees, get_training_data(left_report))

    sides = []
    for side_name, command, selected_id in zip(trees, commands, session.request["nodes"]):
        divergent_node = divergence.nodes[side_name] if divergence else None
        sides.append(_serialize_side(session, command, divergent_node, selected_id))
    notes = [note for side in sides for note in side.pop("notes")]
    return {
        "sides": sides,
        "notes": list(dict.fromkeys(notes)),
        "verdict": _summarize_divergence(trees, divergence),
        "commands": [session.serialize_command(command.argv) for command in commands],
    }


def _build_other_command(session: Session) -> Command:
    """Return the command of `session` with the criterion flags in the request's `other`."""
    table_name, *option_argv = session.command.argv
    shared_argv = remove_flags(option_argv, "--criterion", "--like")
    argv = [table_name, *session.request["other"], *shared_argv]
    return Command.parse_argv(session.install_custom_code(argv))


def _serialize_side(
    session: Session, command: Command, divergent_node: Node | None, selected_id: str | None
) -> JsonObject:
    """Return the tree of `command`, with the panel of `selected_id` or else of `divergent_node`."""
    report = session.train_tree(command)
    tree = report.tree
    side = serialize_tree_report(session, command, report)
    reason: Block = ""
    divergent_id = None
    if divergent_node:
        *_, reason = NodePanelBuilder(tree).build_summary(divergent_node)
        divergent_id = str(divergent_node.number)
    return side | {
        "name": tree.settings["criterion"],
        "why": reason,
        "parts_at": divergent_id,
        "panel": build_node_panel(tree, selected_id or divergent_id),
    }


def _summarize_divergence(trees: dict[str, FittedTree], divergence: Divergence | None) -> str:
    """Return a sentence that locates `divergence`, and says what each of `trees` has there."""
    if not divergence:
        return Message("They grow the same tree.")
    left_clause, right_clause = (
        Message(
            t"{tree.settings['criterion']} has "
            t"{describe_node_decision(tree, divergence.nodes[side_name])}"
        )
        for side_name, tree in trees.items()
    )
    location = format_path_conditions(trees["left"], divergence.path)
    return Message(t"They part at {location}: {left_clause}, and {right_clause}.")
