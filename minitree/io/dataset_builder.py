"""Construction of a dataset from raw columns and the user's column options."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from minitree.data.attribute import Attribute, Label
from minitree.data.dataset import Column, EncodedDataset, RawSource, find_column
from minitree.data.notation import PLAIN_NOTATION, Notation
from minitree.data.weights import combine_weights, scale_up_frequencies
from minitree.errors import ByInterface, MinitreeError, Parameter, format_list
from minitree.i18n.message import Message
from minitree.io import screening
from minitree.io.categories import encode_categories, encode_declared_categories, merge_spellings
from minitree.io.raw_columns import DatePattern, RawColumn
from minitree.io.type_inference import (
    DecimalMarkInference,
    detect_compact_dates,
    infer_declared_type,
    parse_row_counts,
    parse_weight_column,
)

type ColumnKey = str | int
type ColumnKeys = Iterable[ColumnKey] | ColumnKey | None
type CategoryOrders = Mapping[Any, Sequence[object]] | None


class ColumnOptions:
    """The user's column options, validated and resolved to the names in `header`."""

    def __init__(
        self,
        header: Sequence[str],
        target: ColumnKey | None,
        keep: ColumnKeys,
        ignore: ColumnKeys,
        categorical: ColumnKeys,
        numeric: ColumnKeys,
        ordered: CategoryOrders,
        counts: ColumnKey | None,
        weights: ColumnKey | None = None,
    ) -> None:
        def resolve_names(names: ColumnKeys) -> set[str]:
            return {header[find_column(name, header)] for name in wrap_in_list(names)}

        self.counts = resolve_names(counts)
        self.weights = resolve_names(weights)
        self.weight_columns = self.counts | self.weights
        default_target = next(
            (name for name in reversed(header) if name not in self.weight_columns), header[-1]
        )
        self.target = default_target if target is None else header[find_column(target, header)]
        self.ordered = _parse_orders(ordered, header)
        self.ignore = resolve_names(ignore)
        self.numeric = resolve_names(numeric)
        self.verbatim = resolve_names(categorical)  # Their spellings are never merged.
        self.categorical = self.verbatim | set(self.ordered)
        self.retained = resolve_names(keep) | self.categorical | self.numeric
        self.target_is_named = target is not None or self.target in self.retained
        for option, names in (
            ("ignore", self.ignore),
            ("counts", self.counts),
            ("weights", self.weights),
        ):
            if self.target in names:
                raise MinitreeError(
                    t"{Parameter(option)} names the class column {self.target!r}; "
                    t"set {Parameter('target')}"
                )
        if conflicts := self.categorical & self.numeric:
            option = "categorical" if min(conflicts) in self.verbatim else "ordered"
            raise MinitreeError(
                t"{min(conflicts)!r} is in {Parameter(option)} and {Parameter('numeric')}; "
                t"choose one"
            )


