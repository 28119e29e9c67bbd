"""Source text of the functions that an exported Python module may need.

The exported module cannot import minitree, so the `read_*` functions restate how `minitree.data`
parses a cell. The tests of the export compare the two.
"""

MODULE_DOCSTRING = '''\
"""A decision tree, exported by minitree. Call predict(row) with a dict of values by column name.

None is a missing value. A value that has no branch gets the prediction of the node that tests it.
"""'''

CLASSIFICATION = '''\
def predict(row):
    """Return the most probable class of `row`. The earlier of CLASSES wins a tie."""
    probabilities = predict_proba(row)
    best = CLASSES[0]
    for label in CLASSES:
        if probabilities[label] > probabilities[best] * (1 + 1e-9):
            best = label
    return best


def predict_proba(row):
    """Return each class's probability: its weighted frequency in the leaves that `row` reaches."""
    leaves = list(find_leaves(row))
    probabilities = dict.fromkeys(CLASSES, 0.0)
    for weight, counts in reversed(leaves):
        total = sum(counts.values()) + PSEUDOCOUNT * len(CLASSES)
        for label in CLASSES:
            probabilities[label] += weight * (counts.get(label, 0) + PSEUDOCOUNT) / total
    if len(leaves) == 1 and isinstance(total, int):
        return probabilities
    # Remove the floating-point error from sums of fractions, so that equal sums tie.
    return {label: round(probability, 12) for label, probability in probabilities.items()}'''

REGRESSION = '''\
def predict(row):
    """Return the weighted mean of the leaves that `row` reaches."""
    leaves = list(find_leaves(row))
    return sum(weight * mean for weight, mean in reversed(leaves))'''

SCALE_WEIGHT = '''\
def scale_weight(weight, value, branch_size, node_size):
    """Return a row's weight in a branch. If `value` is missing, each branch gets a fraction."""
    return weight / node_size * branch_size if value is None else weight'''

GET_CELL = r'''def get_cell(row, name):
    """Return the cell of `row` in column `name`, or None if it is missing."""
    keys = [name]
    if name not in row:
        expected = normalize_text(name.replace("_", " "))
        keys = [key for key in row.keys() if key not in COLUMN_NAMES]
        keys = [key for key in keys if normalize_text(str(key).replace("_", " ")) == expected]
    if not keys:
        raise ValueError(f"row has no column {name!r}; add it, as None if it is unknown")
    cell = row[keys[-1]]
    if isinstance(cell, str):
        return cell
    if hasattr(cell, "__len__"):
        raise ValueError(f"column {name!r} must have one value, got {cell!r}")
    return None if str(cell) in ("nan", "<NA>", "NaT") else cell


def is_missing(cell, name):
    """Return whether `cell` is None, blank or a missing-value marker of column `name`."""
    return cell is None or str(cell).strip() in ("", *MISSING_MARKERS[name])


def normalize_text(text, keep_plus=False):
    """Return `text` without letter case, extra spaces, a final "." or ".0", or a plus sign."""
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    text = re.sub(r"^([+-]?\d+)(?:\.0+|,00?)$|(?<=\w)\.$", r"\1", text)
    return text if keep_plus else re.sub(r"^\+(?=\d)", "", text)'''

READ_CATEGORY = '''\
def read_category(row, name, keep_plus=False):
    """Return the category in column `name`, its text if it is unseen, or None if it is missing."""
    cell = get_cell(row, name)
    if cell is not None and str(cell) in CATEGORIES[name]:
        return str(cell)
    if is_missing(cell, name):
        return None
    text = str(cell).strip()
    spellings = {}
    for category in CATEGORIES[name]:
        spellings.setdefault(normalize_text(category, keep_plus), []).append(category)
    if {key for key, group in spellings.items() if len(group) == 1} == {"true", "false"}:
        spellings.update({"1": spellings["true"], "0": spellings["false"]})
    matches = spellings.get(normalize_text(text, keep_plus), [])
    return matches[0] if len(matches) == 1 else text'''

FIND_BIN = '''\
def find_bin(value, name):
    """Return the bin of column `name` that contains `value`, or None if `value` is missing."""
    edges, labels = BINS[name]
    return None if value is None else labels[bisect.bisect_left(edges, value)]'''

READ_NUMBER = '''\
def read_number(row, name):
    """Return the number in column `name`, or None if it is missing."""
    cell = get_cell(row, name)
    if is_missing(cell, name):
        return None
    value, unit = parse_quantity(cell, name)
    if unit and not is_currency(unit):
        raise ValueError(f"column {name!r} must be a number without a unit, got {cell!r}")
    return value'''

READ_QUANTITY = '''\
def read_quantity(row, name):
    """Return the number in column `name`, which has a unit, or None if it is missing."""
    cell = get_cell(row, name)
    if is_missing(cell, name):
        return None
    value, unit = parse_quantity(cell, name)
    expected = UNITS[name]
    if not isinstance(cell, str):
        is_valid = not (expected == "%" and 0 < abs(value) <= 1)  # 0.5 could mean 50%
    elif expected == "*":  # any symbol
        is_valid = unit in ("", "%") or is_currency(unit)
    elif unit:
        is_valid = normalize_unit(unit) == normalize_unit(expected)
    else:
        is_valid = value == 0 or not (expected == "%" or re.fullmatch(MULTIPLIER_PATTERN, expected))
    if not is_valid:
        raise ValueError(f"column {name!r} must be written in {expected}, got {cell!r}")
    return value


def normalize_unit(unit):
    """Return `unit` in lowercase and in the singular. The prefix M (mega) keeps its case."""
    unit = unicodedata.normalize("NFKC", unit)
    unit = unit if unit.startswith("M") else unit.lower()
    return unit.removesuffix("s") if len(unit) > 3 else unit'''

