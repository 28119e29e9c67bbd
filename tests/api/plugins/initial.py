"""A custom categorical splitter, which tests the first letter of a category's name."""

from typing import NamedTuple


class Initial(NamedTuple):
    column: int
    values: frozenset
    letter: str
    branches: int = 2

    def branch(self, value):
        return int(value not in self.values)

    def words(self, branch, attribute):
        return f"{'does not start' if branch else 'starts'} with {self.letter}"

    def summary(self, attribute):
        return self.words(0, attribute)


def splits(values, column, attribute):
    """Yield an `Initial` split for each first letter among the categories in `values`."""
    for letter in sorted({attribute.values[value][0] for value in values}):
        value_indices = frozenset(i for i, name in enumerate(attribute.values) if name[0] == letter)
        yield Initial(column, value_indices, letter)
