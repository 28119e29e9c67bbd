"""Pruning methods, one per module. `pruner.py` states their contract."""
