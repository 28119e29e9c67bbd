"""The Hellinger criterion with more than two classes."""

import minitree


def test_hellinger_fits_three_classes():
    data = minitree.read("iris")
    assert minitree.evaluate(minitree.fit(data, "hellinger"), data).accuracy == 1
