"""A stratified split of a dataset into training rows and test rows."""

from numbers import Real

from minitree.data.dataset import EncodedDataset
from minitree.data.duplicates import find_duplicates
from minitree.data.folds import shuffle_within_classes
from minitree.errors import ByInterface, MinitreeError, Parameter
from minitree.i18n.message import Message
from minitree.training.options import Options
from minitree.training.preparation import infer_task, prepare_dataset, prepare_for_resampling


def split_holdout(
    data: EncodedDataset, test_fraction: float, options: Options
) -> tuple[EncodedDataset, EncodedDataset]:
    """Return the training rows of `data`, and a stratified `test_fraction` as the test rows."""
    if not isinstance(test_fraction, Real) or not 0 < float(test_fraction) < 1:
        raise MinitreeError(
            ByInterface(
                f"share must be a number between 0 and 1, such as 0.3, got {test_fraction!r}",
                f"--holdout must be a share between 0 and 1, such as 0.3, not {test_fraction}",
            )
        )
    options = infer_task(data, options)
    data = prepare_for_resampling(data, options)
    duplicates = find_duplicates(data, options.duplicates)
    target = prepare_dataset(data, options).target
    labels = [0] * len(data) if target.attribute.numeric else target.cells
    test_rows: set[int] = set()
    expected_count = 0.0
    for row_group in shuffle_within_classes(labels, duplicates, options.random_seed):
        expected_count += test_fraction * len(row_group)
        # Hold the group out if that brings the test row count nearer to `expected_count`.
        if len(test_rows) + len(row_group) / 2 <= expected_count:
            test_rows.update(row_group)
    if not 0 < len(test_rows) < len(data):
        share = Parameter("share", test_fraction, f"--holdout {test_fraction}")
        alternative = ByInterface("cross_validate", "--cv")
        raise MinitreeError(t"{share} leaves no rows on one side; try 0.3, or {alternative}")
    training = data.take([row_index for row_index in data.rows if row_index not in test_rows])
    note = Message(t"Of all {len(data):,} rows, {len(test_rows):,} are held out for the test.")
    notes = [*data.notes, note, *duplicates.iter_notes(data)]
    return training.replace(notes=notes), data.take(sorted(test_rows))
