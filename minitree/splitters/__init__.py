"""The splits that a column offers, one kind per module."""