def wrap_in_list(value: Any) -> list[Any]:
    """Return `value` as a list. None is empty, and a string or a scalar is one item."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(value)
    return [] if value is None else [value]


def expand_missing_tokens(na: object) -> list[str]:
    """Return the tokens in `na`, adding forms such as -999.0 that spreadsheets save for -999."""
    tokens = [
        value if isinstance(value, str) else str(value).removesuffix(".0")
        for value in wrap_in_list(na)
    ]
    integers = [token for token in tokens if token.lstrip("-").isdecimal()]
    return tokens + [token + suffix for token in integers for suffix in (".0", ".00", ",0", ",00")]


class DatasetBuilder:
    """Infers column types, encodes the cells, and appends its decisions to `notes`."""

    def __init__(
        self,
        options: ColumnOptions,
        decimal_marks: DecimalMarkInference,
        notes: list[str],
        from_file: bool,  # In-memory spellings and labels are used verbatim.
        detect_dashes: bool = False,  # True if the user has not specified the missing tokens.
    ) -> None:
        self.options = options
        self.decimal_marks = decimal_marks
        self.notes = notes
        self.from_file = from_file
        self.detect_dashes = detect_dashes
        self.columns_by_missing_tokens: dict[str, list[str]] = {}

    def build_dataset(
        self,
        raw_columns: list[RawColumn],
        name: str,
        frequencies: Sequence[float] | None,
        relative_weights: Sequence[float] | None = None,
    ) -> EncodedDataset:
        """Encode and screen `raw_columns`, and return them as the dataset `name`."""
        options = self.options
        unused = options.ignore | options.weight_columns
        prepared_columns = {
            raw.name: self._prepare_column(raw) for raw in raw_columns if raw.name not in unused
        }
        for tokens, names in self.columns_by_missing_tokens.items():
            self.notes.append(
                Message(t"In {format_list(names)}, these were read as missing: {tokens}.")
            )
        raw_target = prepared_columns.pop(options.target)
        raw_attributes = list(prepared_columns.values())
        is_verbatim = not self.from_file or raw_target.name in options.categorical
        screening.check_target(raw_target, options.target_is_named, is_verbatim, name)
        target_kind = "classes"
        if self._may_be_numeric(raw_target):
            target_kind = screening.infer_target_kind(raw_target)
        is_continuous = target_kind != "classes"
        for raw in filter(self._is_numeric, raw_attributes):
            self.decimal_marks.observe_column(raw)
        if is_continuous:
            self.decimal_marks.observe_column(raw_target)

        target = self._encode_target(raw_target, is_continuous)
        screening.check_numeric_columns(
            filter(self._may_be_numeric, raw_attributes), [*raw_attributes, raw_target]
        )
        columns = list(map(self._encode_attribute, raw_attributes))
        header = [raw.name for raw in raw_columns]
        source_columns = [prepared_columns.get(raw.name, raw).source for raw in raw_columns]
        source = RawSource(
            source_columns, range(len(raw_target.codes)), self.decimal_marks.explicit_mark
        )
        data = EncodedDataset(columns, target, frequencies, name=name, header=header, source=source)
        data = self._apply_counts_and_weights(data, raw_columns, relative_weights)
        columns, exclusion_reasons = self._screen_columns(data, raw_attributes)
        self._add_notation_notes(columns, target, is_continuous)
        if missing_counts := [
            f"{attribute.name} ({missing_count:,})"
            for attribute, cells in columns
            if None in prepared_columns[attribute.name].distinct_cells
            and (missing_count := cells.count(None))
        ]:
            self.notes.append(Message(t"Missing cells: {format_list(missing_counts)}."))
        return data.replace(
            columns=columns,
            notes=self.notes,
            ignored_columns=exclusion_reasons,
            target_kind=target_kind,
        )

    def _apply_counts_and_weights(
        self,
        data: EncodedDataset,
        raw_columns: list[RawColumn],
        relative_weights: Sequence[float] | None,
    ) -> EncodedDataset:
        """Return the labeled rows of `data`, repeated by their counts and with their weights."""
        for raw in raw_columns:
            if raw.name in self.options.weights:
                relative_weights = parse_weight_column(raw, self.decimal_marks)
        count_columns = [raw for raw in raw_columns if raw.name in self.options.counts]
        row_indices = self._select_rows(data, count_columns)
        if row_indices != data.rows:
            data = data.take(row_indices)
        if data.weights:
            frequencies = scale_up_frequencies(data.weights)
            data = data.replace(weights=frequencies, frequencies=frequencies)
        if relative_weights:
            relative_weights = [relative_weights[row_index] for row_index in row_indices]
            data = data.replace(weights=combine_weights(data.weights, relative_weights))
        return data

    def _screen_columns(
        self, data: EncodedDataset, raw_attributes: list[RawColumn]
    ) -> tuple[list[Column], dict[str, str]]:
        """Return the usable columns of `data`, and the reason for excluding each other column."""
        columns = []
        exclusion_reasons = {}
        for raw, column in zip(raw_attributes, data.columns):
            if raw.name not in self.options.retained and (
                reason := self._find_exclusion_reason(raw, column, data)
            ):
                exclusion_reasons[raw.name] = reason
                self.notes.append(format_ignored_column_note(raw.name, reason))
            else:
                columns.append(column)
        return columns, exclusion_reasons

    def _add_notation_notes(
        self, columns: list[Column], target: Column, is_continuous: bool
    ) -> None:
        """Report decimal commas and removed units in `columns` and `target`."""
        attributes = [column.attribute for column in (*columns, target)]
        if any(attribute.notation.decimal_mark == "," for attribute in attributes):
            self.notes.append(Message("Numbers have decimal commas."))
        if not is_continuous:
            attributes.pop()  # Class labels keep their units.
        if units := [
            f"{attribute.name} ({attribute.notation.unit})"
            for attribute in attributes
            if attribute.notation.unit
        ]:
            self.notes.append(Message(t"Read without their units: {format_list(units)}."))

    def _prepare_column(self, raw: RawColumn) -> RawColumn:
        """Return `raw` with its missing values marked and any date notation declared."""
        options = self.options
        name = raw.name
        if self.detect_dashes and not raw.declared_type and name not in options.verbatim:
            ordered_values = options.ordered.get(name, ())
            dashes = screening.find_missing_value_dashes(raw)
            raw = self._mark_missing_tokens(
                raw, [dash for dash in dashes if dash not in ordered_values]
            )
        if name != options.target and name not in options.categorical:
            raw.declared_type = infer_declared_type(raw)
            if not (
                raw.declared_type or name in options.numeric or screening.is_identifier_name(name)
            ):
                raw.declared_type = detect_compact_dates(raw)
        if name not in options.numeric or isinstance(raw.declared_type, Notation):
            return raw
        if raw.non_numeric_values and not raw.numeric_values:
            raise MinitreeError(
                t"{Parameter('numeric')}: column {name!r} has no numbers; leave the option out"
            )
        return self._mark_missing_tokens(raw, raw.non_numeric_values)

    def _mark_missing_tokens(self, raw: RawColumn, tokens: Sequence[Any]) -> RawColumn:
        """Return `raw` with `tokens` treated as missing, in training and in prediction."""
        if not tokens:
            return raw
        self.columns_by_missing_tokens.setdefault(format_list(map(repr, tokens)), []).append(
            raw.name
        )
        return RawColumn(
            raw.source._replace(missing_tokens=[*raw.missing_tokens, *map(str, tokens)])
        )

    def _may_be_numeric(self, raw: RawColumn) -> bool:
        """Return whether the options and the declared type allow `raw` to be numeric."""
        return raw.name not in self.options.categorical and raw.declared_type in (None, "numeric")

    def _is_numeric(self, raw: RawColumn) -> bool:
        """Return whether `raw` is allowed to be numeric and holds only numbers."""
        return (
            self._may_be_numeric(raw) or raw.name in self.options.numeric
        ) and not raw.non_numeric_values

    def _encode_attribute(self, raw: RawColumn) -> Column:
        """Encode `raw` as a numeric or a categorical column."""
        if raw.name not in self.options.categorical:
            if notation := self._infer_notation(raw):
                attribute = Attribute(raw.name, None, raw.missing_tokens, notation=notation)
                return Column(attribute, raw.map_cells(raw.parse_values(notation)))
            if raw.categories is not None:
                return encode_declared_categories(raw, raw.categories)
        labels: dict[Any, Label] = {value: str(value) for value in raw.values}
        if self.from_file and raw.name not in self.options.verbatim:
            labels = merge_spellings(raw, self.notes)
        return encode_categories(raw, labels, self.options.ordered.get(raw.name))

    def _infer_notation(self, raw: RawColumn) -> Notation | None:
        """Return the notation of `raw` if it holds dates or numbers, or else None."""
        if isinstance(raw.declared_type, Notation):
            return raw.declared_type
        return self.decimal_marks.infer_notation(raw) if self._is_numeric(raw) else None

    def _encode_target(self, raw: RawColumn, is_continuous: bool) -> Column:
        """Encode `raw` as categories. Binning and regression parse them as numbers later."""
        order = self.options.ordered.get(raw.name)
        if raw.categories is not None and not order:
            return encode_declared_categories(raw, raw.categories)
        labels: dict[Any, Label] = {value: value for value in raw.values}
        if self.from_file and raw.name not in self.options.verbatim and not is_continuous:
            labels = merge_spellings(raw, self.notes)
        try:
            notation = (
                self.decimal_marks.infer_notation(raw) if raw.numeric_values else PLAIN_NOTATION
            )
        except MinitreeError:  # The mark matters only if the labels are later parsed as numbers.
            notation = Notation(decimal_mark="?")
        return encode_categories(raw, labels, order, notation)

    def _select_rows(self, data: EncodedDataset, counts: list[RawColumn]) -> Sequence[int]:
        """Return the indices of the rows that have a target, each repeated by its count."""
        row_indices = data.rows
        targets = data.target.cells
        for raw in counts:
            repeats = parse_row_counts(raw, self.decimal_marks, len(data.columns) + 1)
            row_indices = [row_index for row_index, n in enumerate(repeats) for _ in range(n)]
        if None in targets:
            labeled = [row_index for row_index in row_indices if targets[row_index] is not None]
            if unlabeled_count := len(row_indices) - len(labeled):
                self.notes.append(
                    Message(t"Rows left out for having no target: {unlabeled_count:,}.")
                )
            row_indices = labeled
        if not row_indices:
            raise MinitreeError(f"{data.name}: no row has a target and a count above 0; add some")
        return row_indices

    def _find_exclusion_reason(
        self, raw: RawColumn, column: Column, data: EncodedDataset
    ) -> str | None:
        """Return why `column` should be excluded from `data`, or None if it is usable."""
        if not raw.values and self.from_file and raw.categories is None:
            return Message("it has no values")
        if raw.declared_type == "date":
            return Message(
                "its dates are unread, as no form or several fit; write them like 2024-03-01"
            )
        if isinstance(raw.declared_type, DatePattern):
            return Message(t"we do not read its date pattern {raw.declared_type!r}")
        if raw.declared_type in ("string", "relational"):
            return Message(t"of type {raw.declared_type}")
        if screening.has_identifier_values(column, data.frequencies):
            return Message("it names rows")
        # A sole attribute is kept even if it resembles row numbers, as hours 1, 2, 3 do.
        is_only_attribute = len(data.header) - len(self.options.weight_columns) == 2
        if is_only_attribute or (column.attribute.notation.is_temporal and not raw.floats):
            return None
        return screening.detect_identifier(raw, data.header, self.from_file, self.notes)


def format_ignored_column_note(name: str, reason: str) -> str:
    """Return the note that the column `name` was ignored for `reason`."""
    return Message(t"Left out {name} ({reason}); --keep '{name}' brings it back.")


def _parse_orders(ordered: CategoryOrders, header: Sequence[str]) -> dict[str, list[str]]:
    """Validate `ordered`, and return its value lists by their column names in `header`."""
    if not isinstance(ordered, Mapping | None):
        raise MinitreeError("ordered must be like {'size': ['low', 'mid', 'high']}")
    orders = {}
    for name, values in (ordered or {}).items():
        texts = [] if isinstance(values, str | set) else list(map(str, wrap_in_list(values)))
        if not texts or len(set(texts)) < len(texts):
            location = ByInterface(f"ordered[{name!r}]", f"--ordered {name}")
            raise MinitreeError(t"{location}: list its values from low to high, each once")
        orders[header[find_column(name, header)]] = texts
    return orders
