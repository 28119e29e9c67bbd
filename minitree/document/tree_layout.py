"""Horizontal positions for the boxes of a top-down drawing."""

from collections import defaultdict
from collections.abc import Sequence

from minitree.document.blocks import Box

# The left and right x coordinates of a subtree on each level, relative to the subtree's root.
type Contour = list[tuple[float, float]]


def compute_x_offsets(boxes: Sequence[Box], widths: Sequence[float], spacing: float) -> list[float]:
    """Return the x offset of the center of each of `boxes` from the center of its parent.

    The root's offset is from the left edge of the drawing. Each parent is centered over its
    children, and adjacent subtrees are as close as the boxes' `widths` and `spacing` allow.
    """
    children = defaultdict(list)
    for index, box in enumerate(boxes):
        children[box.parent].append(index)

    contours: dict[int, Contour] = {}
    offsets = [0.0] * len(boxes)
    for index in reversed(range(len(boxes))):
        merged: Contour = []
        for child_index in children[index]:
            contour = contours.pop(child_index)
            overlaps = (right - left + spacing for (_, right), (left, _) in zip(merged, contour))
            offsets[child_index] = max(overlaps, default=0)
            merged = _merge_contours(merged, _shift_contour(contour, offsets[child_index]))
        center = offsets[children[index][-1]] / 2 if children[index] else 0
        for child_index in children[index]:
            offsets[child_index] -= center
        half_width = widths[index] / 2
        contours[index] = [(-half_width, half_width), *_shift_contour(merged, -center)]

    offsets[0] = -min(left for left, _ in contours[0])
    return offsets


def _shift_contour(contour: Contour, offset: float) -> Contour:
    return [(left + offset, right + offset) for left, right in contour]


def _merge_contours(left_contour: Contour, right_contour: Contour) -> Contour:
    """Return the contour that encloses the adjacent `left_contour` and `right_contour`."""
    common = [(left, right) for (left, _), (_, right) in zip(left_contour, right_contour)]
    return common + left_contour[len(common) :] + right_contour[len(common) :]
