"""An encoded dataset: named, typed columns and a target column."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from math import inf
from typing import Any, NamedTuple, Self, TypedDict, Unpack

from minitree.data.attribute import UNSEEN, Attribute, Label, Value, normalize_column_name
from minitree.errors import MinitreeError, format_list, make_unknown_name_error

MAX_POSITION_DIGITS = 8  # a longer run of digits is not a column position


class Column(NamedTuple):
    """An attribute and its encoded cells."""

    attribute: Attribute
    cells: list[Any]  # one `Value` for each row; its exact type depends on the attribute

    def take(self, row_indices: Sequence[int]) -> Column:
        """Return the cells at `row_indices`, without the categories that only other rows have."""
        cells = [self.cells[row_index] for row_index in row_indices]
        return Column(self.attribute, cells).restrict_categories(set(cells))

    def restrict_categories(self, present_values: Collection[Value]) -> Column:
        """Return the column with only `present_values`, unless a header declared its categories.

        A cell of a removed category becomes `UNSEEN`.
        """
        original = self.attribute
        old_indices = range(len(original.values))
        kept_indices = [i for i in old_indices if original.declared or i in present_values]
        if len(kept_indices) == len(old_indices):
            return self
        new_indices: dict[Value, Value] = dict.fromkeys(old_indices, UNSEEN)
        new_indices |= {old_index: new_index for new_index, old_index in enumerate(kept_indices)}
        attribute = original.replace(values=[original.values[index] for index in kept_indices])
        return Column(attribute, list(map(new_indices.get, self.cells)))

    def expand_to_full_scale(self) -> Column:
        """Return an ordered column with every value of its scale, as a cut must assign them all."""
        original = self.attribute
        if len(original.values) >= len(original.scale):
            return self
        scale_indices = {label: index for index, label in enumerate(original.scale)}
        new_indices = {index: scale_indices[label] for index, label in enumerate(original.values)}
        new_indices[UNSEEN] = UNSEEN
        cells = list(map(new_indices.get, self.cells))
        return Column(original.replace(values=original.scale, declared=True), cells)

    def decode_cells(self) -> list[Label | None]:
        """Return the cells in their input form: numbers, dates, and category labels."""
        notation = self.attribute.notation
        if not self.attribute.numeric:
            return list(map(dict(enumerate(self.attribute.values)).get, self.cells))
        if not notation.is_temporal and notation.unit != "%":
            return self.cells
        return [None if value is None else notation.format_cell(value) for value in self.cells]


class RawSource(NamedTuple):
    """The unparsed input cells. A tree fitted on other data parses them with its attributes."""

    columns: Sequence[Any]  # the raw cells of each column in the header; `io/` defines their type
    rows: Sequence[int]  # the indices of the input rows that the dataset has
    decimal: str | None  # the decimal mark, if the user or the file format specified one


class DatasetFields(TypedDict, total=False):
    """The arguments of `EncodedDataset`, any of which its `replace` accepts."""

    columns: Sequence[Column]
    target: Column
    weights: Sequence[float] | None
    frequencies: Sequence[float] | None
    name: str
    header: Sequence[str]
    read_as: str
    notes: Sequence[str]
    ignored_columns: Mapping[str, str] | None
    target_kind: str
    source: RawSource | None
    rows: Sequence[int] | None


class EncodedDataset:
    """Encoded rows to fit or score. `read`, `from_rows` and `from_columns` create one."""

    def __init__(
        self,
        columns: Sequence[Column],
        target: Column,
        weights: Sequence[float] | None = None,
        *,
        frequencies: Sequence[float] | None = None,  # the factor of `weights` that counts rows
        name: str = "the data",
        header: Sequence[str] = (),  # every column of the source, including ignored ones
        read_as: str = "",  # a sentence that describes the input format
        notes: Sequence[str] = (),  # other messages for the user on how the input was read
        ignored_columns: Mapping[str, str] | None = None,  # the reason, for each ignored column
        target_kind: str = "classes",  # as inferred: "classes", "numbers" or "either"
        source: RawSource | None = None,
        rows: Sequence[int] | None = None,  # the active row indices, if some rows are held out
    ) -> None:
        self.columns = tuple(columns)
        self.target = target
        self.weights = weights
        self.frequencies = frequencies
        self.name = name
        self.header = tuple(header)
        self.read_as = read_as
        self.notes = tuple(notes)
        self.ignored_columns = ignored_columns or {}
        self.target_kind = target_kind
        self.source = source
        self.rows = range(len(target.cells)) if rows is None else rows
        self.held_out_rows: Sequence[int] = ()  # the row indices that a fold holds out
        self._column_summaries: dict[int, tuple[list[float], bool]] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        shape = f"{len(self):,} rows, {len(self.columns):,} attributes"
        return f"<Dataset {self.name}: {shape}, class {self.target.attribute.name!r}>"

    @cached_property
    def attributes(self) -> tuple[Attribute, ...]:
        """The attribute of each column, without the target."""
        return tuple(column.attribute for column in self.columns)

    @property
    def classes(self) -> tuple[Label, ...]:
        """The class labels. A numeric target has none."""
        return self.target.attribute.values

    @cached_property
    def size(self) -> float:
        """The total weight of the active rows."""
        return sum(map(self.weights.__getitem__, self.rows)) if self.weights else len(self)

    def find_attribute(self, name: str) -> tuple[int, Attribute]:
        """Return the column index and the attribute that `name` refers to."""
        column_index = find_column(name, [attribute.name for attribute in self.attributes])
        return column_index, self.attributes[column_index]

    def decode_columns(self) -> dict[str, list[Label | None]]:
        """Return the decoded cells of each attribute and of the target, by column name."""
        return {
            column.attribute.name: column.decode_cells() for column in (*self.columns, self.target)
        }

    def compute_class_sizes(self) -> dict[int, float]:
        """Return the total weight of each class that has any, in order of class index."""
        labels = self.target.cells
        if not self.weights:
            return dict(sorted(Counter(self.select_cells(labels, self.rows)).items()))
        sizes: dict[int, float] = defaultdict(int)
        for row_index in self.rows:
            sizes[labels[row_index]] += self.weights[row_index]
        return {j: sizes[j] for j in sorted(sizes) if sizes[j]}

    def get_nonzero_weight_rows(self) -> list[int]:
        """Return the indices of the rows of nonzero weight. No other row may affect a tree."""
        return [row_index for row_index in self.rows if not self.weights or self.weights[row_index]]

    def get_sorted_values(self, column_index: int) -> list[float]:
        """Return the distinct non-missing values at `column_index`, in increasing order."""
        return self._summarize_column(column_index)[0]

    def has_missing_values(self, column_index: int) -> bool:
        """Return whether an active row has a missing value at `column_index`."""
        return self._summarize_column(column_index)[1]

    def _summarize_column(self, column_index: int) -> tuple[list[float], bool]:
        """Return and cache the sorted values at `column_index`, and whether any is missing."""
        if column_index not in self._column_summaries:
            values = set(self.select_cells(self.columns[column_index].cells, self.rows))
            self._column_summaries[column_index] = sorted(values - {None}), None in values
        return self._column_summaries[column_index]

    @staticmethod
    def select_cells[Cell](cells: list[Cell], row_indices: Sequence[int]) -> list[Cell]:
        """Return the `cells` at `row_indices`, without a copy if that is all of them."""
        if len(row_indices) == len(cells):
            return cells
        return [cells[row_index] for row_index in row_indices]

    def take(self, rows: Sequence[int]) -> Self:
        """Return a dataset of only the row indices in `rows`, independent of the other rows."""
        columns = [column.take(rows) for column in self.columns]
        source = self.source
        if source:
            source = source._replace(rows=[source.rows[row_index] for row_index in rows])
        return self.replace(
            columns=columns,
            target=self.target.take(rows),
            weights=_take_weights(self.weights, rows),
            frequencies=_take_weights(self.frequencies, rows),
            source=source,
            rows=None,
        )

    def replace(self, **changes: Unpack[DatasetFields]) -> Self:
        """Return a copy of the dataset in which the fields in `changes` are replaced."""
        has_inactive_rows = len(self) < len(self.target.cells)
        fields = DatasetFields(
            columns=self.columns,
            target=self.target,
            weights=self.weights,
            frequencies=self.frequencies,
            name=self.name,
            header=self.header,
            read_as=self.read_as,
            notes=self.notes,
            ignored_columns=self.ignored_columns,
            target_kind=self.target_kind,
            source=self.source,
            rows=self.rows if has_inactive_rows else None,
        )
        fields.update(changes)
        return type(self)(**fields)


def reencode_dataset(data: EncodedDataset, reference_data: EncodedDataset) -> EncodedDataset:
    """Return `data` encoded with the attributes and bins of `like`.

    A category that `like` lacks becomes `UNSEEN`.
    """
    *columns, target = (
        Column(reference.attribute, reference.attribute.encode_cells(column.decode_cells()))
        for reference, column in zip(
            (*reference_data.columns, reference_data.target), (*data.columns, data.target)
        )
    )
    return data.replace(columns=columns, target=target)


def find_column(name: str | int, names: Sequence[str]) -> int:
    """Return the index in `names` of the column `name`, which may be a position counted from 1."""
    name = str(name)
    if name in names:
        return names.index(name)
    matches = [
        index
        for index, other in enumerate(names)
        if normalize_column_name(other) == normalize_column_name(name)
    ]
    if len(matches) == 1:
        return matches[0]
    position = name.removeprefix("#")
    is_position = position.isdecimal() and len(position) <= MAX_POSITION_DIGITS
    if is_position and 1 <= int(position) <= len(names):
        return int(position) - 1
    raise make_unknown_name_error("column", name, names)


def find_column_indices(
    required_names: Sequence[str],
    header: Sequence[str],
    source_name: str,
    training_header: Sequence[str] = (),
) -> list[int]:
    """Return the index in `header` of each of `required_names`.

    The column `t` matches the name `T`, unless `t` is in `training_header` itself. If a column is
    absent, the error names `source_name`.
    """
    reserved_names = {*required_names, *training_header}
    index_by_name = {name: index for index, name in enumerate(header)}
    index_by_key = {
        normalize_column_name(name): index
        for name, index in index_by_name.items()
        if name not in reserved_names
    }
    indices = [
        index_by_name.get(name, index_by_key.get(normalize_column_name(name)))
        for name in required_names
    ]
    if absent_names := [name for name, index in zip(required_names, indices) if index is None]:
        raise MinitreeError(
            f"{source_name} lacks columns that the tree needs: {format_list(absent_names)}; "
            f"add them, or correct its header ({format_list(header, 5)})"
        )
    return [index for index in indices if index is not None]


def compute_row_sort_keys(
    data: EncodedDataset, row_indices: Sequence[int]
) -> list[tuple[float, ...]]:
    """Return a sort key for each of `row_indices`, which depends only on its attribute values.

    Categories sort by label, so that the order of the input rows has no effect.
    """

    def compute_column_keys(column: Column) -> list[float]:
        cells = map(column.cells.__getitem__, row_indices)
        if column.attribute.numeric:
            return [-inf if cell is None else cell for cell in cells]
        labels = column.attribute.values
        order = sorted(range(len(labels)), key=lambda index: str(labels[index]))
        ranks = {None: -1} | {index: rank for rank, index in enumerate(order)}
        return list(map(ranks.__getitem__, cells))

    return list(zip(*map(compute_column_keys, data.columns))) or [()] * len(row_indices)


def rank_classes_by_size(data: EncodedDataset) -> list[int]:
    """Return the rank of each class in `data`, from 0 for the largest.

    Classes of equal size are ranked by their rows' attribute values, so that neither the class
    labels nor the order of the input rows has an effect.
    """
    classes = range(len(data.classes))
    labels = data.target.cells
    exact_sizes = data.compute_class_sizes()
    sizes = [float(f"{exact_sizes.get(j, 0):.12g}") for j in classes]
    size_counts = Counter(sizes)
    tied_classes = {j for j in classes if size_counts[sizes[j]] > 1}
    tied_rows = [i for i in data.rows if labels[i] in tied_classes] if tied_classes else []
    weight_by_key: list[dict[tuple[float, ...], float]] = [defaultdict(int) for _ in classes]
    for row_index, key in zip(tied_rows, compute_row_sort_keys(data, tied_rows)):
        weight_by_key[labels[row_index]][key] += data.weights[row_index] if data.weights else 1
    order = sorted(classes, key=lambda j: (-sizes[j], sorted(weight_by_key[j].items())))
    return sorted(classes, key=order.__getitem__)


def _take_weights(
    weights: Sequence[float] | None, row_indices: Sequence[int]
) -> Sequence[float] | None:
    """Return the `weights` at `row_indices`, if the rows have weights."""
    if not weights:
        return weights
    return [weights[row_index] for row_index in row_indices]
