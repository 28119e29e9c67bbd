"""The fast engine, which holds the optimizations. A student can skip this package.

It makes no decisions. It computes the counts, candidates and partitions of `core/engine.py` in less
time, using rearranged forms of the built-in scores. `checks.py` selects the plain engine if a
formula no longer agrees with its rearranged form. `tests/fast` compares the two engines' trees.
"""
