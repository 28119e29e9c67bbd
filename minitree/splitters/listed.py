"""A custom split, stored as a lookup table from values to branches."""

from bisect import bisect_left
from collections.abc import Sequence
from math import inf, nextafter
from typing import Any, NamedTuple

from minitree.data.attribute import UNSEEN, Attribute, Value
from minitree.errors import MinitreeError

REQUIRED_MEMBERS = ("column", "branches", "branch", "words", "summary")  # of a custom split


class ListedSplit(NamedTuple):
    """A split as plain data, so that a model loads and its export runs without the user's code."""

    column: int
    edges: tuple[float, ...]  # empty for a categorical column
    # the branch up to each edge, or of each category; then of other values
    branch_indices: tuple[int, ...]
    branch_labels: tuple[str, ...]  # the label of each branch
    description: str  # the summary of the whole split
    branches: int
    missing_branch: int | None = None

    def branch(self, value: Value) -> int | None:
        if value is None:
            return self.missing_branch
        return self.branch_indices[bisect_left(self.edges, value) if self.edges else int(value)]

    def words(self, branch: int, attribute: Attribute) -> str:
        return self.branch_labels[branch]

    def summary(self, attribute: Attribute) -> str:
        return self.description

    def restore_split(self, attribute: Attribute) -> tuple[ListedSplit, int]:
        """Return the split with tuples, and its branch count for `attribute` (0 if invalid)."""
        edges = tuple(self.edges)
        branch_indices = tuple(self.branch_indices)
        labels = tuple(self.branch_labels)
        is_valid = (
            len(branch_indices) == 1 + len(edges if attribute.numeric else attribute.values)
            and list(edges) == sorted(edges)
            and all(map(attribute.is_valid_number, edges))
            and attribute.numeric == bool(edges)
            and all(type(i) is int and UNSEEN <= i < len(labels) for i in branch_indices)
            and all(isinstance(text, str) for text in (*labels, self.description))
        )
        split = ListedSplit(
            self.column,
            edges,
            branch_indices,
            labels,
            self.description,
            self.branches,
            self.missing_branch,
        )
        return split, len(labels) if is_valid else 0


def tabulate_custom_split(split: Any, values: Sequence[float], attribute: Attribute) -> ListedSplit:
    """Validate a user's `split` of `attribute`, which may be any object, and tabulate it.

    The table must agree with `split` on `values`, the values at its node.
    """
    required_members = (*REQUIRED_MEMBERS, "edges") if attribute.numeric else REQUIRED_MEMBERS
    for name in required_members:
        if not hasattr(split, name):
            raise MinitreeError(f"its splits lack `{name}`")
    edges = tuple(map(float, split.edges)) if attribute.numeric else ()
    if edges:
        sample_values = [*edges, nextafter(edges[-1], inf)]
    else:
        sample_values = [*range(len(attribute.values)), UNSEEN]
    branch_indices = tuple(int(split.branch(value)) for value in sample_values)
    labels = tuple(split.words(branch, attribute) for branch in range(split.branches))
    description = split.summary(attribute)
    listed = ListedSplit(split.column, edges, branch_indices, labels, description, split.branches)

    _, branch_count = listed.restore_split(attribute)
    if not branch_count or UNSEEN in map(listed.branch, values):
        raise MinitreeError(
            f"{split!r:.80} needs rising `edges` for numbers, words for each branch, and a "
            f"`branch` from 0 to {split.branches - 1}"
        )
    if edges:
        for value in values:
            if listed.branch(value) != split.branch(value):
                raise MinitreeError(
                    f"{split!r:.80} changes branch at {value:g}, and may only just above an edge"
                )
    return listed