PARSE_QUANTITY = r'''def parse_quantity(cell, name):
    """Return the number and the unit of a cell such as 2.5, "1.234,5", "($40)" or "86 km"."""
    error = ValueError(f"column {name!r} must be an unambiguous, finite number, got {cell!r}")
    if not isinstance(cell, str):
        value = float(str(cell) if type(cell).__name__ == "float32" else cell)
        if not math.isfinite(value):
            raise error
        return value, ""
    text = cell.translate(str.maketrans("．－＋％（）−–￥＄", ".-+%()--¥$"))
    if not (match := re.fullmatch(QUANTITY_PATTERN, text)):
        raise error
    prefix, digits, suffix = match.groups()
    signs = re.sub(r"[^-+()]", "", prefix) + "n" + re.sub(r"[^-+()]", "", suffix)
    sign = {"n": 1, "+n": 1, "-n": -1, "(n)": -1}.get(signs)

    mark, has_thousands = NUMBER_FORMATS[name]
    marks = ",." if mark == "," else ".,"
    values = [parse_digits(digits, decimal_mark) for decimal_mark in marks]
    values = [value for value in values if value is not None]
    is_mark_unknown = mark == "?" or ("," in digits and not (mark and has_thousands))
    if not sign or not values or (is_mark_unknown and len(set(values)) > 1):
        raise error
    return sign * values[0], re.sub(r"[-+()\s]", "", prefix + suffix)


def parse_digits(digits, decimal_mark):
    """Return the value of `digits` with `decimal_mark`, or None if that is no finite number."""
    integer, _, fraction = digits.partition(decimal_mark)
    if re.fullmatch(THOUSANDS_PATTERN, integer):
        integer = re.sub(r"\D", "", integer)
    try:
        value = float(f"{integer}.{fraction}" if fraction else integer)
    except ValueError:
        return None
    return value if "." not in integer and math.isfinite(value) else None


def is_currency(unit):
    """Return whether `unit` is a currency symbol, such as € or US$."""
    is_symbol = len(unit) == 1 and unicodedata.category(unit) == "Sc"
    return is_symbol or bool(re.fullmatch(r"[A-Z]{1,2}\$", unit))'''

READ_DATE = r'''def read_date(row, name):
    """Return the days or the seconds since 1970 in column `name`, or None if it is missing."""
    cell = get_cell(row, name)
    if is_missing(cell, name):
        return None
    unit, pattern, first_year, utc_offset = DATE_FORMATS[name]
    text = str(cell).strip()
    parsed = parse_date_pattern(text, pattern, first_year) or parse_iso_date(text)
    if parsed is None:
        raise ValueError(f"column {name!r} must be a date such as 2024-03-01, got {cell!r}")
    elapsed = parsed.replace(tzinfo=None) - datetime.datetime(1970, 1, 1)
    if parsed.tzinfo and (unit == "seconds" or utc_offset is not None):
        seconds = (elapsed - parsed.utcoffset()).total_seconds()
    else:
        seconds = elapsed.total_seconds() - (utc_offset or 0)
    return seconds if unit == "seconds" else seconds // 86400


def parse_date_pattern(text, pattern, first_year):
    """Return `text` parsed with `pattern`, or None. Two-digit years start at `first_year`."""
    if "%z" in pattern:
        text = re.sub(r"[+-]\d\d$", r"\g<0>:00", text)
    if pattern in ("%Y%m%d", "%Y%m%d%H%M", "%Y%m%d%H%M%S"):
        text = text.removesuffix(".0")
    directives = set(re.findall("%.", pattern))
    for variant in pattern, pattern.replace("%b", "%B"):
        try:
            if "%d" in directives and not directives & {"%Y", "%y"}:
                # A day without a year is in 1900, where 29 February counts as the 28th.
                parsed = datetime.datetime.strptime(f"1904 {text}", f"%Y {variant}")
                day = min(parsed.day, 28) if parsed.month == 2 else parsed.day
                return parsed.replace(year=1900, day=day)
            parsed = datetime.datetime.strptime(text, variant)
            if "%y" in variant:
                return parsed.replace(year=first_year + (parsed.year - first_year) % 100)
            return parsed
        except (ValueError, re.error):
            continue
    return None


def parse_iso_date(text):
    """Return the datetime of `text` in ISO 8601, or None."""
    if not (match := re.fullmatch(ISO_DATE_PATTERN, text)):
        return None
    *fields, fraction, zone, sign, hours, minutes, seconds = match.groups("0")
    offset = datetime.timedelta(hours=int(hours), minutes=int(minutes), seconds=int(seconds))
    timezone = datetime.timezone(-offset if sign == "-" else offset)
    microseconds = int(fraction.ljust(6, "0")[:6])
    try:
        return datetime.datetime(*map(int, fields), microseconds, None if zone == "0" else timezone)
    except ValueError:
        return None'''

READ_DURATION = '''\
def read_duration(row, name, is_time_of_day=False):
    """Return the seconds in column `name`, or None if it is missing."""
    cell = get_cell(row, name)
    if is_missing(cell, name):
        return None
    match = re.fullmatch(DURATION_PATTERN, str(cell).strip())
    if not match or not (is_time_of_day or match[4]):
        raise ValueError(f"column {name!r} must be a time such as 1:30:00, got {cell!r}")
    days, hours, minutes, seconds = map(float, match.groups("0")[:4])
    if match[5]:  # AM or PM
        hours = hours % 12 + (12 if match[5] in "Pp" else 0)
    total = round(days * 86400 + hours * 3600 + minutes * 60 + seconds, 6)
    return total - total % 60 if is_time_of_day else total'''
