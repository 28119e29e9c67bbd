"""Select the cell readers, constants and imports that an exported Python module needs."""

from collections.abc import Iterable

from minitree.data.attribute import Attribute
from minitree.data.datetime_parsing import DURATION_PATTERN, ISO_DATE_PATTERN, parse_utc_offset
from minitree.data.number_parsing import (
    GROUPED_DIGITS_PATTERN,
    MULTIPLIER_PATTERN,
    QUANTITY_PATTERN,
)
from minitree.render import python_templates as templates


class CellReaders:
    """The source code that reads the tested columns of a row."""

    def __init__(self, column_names: Iterable[str]) -> None:
        self.imports: set[str] = set()
        self.functions: dict[str, None] = {}  # an ordered set of source texts
        self._column_names = list(column_names)
        self._constants: dict[str, object] = {}
        self._column_settings: dict[str, dict[str, object]] = {}  # by constant, then column name

    def add_column(self, attribute: Attribute) -> str:
        """Add what is needed to read `attribute`, and return the expression that reads it."""
        name = attribute.name
        self.imports |= {"re", "unicodedata"}
        self._constants["COLUMN_NAMES"] = self._column_names
        self._add_setting("MISSING_MARKERS", name, attribute.missing_markers)
        self._add_functions(templates.GET_CELL)
        if attribute.numeric:
            return self._add_numeric_reader(attribute)
        if attribute.bins:
            self.imports.add("bisect")
            self._add_setting("BINS", name, (attribute.edges, attribute.bins))
            self._add_functions(templates.FIND_BIN)
            return f"find_bin({self._add_numeric_reader(attribute)}, {name!r})"
        self._add_setting("CATEGORIES", name, list(dict.fromkeys(map(str, attribute.values))))
        self._add_functions(templates.READ_CATEGORY)
        keywords = ", keep_plus=True" if attribute.keep_plus_sign else ""
        return f"read_category(row, {name!r}{keywords})"

    def format_constants(self) -> list[str]:
        """Return the lines that define the constants of the readers."""
        lines = [f"{constant} = {value!r}" for constant, value in self._constants.items()]
        for constant, settings in self._column_settings.items():
            lines.append(f"{constant} = {{")
            lines += [f"    {name!r}: {value!r}," for name, value in settings.items()]
            lines.append("}")
        return lines

    def _add_numeric_reader(self, attribute: Attribute) -> str:
        """Add the reader for the notation of `attribute`, and return the call to it."""
        name = attribute.name
        notation = attribute.notation
        if notation.kind in ("date", "time"):
            unit = "days" if notation.kind == "date" else "seconds"
            utc_offset = parse_utc_offset(notation.zone) if notation.zone else None
            date_format = unit, notation.pattern, notation.century, utc_offset
            self.imports.add("datetime")
            self._constants["ISO_DATE_PATTERN"] = ISO_DATE_PATTERN
            self._add_setting("DATE_FORMATS", name, date_format)
            self._add_functions(templates.READ_DATE)
            return f"read_date(row, {name!r})"
        if notation.kind in ("clock", "duration"):
            self._constants["DURATION_PATTERN"] = DURATION_PATTERN
            self._add_functions(templates.READ_DURATION)
            keywords = ", is_time_of_day=True" if notation.kind == "clock" else ""
            return f"read_duration(row, {name!r}{keywords})"

        self.imports.add("math")
        self._constants["QUANTITY_PATTERN"] = QUANTITY_PATTERN
        self._constants["THOUSANDS_PATTERN"] = GROUPED_DIGITS_PATTERN
        self._add_setting("NUMBER_FORMATS", name, (notation.decimal_mark, notation.grouped))
        if not notation.unit:
            self._add_functions(templates.READ_NUMBER, templates.PARSE_QUANTITY)
            return f"read_number(row, {name!r})"
        self._constants["MULTIPLIER_PATTERN"] = MULTIPLIER_PATTERN
        self._add_setting("UNITS", name, notation.unit)
        self._add_functions(templates.READ_QUANTITY, templates.PARSE_QUANTITY)
        return f"read_quantity(row, {name!r})"

    def _add_setting(self, constant: str, column_name: str, value: object) -> None:
        self._column_settings.setdefault(constant, {})[column_name] = value

    def _add_functions(self, *sources: str) -> None:
        self.functions |= dict.fromkeys(sources)
