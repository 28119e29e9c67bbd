"""Stratified folds, for cross-validation and for pruning. A row and its copies share a fold."""

from collections.abc import Collection, Sequence
from itertools import chain, filterfalse

from minitree.data.attribute import Value
from minitree.data.dataset import (
    Column,
    EncodedDataset,
    compute_row_sort_keys,
    rank_classes_by_size,
)
from minitree.data.duplicates import Duplicates, find_duplicates

MAX_SEARCHED_VALUES = 100  # for more, one pass over the rows is faster than a search for each


def assign_folds(units: list[list[int]], fold_count: int) -> list[list[int]]:
    """Return the row indices of each fold, assigning `units` to the folds in turn.

    There are fewer than `fold_count` folds if there are fewer units than that.

    >>> assign_folds([[0, 2], [1], [3], [4], [5]], 2)
    [[0, 2, 3, 5], [1, 4]]
    """
    return [
        sorted(chain.from_iterable(units[fold_index::fold_count]))
        for fold_index in range(min(fold_count, len(units)))
    ]


def shuffle_within_classes(
    labels: Sequence[int], duplicates: Duplicates, seed: int | str
) -> list[list[int]]:
    """Return the sampling units of `duplicates`, sorted by `labels` and shuffled within each."""
    from random import Random  # imported late, as most runs need no folds

    units = sorted(duplicates.get_sampling_units())
    Random(seed).shuffle(units)
    return sorted(units, key=lambda unit: labels[unit[0]])


class InnerFolds:
    """A pruner's folds. They depend on the rows' contents, and not on their order in the file.

    `data` has the original row weights, and `weighted_data` those that the tree is grown with.
    `policy` is the `duplicates` option.
    """

    def __init__(
        self,
        data: EncodedDataset,
        weighted_data: EncodedDataset,
        seed: int,
        policy: str | None = None,
    ) -> None:
        self.data = data
        self.weighted_data = weighted_data
        self.seed = seed
        self.policy = policy
        self.duplicates = Duplicates([], ())  # until folds are drawn

    def __call__(self, fold_count: int) -> list[list[int]]:
        """Return the row indices of each of `fold_count` folds."""
        from random import Random

        data = self.weighted_data
        self.duplicates = find_duplicates(
            self.data.replace(rows=data.get_nonzero_weight_rows()), self.policy
        )
        first_rows = [group[0] for group in self.duplicates.groups]
        targets = [data.target.cells[row_index] for row_index in first_rows]
        has_classes = not data.target.attribute.numeric
        if has_classes:
            targets = list(map(rank_classes_by_size(data).__getitem__, targets))
        sort_keys = compute_row_sort_keys(data, first_rows)
        entries = sorted(zip(targets, sort_keys, self.duplicates.groups))
        Random(self.seed).shuffle(entries)
        if has_classes:
            entries.sort(key=lambda entry: entry[0])
        get_weight = data.weights.__getitem__ if data.weights else None
        groups = (sorted(group, key=get_weight) for *_, group in entries)
        return assign_folds(self.duplicates.get_sampling_units(groups), fold_count)


class TrainingRows:
    """Creates the training set of each fold as a view of `data`, with the same row indices."""

    def __init__(self, data: EncodedDataset) -> None:
        self.data = data
        # A category's first row is rarely held out, so it usually proves the category present.
        self.first_rows = [_find_first_rows(column) for column in (*data.columns, data.target)]

    def exclude_rows(self, held_out_rows: Sequence[int]) -> EncodedDataset:
        """Return the dataset without `held_out_rows`.

        A category that only those rows have is removed, and is `UNSEEN` in them.
        """
        data = self.data
        excluded_rows = set(held_out_rows)
        training_rows = list(filterfalse(excluded_rows.__contains__, data.rows))

        def restrict_column(column: Column, first_rows: list[int]) -> Column:
            attribute, cells = column
            if attribute.numeric or attribute.declared:
                return column
            if not first_rows:
                return column.restrict_categories({cells[row_index] for row_index in training_rows})
            present_values = [
                value
                for value, row_index in enumerate(first_rows)
                if _occurs_in_training_rows(row_index, cells, excluded_rows)
            ]
            return column.restrict_categories(present_values)

        *columns, target = map(restrict_column, (*data.columns, data.target), self.first_rows)
        training_data = data.replace(columns=columns, target=target, rows=training_rows)
        training_data.held_out_rows = held_out_rows
        return training_data


def _find_first_rows(column: Column) -> list[int]:
    """Return the first row index of each category in `column`, unless no search is worthwhile."""
    attribute, cells = column
    if attribute.declared or len(attribute.values) > MAX_SEARCHED_VALUES:
        return []
    return list(map(cells.index, range(len(attribute.values))))


def _occurs_in_training_rows(
    row_index: int, cells: list[Value], held_out_rows: Collection[int]
) -> bool:
    """Return whether the cell at `row_index`, or a later equal one, is outside `held_out_rows`."""
    try:
        while row_index in held_out_rows:
            row_index = cells.index(cells[row_index], row_index + 1)
    except ValueError:
        return False
    return True
