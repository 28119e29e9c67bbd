"""A custom pruner with a parameter: the minimum number of errors that a split must correct."""

from minitree import Step, Verdict, bottom_up


class Savings:
    ORDER = "from the leaves up"
    LEGEND = "A last split must correct enough rows."

    def __init__(self, least=3):
        self.parameters = {"least": least}

    def prune(self, root, context):
        for node in bottom_up(root):
            children = node.children.values()
            if children and not any(child.children for child in children):
                corrected_errors = node.errors - sum(child.errors for child in children)
                should_keep = corrected_errors >= self.parameters["least"]
                if context.report:
                    steps = [Step("rows corrected", "", "", corrected_errors)]
                    context.report(
                        Verdict(node.number, steps, "It stays." if should_keep else "It goes.")
                    )
                if not should_keep:
                    node.make_leaf("a split would correct too few rows")


strict = Savings(least=45)
