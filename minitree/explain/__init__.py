"""Worked solutions and explanations of predictions, as document blocks."""
